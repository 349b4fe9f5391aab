"""Following rows of codes to the leaves. A missing value follows every branch, by its weight."""

import numpy as np

from c45rules.trees.lean import lean_kernel
from c45rules.trees.nodes import LEAF, Nodes
from c45rules.trees.routing import EVERY_BRANCH, branch_of, test_at
from c45rules.trees.shaping import parents

BLOCK = 65_536  # rows between returns to Python


def class_shares(nodes: Nodes) -> np.ndarray:
    """Each node's class proportions. An empty leaf has its parent's."""
    totals = nodes.class_weights.sum(axis=1)
    source = np.where(totals > 0, np.arange(len(totals)), parents(nodes))
    return nodes.class_weights[source] / totals[source, None]


def heaviest_branches(nodes: Nodes) -> np.ndarray:
    """For each test, the first of its heaviest branches: the one for a level with no route."""
    totals, parent = nodes.class_weights.sum(axis=1)[1:], parents(nodes)[1:]
    most = np.zeros(len(nodes.column))
    np.maximum.at(most, parent, totals)
    children = np.flatnonzero(totals == most[parent])
    branches = nodes.n_children.astype(np.int64)
    np.minimum.at(branches, parent[children], children + 1 - nodes.first_child[parent[children]])
    return branches


def leaf_means(nodes: Nodes, codes: np.ndarray, by_node: np.ndarray | None = None) -> np.ndarray:
    """For each row, the class proportions, or other figures `by_node`, of the leaves it reaches."""
    by_node = class_shares(nodes) if by_node is None else by_node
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
    totals = nodes.class_weights.sum(axis=1)
    share, otherwise = totals / totals[parents(nodes)], heaviest_branches(nodes)
    forks = np.empty(len(totals), np.int64), np.empty(len(totals))
    for start in range(0, len(by_row), BLOCK):
        rows = start, min(start + BLOCK, len(by_row))
        _follow(nodes, share, otherwise, codes, rows, by_node, by_row, to_rows, forks)


@lean_kernel
def _follow(
    nodes: Nodes,
    share: np.ndarray,
    otherwise: np.ndarray,
    codes: np.ndarray,
    rows: tuple[int, int],
    by_node: np.ndarray,
    by_row: np.ndarray,
    to_rows: bool,
    forks: tuple[np.ndarray, np.ndarray],
) -> None:
    fork_node, fork_part = forks
    for row in range(rows[0], rows[1]):
        fork_node[0], fork_part[0], n_forks = 0, 1.0, 1
        while n_forks:
            n_forks -= 1
            node, part, branch = fork_node[n_forks], fork_part[n_forks], 0
            while nodes.column[node] != LEAF:
                test = test_at(nodes, node, otherwise[node])
                branch = branch_of(test, codes[nodes.column[node], row])
                if branch == EVERY_BRANCH:
                    break
                node = nodes.first_child[node] + branch
            if branch == EVERY_BRANCH:
                first = nodes.first_child[node]
                for child in range(first, first + nodes.n_children[node]):
                    fork_node[n_forks], fork_part[n_forks] = child, part * share[child]
                    n_forks += share[child] > 0
            elif to_rows:
                for each in range(by_row.shape[1]):
                    by_row[row, each] += part * by_node[node, each]
            else:
                for each in range(by_row.shape[1]):
                    by_node[node, each] += part * by_row[row, each]
