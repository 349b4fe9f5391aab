"""A tree as flat arrays, and the branch that a value takes in growing, pruning and prediction."""

from typing import NamedTuple

import numpy as np

from c45rules.jit import lean_kernel, step

LEAF = -1
BY_LEVELS = -1
EVERY_BRANCH = -1
UNLISTED = -2  # a level that had no cases at the node; it takes the heaviest branch


class Nodes(NamedTuple):
    """Node 0 is the root. Every node can be reached from it, and comes after its parent.

    A test on an ordered column has two children: codes up to `cut` go to the first. Otherwise
    `cut` is BY_LEVELS, and the slice `route_start:route_stop` of `route_level` (rising) and
    `route_branch` says which child each level goes to. A level that is not listed has no branch.
    Those two arrays are (n_routes,), and the others have a row for each node.
    """

    column: np.ndarray  # int32; LEAF at a leaf
    cut: np.ndarray  # int32
    first_child: np.ndarray  # int32; a node's children are neighbours
    n_children: np.ndarray  # int32
    route_start: np.ndarray  # int32
    route_stop: np.ndarray  # int32
    label: np.ndarray  # int32; the class that the node predicts
    class_weights: np.ndarray  # float64, node by class
    p_value: np.ndarray  # float64; NaN where no significance test was made
    route_level: np.ndarray  # int32
    route_branch: np.ndarray  # int32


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
