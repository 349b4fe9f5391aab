"""Time one Python call in this process: calls.py NAME DATA.csv RULES.yaml REPEATS.

It prints the seconds of each call. The first includes whatever that call has to import and load.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from inspect import signature
from typing import Any

import pandas as pd

import c45rules

# No call is repeated once this many seconds have been spent on it.
TIME_LIMIT = 20
DECIDED_ONE_BY_ONE = 10_000
FOLDS = 5
_TARGET = "class"


class CallInputs:
    """What the calls work on. Each thing is made before the clock starts, if a call needs it."""

    def __init__(self, data: str, rule_file: str) -> None:
        self.path, self.rule_file = data, rule_file

    @cached_property
    def rules(self) -> Any:
        return c45rules.load(self.rule_file)

    @cached_property
    def frame(self) -> pd.DataFrame:
        return pd.read_csv(self.path)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return self.frame.sample(DECIDED_ONE_BY_ONE, replace=True, random_state=0).to_dict(
            "records"
        )

    @cached_property
    def X(self) -> pd.DataFrame:
        return self.frame.drop(columns=_TARGET)

    @cached_property
    def y(self) -> pd.Series:
        return self.frame[_TARGET]

    @cached_property
    def model(self) -> Any:
        return c45rules.RuleClassifier().fit(self.X, self.y)

    @cached_property
    def forest(self) -> Any:
        return c45rules.ForestClassifier(n_estimators=10).fit(self.X, self.y)

    @cached_property
    def peer(self) -> Any:
        return _peer_tree(self.X).fit(self.X, self.y)


def _sklearn(name: str) -> Any:
    module, _, member = name.partition(".")
    return getattr(import_module(f"sklearn.{module}"), member)


def _peer(X: pd.DataFrame, name: str, **settings: Any) -> Any:
    """A scikit-learn model behind the encoding of text that it needs."""
    encoder = _sklearn("preprocessing.OrdinalEncoder")(
        handle_unknown="use_encoded_value", unknown_value=-1
    )
    text = list(X.select_dtypes(exclude="number"))
    encoding = _sklearn("compose.make_column_transformer")((encoder, text), remainder="passthrough")
    return _sklearn("pipeline.make_pipeline")(encoding, _sklearn(name)(random_state=0, **settings))


def _peer_tree(X: pd.DataFrame) -> Any:
    return _peer(X, "tree.DecisionTreeClassifier")


def _by_hand(rules: Any, rows: list[dict[str, Any]]) -> list[Any]:
    """The least that a loop over the rules can do: no checks, and no undetermined answer."""
    tests = {"at_most": float.__le__, "above": float.__gt__, "in": lambda x, among: x in among}
    listed = [
        (rule.id, [(each.input, tests[each.test], each.value) for each in rule.when])
        for rule in rules.rules
    ]

    def decide(row: dict[str, Any]) -> str:
        for name, conditions in listed:
            for column, passes, value in conditions:
                if not passes(row[column], value):
                    break
            else:
                return name
        return "otherwise"

    return list(map(decide, rows))


def _with_masks(rules: Any, frame: pd.DataFrame) -> pd.Series:
    """The same with pandas comparisons."""
    tests = {"at_most": pd.Series.le, "above": pd.Series.gt, "in": pd.Series.isin}
    cases = []
    for rule in rules.rules:
        masks = [tests[each.test](frame[each.input], each.value) for each in rule.when]
        cases.append((pd.concat(masks, axis=1).all(axis=1), rule.id))
    return pd.Series("otherwise", frame.index).case_when(cases)


# The parameters of each call are named for the attributes of CallInputs that it is given.
CALLS: dict[str, Callable[..., Any]] = {
    "decide": lambda rules, rows: list(map(rules.decide, rows)),
    "decide_table": lambda rules, frame: rules.decide_table(frame),
    "read_table": lambda path: c45rules.read_table(path),
    "learn": lambda frame: c45rules.learn(frame, _TARGET),
    "learn, c45": lambda frame: c45rules.learn(frame, _TARGET, method="c45"),
    "RuleClassifier": lambda X, y: c45rules.RuleClassifier().fit(X, y),
    "TreeClassifier": lambda X, y: c45rules.TreeClassifier().fit(X, y),
    "ForestClassifier": lambda X, y: c45rules.ForestClassifier().fit(X, y),
    "BoostedClassifier": lambda X, y: c45rules.BoostedClassifier().fit(X, y),
    "predict_proba": lambda model, X: model.predict_proba(X),
    "extract": lambda forest, X, y: c45rules.extract(forest, X, y),
    "evaluate": lambda rules, frame: c45rules.evaluate(rules, frame),
    "recount": lambda rules, frame: c45rules.recount(rules, frame),
    "diff": lambda rules, frame: c45rules.diff(rules, rules, frame),
    "report": lambda rules, frame: c45rules.report(rules, frame),
    "monitor": lambda rules, frame: c45rules.monitor(rules, frame),
    "validate": lambda frame: c45rules.validate(frame, _TARGET, folds=FOLDS, repeats=1),
    "plain loop": _by_hand,
    "pandas masks": _with_masks,
    "pandas read": lambda path: pd.read_csv(path),
    "pandas read .sav": lambda path: pd.read_spss(path),
    "pandas read .dta": lambda path: pd.read_stata(path),
    "sklearn tree": lambda X, y: _peer_tree(X).fit(X, y),
    "sklearn forest": lambda X, y: _peer(X, "ensemble.RandomForestClassifier", n_jobs=-1).fit(X, y),
    "sklearn boosting": lambda X, y: _peer(X, "ensemble.HistGradientBoostingClassifier").fit(X, y),
    "sklearn predict": lambda peer, X: peer.predict_proba(X),
    "sklearn metrics": lambda peer, X, y: _sklearn("metrics.classification_report")(
        y, peer.predict(X)
    ),
    "sklearn folds": lambda X, y: _sklearn("model_selection.cross_val_score")(
        _peer_tree(X), X, y, cv=FOLDS
    ),
}


def main(name: str, data: str, rule_file: str, repeats: str) -> None:
    warnings.simplefilter("ignore")
    call, inputs = CALLS[name], CallInputs(data, rule_file)
    arguments = [getattr(inputs, parameter) for parameter in signature(call).parameters]
    seconds: list[float] = []
    while len(seconds) <= int(repeats) and sum(seconds) < TIME_LIMIT:
        started = time.perf_counter()
        call(*arguments)
        seconds.append(time.perf_counter() - started)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
