"""The bits that state a list and its errors, and so the errors that a condition must save."""

import math
from typing import NamedTuple

import numpy as np

from c45rules.induction.compact import constants
from c45rules.induction.kernels.conditions import AMONG, COLUMN, KIND, NONE, count_levels
from c45rules.induction.problem import Problem
from c45rules.jit import kernel, step

# One bit says where a rule ends.
RULE_BITS = 1.0
# Entropy is flat where answers are no better than chance, and no rule could ever pay. From this
# share of that error rate, it is continued in a straight line.
NEAR_CHANCE = 0.96


class ConditionBits(NamedTuple):
    """The bits of conditions by column, and how many errors a bit is worth."""

    column_bits: np.ndarray  # naming the input, and for an ordered one its side and cut too
    n_values: np.ndarray
    is_ordered: np.ndarray
    errors_per_bit: float


def make_condition_bits(problem: Problem) -> ConditionBits:
    n_values = np.array([len(each.values) for each in problem.columns])
    is_ordered = np.array([each.is_ordered for each in problem.columns])
    choices = max(np.count_nonzero(n_values > 1), 1) * np.where(is_ordered, n_values - 1, 1).clip(1)
    bits = constants.CONDITION_BITS + is_ordered + np.log2(choices) / 2
    return ConditionBits(bits, n_values, is_ordered, 1.0)


def with_costs_as_evidence(problem: Problem) -> Problem:
    """A dear row is still one row. So costs are scaled to add up to Kish's effective size."""
    return problem.with_total_cost(problem.effective_share * problem.class_weights.sum())


def theory_weight(problem: Problem, brevity: float) -> float:
    """What the first bits of rules count for, against the bits of errors."""
    rows = problem.class_weights.sum() / np.count_nonzero(problem.class_weights)
    return (
        brevity
        * (min(rows, constants.MOST_PRICED_ROWS) / constants.FULL_PRICE_ROWS)
        ** constants.PRICE_POWER
    )


def theory_bits(bits: float) -> float:
    """What the rules of a list count for, if their own bits add up to `bits`."""
    power = 1 - constants.PRICE_POWER
    return ((1 + bits / constants.FULL_PRICE_BITS) ** power - 1) * constants.FULL_PRICE_BITS / power


def error_bits(problem: Problem, errors: float) -> float:
    """Saying which rows are wrong, and what their classes are."""
    total, n_classes = problem.total, problem.n_classes
    rate = min(max(errors / total, 1e-12), NEAR_CHANCE * (1 - 1 / n_classes))
    return -errors * math.log2(rate / (n_classes - 1)) - (total - errors) * math.log2(1 - rate)


def exchange_rate(problem: Problem, errors: float, bits: float) -> float:
    """The errors that are worth one more bit of rules, near a list with these errors and bits."""
    per_error = error_bits(problem, errors + 2) - error_bits(problem, errors + 1)
    return (theory_bits(bits + 1) - theory_bits(bits)) / per_error


@step
def condition_bits(prices: ConditionBits, condition: np.ndarray) -> float:
    column = condition[COLUMN]
    if condition[KIND] != AMONG:
        return prices.column_bits[column]
    # A set takes its size, which is usually small or nearly all, and then which levels they are.
    n_levels, size = prices.n_values[column], count_levels(condition)
    ways = math.lgamma(n_levels + 1) - math.lgamma(size + 1) - math.lgamma(n_levels - size + 1)
    return prices.column_bits[column] + math.log2(max(n_levels - 1, 1)) / 2 + ways / math.log(2)


@kernel
def rules_bits(prices: ConditionBits, conditions: np.ndarray, rules: np.ndarray) -> np.ndarray:
    """The bits of each rule, given as indices of conditions."""
    bits = np.empty(len(rules))
    for rule in range(len(rules)):
        bits[rule] = RULE_BITS
        for at in rules[rule]:
            if at != NONE:
                bits[rule] += condition_bits(prices, conditions[at])
    return bits
