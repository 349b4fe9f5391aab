"""The encoded table that every learner works on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from c45rules.data.column import Column
from c45rules.rules.model import Target

# Ranks stand for numbers, so that kernels compare exactly and in half the memory of floats.
CODE = np.int32
MISSING = -1


@dataclass(frozen=True, eq=False)
class Table:
    """Rows with a class, and their inputs as codes.

    `codes[column, row]` indexes that column's `values`, or is MISSING. `y` indexes
    `target.classes`, and is of type CODE too. `weights` are float64 and positive. `groups`
    numbers the patient or site of each row. `frame` holds the same rows as typed values, for the
    evaluator.
    """

    target: Target
    columns: tuple[Column, ...]
    codes: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None
    frame: pd.DataFrame

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def n_classes(self) -> int:
        return len(self.target.classes)
