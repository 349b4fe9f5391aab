"""The guide: a blend of a forest and a linear model, its synthetic rows, and the trust in it."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from c45rules.data.resampling import random_stream
from c45rules.induction.compact.constants import GUIDE_MISSES, GUIDED_ROWS, MOST_TRUST, SWAPPED
from c45rules.induction.compact.guide.forest import forest_scores
from c45rules.induction.compact.guide.linear import linear_scores
from c45rules.induction.compact.source_trees import BaggedTree
from c45rules.induction.problem import Problem

FOR_GUIDE = 2
NEWTON_STEPS = 20


class Guide(NamedTuple):
    """The problem's rows followed by synthetic ones, and what a stronger model says of each."""

    codes: np.ndarray  # [column, row]
    parent: np.ndarray  # [row]: the real row that it is, or was made from
    probabilities: np.ndarray  # [row, class]


def draw_donors(problem: Problem, seed: int) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Each row's parent, and for each input the real row that gives each row its cell.

    A synthetic row is a copy of its parent in which some cells come from other rows. An input and
    its missing indicator have one name, and so one donor.
    """
    random, n_rows = random_stream(seed, FOR_GUIDE), problem.n_rows
    names = dict.fromkeys(each.name for each in problem.columns)
    parent = np.tile(np.arange(n_rows, dtype=np.int32), max(1, round(GUIDED_ROWS / n_rows)))
    donors = np.tile(parent, (len(names), 1))
    added = donors[:, n_rows:]
    is_swapped = random.random(added.shape, np.float32) < SWAPPED
    added[is_swapped] = random.integers(n_rows, size=np.count_nonzero(is_swapped))
    return parent, dict(zip(names, donors, strict=True))


def codes_of(problem: Problem, donors: dict[str, np.ndarray]) -> np.ndarray:
    columns = zip(problem.columns, problem.codes, strict=True)
    return np.stack([codes.take(donors[column.name]) for column, codes in columns])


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
    return Guide(codes, parent, softmax(np.tensordot(weights, parts, 1), axis=1))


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
        weighted = parts * softmax(np.tensordot(weights, parts, 1), axis=1)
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


def information(problem: Problem, guide: Guide) -> float:
    """The log likelihood ratio of the guide against the classes' shares, on the real labels."""
    own = guide.probabilities[np.arange(problem.n_rows), problem.y]
    return float(np.log(own.clip(1e-9) / problem.shares[problem.y]) @ problem.weights)


def trust_in(problem: Problem, guide: Guide, list_loss: float) -> float:
    """The guide's share of the targets. It falls where a list of the real labels does better."""
    answers = (guide.probabilities[: problem.n_rows] @ problem.costs).argmin(axis=1)
    guide_loss = problem.costs[problem.y, answers] @ problem.weights
    half_an_error = problem.miss_costs.min() / 2
    ratio = (list_loss + half_an_error) / (guide_loss + half_an_error)
    return MOST_TRUST * math.sqrt(min(1.0, ratio))


def trust_in_screening(
    problem: Problem, min_sensitivity: Mapping[int, float], lead: float
) -> float:
    """A guide overstates the lowest risks, and a search fits around the few real cases there.

    So each has its say, and the real labels more as more cases may be missed. `lead` is the
    share of the guide's information that a list of the real labels lacks. Half earns full trust.
    """
    counts = np.bincount(problem.y, minlength=problem.n_classes) / problem.design_effect
    n_misses = min(counts[label] * (1 - share) for label, share in min_sensitivity.items())
    return min(GUIDE_MISSES / (GUIDE_MISSES + n_misses), (2 * max(lead, 0)) ** 2, MOST_TRUST)
