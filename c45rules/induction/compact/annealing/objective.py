"""The objective of a whole list, in bits: its size, errors, ranking and constraints.

Classes and risks are counted from the real labels, as in the rule file, and are then scored
against the targets.
"""

import math
from typing import NamedTuple

import numpy as np

from c45rules.data.column import MissingIndicator
from c45rules.induction.compact import constants
from c45rules.induction.compact.annealing.state import BETTER, WORSE, Order, Slots
from c45rules.induction.compact.annealing.targets import Targets
from c45rules.induction.constraints.limits import UNLIMITED, Constraints
from c45rules.induction.constraints.start_rules import FixedCondition
from c45rules.induction.kernels.conditions import COLUMN, NONE
from c45rules.induction.problem import Problem
from c45rules.jit import ZERO, step
from c45rules.rules.evaluator import PRIOR_CASES
from c45rules.rules.model import SIDES
from c45rules.settings import RuleSettings, cost_by_input
from c45rules.trees.nodes import total_of

# In bits. A breach of a hard constraint costs more than any list can gain.
FAULT = 1e11
# A locked rule may cover no row of the table, so leaving it none is dear, but is no fault.
IDLE_LOCKED_BITS = 1e4


class Limits(NamedTuple):
    place: np.ndarray  # [class]: a group may not follow one with a later place
    is_grouped: bool  # each class's rules must be together
    max_rules: int
    max_conditions: int
    max_inputs: int
    input_of: np.ndarray  # [column]: the first column of the same input
    input_bits: np.ndarray  # [column]: the price of measuring its input, for a weight of 1
    min_sensitivity: np.ndarray  # [class]
    optimism: np.ndarray  # [class]: the sensitivity that each condition loses on new rows


def make_limits(problem: Problem, constraints: Constraints, input_bits: np.ndarray) -> Limits:
    first, names = constraints.first_classes, [each.name for each in problem.columns]
    labels = [rule.label for rule in constraints.locked]
    is_grouped = np.count_nonzero(np.diff(labels)) < max(len(set(labels)), 1)
    place = np.full(problem.n_classes, problem.n_classes)
    if is_grouped:
        place[list(first)] = range(len(first))
    shares = np.array([constraints.min_sensitivity.get(at, 0.0) for at in range(problem.n_classes)])
    # A list catches more of its own cases than of new ones, the more so the fewer they are.
    n_cases = np.bincount(problem.y, minlength=problem.n_classes).clip(1) / problem.design_effect
    shares = (shares + constants.MARGIN * np.sqrt(shares * (1 - shares) / n_cases)).clip(max=1)
    first_of = {name: at for at, name in reversed(list(enumerate(names)))}
    input_of = np.array([first_of[name] for name in names])
    caps = constraints.max_rules, constraints.max_conditions, constraints.max_inputs
    optimism = constants.MISSES_PER_CONDITION / n_cases
    return Limits(place, bool(is_grouped), *caps, input_of, input_bits, shares, optimism)


def sides_of(problem: Problem, constraints: Constraints) -> np.ndarray:
    """By column, whether its lower and its higher codes are WORSE, BETTER or neither."""
    sides = np.zeros((len(problem.columns), 2), np.int64)
    for at, column in enumerate(problem.columns):
        sign = 0 if isinstance(column, MissingIndicator) else constraints.signs.get(column.name, 0)
        if isinstance(column, FixedCondition):
            sign *= {"lower": -1, "upper": 1}.get(SIDES.get(column.condition.test, ""), 0)
        if sign:
            sides[at] = (BETTER, WORSE)[::sign]
    return sides


@step
def fault_bits(limits: Limits, slots: Slots, order: Order, positive: int) -> float:
    """For idle rules, classes split or out of order, overruled locks, caps and directions."""
    n_rules, label, n_conditions, n_faults, bits = order.n_rules[0], order.label, 0, 0, 0.0
    for at in range(n_rules):
        slot = order.slot[at]
        n_conditions += slots.length[slot]
        if order.n_real[at] == 0:
            bits += IDLE_LOCKED_BITS if slots.is_locked[slot] else FAULT
        if at and label[at] != label[at - 1] and limits.is_grouped:
            n_faults += limits.place[label[at]] < limits.place[label[at - 1]]
            for earlier in range(at):
                n_faults += label[earlier] == label[at]
        for earlier in range(at if slots.is_locked[slot] else 0):
            n_faults += label[earlier] != label[at] and not slots.is_locked[order.slot[earlier]]
        if slots.sides[slot]:
            n_faults += _count_reversals(order, at, slots.sides[slot], positive)
    excess = max(n_rules - limits.max_rules, 0) + max(n_conditions - limits.max_conditions, 0)
    return bits + FAULT * (n_faults + excess)


@step
def _count_reversals(order: Order, at: int, sides: int, positive: int) -> int:
    """A worse value can bring a row here from any later position, or send it on to any."""
    n_reversals, is_flag = 0, order.label[at] == positive
    for later in range(at + 1, order.n_rules[0] + 1):
        rise, is_later_flag = order.risk[later] - order.risk[at], order.label[later] == positive
        if sides & WORSE and (rise > 0 or is_later_flag > is_flag):
            n_reversals += 1
        if sides & BETTER and (rise < 0 or is_later_flag < is_flag):
            n_reversals += 1
    return n_reversals


@step
def shortfall(limits: Limits, order: Order, weights: np.ndarray, n_conditions: int) -> float:
    """How far the classes are below their sensitivities, by `weights` [position, class]."""
    short = 0.0
    for label in range(len(limits.min_sensitivity)):
        if limits.min_sensitivity[label] > 0:
            caught, total = 0.0, 0.0
            for at in range(order.n_rules[0] + 1):
                total += weights[at, label]
                caught += weights[at, label] * (order.label[at] == label)
            aim = min(limits.min_sensitivity[label] + n_conditions * limits.optimism[label], 1.0)
            short += max(aim - caught / total, 0.0)
    return short


@step
def input_bits(limits: Limits, slots: Slots, order: Order, uses: np.ndarray, fee: float) -> float:
    """The price of measuring each input on the rows that reach its first rule, and of too many.

    `fee` is charged for each condition on the least used inputs, while they are over the cap.
    `uses` [column] is scratch, and is left as zeros.
    """
    bits, reaching, n_inputs = 0.0, 0.0, 0
    for at in range(order.n_rules[0] + 1):
        reaching += total_of(order.mixed[at])
    for at in range(order.n_rules[0]):
        slot = order.slot[at]
        for condition in slots.conditions[slot, : slots.length[slot]]:
            first = limits.input_of[condition[COLUMN]]
            if uses[first] == 0:
                bits, n_inputs = bits + reaching * limits.input_bits[first], n_inputs + 1
            uses[first] += 1
        reaching -= total_of(order.mixed[at])
    for _ in range(n_inputs - limits.max_inputs):
        least = NONE
        for column in range(len(uses)):
            if uses[column] and (least == NONE or uses[column] < uses[least]):
                least = column
        bits += fee * uses[least]
        uses[least] = 0
    uses.fill(0)
    return bits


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
    band_ends: np.ndarray  # [end]: the risks at which one band gives way to the next
    band_bits: np.ndarray  # [end]: the worth of a net case among the rows above it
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
    per_error += constants.ERROR_BITS * (trust * problem.effective_share) ** 2 / problem.total
    # Unequal costs say that the decision matters more than the ranking.
    evenness = problem.miss_costs.min() / problem.miss_costs.max()
    is_ranked = problem.has_two_classes and not constraints.min_sensitivity
    if constraints.min_sensitivity and problem.has_two_classes:
        # Beyond its target a class's misses count for little, unless costs say otherwise.
        costs[list(constraints.min_sensitivity)] /= 8 if evenness == 1 else 1
        per_error = constants.SCREEN_BITS / (problem.class_weights @ costs.max(axis=1))

    two = np.argsort(problem.shares, kind="stable")[-2:].tolist()
    positive = constraints.positive
    if positive is None or (is_ranked and positive not in two):
        positive = two[0]
    # With little trust, the targets are mostly labels, and a gain in ranking may be noise. Its
    # price then falls to about a bit for a nat.
    doubt = max(0.0, 1 - trust / constants.MOST_TRUST / 0.95)
    ends = np.array(sorted((settings.risk_bands or {}).values())[:-1], float)
    worth = constants.BANDED_RANKING_BITS if ends.size else constants.RANKING_BITS
    ranking = Ranking(
        bits=float(worth * evenness**2 * is_ranked),
        least_gain=constants.LEAST_INFORMATION + constants.RANKING_BITS * doubt**2,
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
        band_ends=ends,
        band_bits=constants.BAND_SHARE * per_error / np.sqrt(ends * (1 - ends)),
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
    for band, end in enumerate(objective.band_ends):
        if order.risk[at] > end:
            for actual in range(n_classes):
                gain = mixed[actual] * ((actual == objective.positive) - end)
                cost -= objective.band_bits[band] * gain
    order.label[at], order.n_real[at], order.cost[at], order.loss[at] = label, n_real, cost, loss


@step
def score_list(objective: Objective, slots: Slots, order: Order, uses: np.ndarray) -> float:
    """What the search minimises. `uses` [column] is scratch."""
    limits, pressure = objective.limits, objective.pressure
    cost, score = order.cost[order.n_rules[0]], fault_bits(limits, slots, order, objective.positive)
    n_conditions = ZERO
    for at in range(order.n_rules[0]):
        n_conditions += slots.length[order.slot[at]]
        cost += order.cost[at]
        score += objective.brevity * slots.bits[order.slot[at]]
    if objective.ranking.bits > 0:
        score -= _ranking_bits(objective, order)
    if objective.weighs_inputs:
        score += input_bits(limits, slots, order, uses, pressure**2)
    # The real labels must meet a sensitivity. So must the targets, unless that is very dear.
    price = pressure * objective.shortfall_bits
    by_labels = price * shortfall(limits, order, order.real, n_conditions)
    capped = min(price, constants.STEEPEST * objective.shortfall_bits)
    by_targets = capped * shortfall(limits, order, order.mixed, ZERO)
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
    gain = (rank_gain + constants.LOG_LOSS_SHARE * (gain - rank_gain)) / ranking.least_gain
    worth = math.log1p(gain) if gain > 0 else gain
    return ranking.bits * worth - constants.INVERSION_BITS * n_inversions
