"""The out-of-bag votes of the trees that the rules come from."""

from collections.abc import Sequence

import numpy as np

from c45rules.data.ranks import MISSING
from c45rules.induction.compact.constants import SMOOTHINGS, TREE_ROWS
from c45rules.induction.compact.source_trees import BaggedTree, Sample
from c45rules.induction.paths import leaves_depth_first
from c45rules.induction.problem import Problem
from c45rules.jit import kernel, lean_kernel
from c45rules.threads import in_threads
from c45rules.trees.nodes import LEAF, Nodes, branch_of, heaviest_branch, test_at, total_of


def forest_scores(
    problem: Problem,
    trees: Sequence[BaggedTree],
    codes: np.ndarray,
    parent: np.ndarray,
    n_jobs: int | None,
) -> list[np.ndarray]:
    """For each smoothing, log probabilities [row of `codes`, class].

    A row is judged by the trees that did not draw its `parent`.
    """
    shares = (problem.class_weights + 1) / (problem.class_weights + 1).sum()
    by_row = np.ascontiguousarray(codes.T)

    def votes_of(some: Sequence[BaggedTree]) -> np.ndarray:
        votes = np.zeros((len(parent), len(SMOOTHINGS) * problem.n_classes))
        for nodes, is_out in some:
            estimates = _smoothed(nodes, shares, np.array(SMOOTHINGS, float))
            _vote(nodes, estimates, by_row, np.flatnonzero(is_out[parent]), votes)
        return votes

    votes = sum(in_threads(votes_of, (trees[::2], trees[1::2]), n_jobs))
    # A tenth of a vote for the classes' shares answers for the rows that every tree drew.
    parts = [each + shares / 10 for each in np.split(votes, len(SMOOTHINGS), axis=1)]
    return [np.log(each / each.sum(axis=1, keepdims=True)) for each in parts]


def clustered(some: Sample, nodes: Nodes) -> Sample:
    """With each class's rows in the order of a tree's leaves, so that a rule's share few words."""
    problem, leaves = some.problem, leaves_depth_first(nodes)
    if problem.n_rows <= TREE_ROWS:
        return some
    ranks, found = np.zeros((len(nodes.column), 1)), np.zeros((problem.n_rows, 1))
    ranks[leaves, 0] = range(len(leaves))
    _vote(nodes, ranks, np.ascontiguousarray(problem.codes.T), np.arange(len(found)), found)
    order = np.lexsort(np.array([found[:, 0], problem.y], np.uint16))
    return Sample(problem.take(order), some.rows[order])


@kernel
def _smoothed(nodes: Nodes, shares: np.ndarray, smoothings: np.ndarray) -> np.ndarray:
    """Probabilities [node, smoothing and class]: m-estimates, with the parent's as the prior."""
    n_classes = len(shares)
    estimates = np.empty((len(nodes.column), len(smoothings) * n_classes))
    for at in range(estimates.shape[1]):
        estimates[0, at] = shares[at % n_classes]
    for node in range(len(nodes.column)):
        first = nodes.first_child[node]
        for child in range(first, first + nodes.n_children[node]):
            total = total_of(nodes.class_weights[child])
            for at in range(estimates.shape[1]):
                m, weight = smoothings[at // n_classes], nodes.class_weights[child, at % n_classes]
                estimates[child, at] = (weight + m * estimates[node, at]) / (total + m)
    return estimates


@lean_kernel
def _vote(
    nodes: Nodes, estimates: np.ndarray, codes: np.ndarray, rows: np.ndarray, votes: np.ndarray
) -> None:
    """Add to `votes` [row, figure] the `estimates` [node, figure] where each of `rows` ends.

    `codes` are by [row, column]. A missing value takes the heaviest branch,
    and a row ends early where its level has none.
    """
    for row in rows:
        node = 0
        while nodes.column[node] != LEAF:
            code, test = codes[row, nodes.column[node]], test_at(nodes, node)
            branch = heaviest_branch(nodes, node) if code == MISSING else branch_of(test, code)
            if branch < 0:
                break
            node = nodes.first_child[node] + branch
        for at in range(votes.shape[1]):
            votes[row, at] += estimates[node, at]
