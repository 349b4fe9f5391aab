"""How far a guide is to be believed."""

import math
from collections.abc import Mapping

import numpy as np

from c45rules.induction.compact.constants import GUIDE_MISSES, MOST_TRUST
from c45rules.induction.compact.guide.synthetic import Guide
from c45rules.induction.problem import Problem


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
