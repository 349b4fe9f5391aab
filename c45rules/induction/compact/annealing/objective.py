"""The objective of a whole list, in bits: its size, its errors and how well it ranks.

Classes and risks are counted from the real labels, as in the rule file, and are then scored
against the targets.
"""

import math
from typing import NamedTuple

import numpy as np

from c45rules.induction.compact.annealing.state import Order, Slots
from c45rules.induction.compact.annealing.targets import Targets
from c45rules.induction.compact.constants import (
    ERROR_BITS,
    INVERSION_BITS,
    LEAST_INFORMATION,
    LOG_LOSS_SHARE,
    MOST_TRUST,
    RANKING_BITS,
)
from c45rules.induction.constraints import Constraints
from c45rules.induction.kernels.conditions import NONE
from c45rules.induction.problem import Problem
from c45rules.jit import step
from c45rules.rules.evaluator import PRIOR_CASES

# Each breach of a constraint costs more than any list can gain.
FAULT = 1e9


class Ranking(NamedTuple):
    """The worth of separating risks. It is asked only of a list with two classes."""

    positive: int  # the class whose risk is meant, or NONE
    negative: int
    is_falling: bool  # risks are to fall down the list, and not to rise
    bits: float  # what each e-fold of the gain is worth
    least_gain: float  # in nats; below this, worth is in proportion to gain
    bare_loss: float  # the log loss of a list with no rules


class Limits(NamedTuple):
    place: np.ndarray  # [class]: a group may not follow one with a later place
    default: int  # the class of the default, or NONE for the cheapest
    max_rules: int
    max_conditions: int


class Objective(NamedTuple):
    brevity: float
    costs: np.ndarray  # [actual, predicted], in bits
    prior: np.ndarray  # [class]: the weight added to real counts
    follows_targets: bool  # classes are chosen by the targets, and not by the real labels
    ranking: Ranking
    limits: Limits


def make_objective(
    problem: Problem,
    targets: Targets,
    trust: float,
    errors_per_bit: float,
    brevity: float,
    constraints: Constraints,
) -> Objective:
    """`errors_per_bit` is what a bit is worth among the real labels, at a brevity of 1."""
    # Targets are less noisy than labels, so a smaller gain on them can be believed.
    per_error = (1 + 2 * trust) / errors_per_bit
    per_error += ERROR_BITS * (trust * problem.effective_share) ** 2 / problem.total
    # Unequal costs say that the decision matters more than the ranking.
    evenness = problem.miss_costs.min() / problem.miss_costs.max()
    # With little trust, the targets are mostly labels, and a gain in ranking may be noise.
    doubt = max(0.0, 1 - trust / MOST_TRUST / 0.95)
    rarer, commoner = np.argsort(problem.shares, kind="stable")[-2:].tolist()
    ranking = Ranking(
        positive=rarer if problem.has_two_classes else NONE,
        negative=commoner,
        is_falling=True,
        bits=float(RANKING_BITS * evenness**2),
        least_gain=LEAST_INFORMATION + RANKING_BITS * doubt**2,
        bare_loss=float(-targets.class_weights @ np.log(problem.shares)),
    )
    costs = problem.costs * per_error
    place = np.full(problem.n_classes, problem.n_classes)
    place[list(constraints.first_classes)] = range(len(constraints.first_classes))
    default = NONE if constraints.default is None else constraints.default
    limits = Limits(place, default, constraints.max_rules, constraints.max_conditions)
    return Objective(float(brevity), costs, PRIOR_CASES * problem.shares, False, ranking, limits)


@step
def score_position(objective: Objective, order: Order, at: int, label: int) -> None:
    """Overwrite one position's figures, from its weights. `label` is NONE unless it is fixed."""
    real, mixed, costs, prior = order.real[at], order.mixed[at], objective.costs, objective.prior
    counted = mixed if objective.follows_targets else real
    n_classes, n_real, least, is_fixed = len(real), 0.0, np.inf, label != NONE
    for predicted in range(n_classes):
        n_real += real[predicted]
        cost = 0.0
        for actual in range(n_classes):
            cost += (counted[actual] + prior[actual]) * costs[actual, predicted]
        if cost < least and not is_fixed:
            label, least = predicted, cost
    total, cost, loss, positive = n_real + PRIOR_CASES, 0.0, 0.0, objective.ranking.positive
    for actual in range(n_classes):
        cost += mixed[actual] * costs[actual, label]
        if positive != NONE and mixed[actual] > 0:
            loss -= mixed[actual] * math.log((real[actual] + prior[actual]) / total)
    order.label[at] = label if n_real > 0 or is_fixed or at == order.n_rules[0] else NONE
    order.risk[at] = (real[positive] + prior[positive]) / total
    order.cost[at], order.loss[at] = cost, loss


@step
def score_list(objective: Objective, slots: Slots, order: Order) -> float:
    """What the search minimises."""
    score = order.cost[order.n_rules[0]] + FAULT * _count_faults(objective.limits, slots, order)
    for at in range(order.n_rules[0]):
        score += order.cost[at] + objective.brevity * slots.bits[order.slot[at]]
    if objective.ranking.positive != NONE:
        score -= _ranking_bits(objective.ranking, order)
    return score


@step
def _count_faults(limits: Limits, slots: Slots, order: Order) -> int:
    """Rules that decide nothing, classes in two groups or out of order, and excess over caps."""
    n_rules, label, n_conditions, n_faults = order.n_rules[0], order.label, 0, 0
    for at in range(n_rules):
        n_conditions += slots.length[order.slot[at]]
        n_faults += label[at] == NONE
        if at and label[at] != label[at - 1]:
            n_faults += limits.place[label[at]] < limits.place[label[at - 1]]
            for earlier in range(at):
                n_faults += label[earlier] == label[at]
    excess = max(n_rules - limits.max_rules, 0) + max(n_conditions - limits.max_conditions, 0)
    return n_faults + excess


@step
def _ranking_bits(ranking: Ranking, order: Order) -> float:
    """The worth of the list's gain over no rules, less a fee for each risk that is out of turn.

    The gain is partly in log loss, which keeps risks calibrated, and partly in Somers' D, which is
    2 AUROC - 1. Its logarithm counts, so that a weak signal gets as many rules as a strong one.
    """
    mixed, risk, positive = order.mixed, order.risk, ranking.positive
    negative = ranking.negative
    gain, n_cases, n_others, concordance, n_inversions = ranking.bare_loss, 0.0, 0.0, 0.0, 0
    for at in range(order.n_rules[0] + 1):
        cases, others = mixed[at, positive], mixed[at, negative]
        for earlier in range(at):
            pairs = mixed[earlier, positive] * others - mixed[earlier, negative] * cases
            concordance += pairs if risk[earlier] > risk[at] else -pairs
        if at:
            n_inversions += (risk[at - 1] < risk[at]) == ranking.is_falling
        gain, n_cases, n_others = gain - order.loss[at], n_cases + cases, n_others + others
    somers_d = concordance / (n_cases * n_others)
    # The log likelihood ratio that a rank test of this D would give.
    rank_gain = 1.5 * somers_d * abs(somers_d) * n_cases * n_others / (n_cases + n_others)
    gain = (rank_gain + LOG_LOSS_SHARE * (gain - rank_gain)) / ranking.least_gain
    worth = math.log1p(gain) if gain > 0 else gain
    return ranking.bits * worth - INVERSION_BITS * n_inversions
