"""What the grower asks of a split criterion.

A criterion is a NamedTuple of its settings and scratch, with a method `choose` that numba can
compile. The grower is compiled for each kind that is used, so no kind pays to compile another.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numba.extending import overload

from c45rules.jit import STEP_OPTIONS, step
from c45rules.trees.grow.node_data import Cases, Inputs
from c45rules.trees.nodes import BY_LEVELS, LEAF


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
