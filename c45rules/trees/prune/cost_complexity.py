"""Pruning the weakest links: the subtrees that save fewest errors for each leaf that they add."""

import heapq

import numpy as np

from c45rules.jit import kernel
from c45rules.trees.node_arrays import parents
from c45rules.trees.nodes import Nodes


def link_strengths(nodes: Nodes, budget: float = np.inf) -> np.ndarray:
    """For each node, the least price of a leaf, in errors, at which it is a leaf or is gone.

    That is infinite for the tests that are left when the `budget` of added errors runs out.
    """
    totals = nodes.class_weights.sum(axis=1)
    errors = totals - nodes.class_weights.max(axis=1)
    return _cut_in_turn(parents(nodes), nodes.n_children == 0, totals > 0, errors, float(budget))


@kernel
def sum_upwards(parent: np.ndarray, by_leaf: np.ndarray) -> np.ndarray:
    """For each node, the sum over its leaves."""
    sums = by_leaf.copy()
    for node in range(len(parent) - 1, 0, -1):
        sums[parent[node]] += sums[node]
    return sums


@kernel
def _cut_in_turn(
    parent: np.ndarray,
    is_leaf: np.ndarray,
    has_cases: np.ndarray,
    errors: np.ndarray,
    budget: float,
) -> np.ndarray:
    saved = errors - sum_upwards(parent, errors * is_leaf)
    extra_leaves = sum_upwards(parent, 1.0 * (is_leaf & has_cases)) - 1
    strength = np.where(is_leaf, 0.0, np.inf)
    heap = [(0.0, node) for node in range(len(parent)) if not is_leaf[node]]
    price, budget_at_price, last_price = 0.0, budget, np.inf
    while heap:
        listed, node = heapq.heappop(heap)
        link = max(saved[node], 0.0) / max(extra_leaves[node], 1.0)
        # Cutting a weak link only strengthens those above it, so they can be put right late.
        if link > listed:
            heapq.heappush(heap, (link, node))
            continue
        if _is_under_leaf(parent, strength, node):
            continue
        is_tied = link <= price + 1e-9
        if saved[node] > (budget_at_price if is_tied else budget):
            continue
        if not is_tied:
            price, budget_at_price = link, budget
        budget -= saved[node]
        if budget < 0:
            # Tied links go together or not at all.
            last_price = price
            break
        strength[node], above = price, node
        while above:
            above = parent[above]
            saved[above] -= saved[node]
            extra_leaves[above] -= extra_leaves[node]

    for node in range(len(parent)):
        if strength[node] >= last_price and not is_leaf[node]:
            strength[node] = np.inf
        strength[node] = min(strength[node], strength[parent[node]])
    return strength


@kernel
def _is_under_leaf(parent: np.ndarray, strength: np.ndarray, node: int) -> bool:
    while node and strength[node] == np.inf:
        node = parent[node]
    return strength[node] < np.inf
