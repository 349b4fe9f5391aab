"""A tree as flat arrays: the branch that a value takes, and making, joining and cutting back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from c45rules.jit import kernel, lean_kernel, step

LEAF = -1
BY_LEVELS = -1
EVERY_BRANCH = -1
UNLISTED = -2  # a level that had no cases at the node; it takes the heaviest branch
TEST_FIELDS = ("column", "cut", "first_child", "n_children", "route_start", "route_stop", "p_value")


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


def blank_nodes(size: int, n_classes: int) -> Nodes:
    """Arrays for `size` nodes, all leaves, and as many routes."""
    *by_node, level, branch = np.zeros((9, size), np.int32)
    class_weights, p_value = np.zeros((size, n_classes)), np.full(size, np.nan)
    nodes = Nodes._make([*by_node, class_weights, p_value, level, branch])
    nodes.column[:] = LEAF
    return nodes


def grafted(parts: Sequence[Nodes], stubs: Sequence[tuple[int, int]]) -> Nodes:
    """One tree, in which each part after the first takes the place of a (part, node) before it."""
    first_node = np.cumsum([0, *(len(part.column) for part in parts)])
    first_route = np.cumsum([0, *(len(part.route_level) for part in parts)])
    nodes = Nodes(*map(np.concatenate, zip(*parts, strict=True)))
    part_of = np.repeat(np.arange(len(parts)), np.diff(first_node))
    nodes.first_child[:] += first_node[part_of]
    nodes.route_start[:] += first_route[part_of]
    nodes.route_stop[:] += first_route[part_of]
    places = [first_node[part] + node for part, node in stubs]
    for name in TEST_FIELDS:
        getattr(nodes, name)[places] = getattr(nodes, name)[first_node[1:-1]]
    return nodes


def compacted(nodes: Nodes, is_cut: np.ndarray | None = None) -> Nodes:
    """The nodes that can be reached, level by level, once those in `is_cut` are made leaves."""
    n_children = nodes.n_children if is_cut is None else nodes.n_children * ~is_cut
    kept = level_order(nodes.first_child, n_children)
    n_children = n_children[kept]
    is_test = n_children > 0
    old_start = nodes.route_start[kept]
    n_routes = (nodes.route_stop[kept] - old_start) * is_test
    route_stop = n_routes.cumsum(dtype=np.int32)
    route_start = route_stop - n_routes
    routes = (old_start - route_start).repeat(n_routes) + np.arange(route_stop[-1])
    return Nodes(
        column=np.where(is_test, nodes.column[kept], LEAF),
        cut=nodes.cut[kept] * is_test,
        first_child=(n_children.cumsum(dtype=np.int32) - n_children + 1) * is_test,
        n_children=n_children,
        route_start=route_start,
        route_stop=route_stop,
        label=nodes.label[kept],
        class_weights=nodes.class_weights[kept],
        p_value=nodes.p_value[kept],
        route_level=nodes.route_level[routes],
        route_branch=nodes.route_branch[routes],
    )


@kernel
def level_order(first_child: np.ndarray, n_children: np.ndarray) -> np.ndarray:
    """The nodes that can be reached from the root, level by level. Arrays are (n_nodes,)."""
    kept, at, n_kept = np.zeros(len(n_children), np.int64), 0, 1
    while at < n_kept:
        for branch in range(n_children[kept[at]]):
            kept[n_kept] = first_child[kept[at]] + branch
            n_kept += 1
        at += 1
    return kept[:n_kept]


@kernel
def useless_tests(nodes: Nodes) -> np.ndarray:
    """Whether each node makes no more training errors as a leaf than its subtree does."""
    is_useless = np.zeros(len(nodes.column), np.bool_)
    errors = np.empty(len(nodes.column))  # of each subtree, once collapsed
    for node in range(len(errors) - 1, -1, -1):
        first, n_children = nodes.first_child[node], nodes.n_children[node]
        as_leaf = total_of(nodes.class_weights[node]) - nodes.class_weights[node].max()
        below = total_of(errors[first : first + n_children])
        is_useless[node] = n_children == 0 or below >= as_leaf - 0.001
        errors[node] = as_leaf if is_useless[node] else below
    return is_useless


def parents(nodes: Nodes) -> np.ndarray:
    """Each node's parent, in a `compacted` tree. The root is its own."""
    return np.append(0, np.arange(len(nodes.column)).repeat(nodes.n_children))
