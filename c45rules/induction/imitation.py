"""Any fitted classifier as the guide of the search, and how closely rules follow a model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
lazy from sklearn.metrics import roc_auc_score

from c45rules.batch.decisions import answer, probabilities
from c45rules.data.io.frames import as_frame
from c45rules.data.table import Table
from c45rules.rules.ruleset import RuleSet
from c45rules.settings.costs import find_class


class ImitatedModel:
    """A classifier, asked about rows that are put together from the cells of `X`.

    `names` are those of the columns of `X`, and `rows` are the rows of `X` that the table has.
    """

    def __init__(self, model: Any, X: Any, names: pd.Index, rows: np.ndarray, table: Table) -> None:
        self._model, self._names, self._rows, self._n_classes = model, names, rows, table.n_classes
        self._is_frame = hasattr(X, "columns")
        self._cells = X if isinstance(X, pd.DataFrame) else as_frame(X)
        self._classes = [
            find_class(table.target, each, "The model, whose classes y must all have,")
            for each in model.classes_
        ]

    def __call__(self, parents: np.ndarray, donors: Mapping[str, np.ndarray]) -> np.ndarray:
        """Probabilities by [row, class]. See `Source`."""
        frame = self._cells.take(self._rows[parents]).reset_index(drop=True)
        for name, rows in donors.items():
            at = self._names.get_loc(name)
            frame.isetitem(at, self._cells.iloc[self._rows[rows], at].reset_index(drop=True))
        by_class = np.zeros((len(frame), self._n_classes))
        # X may have more columns than the model, such as weights or groups.
        known = getattr(self._model, "feature_names_in_", frame.columns)
        given = frame[list(known)] if self._is_frame else frame.to_numpy()
        by_class[:, self._classes] = self._model.predict_proba(given)
        return by_class


def with_comparison(
    rules: RuleSet, table: Table, name: str, classes: np.ndarray, risks: np.ndarray
) -> RuleSet:
    """The rules, saying under `about` how they compare with a model's `classes` and `risks`."""
    answers = answer(rules, table.frame)
    agreement = np.mean(answers.best_guess == classes)
    words = (
        f"{name}. On the {table.n_rows:,} rows given, the rules agree with it on {agreement:.1%}."
    )
    if len(present := np.unique(table.y)) > 1:
        theirs, ours = (
            np.mean([roc_auc_score(table.y == at, each[:, at]) for at in present])
            for each in (risks, probabilities(rules, answers))
        )
        words += f" Its AUROC there is {theirs:.3f}, and theirs is {ours:.3f}."
    return replace(rules, about={"extracted_from": words})
