"""Which branch of a test a value takes, in growing, pruning and prediction alike."""

from typing import NamedTuple

import numpy as np

from c45rules.jit import lean_kernel, step
from c45rules.trees.nodes import BY_LEVELS, Nodes

EVERY_BRANCH = -1
UNLISTED = -2  # a level that had no cases at the node; it takes the heaviest branch


class Test(NamedTuple):
    """One node's test."""

    cut: int
    levels: np.ndarray  # (n_routes,), rising
    branches: np.ndarray  # (n_routes,)


@step
def test_at(nodes: Nodes, node: int) -> Test:
    """Views of one node's test."""
    start, stop = nodes.route_start[node], nodes.route_stop[node]
    return Test(nodes.cut[node], nodes.route_level[start:stop], nodes.route_branch[start:stop])


@step
def branch_of(test: Test, code: int) -> int:
    """The branch for a code. A missing value takes EVERY_BRANCH."""
    cut, levels, branches = test
    if code < 0:
        return EVERY_BRANCH
    if cut != BY_LEVELS:
        return int(code > cut)
    if code < len(levels) and levels[code] == code:
        return branches[code]
    first, size = 0, len(levels)
    while size > 1:
        half = size // 2
        first += half * (levels[first + half] <= code)
        size -= half
    return branches[first] if levels[first] == code else UNLISTED


@lean_kernel
def heaviest_branch(nodes: Nodes, node: int) -> int:
    """The first of a node's branches with most weight."""
    best, most = 0, 0.0
    for branch in range(nodes.n_children[node]):
        weight = total_of(nodes.class_weights[nodes.first_child[node] + branch])
        if weight > most * (1 + 1e-10):
            best, most = branch, weight
    return best


@step
def heaviest(class_weights: np.ndarray, preferred: int) -> int:
    """The argmax of `class_weights` (n_classes,). Ties go to `preferred`, then to the first."""
    for each in range(len(class_weights)):
        if class_weights[each] > class_weights[preferred] * (1 + 1e-10):
            preferred = each
    return preferred


@step
def total_of(weights: np.ndarray) -> float:
    """The sum of `weights` (n,), added in order."""
    total = 0.0
    for at in range(len(weights)):
        total += weights[at]
    return total
