"""The out-of-bag votes of the trees that the rules come from."""

from collections.abc import Sequence

import numpy as np

from c45rules.data.ranks import MISSING
from c45rules.induction.compact.constants import SMOOTHINGS
from c45rules.induction.compact.source_trees import BaggedTree
from c45rules.induction.problem import Problem
from c45rules.jit import kernel, lean_kernel
from c45rules.threads import in_threads
from c45rules.trees.nodes import BY_LEVELS, LEAF, Nodes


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
            total = 0.0
            for weight in nodes.class_weights[child]:
                total += weight
            for at in range(estimates.shape[1]):
                m, weight = smoothings[at // n_classes], nodes.class_weights[child, at % n_classes]
                estimates[child, at] = (weight + m * estimates[node, at]) / (total + m)
    return estimates


@lean_kernel
def _vote(
    nodes: Nodes, estimates: np.ndarray, codes: np.ndarray, rows: np.ndarray, votes: np.ndarray
) -> None:
    """Add to `votes` [row, figure] the `estimates` [node, figure] where each of `rows` ends.

    `codes` are by [row, column]. The trees are binary. A missing value takes the heavier branch,
    and a row ends early where its level has none.
    """
    for row in rows:
        node = 0
        while nodes.column[node] != LEAF:
            code, branch = codes[row, nodes.column[node]], -1
            if code == MISSING:
                first, lead, weights = nodes.first_child[node], 0.0, nodes.class_weights
                for label in range(weights.shape[1]):
                    lead += weights[first, label] - weights[first + 1, label]
                branch = 1 if lead < 0 else 0
            elif nodes.cut[node] != BY_LEVELS:
                branch = 1 if code > nodes.cut[node] else 0
            else:
                for route in range(nodes.route_start[node], nodes.route_stop[node]):
                    if nodes.route_level[route] == code:
                        branch = nodes.route_branch[route]
            if branch < 0:
                break
            node = nodes.first_child[node] + branch
        for at in range(votes.shape[1]):
            votes[row, at] += estimates[node, at]
