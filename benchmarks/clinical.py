"""Cross-validate the risks of our rules beside their peers', with row i in fold i mod 5."""

import argparse
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from figures import error_percent, print_table
from learners import parse_learner, timed
from problems import add_table_arguments, read_rows, table_paths
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import c45rules

N_FOLDS = 5
# A risk of 0 or 1 has no log odds.
LEAST_RISK = 1e-4
FORMATS = {
    **dict.fromkeys(("AUROC", "sensitivity", "specificity", "seconds"), "{:.3f}"),
    **dict.fromkeys(("error", "slope"), "{:.2f}"),
    "conditions": "{:.1f}",
    "least rules": "{:.0f}",
    "against forest": "{:.2f}x",
}

# From rows whose last column says which are events, to a fitted classifier.
Fit = Callable[[pd.DataFrame], Any]


def fit_rules(settings: dict[str, Any], rows: pd.DataFrame) -> Any:
    with warnings.catch_warnings(action="ignore", category=c45rules.Notice):
        return c45rules.RuleClassifier(**settings).fit(*split(rows))


def imputed(*steps: Any) -> Any:
    return make_pipeline(SimpleImputer(strategy="median", add_indicator=True), *steps)


def fit_logistic(sensitivity: float | None, rows: pd.DataFrame) -> Any:
    inputs, event = split(rows)
    model = imputed(StandardScaler(), LogisticRegression(alpha=10, max_iter=2000))
    if sensitivity is not None:
        risks = cross_val_predict(model, inputs, event, cv=N_FOLDS, method="predict_proba")[:, 1]
        threshold = np.quantile(risks[event], 1 - sensitivity, method="lower")
        model = FixedThresholdClassifier(model, threshold=float(threshold))
    return model.fit(inputs, event)


def fit_cart(rows: pd.DataFrame) -> Any:
    tree = DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=11, min_samples_leaf=10, random_state=0
    )
    return imputed(tree).fit(*split(rows))


def fit_forest(rows: pd.DataFrame) -> Any:
    return imputed(RandomForestClassifier(random_state=0)).fit(*split(rows))


def split(rows: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    return rows.iloc[:, :-1], rows.iloc[:, -1].to_numpy()


def calibration_slope(event: np.ndarray, risks: np.ndarray) -> float:
    """The coefficient of the stated log odds. Below 1, the risks are too extreme."""
    risks = risks.clip(LEAST_RISK, 1 - LEAST_RISK)
    log_odds = np.log(risks / (1 - risks))[:, None]
    return float(LogisticRegression(alpha=0, tol=1e-8).fit(log_odds, event).coef_[0, 0])


def measure(fit: Fit, rows: pd.DataFrame) -> dict[str, float]:
    inputs, event = split(rows)
    folds = np.arange(len(rows)) % N_FOLDS
    risks, flagged, by_fold = np.empty(len(rows)), np.empty(len(rows), bool), []
    for held in (folds == fold for fold in range(N_FOLDS)):
        model, seconds = timed(fit, rows[~held], 1)
        risks[held] = model.predict_proba(inputs[held])[:, 1]
        flagged[held] = model.predict(inputs[held])
        rules = getattr(model, "rules_", None)
        sizes = (rules.n_conditions, rules.n_rules) if rules else (np.nan, np.nan)
        by_fold.append((roc_auc_score(event[held], risks[held]), seconds, *sizes))
    aurocs, times, conditions, n_rules = np.transpose(by_fold)
    return {
        "AUROC": aurocs.mean(),
        "error": error_percent(event, flagged),
        "slope": calibration_slope(event, risks),
        "sensitivity": flagged[event].mean(),
        "specificity": 1 - flagged[~event].mean(),
        "conditions": conditions.mean(),
        "least rules": n_rules.min(),
        "seconds": times.mean(),
    }


def compare(name: str, rows: pd.DataFrame, options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    """The figures of each of our learners with each seed, and of each peer."""
    numbers = pd.get_dummies(rows.iloc[:, :-1], dtype=float).join(rows.iloc[:, -1])
    _, forest_seconds = timed(fit_forest, numbers[np.arange(len(rows)) % N_FOLDS != 0], 1)
    screen = {"min_sensitivity": {True: options.screen}} if options.screen else {}
    runs: list[tuple[str, Fit, pd.DataFrame]] = []
    for learner in options.learners:
        settings = parse_learner(learner).settings | screen | {"positive": True}
        # Compiling and loading kernels is no part of a fit's time.
        fit_rules(settings, rows)
        for seed in options.seeds:
            runs.append((learner, partial(fit_rules, settings | {"random_state": seed}), rows))
    runs.append(("logistic", partial(fit_logistic, options.screen), numbers))
    if not screen:
        runs.append(("cart-10", fit_cart, numbers))
    for learner, fit, frame in runs:
        figures = measure(fit, frame)
        figures["against forest"] = figures["seconds"] / forest_seconds
        yield {"table": name, "learner": learner, **figures}


def with_events(name: str, rows: pd.DataFrame, positive: str | None) -> pd.DataFrame:
    """The rows, with true in their last column for the positive class and false for the other."""
    labels = rows.iloc[:, -1].astype(str)
    classes = labels.value_counts().index.tolist()
    if len(classes) != 2 or positive not in (None, *classes):
        wanted = f"{positive} and one other" if positive else "two"
        raise SystemExit(f"{name} has the classes {classes[:5]}, not {wanted}. Use --skip {name}.")
    return rows.assign(**{rows.columns[-1]: labels == (positive or classes[1])})


def summarised(results: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    grouped = results.groupby(by, sort=False)
    means = grouped.mean(numeric_only=True)
    return means.assign(**{"least rules": grouped["least rules"].min()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_table_arguments(parser)
    parser.add_argument("--learners", nargs="+", default=["compact"], help="compact or classic")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0], help="figures are their means")
    parser.add_argument("--positive", help="the event; by default the rarer class")
    parser.add_argument("--screen", type=float, help="a sensitivity to aim for, such as 0.95")
    options = parser.parse_args()
    found: list[dict[str, Any]] = []
    for path in table_paths(options):
        print(path.stem, file=sys.stderr)
        rows = with_events(path.stem, read_rows(path), options.positive)
        found += compare(path.stem, rows, options)
    if not found:
        raise SystemExit("No table was found. Name CSV files, or a folder of them.")
    unwanted = ["AUROC", "error", "slope"] if options.screen else ["sensitivity", "specificity"]
    results = pd.DataFrame(found).drop(columns=unwanted)
    print_table("By table", summarised(results, ["table", "learner"]), FORMATS)
    print_table("Summary", summarised(results, ["learner"]), FORMATS)


if __name__ == "__main__":
    main()
