"""What the grower asks of a split criterion, and the kinds of split that one can answer with.

A criterion is a NamedTuple of its settings and scratch, with a method `choose` that numba can
compile. The grower is compiled for each kind that is used, so no kind pays to compile another.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numba.extending import overload

from c45rules.jit import STEP_OPTIONS, step
from c45rules.trees.grow.node_data import Cases, Entries, Inputs, code_of
from c45rules.trees.nodes import BY_LEVELS, LEAF
from c45rules.trees.split.level_order import Ranking, find_levels

# Past this many levels, those with no cases at a node get no branch, lest they fill the memory.
MOST_EMPTY_BRANCHES = 100


class Split(NamedTuple):
    column: int  # LEAF if there is no split to make
    cut: int
    n_branches: int
    n_routes: int
    p_value: float


class Routes(NamedTuple):
    """Where a criterion writes the levels of its split, in rising order, and their branches."""

    level: np.ndarray  # (most_levels or more,)
    branch: np.ndarray  # (most_levels or more,)


class Criterion(Protocol):
    def choose(self, inputs: Inputs, cases: Cases, routes: Routes) -> Split: ...


class Sizes(NamedTuple):
    """What a criterion needs to know to make its scratch arrays."""

    n_cases: int
    n_columns: int
    n_classes: int
    most_levels: int


def choose(self: Criterion, inputs: Inputs, cases: Cases, routes: Routes) -> Split:
    """The criterion's split for these cases."""
    return self.choose(inputs, cases, routes)


@overload(choose, jit_options=STEP_OPTIONS, strict=False)
def _choose_by_type(self: Any, inputs: Any, cases: Any, routes: Any) -> Callable[..., Split]:
    return self.instance_class.choose


@step
def no_split() -> Split:
    """The result that leaves a node a leaf."""
    return Split(LEAF, BY_LEVELS, 0, 0, np.nan)


@step
def split_at_middle(inputs: Inputs, column: int, low: int, high: int) -> Split:
    """The cut after the last code whose value is at most midway between `low`'s and `high`'s."""
    values = inputs.values[inputs.first_value[column] :]
    middle = values[low] / 2 + values[high] / 2
    while high - low > 1:
        probe = (low + high) // 2
        low, high = (probe, high) if values[probe] <= middle else (low, probe)
    return Split(column, low, 2, 0, np.nan)


@step
def list_levels(entries: Entries, ranking: Ranking, routes: Routes) -> int:
    """Write the levels that occur to `routes.level` and `ranking`, and count them."""
    n_levels = find_levels(entries, ranking)
    for level in range(n_levels):
        routes.level[level] = code_of(entries.keys[ranking.first_entry[level]])
    return n_levels


@step
def split_by_level(column: int, n_codes: int, n_listed: int, routes: Routes) -> Split:
    """A branch for each level, or for each listed one if there are many. Overwrites `routes`."""
    n_branches = n_listed if n_codes > MOST_EMPTY_BRANCHES else n_codes
    for branch in range(n_branches):
        routes.branch[branch] = branch
        if n_codes <= MOST_EMPTY_BRANCHES:
            routes.level[branch] = branch
    return Split(column, BY_LEVELS, n_branches, n_branches, np.nan)
