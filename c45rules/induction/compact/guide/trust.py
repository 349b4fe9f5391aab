"""How far a guide is to be believed."""

import math

import numpy as np

from c45rules.induction.compact.constants import MOST_TRUST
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
