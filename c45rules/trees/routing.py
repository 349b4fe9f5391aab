"""Which branch of a test a value takes, in growing, pruning and prediction alike."""

from typing import NamedTuple

import numpy as np

from c45rules.trees.lean import step
from c45rules.trees.nodes import BY_LEVELS, Nodes

EVERY_BRANCH = -1


class Test(NamedTuple):
    """One node's test."""

    cut: int
    levels: np.ndarray
    branches: np.ndarray
    otherwise: int  # the branch for a level that had no cases at the node


@step
def test_at(nodes: Nodes, node: int, otherwise: int) -> Test:
    start, stop = nodes.route_start[node], nodes.route_stop[node]
    return Test(
        nodes.cut[node], nodes.route_level[start:stop], nodes.route_branch[start:stop], otherwise
    )


@step
def branch_of(test: Test, code: int) -> int:
    """A missing value takes EVERY_BRANCH, unless it has a route like a level."""
    cut, levels, branches, otherwise = test
    if cut != BY_LEVELS and code >= 0:
        return int(code > cut)
    if 0 <= code < len(levels) and levels[code] == code:
        return branches[code]
    first, size = 0, len(levels)
    while size > 1:
        half = size // 2
        first += half * (levels[first + half] <= code)
        size -= half
    if size and levels[first] == code:
        return branches[first]
    return otherwise if code >= 0 else EVERY_BRANCH


@step
def heaviest(class_weights: np.ndarray, favourite: int) -> int:
    """The class with most weight. A tie goes to `favourite`, and then to the first."""
    for each in range(len(class_weights)):
        if class_weights[each] > class_weights[favourite] * (1 + 1e-10):
            favourite = each
    return favourite


@step
def total_of(weights: np.ndarray) -> float:
    total = 0.0
    for at in range(len(weights)):
        total += weights[at]
    return total
