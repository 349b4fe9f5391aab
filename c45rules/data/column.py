"""One input of an encoded table, and the conditions that its codes stand for."""

from dataclasses import dataclass

import numpy as np

from c45rules.rules.model import Input


@dataclass(frozen=True, eq=False)
class Column:
    """`values[code]` is what a code stands for.

    For numbers and dates (in days from 1970) these are the distinct training values in rising
    order, as float64. For categories and booleans they are the levels, as objects.
    """

    input: Input
    values: np.ndarray

    @property
    def name(self) -> str:
        return self.input.name

    @property
    def is_numeric(self) -> bool:
        return self.input.type in ("number", "date")

    @property
    def is_ordered(self) -> bool:
        """Whether the column is split by a cut in its codes, rather than by sets of levels."""
        return self.is_numeric or self.input.ordered
