"""Step 1: each path from the root of a tree becomes a rule."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from c45rules.data.column import Column
from c45rules.data.ranks import MISSING
from c45rules.induction.kernels.bitsets import WORD
from c45rules.induction.kernels.conditions import (
    ABOVE,
    AMONG,
    AT_MOST,
    COLUMN,
    CUT,
    KIND,
    LEVELS,
    NONE,
    condition_width,
    distinct,
)
from c45rules.jit import kernel
from c45rules.trees.nodes import BY_LEVELS, LEAF, Nodes

# Dropping conditions takes time in the square of their number. On a longer path, a bound that a
# deeper one makes redundant goes at once.
LONGEST_UNMERGED = 64
MOST_PATHS = 200_000


class Paths(NamedTuple):
    conditions: np.ndarray
    steps: np.ndarray  # for each path, indices of conditions from the root down, padded with NONE
    label: np.ndarray
    tree: np.ndarray
    node: np.ndarray


def paths_to_leaves(trees: Sequence[Nodes], columns: Sequence[Column]) -> Paths:
    """The paths to the leaves that have a case or more, depth first, with every test on the way."""
    return _paths(trees, list(map(leaves_depth_first, trees)), columns, LONGEST_UNMERGED)


def paths_to_all_nodes(trees: Sequence[Nodes], columns: Sequence[Column]) -> Paths:
    """The paths to every node that has cases, with only the deepest bound of each kind.

    Of more than MOST_PATHS, as in a large forest, the lightest are left out.
    """
    weights = [nodes.class_weights[1:].sum(axis=1) for nodes in trees]
    too_light = np.sort(np.concatenate([[0], *weights]))[-MOST_PATHS - 1 :][0]
    ends = [np.flatnonzero(each > too_light) + 1 for each in weights]
    return _paths(trees, ends, columns, 0)


def _paths(
    trees: Sequence[Nodes], ends: list[np.ndarray], columns: Sequence[Column], longest: int
) -> Paths:
    width = condition_width(columns)
    branches, parents = zip(*(_branches(nodes, width) for nodes in trees), strict=True)
    offsets = np.cumsum([0, *map(len, parents)])
    parent = np.concatenate(
        [np.where(each > 0, each + at, NONE) for each, at in zip(parents, offsets, strict=False)]
    )
    tree = np.repeat(np.arange(len(trees)), list(map(len, ends)))
    node = np.concatenate(ends)
    end = node + offsets[tree]
    by_node = np.concatenate(branches)
    conditions, indices = distinct(by_node)
    kinds = 3 * by_node[:, COLUMN] + by_node[:, KIND]
    steps = np.append(indices, np.int32(NONE))[_climb(end, parent, kinds, len(columns), longest)]
    label = np.concatenate([nodes.label for nodes in trees])[end]
    return Paths(conditions, steps, label, tree, node)


def leaves_depth_first(nodes: Nodes) -> np.ndarray:
    first_child, n_children = nodes.first_child.tolist(), nodes.n_children.tolist()
    order, stack = [], [0]
    while stack:
        order.append(node := stack.pop())
        stack.extend(reversed(range(first_child[node], first_child[node] + n_children[node])))
    wanted = (nodes.column == LEAF) & (nodes.class_weights.sum(axis=1) >= 1 - 1e-9)
    return np.array([node for node in order[1:] if wanted[node]], np.int64)


@kernel
def _branches(nodes: Nodes, width: int) -> tuple[np.ndarray, np.ndarray]:
    """For each node, the condition that leads to it, and its parent."""
    conditions = np.zeros((len(nodes.column), width), WORD)
    parent = np.zeros(len(nodes.column), np.int64)
    for node in range(len(nodes.column)):
        if nodes.column[node] == LEAF:
            continue
        first = nodes.first_child[node]
        for child in range(first, first + nodes.n_children[node]):
            parent[child] = node
            conditions[child, COLUMN] = nodes.column[node]
            if nodes.cut[node] == BY_LEVELS:
                conditions[child, KIND] = AMONG
            else:
                conditions[child, KIND] = AT_MOST if child == first else ABOVE
                conditions[child, CUT] = nodes.cut[node]
        if nodes.cut[node] == BY_LEVELS:
            for route in range(nodes.route_start[node], nodes.route_stop[node]):
                level, child = nodes.route_level[route], first + nodes.route_branch[route]
                if level != MISSING:
                    conditions[child, LEVELS + (level >> 6)] |= WORD(1) << (level & 63)
    return conditions, parent


@kernel
def _climb(
    ends: np.ndarray, parent: np.ndarray, kinds: np.ndarray, n_columns: int, longest: int
) -> np.ndarray:
    """The nodes down to each end. Paths longer than `longest` keep one of each of `kinds`."""
    depth = np.zeros(len(parent), np.int64)
    deepest = 1
    for node in range(len(parent)):
        depth[node] = 1 if parent[node] == NONE else depth[parent[node]] + 1
        deepest = max(deepest, depth[node])
    steps = np.empty((len(ends), min(deepest, max(longest, 2 * n_columns))), np.int64)
    upward = np.empty(deepest, np.int64)
    last_path = np.zeros(3 * n_columns, np.int64)
    for path in range(len(ends)):
        node, length = ends[path], 0
        while node != NONE:
            if depth[ends[path]] <= longest or last_path[kinds[node]] != path + 1:
                last_path[kinds[node]] = path + 1
                upward[length] = node
                length += 1
            node = parent[node]
        for step in range(steps.shape[1]):
            steps[path, step] = upward[length - 1 - step] if step < length else NONE
    return steps
