"""The objective of a whole list, in bits: its size, errors, ranking and constraints.

Classes and risks are counted from the real labels, as in the rule file, and are then scored
against the targets.
"""

import math
from typing import NamedTuple

import numpy as np

from c45rules.induction.compact.annealing.penalties import (
    Limits,
    fault_bits,
    input_bits,
    make_limits,
    shortfall,
)
from c45rules.induction.compact.annealing.state import Order, Slots
from c45rules.induction.compact.annealing.targets import Targets
from c45rules.induction.compact.constants import (
    ERROR_BITS,
    INVERSION_BITS,
    LEAST_INFORMATION,
    LOG_LOSS_SHARE,
    MOST_TRUST,
    RANKING_BITS,
    SCREEN_BITS,
    STEEPEST,
)
from c45rules.induction.constraints.limits import UNLIMITED, Constraints
from c45rules.induction.kernels.conditions import NONE
from c45rules.induction.problem import Problem
from c45rules.jit import step
from c45rules.rules.evaluator import PRIOR_CASES
from c45rules.settings.costs import cost_by_input
from c45rules.settings.rules import RuleSettings


class Ranking(NamedTuple):
    """The worth of separating risks. It is asked only of a list with two classes."""

    bits: float  # what each e-fold of the gain is worth
    least_gain: float  # in nats; below this, worth is in proportion to gain
    bare_loss: float  # the log loss of a list with no rules
    negative: int  # the class that is not the positive one


class Objective(NamedTuple):
    brevity: float
    costs: np.ndarray  # [actual, predicted], in bits
    prior: np.ndarray  # [class]: the weight added to real counts
    positive: int  # the class whose risk is meant
    ranking: Ranking
    limits: Limits
    weighs_inputs: bool
    shortfall_bits: float  # for catching none of a class, at a pressure of 1
    follows_targets: bool = False  # classes are chosen by the targets, and not by the real labels
    # The rest differ from run to run.
    default: int = NONE  # the class of the default, or NONE for the cheapest
    is_falling: bool = True  # risks are to fall down the list, and not to rise
    pressure: float = 1.0  # rises during a run, until sensitivities and `max_inputs` are kept


def make_objective(
    problem: Problem,
    targets: Targets,
    errors_per_bit: float,
    settings: RuleSettings,
    constraints: Constraints,
) -> Objective:
    """`errors_per_bit` is what a bit is worth among the real labels, at a brevity of 1."""
    trust, costs = targets.trust, problem.costs.copy()
    # Targets are less noisy than labels, so a smaller gain on them can be believed.
    per_error = (1 + 2 * trust) / errors_per_bit
    per_error += ERROR_BITS * (trust * problem.effective_share) ** 2 / problem.total
    # Unequal costs say that the decision matters more than the ranking.
    evenness = problem.miss_costs.min() / problem.miss_costs.max()
    is_ranked = problem.has_two_classes and not constraints.min_sensitivity
    if constraints.min_sensitivity and problem.has_two_classes:
        # Beyond its target a class's misses count for little, unless costs say otherwise.
        costs[list(constraints.min_sensitivity)] /= 8 if evenness == 1 else 1
        per_error = SCREEN_BITS / (problem.class_weights @ costs.max(axis=1))

    two = np.argsort(problem.shares, kind="stable")[-2:].tolist()
    positive = constraints.positive
    if positive is None or (is_ranked and positive not in two):
        positive = two[0]
    # With little trust, the targets are mostly labels, and a gain in ranking may be noise. Its
    # price then falls to about a bit for a nat.
    doubt = max(0.0, 1 - trust / MOST_TRUST / 0.95)
    ranking = Ranking(
        bits=float(RANKING_BITS * evenness**2 * is_ranked),
        least_gain=LEAST_INFORMATION + RANKING_BITS * doubt**2,
        bare_loss=float(-targets.class_weights @ np.log(problem.shares)),
        negative=two[positive == two[0]],
    )
    input_costs = cost_by_input([each.name for each in problem.columns], settings.input_cost)
    return Objective(
        float(settings.brevity),
        costs * per_error,
        PRIOR_CASES * problem.shares,
        positive,
        ranking,
        make_limits(problem, constraints, input_costs * problem.cost_unit * per_error),
        weighs_inputs=constraints.has_input_costs or constraints.max_inputs != UNLIMITED,
        shortfall_bits=float(per_error * problem.class_weights @ costs.max(axis=1)),
    )


@step
def score_position(objective: Objective, order: Order, at: int, label: int) -> None:
    """Overwrite one position's figures, from its weights. `label` is NONE unless it is fixed."""
    real, mixed, costs, prior = order.real[at], order.mixed[at], objective.costs, objective.prior
    counted = mixed if objective.follows_targets else real
    n_classes, n_real, least, is_fixed = len(real), 0.0, np.inf, label != NONE
    for predicted in range(0 if is_fixed else n_classes):
        cost = 0.0
        for actual in range(n_classes):
            cost += (counted[actual] + prior[actual]) * costs[actual, predicted]
        if cost < least:
            label, least = predicted, cost
    total, cost, loss = 0.0, 0.0, 0.0
    for actual in range(n_classes):
        n_real, total = n_real + real[actual], total + real[actual] + prior[actual]
    for actual in range(n_classes):
        cost += mixed[actual] * costs[actual, label]
        if objective.ranking.bits > 0 and mixed[actual] > 0:
            loss -= mixed[actual] * math.log((real[actual] + prior[actual]) / total)
    order.risk[at] = (real[objective.positive] + prior[objective.positive]) / total
    order.label[at], order.n_real[at], order.cost[at], order.loss[at] = label, n_real, cost, loss


@step
def score_list(objective: Objective, slots: Slots, order: Order, uses: np.ndarray) -> float:
    """What the search minimises. `uses` [column] is scratch."""
    limits, pressure = objective.limits, objective.pressure
    cost, score = order.cost[order.n_rules[0]], fault_bits(limits, slots, order, objective.positive)
    for at in range(order.n_rules[0]):
        cost += order.cost[at]
        score += objective.brevity * slots.bits[order.slot[at]]
    if objective.ranking.bits > 0:
        score -= _ranking_bits(objective, order)
    if objective.weighs_inputs:
        score += input_bits(limits, slots, order, uses, pressure**2)
    # The real labels must meet a sensitivity. So must the targets, unless that is very dear.
    price = pressure * objective.shortfall_bits
    by_labels = price * shortfall(limits, order, order.real)
    by_targets = min(price, STEEPEST * objective.shortfall_bits) * shortfall(
        limits, order, order.mixed
    )
    return cost + score + max(by_labels, by_targets)


@step
def _ranking_bits(objective: Objective, order: Order) -> float:
    """The worth of the list's gain over no rules, less a fee for each risk that is out of turn.

    The gain is partly in log loss, which keeps risks calibrated, and partly in Somers' D, which is
    2 AUROC - 1. Its logarithm counts, so that a weak signal gets as many rules as a strong one.
    """
    mixed, risk, ranking = order.mixed, order.risk, objective.ranking
    positive, negative = objective.positive, ranking.negative
    gain, n_cases, n_others, concordance, n_inversions = ranking.bare_loss, 0.0, 0.0, 0.0, 0
    for at in range(order.n_rules[0] + 1):
        cases, others = mixed[at, positive], mixed[at, negative]
        for earlier in range(at):
            pairs = mixed[earlier, positive] * others - mixed[earlier, negative] * cases
            concordance += pairs if risk[earlier] > risk[at] else -pairs
        if at:
            n_inversions += (risk[at - 1] < risk[at]) == objective.is_falling
        gain, n_cases, n_others = gain - order.loss[at], n_cases + cases, n_others + others
    somers_d = concordance / (n_cases * n_others)
    # The log likelihood ratio that a rank test of this D would give.
    rank_gain = 1.5 * somers_d * abs(somers_d) * n_cases * n_others / (n_cases + n_others)
    gain = (rank_gain + LOG_LOSS_SHARE * (gain - rank_gain)) / ranking.least_gain
    worth = math.log1p(gain) if gain > 0 else gain
    return ranking.bits * worth - INVERSION_BITS * n_inversions
