"""Pruning the weakest links: the subtrees that save fewest errors for each leaf that they add."""

import heapq

import numpy as np

from c45rules.jit import kernel
from c45rules.trees.nodes import Nodes, parents


def link_strengths(nodes: Nodes, budget: float = np.inf) -> np.ndarray:
    """For each node, the least alpha (errors per leaf) at which it is a leaf or is gone.

    That is infinite for the tests that are left when the `budget` of added errors runs out.
    """
    errors = nodes.class_weights.sum(axis=1) - nodes.class_weights.max(axis=1)
    return _cut_weakest_links(nodes, parents(nodes), errors, float(budget))


@kernel
def sum_upwards(parent: np.ndarray, by_leaf: np.ndarray) -> np.ndarray:
    """For each node, the sum over its leaves, as a new array.

    `parent` is (n_nodes,). `by_leaf` is (n_nodes,) or (n_nodes, k), and 0 at the tests.
    """
    sums = by_leaf.copy()
    for node in range(len(parent) - 1, 0, -1):
        sums[parent[node]] += sums[node]
    return sums


@kernel
def _cut_weakest_links(
    nodes: Nodes, parent: np.ndarray, errors: np.ndarray, budget: float
) -> np.ndarray:
    """The link strengths, as a new array. `errors` are as a leaf, and all are (n_nodes,)."""
    is_leaf, has_cases = nodes.n_children == 0, nodes.class_weights.sum(axis=1) > 0
    saved = errors - sum_upwards(parent, errors * is_leaf)
    extra_leaves = sum_upwards(parent, 1.0 * (is_leaf & has_cases)) - 1
    strength = np.where(is_leaf, 0.0, np.inf)
    heap = [(0.0, node) for node in range(len(parent)) if not is_leaf[node]]
    alpha, budget_at_alpha, last_alpha = 0.0, budget, np.inf
    while heap:
        listed, node = heapq.heappop(heap)
        link = max(saved[node], 0.0) / max(extra_leaves[node], 1.0)
        # Cutting a weak link only strengthens those above it, so they can be updated lazily.
        if link > listed:
            heapq.heappush(heap, (link, node))
            continue
        if _is_under_leaf(parent, strength, node):
            continue
        is_tied = link <= alpha + 1e-9
        if saved[node] > (budget_at_alpha if is_tied else budget):
            continue
        if not is_tied:
            alpha, budget_at_alpha = link, budget
        budget -= saved[node]
        if budget < 0:
            # Tied links go together or not at all.
            last_alpha = alpha
            break
        strength[node], above = alpha, node
        while above:
            above = parent[above]
            saved[above] -= saved[node]
            extra_leaves[above] -= extra_leaves[node]

    for node in range(len(parent)):
        if strength[node] >= last_alpha and not is_leaf[node]:
            strength[node] = np.inf
        strength[node] = min(strength[node], strength[parent[node]])
    return strength


@kernel
def _is_under_leaf(parent: np.ndarray, strength: np.ndarray, node: int) -> bool:
    """Whether the node or an ancestor has been cut. Both arrays are (n_nodes,)."""
    while node and strength[node] == np.inf:
        node = parent[node]
    return strength[node] < np.inf
