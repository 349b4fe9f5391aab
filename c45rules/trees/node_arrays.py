"""Making, joining and cutting back the arrays of a tree."""

from collections.abc import Sequence

import numpy as np

from c45rules.jit import kernel
from c45rules.trees.nodes import LEAF, Nodes, total_of

TEST_FIELDS = ("column", "cut", "first_child", "n_children", "route_start", "route_stop", "p_value")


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
