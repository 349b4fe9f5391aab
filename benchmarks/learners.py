"""Run any learner, ours or a peer, on a problem."""

import argparse
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import yaml
from problems import NEVER_TESTED, Problem
lazy from sklearn.ensemble import RandomForestClassifier
lazy from sklearn.tree import DecisionTreeClassifier

import c45rules

# A timed fit is not repeated once it has used this many seconds.
TIME_LIMIT = 20
WARM_UP_ROWS = 2000
R_PEERS = ("c50-rules", "c50-tree", "c50-boost10", "ctree")


@dataclass(frozen=True)
class Trial:
    """How to run. With several `repeats` of each fit, the shortest time counts."""

    rscript: str = "Rscript"
    repeats: int = 1
    settings: dict[str, Any] = field(default_factory=dict)


class Outcome(NamedTuple):
    """The classes predicted for the tested rows, and means over the fits."""

    predicted: np.ndarray
    size: float  # rules or leaves
    conditions: float
    seconds: float
    undetermined: float = 0  # the share of the tested rows


class Learner(NamedTuple):
    """One of ours, with the settings that make it and the peers that it is held against."""

    kind: str
    settings: dict[str, Any]
    peers: tuple[str, ...]


OURS = {
    "compact": Learner("rules", {}, ("c50-rules",)),
    "classic": Learner("rules", {"method": "c45"}, ("c50-rules",)),
    "tree-c45": Learner("TreeClassifier", {"algorithm": "c45"}, ("c50-tree", "sklearn-tree")),
    "tree-c50": Learner("TreeClassifier", {"algorithm": "c50"}, ("c50-tree",)),
    "tree-cart": Learner("TreeClassifier", {"algorithm": "cart"}, ("sklearn-tree",)),
    "tree-ctree": Learner("TreeClassifier", {"algorithm": "ctree"}, ("ctree",)),
    "boosting": Learner("BoostedClassifier", {}, ("c50-boost10",)),
    "forest": Learner("ForestClassifier", {}, ("sklearn-forest",)),
}


def parse_learner(spec: str) -> Learner:
    """The learner that NAME or NAME:SETTING=VALUE,SETTING=VALUE describes."""
    name, _, overrides = spec.partition(":")
    if name not in OURS:
        raise SystemExit(f"There is no learner {name!r}. Choose from {', '.join(OURS)}.")
    given = yaml.safe_load("{" + overrides.replace("=", ": ") + "}")
    return OURS[name]._replace(settings=OURS[name].settings | given)


def add_learner_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--learners",
        nargs="+",
        default=["compact"],
        metavar="NAME[:SETTING=VALUE,...]",
        help=", ".join(OURS),
    )
    parser.add_argument("--rscript", default="Rscript", help="an Rscript with C50 and partykit")


def run(name: str, problem: Problem, trial: Trial) -> Outcome:
    """Fit the learner or peer `name` once for each fold, and predict that fold's rows."""
    if name in R_PEERS:
        return _run_in_r(name, problem, trial)
    if name.startswith("sklearn-"):
        fit = partial(_fit_sklearn, name, trial.settings.get("n_jobs", -1))
        return _run_here(fit, _coded_as_numbers(problem.frame), problem, trial)
    learner = parse_learner(name)
    fit = partial(fit_ours, learner._replace(settings=learner.settings | trial.settings))
    return _run_here(fit, problem.frame, problem, trial)


def fit_ours(learner: Learner, rows: pd.DataFrame) -> Any:
    with warnings.catch_warnings(action="ignore", category=c45rules.Notice):
        if learner.kind == "rules":
            return c45rules.learn(rows, target=rows.columns[-1], **learner.settings)
        estimator = getattr(c45rules, learner.kind)(**learner.settings)
        return estimator.fit(rows.iloc[:, :-1], rows.iloc[:, -1])


def timed(
    fit: Callable[[pd.DataFrame], Any], rows: pd.DataFrame, repeats: int
) -> tuple[Any, float]:
    """A fitted model, and the shortest time that fitting it took."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < TIME_LIMIT:
        started = time.perf_counter()
        model = fit(rows)
        times.append(time.perf_counter() - started)
    return model, min(times)


def _fit_sklearn(name: str, n_jobs: int, rows: pd.DataFrame) -> Any:
    forest = name == "sklearn-forest"
    model = RandomForestClassifier(n_jobs=n_jobs) if forest else DecisionTreeClassifier()
    return model.set_params(random_state=0).fit(rows.iloc[:, :-1], rows.iloc[:, -1])


def _run_here(
    fit: Callable[[pd.DataFrame], Any], frame: pd.DataFrame, problem: Problem, trial: Trial
) -> Outcome:
    if problem.n_fits == 1:
        fit(frame[:WARM_UP_ROWS])
    answers, figures = [], []
    for fold in range(problem.n_fits):
        held_out = problem.folds == fold
        model, seconds = timed(fit, frame[~held_out], trial.repeats)
        figures.append((*_sizes(model), seconds))
        if held_out.any():
            answers.append(_answers(model, frame[held_out].iloc[:, :-1]))
    if not answers:
        return Outcome(np.array([]), *np.mean(figures, axis=0))
    tested = pd.concat(answers).sort_index()
    undetermined = tested["label"].isna().mean()
    return Outcome(tested["best_guess"].to_numpy(), *np.mean(figures, axis=0), undetermined)


def _answers(model: Any, rows: pd.DataFrame) -> pd.DataFrame:
    if isinstance(model, c45rules.RuleSet):
        return model.decide_table(rows)[["label", "best_guess"]].astype(object)
    predicted = model.predict(rows)
    return pd.DataFrame({"label": predicted, "best_guess": predicted}, index=rows.index)


def _sizes(model: Any) -> tuple[float, float]:
    """Rules and conditions; or leaves, in all of its trees, and no figure for conditions."""
    if isinstance(model, c45rules.RuleSet):
        return model.n_rules, model.n_conditions
    if hasattr(model, "trees_"):
        return sum(tree.n_leaves for tree in model.trees_), np.nan
    return sum(each.tree_.n_leaves for each in getattr(model, "estimators_", [model])), np.nan


def _text_inputs(frame: pd.DataFrame) -> pd.Index:
    return frame.iloc[:, :-1].select_dtypes(exclude="number").columns


def _coded_as_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """scikit-learn takes no text. Numbering the levels is its fastest way, and is not timed."""
    codes = {name: frame[name].astype("category").cat.codes for name in _text_inputs(frame)}
    return frame.assign(**codes)


def _coded_for_r(problem: Problem) -> tuple[pd.DataFrame, dict[Any, str]]:
    """The rows, and the code of each class. C50 fails on punctuation in names and levels."""
    rows = problem.frame.copy()
    for name in [*_text_inputs(rows), rows.columns[-1]]:
        levels = sorted(rows[name].dropna().unique())
        codes = {level: f"v{at:05}" for at, level in enumerate(levels)}
        rows[name] = rows[name].map(codes)
    rows.columns = [*(f"x{at}" for at in range(rows.shape[1] - 1)), "y"]
    return rows.assign(fold=problem.folds), codes


def _run_in_r(peer: str, problem: Problem, trial: Trial) -> Outcome:
    rows, class_codes = _coded_for_r(problem)
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(Path(folder, "rows.csv"), index=False)
        arguments = [peer, folder, problem.n_fits, trial.repeats, TIME_LIMIT]
        for rare, cost in trial.settings.get("miss_cost", {}).items():
            arguments += [class_codes[rare], cost]
        command = [trial.rscript, Path(__file__).with_name("peers.R"), *map(str, arguments)]
        try:
            subprocess.run(command, check=True)
        except FileNotFoundError:
            raise SystemExit(f"{trial.rscript} was not found: see benchmarks/README.md.") from None
        fits = pd.read_csv(Path(folder, "fits.csv"))
        predicted = pd.read_csv(Path(folder, "predicted.csv"))["y"]
    assert len(predicted) == np.sum(problem.folds != NEVER_TESTED)
    classes = {code: label for label, code in class_codes.items()}
    return Outcome(predicted.map(classes).to_numpy(), *fits.mean())
