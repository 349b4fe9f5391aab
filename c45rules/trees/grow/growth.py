"""How to grow a tree. The grower and the split criteria read the same description."""

from typing import Any, NamedTuple

import numpy as np

from c45rules.settings.trees import GrowingSettings
from c45rules.trees.grow.node_data import POSITION, SLACK


class Growth(NamedTuple):
    """The defaults are C4.5's."""

    min_cases: float = 2.0
    min_split: float = 0.0  # a lighter node is a leaf
    max_depth: int = POSITION
    collapse: bool = True  # undo the splits that save no training errors
    shares_unknown: bool = True  # or send each case down one branch at random, which is quicker
    least_shared: float = 0.25  # of a row; where many values are unknown, less takes one branch
    n_passes: int = 1  # of each cell at each node, roughly, to keep time slices short

    # The rest are for the greedy criterion.
    gini: bool = False  # in place of entropy; needs `binary`
    by_ratio: bool = True  # divide the gain by the split information
    binary: bool = False  # split a category's levels in two, rather than give each a branch
    subsets: bool = False  # or merge them into as many branches as pay
    penalise: bool = True  # Release 8's penalty for choosing a cut, and its least weight each side
    column_share: float = 1.0  # of the columns, drawn afresh at each node
    gap: float = 0.0  # numbers closer than this are not separated
    as_c50: bool = False
    # C5.0's least gain is a weighted sum of the average gain and the bits to name a column.
    of_average: float = 1.0
    of_naming: float = 0.0
    leaves_per_case: float = np.inf  # holds boosted trees near the size of the first


def growth_of(settings: GrowingSettings, **method: Any) -> Growth:
    # A side of no weight is never allowed, however little is asked for.
    given = {"min_cases": max(settings.min_cases, 2 * SLACK)} | method
    if settings.max_depth is not None:
        given["max_depth"] = min(settings.max_depth, POSITION)
    # One type for each field, or numba would compile the kernels again.
    return Growth(**{name: type(Growth._field_defaults[name])(given[name]) for name in given})
