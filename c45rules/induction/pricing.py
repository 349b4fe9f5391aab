"""Description length for the compact method: the bits of a list's conditions and of its errors."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from c45rules.induction.conditions import AMONG, COLUMN, KIND, NONE, count_levels
from c45rules.induction.problem import Problem
from c45rules.trees.kernel import kernel
from c45rules.trees.lean import step

RULE_BITS = 1.0
# Naming an input costs less than lg(inputs), because a list keeps returning to the same few.
NAMING_BITS, NAMING_SHARE = 3.0, 0.3
# Neighbouring cuts do much the same, so only half of the bits that tell them apart are charged.
CUT_SHARE = 0.5

# The weight of rules' bits against errors' bits. It rises with the rows, up to a point, and falls
# with the classes, each of which needs rules of its own.
WEIGHT = 1.08
USUAL_ROWS, MOST_ROWS, ROWS_POWER = 1000, 5000, 0.22
CLASSES_POWER = -0.15
# A long list is a sign of a hard concept, and its bits are discounted: b bits count as about
# b ** LENGTH_POWER, beyond the first UNDISCOUNTED_BITS.
UNDISCOUNTED_BITS, LENGTH_POWER = 100, 0.8
# Entropy is flat where answers are no better than chance, and no rule could ever pay. From this
# share of that error rate, it is continued in a straight line.
NEAR_CHANCE = 0.96
# See `tempered`.
COST_POWER, FEW_CASES, COST_SHRINKAGE = 0.17, 300, 0.85


class Tariff(NamedTuple):
    """The bits of conditions by column, and how many errors a bit is worth."""

    column_bits: np.ndarray  # naming the input, and for an ordered one its side and cut too
    n_values: np.ndarray
    is_ordered: np.ndarray
    errors_per_bit: float


def make_tariff(problem: Problem) -> Tariff:
    n_values = np.array([len(each.values) for each in problem.columns])
    is_ordered = np.array([each.is_ordered for each in problem.columns])
    cutting = 1 + CUT_SHARE * np.log2((n_values - 1).clip(1))
    return Tariff(naming_bits(problem) + is_ordered * cutting, n_values, is_ordered, 1.0)


def naming_bits(problem: Problem) -> float:
    n_usable = sum(len(each.values) > 1 for each in problem.columns)
    return NAMING_BITS + NAMING_SHARE * math.log2(max(n_usable, 1))


def tempered(problem: Problem) -> Problem:
    """The problem with costs that allow for how little evidence the dear cases are.

    Rules are fitted closely around those cases, and miss more of them on new rows. So ratios of
    costs are overstated, the more so the fewer the cases. And a dear row is still one row, so the
    whole is scaled down toward the table's effective size.
    """
    weights, n_cases = problem.class_weights, problem.class_weights.sum()
    n_dear = weights[np.argmax(problem.miss_costs * (weights > 0))]
    power = 1 + COST_POWER * min(1.0, math.sqrt(FEW_CASES / n_dear))
    problem = replace(problem, costs=problem.costs**power)
    effective = problem.total**2 / (weights @ problem.miss_costs**2)
    return problem.worth(n_cases * (effective / n_cases) ** COST_SHRINKAGE)


def theory_weight(problem: Problem, brevity: float) -> float:
    rows = min(problem.class_weights.sum(), MOST_ROWS) / USUAL_ROWS
    n_classes = np.count_nonzero(problem.class_weights)
    return brevity * WEIGHT * rows**ROWS_POWER * (n_classes / 2) ** CLASSES_POWER


def theory_bits(bits: float) -> float:
    """What the rules of a list count for, if their own bits add up to `bits`."""
    return ((1 + bits / UNDISCOUNTED_BITS) ** LENGTH_POWER - 1) * UNDISCOUNTED_BITS / LENGTH_POWER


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
def condition_bits(tariff: Tariff, condition: np.ndarray) -> float:
    column = condition[COLUMN]
    if condition[KIND] != AMONG:
        return tariff.column_bits[column]
    # A set takes its size, which is usually small or nearly all, and then which levels they are.
    n_levels, size = tariff.n_values[column], count_levels(condition)
    ways = math.lgamma(n_levels + 1) - math.lgamma(size + 1) - math.lgamma(n_levels - size + 1)
    return tariff.column_bits[column] + math.log2(max(n_levels - 1, 1)) / 2 + ways / math.log(2)


@kernel
def rules_bits(tariff: Tariff, conditions: np.ndarray, rules: np.ndarray) -> np.ndarray:
    """The bits of each rule, given as indices of conditions."""
    bits_of_condition, bits = np.empty(len(conditions)), np.empty(len(rules))
    for at in range(len(conditions)):
        bits_of_condition[at] = condition_bits(tariff, conditions[at])
    for rule in range(len(rules)):
        bits[rule] = RULE_BITS
        for at in rules[rule]:
            if at != NONE:
                bits[rule] += bits_of_condition[at]
    return bits
