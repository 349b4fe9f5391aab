"""The rows that a list is fitted to, and what each mistake on them costs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from c45rules.data import Column, design_effect
from c45rules.induction.kernels.bitsets import RowGains, count_words, make_gains


@dataclass(frozen=True, eq=False)
class Problem:
    """`costs` are by [actual, predicted] class. The rest is as in a Table."""

    columns: tuple[Column, ...]
    codes: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    costs: np.ndarray
    groups: np.ndarray | None = None
    cost_unit: float = 1.0  # what a cost of 1, as the user gave it, has become in `costs`

    @property
    def n_rows(self) -> int:
        return len(self.y)

    @property
    def n_words(self) -> int:
        return count_words(self.n_rows)

    @property
    def n_classes(self) -> int:
        return len(self.costs)

    @cached_property
    def class_weights(self) -> np.ndarray:
        return np.bincount(self.y, self.weights, self.n_classes)

    @property
    def has_two_classes(self) -> bool:
        return np.count_nonzero(self.class_weights) == 2

    @cached_property
    def shares(self) -> np.ndarray:
        """Each class's share of the weight, which is never quite 0."""
        return (self.class_weights / self.class_weights.sum()).clip(1e-9)

    @cached_property
    def units(self) -> np.ndarray:
        """For each row, the number of its group, or its own. A resample keeps a unit whole."""
        if self.groups is None or self.groups.min() == self.groups.max():
            return np.arange(self.n_rows)
        return np.unique(self.groups, return_inverse=True)[1]

    @cached_property
    def design_effect(self) -> float:
        return design_effect(self.y, self.groups)

    @cached_property
    def miss_costs(self) -> np.ndarray:
        """For each class, the mean cost of taking it for another."""
        return self.costs.sum(axis=1) / (self.n_classes - 1)

    @cached_property
    def total(self) -> float:
        """The cost of missing every row."""
        return float(self.class_weights @ self.miss_costs)

    @property
    def effective_share(self) -> float:
        """Kish's effective size, as a share of the rows, where each counts by its cost."""
        relative = self.miss_costs / self.miss_costs.max()
        return float((self.shares @ relative) ** 2 / (self.shares @ relative**2))

    @property
    def cheapest_class(self) -> int:
        """The best answer where there are no rules."""
        return int((self.class_weights @ self.costs).argmin())

    def class_against_rest(self, label: int) -> RowGains:
        """Its own rows gain what missing them costs, and others lose what mistaking them does."""
        by_class = -self.costs[:, label]
        by_class[label] = self.miss_costs[label]
        return make_gains(by_class[self.y] * self.weights)

    def take(self, rows: np.ndarray) -> Problem:
        codes = self.codes.take(rows, axis=1)
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, codes=codes, y=self.y[rows], weights=self.weights[rows], groups=groups)

    def with_total_cost(self, n_cases: float) -> Problem:
        """With costs in the same proportions, such that missing every row costs `n_cases`."""
        factor = n_cases / self.total
        return replace(self, costs=self.costs * factor, cost_unit=self.cost_unit * factor)


def as_evidence(weights: np.ndarray) -> np.ndarray:
    """Weights in the same proportions, which add up to Kish's effective number of rows."""
    # Single precision hides the rounding errors by which one scale differs from another.
    relative = (weights / weights.max()).clip(1e-9).astype(np.float32).astype(np.float64)
    return relative * (relative.sum() / (relative**2).sum())
