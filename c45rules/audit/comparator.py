"""What another rule file, a column of scores or a model says of each row.

Each gives an array by [row, 1 + class]: the position of its answer, or NaN if it has only scores,
and then its score for each class.
"""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
lazy from sklearn.linear_model import LogisticRegression
lazy from threadpoolctl import threadpool_limits

from c45rules.audit.comparison import Comparison, compare
from c45rules.audit.metrics.outcomes import OutcomeCounts, Outcomes
from c45rules.batch.decisions import answer, probabilities
from c45rules.data import DECIMAL, NO_CLASS, Table, column_of, each_fold, find_columns, read_inputs
from c45rules.errors import C45RulesError
from c45rules.induction.compact.guide.linear import features_by_code
from c45rules.rules import Entry, Input, RuleSet, Target, as_ruleset, read_site
from c45rules.settings.audit import MeasureSettings
from c45rules.settings.costs import find_class


class Comparator:
    """A comparator that is not to be fitted. `wanted` has the columns that it reads."""

    def __init__(self, settings: MeasureSettings, target: Target, *rule_sets: RuleSet) -> None:
        self.source, self.target = settings.comparator, target
        columns = getattr(settings, "columns", None)
        self.name, names = "the model", getattr(self.source, "feature_names_in_", None)
        if settings.score_column is not None:
            self.name, names = self.source, [self.source]
        elif isinstance(self.source, str | PathLike | RuleSet):
            given, self.source = self.source, as_ruleset(self.source)
            self.name = "the other rules" if isinstance(given, RuleSet) else Path(given).name
            self.site = read_site(columns, *rule_sets, self.source)
            self.source = self.site.restate(self.source)
            self.wanted = list(map(column_of, self.source.inputs))
            return
        elif names is None:
            raise C45RulesError(
                "The comparator does not name its columns (feature_names_in_). First fit it to a "
                "DataFrame, or add its scores to the table and name that column."
            )
        known = {name: Input(name, "number") for name in names}
        self.site = site = read_site(columns, *rule_sets, more=known.values())
        self.wanted = [site[name].column or name for name in names]
        if settings.score_column is not None:
            # A score that is also an input has that input's missing codes and valid range.
            known |= {
                at.name: at for each in rule_sets for at in each.inputs if at.type == "number"
            }
            self.score = site[self.name].input(known[self.name])
        elif changed := [at for at in names if site[at] != Entry(site[at].column)]:
            raise C45RulesError(
                f"{changed[0]!r} is converted, recoded or absent at this site, which a model "
                "cannot allow for. Add its scores to the table, and name that column."
            )

    def __call__(self, frame: pd.DataFrame) -> np.ndarray:
        said = np.full((len(frame), 1 + len(self.target.classes)), np.nan)
        if not len(frame):
            return said
        if isinstance(self.source, RuleSet):
            answers, at = answer(self.source, frame), self._at(self.source.target.classes)
            said[:, 0] = np.append(at, NO_CLASS)[answers.best_guess]
            said[:, 1 + at] = probabilities(self.source, answers)
        elif isinstance(self.source, str):
            said[:, 1:] = self._scores(frame)[:, None]
        else:
            # A model gets a frame's columns as they are, and a text file's as pandas reads them.
            table = frame[list(find_columns(frame, self.wanted).values())]
            for name in self.wanted if DECIMAL in frame.attrs else ():
                numbers = _numbers(frame, Input(name, "number"))
                table[name] = table[name].astype("str") if numbers is None else numbers
            table.columns = self.source.feature_names_in_
            classes, risks = self.source.classes_.tolist(), self.source.predict_proba(table)
            if classes == [0, 1] and self.target.position(classes[1]) is None:
                said[:, 1:] = risks[:, 1:]  # 1 stands for a case, so its probability is a score.
            else:
                said[:, 1 + self._at(classes)] = risks
        return said

    def _scores(self, frame: pd.DataFrame) -> np.ndarray:
        flag = Input(self.name, "boolean", missing_codes=self.score.missing_codes)
        for declared in (self.score, replace(flag, column=self.score.column)):
            if declared.type != "category" and (scores := _numbers(frame, declared)) is not None:
                return np.nan_to_num(scores, nan=np.nan)  # JSON has no infinite cut-off.
        raise C45RulesError(
            f"The comparator {self.name!r} must hold numbers that rise with the risk, or yes and "
            "no. Leave a missing or impossible score blank, or declare it in missing_codes."
        )

    def cells(self, frame: pd.DataFrame, outcome: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each distinct outcome, class and array of the comparator's, and last its rows."""
        rows = pd.DataFrame(np.column_stack([outcome, y, self(frame)]))
        return rows.value_counts(dropna=False).reset_index().to_numpy(float)

    def compare(self, possible: Outcomes, pieces: list[np.ndarray], at: int | None) -> Comparison:
        """From the `cells` of each piece of a table."""
        cells = np.concatenate(pieces)
        outcome, actual, n_rows = cells[:, [0, 1, -1]].astype(np.intp).T
        counts = OutcomeCounts(possible, outcome, actual, n_rows)
        return compare(self.name, counts, cells[:, 2:-1], at)

    def _at(self, classes: Iterable[Any]) -> np.ndarray:
        return np.array([find_class(self.target, each, "The comparator") for each in classes])


def _numbers(frame: pd.DataFrame, declared: Input) -> np.ndarray | None:
    """A column as floats, if all of it reads as declared."""
    cells = read_inputs(frame, [declared])[declared.name]
    return cells.values if (np.isnan(cells.values) == cells.missing).all() else None


def held_out(table: Table, settings: MeasureSettings, folds: np.ndarray) -> tuple[str, np.ndarray]:
    """A name, and the array for each repeat in turn: by default, of a regression on other folds."""
    if settings.comparator is not None:
        given = Comparator(settings, table.target)
        frame = table.frame if table.as_given is None else table.as_given
        return given.name, np.tile(given(frame), (len(folds), 1))
    coded = zip(table.columns, table.codes, strict=True)
    features = [features_by_code(column, codes).T[codes] for column, codes in coded]
    # The column of zeros lets a table with no usable input be fitted too.
    inputs = np.hstack([*features, np.zeros((table.n_rows, 1), np.float32)])
    model = LogisticRegression(alpha=inputs.shape[1] / 4, solver="newton-cg")
    said = np.tile([np.nan] + [0.0] * table.n_classes, (*folds.shape, 1))
    # On matrices this small, the threads of BLAS cost many times what they save.
    with threadpool_limits(1):
        for in_repeat, fold_of in zip(said, folds, strict=True):
            for held in each_fold(fold_of):
                classes, risks = np.unique(table.y[~held]), 1
                if len(classes) > 1:
                    model.fit(inputs[~held], table.y[~held], table.weights[~held])
                    risks = model.predict_proba(inputs[held])
                in_repeat[np.ix_(held, 1 + classes)] = risks
    return "logistic regression", np.concatenate(said)
