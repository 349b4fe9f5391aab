"""The guide: a forest and a linear model, cross-fitted, blended and calibrated."""

from collections.abc import Sequence

import numpy as np

from c45rules.data.resampling import random_stream
from c45rules.induction.compact.guide.forest import forest_scores
from c45rules.induction.compact.guide.linear import linear_scores
from c45rules.induction.compact.guide.synthetic import FOR_GUIDE, Guide, codes_of, draw_donors
from c45rules.induction.compact.source_trees import BaggedTree
from c45rules.induction.problem import Problem

NEWTON_STEPS = 20


def fit_guide(
    problem: Problem, trees: Sequence[BaggedTree], seed: int, n_jobs: int | None
) -> Guide:
    """Each row is judged by models that saw neither its parent nor its parent's group."""
    parent, donors = draw_donors(problem, seed)
    codes = codes_of(problem, donors)
    scores = forest_scores(problem, trees, codes, parent, n_jobs)
    linear = linear_scores(problem, codes, parent, random_stream(seed, FOR_GUIDE, 1))
    prior = np.log(problem.shares).clip(-10)
    parts = np.stack([*scores, *([] if linear is None else [linear])]) - prior
    parts = np.concatenate([parts, np.broadcast_to(prior, (1, *parts.shape[1:]))])
    weights = _blend_weights(parts[:, : problem.n_rows], problem)
    return Guide(codes, parent, _softmax(np.tensordot(weights, parts, 1)))


def _blend_weights(parts: np.ndarray, problem: Problem) -> np.ndarray:
    """The weights of `parts` [part, row, class] with the least log loss. The last is the prior."""
    centre = np.append(np.full(len(parts) - 1, 1 / (len(parts) - 1)), 1)
    # A normal prior draws the weights toward a plain mean of the models.
    ridge = np.append(np.full(len(parts) - 1, 2.0), 1e-3)
    weights, own = centre.copy(), parts[:, np.arange(problem.n_rows), problem.y] @ problem.weights

    def loss(weights: np.ndarray) -> float:
        scores = np.tensordot(weights, parts, 1)
        top = scores.max(axis=1)
        normalisers = top + np.log(np.exp(scores - top[:, None]).sum(axis=1))
        return normalisers @ problem.weights - weights @ own + ridge @ (weights - centre) ** 2 / 2

    least = loss(weights)
    for _ in range(NEWTON_STEPS):
        weighted = parts * _softmax(np.tensordot(weights, parts, 1))
        expected = weighted.sum(axis=2)
        gradient = expected @ problem.weights - own + ridge * (weights - centre)
        hessian = np.tensordot(weighted * problem.weights[:, None], parts, ((1, 2), (1, 2)))
        hessian += np.diag(ridge) - (expected * problem.weights) @ expected.T
        # No part may count against itself, or a model that is worse than chance would seem good.
        free = np.flatnonzero((weights > 0) | (gradient < 0))
        step = np.zeros(len(weights))
        step[free] = np.linalg.lstsq(hessian[np.ix_(free, free)], gradient[free])[0]
        if step @ gradient < 0.01:
            break
        for share in 0.5 ** np.arange(10):
            if (found := loss(trial := (weights - share * step).clip(0))) < least:
                weights, least = trial, found
                break
        else:
            break
    return weights


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
