"""The encoded table that every learner works on."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from c45rules.data.column import Column
from c45rules.data.ranks import occurring, recode
from c45rules.data.summary import Summary
from c45rules.rules.model import Target


@dataclass(frozen=True, eq=False)
class Table:
    """Rows with a class, and their inputs as codes.

    `codes[column, row]` indexes that column's `values`, or is MISSING. `y` indexes
    `target.classes`, and is of type CODE too. `weights` are float64 and positive. `groups`
    numbers the patient or site of each row. `frame` holds the same rows as typed values, inputs
    and target, for the evaluator. `summary` says what was read. `as_given` is the whole table
    before it was typed, and is kept only for a fitted model to read.
    """

    target: Target
    columns: tuple[Column, ...]
    codes: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None
    frame: pd.DataFrame
    summary: Summary = field(default_factory=Summary)
    as_given: pd.DataFrame | None = None

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def n_classes(self) -> int:
        return len(self.target.classes)

    def take(self, rows: np.ndarray) -> Table:
        """The given rows (positions or a mask), with the same levels and classes.

        Numbers are ranked afresh, so that the values of the other rows leave no trace.
        """
        rows = np.arange(self.n_rows)[rows]
        codes = self.codes.take(rows, axis=1)
        columns = list(self.columns)
        for at, column in enumerate(columns):
            if column.is_numeric:
                present = occurring(codes[at], len(column.values))
                codes[at] = recode(codes[at], present.cumsum() - 1)
                columns[at] = column.keeping(present)
        return replace(
            self,
            columns=tuple(columns),
            codes=codes,
            y=self.y[rows],
            weights=self.weights[rows],
            groups=None if self.groups is None else self.groups[rows],
            frame=self.frame.take(rows).reset_index(drop=True),
        )
