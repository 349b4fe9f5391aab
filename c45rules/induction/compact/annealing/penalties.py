"""The user's constraints, as terms of the objective."""

from typing import NamedTuple

import numpy as np

from c45rules.data.column import MissingIndicator
from c45rules.induction.compact.annealing.state import BETTER, WORSE, Order, Slots
from c45rules.induction.compact.constants import MARGIN
from c45rules.induction.constraints.limits import Constraints
from c45rules.induction.constraints.start_rules import FixedCondition
from c45rules.induction.kernels.conditions import COLUMN, NONE
from c45rules.induction.problem import Problem
from c45rules.jit import step
from c45rules.rules.model import SIDES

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
    shares = (shares + MARGIN * np.sqrt(shares * (1 - shares) / n_cases)).clip(max=1)
    first_of = {name: at for at, name in reversed(list(enumerate(names)))}
    input_of = np.array([first_of[name] for name in names])
    caps = constraints.max_rules, constraints.max_conditions, constraints.max_inputs
    return Limits(place, bool(is_grouped), *caps, input_of, input_bits, shares)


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
def shortfall(limits: Limits, order: Order, weights: np.ndarray) -> float:
    """How far the classes are below their sensitivities, by `weights` [position, class]."""
    short = 0.0
    for label in range(len(limits.min_sensitivity)):
        if limits.min_sensitivity[label] > 0:
            caught, total = 0.0, 0.0
            for at in range(order.n_rules[0] + 1):
                total += weights[at, label]
                caught += weights[at, label] * (order.label[at] == label)
            short += max(limits.min_sensitivity[label] - caught / total, 0.0)
    return short


@step
def input_bits(limits: Limits, slots: Slots, order: Order, uses: np.ndarray, fee: float) -> float:
    """The price of measuring each input on the rows that reach its first rule, and of too many.

    `fee` is charged for each condition on the least used inputs, while they are over the cap.
    `uses` [column] is scratch, and is left as zeros.
    """
    bits, reaching, n_inputs = 0.0, 0.0, 0
    for at in range(order.n_rules[0] + 1):
        for weight in order.mixed[at]:
            reaching += weight
    for at in range(order.n_rules[0]):
        slot = order.slot[at]
        for condition in slots.conditions[slot, : slots.length[slot]]:
            first = limits.input_of[condition[COLUMN]]
            if uses[first] == 0:
                bits, n_inputs = bits + reaching * limits.input_bits[first], n_inputs + 1
            uses[first] += 1
        for weight in order.mixed[at]:
            reaching -= weight
    for _ in range(n_inputs - limits.max_inputs):
        least = NONE
        for column in range(len(uses)):
            if uses[column] and (least == NONE or uses[column] < uses[least]):
                least = column
        bits += fee * uses[least]
        uses[least] = 0
    for column in range(len(uses)):
        uses[column] = 0
    return bits
