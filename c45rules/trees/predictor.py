"""Following rows of codes to the leaves. A missing value follows every branch, by its weight."""

import numpy as np

from c45rules.jit import lean_kernel, step
from c45rules.trees.nodes import LEAF, Nodes, branch_of, heaviest_branch, test_at, total_of

BLOCK = 16_384  # rows between returns to Python


def leaf_means(nodes: Nodes, codes: np.ndarray, by_node: np.ndarray | None = None) -> np.ndarray:
    """For each row, the proportions of the class weights, or `by_node`, at the leaves it reaches.

    An empty leaf has its parent's.
    """
    # A model that joblib has mapped from a file is read-only, which numba takes for another type.
    nodes = Nodes._make(np.require(array, requirements=("W", "E")) for array in nodes)
    by_node = nodes.class_weights if by_node is None else by_node
    by_row = np.zeros((codes.shape[1], by_node.shape[1]))
    _follow_all(nodes, codes, by_node, by_row, to_rows=True)
    return by_row


def leaf_sums(nodes: Nodes, codes: np.ndarray, by_row: np.ndarray) -> np.ndarray:
    """For each leaf, the sum of the figures of the rows that reach it."""
    by_node = np.zeros((len(nodes.column), by_row.shape[1]))
    _follow_all(nodes, codes, by_node, by_row, to_rows=False)
    return by_node


def _follow_all(
    nodes: Nodes, codes: np.ndarray, by_node: np.ndarray, by_row: np.ndarray, to_rows: bool
) -> None:
    stack = np.empty(len(by_node), np.int64), np.empty(len(by_node))
    for start in range(0, len(by_row), BLOCK):
        rows = start, min(start + BLOCK, len(by_row))
        _follow(nodes, codes, rows, by_node, by_row, to_rows, stack)


@lean_kernel
def _follow(
    nodes: Nodes,
    codes: np.ndarray,
    rows: tuple[int, int],
    by_node: np.ndarray,
    by_row: np.ndarray,
    to_rows: bool,
    stack: tuple[np.ndarray, np.ndarray],
) -> None:
    """Send the range `rows` of `codes` (n_columns, n_rows) to the leaves.

    If `to_rows`, adds the leaves' proportions in `by_node` (n_nodes, k) to `by_row` (n_rows, k).
    Otherwise adds `by_row` to the leaves in `by_node`. Overwrites `stack`, two of (n_nodes,).
    """
    stack_node, stack_fraction = stack
    for row in range(rows[0], rows[1]):
        stack_node[0], stack_fraction[0], n_waiting = 0, 1.0, 1
        while n_waiting:
            n_waiting -= 1
            part = stack_fraction[n_waiting]
            above, node = _go_down(nodes, stack_node[n_waiting], codes, row)
            if nodes.column[node] != LEAF:
                first, total = nodes.first_child[node], total_of(nodes.class_weights[node])
                for child in range(first, first + nodes.n_children[node]):
                    share = total_of(nodes.class_weights[child]) / total
                    stack_node[n_waiting], stack_fraction[n_waiting] = child, part * share
                    n_waiting += share > 0
            elif to_rows:
                weights = by_node[node if total_of(nodes.class_weights[node]) > 0 else above]
                total = total_of(weights)
                for each in range(len(weights)):
                    by_row[row, each] += part * weights[each] / total
            else:
                for each in range(by_row.shape[1]):
                    by_node[node, each] += part * by_row[row, each]


@step
def _go_down(nodes: Nodes, node: int, codes: np.ndarray, row: int) -> tuple[int, int]:
    """The last two nodes on the way to a leaf, or to a test of a missing value."""
    above = node
    while nodes.column[node] != LEAF:
        code = codes[nodes.column[node], row]
        if code < 0:
            break
        branch = branch_of(test_at(nodes, node), code)
        if branch < 0:  # the level had no cases here
            branch = heaviest_branch(nodes, node)
        above, node = node, nodes.first_child[node] + branch
    return above, node
