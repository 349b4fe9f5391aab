"""The compact method's objective, a description length, and its tuned constants."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from c45rules.induction.compact.constants import (
    CLASSES_POWER,
    COST_POWER,
    COST_SHRINKAGE,
    CUT_SHARE,
    FEW_CASES,
    FEW_RULES,
    LENGTH_POWER,
    MOST_ROWS,
    NAMING_BITS,
    NAMING_SHARE,
    NEAR_CHANCE,
    NEARLY_PERFECT,
    ROWS_POWER,
    RULE_BITS,
    UNDISCOUNTED_BITS,
    USUAL_ROWS,
    WEIGHT,
)
from c45rules.induction.kernels.bitsets import unpack
from c45rules.induction.kernels.conditions import AMONG, COLUMN, KIND, NONE, count_levels
from c45rules.induction.problem import Problem
from c45rules.jit import kernel, step
lazy from c45rules.induction.compact.rule_list import RuleList


class ConditionBits(NamedTuple):
    """The bits of conditions by column, and how many errors a bit is worth."""

    column_bits: np.ndarray  # naming the input, and for an ordered one its side and cut too
    n_values: np.ndarray
    is_ordered: np.ndarray
    errors_per_bit: float


def make_condition_bits(problem: Problem) -> ConditionBits:
    n_values = np.array([len(each.values) for each in problem.columns])
    is_ordered = np.array([each.is_ordered for each in problem.columns])
    cutting = 1 + CUT_SHARE * np.log2((n_values - 1).clip(1))
    return ConditionBits(naming_bits(problem) + is_ordered * cutting, n_values, is_ordered, 1.0)


def naming_bits(problem: Problem) -> float:
    n_usable = sum(len(each.values) > 1 for each in problem.columns)
    return NAMING_BITS + NAMING_SHARE * math.log2(max(n_usable, 1))


def adjusted_costs(problem: Problem) -> Problem:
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
    return problem.with_total_cost(n_cases * (effective / n_cases) ** COST_SHRINKAGE)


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
def condition_bits(tariff: ConditionBits, condition: np.ndarray) -> float:
    column = condition[COLUMN]
    if condition[KIND] != AMONG:
        return tariff.column_bits[column]
    # A set takes its size, which is usually small or nearly all, and then which levels they are.
    n_levels, size = tariff.n_values[column], count_levels(condition)
    ways = math.lgamma(n_levels + 1) - math.lgamma(size + 1) - math.lgamma(n_levels - size + 1)
    return tariff.column_bits[column] + math.log2(max(n_levels - 1, 1)) / 2 + ways / math.log(2)


@kernel
def rules_bits(tariff: ConditionBits, conditions: np.ndarray, rules: np.ndarray) -> np.ndarray:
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


def could_be_chance(rule_list: RuleList) -> bool:
    """Whether no rule says more about its class than it takes to state the rule in full."""
    problem = rule_list.problem
    bare_loss = (problem.class_weights @ problem.costs).min()
    if len(rule_list.members) <= FEW_RULES and rule_list.loss <= NEARLY_PERFECT * bare_loss:
        return False
    uncharged = max(0.0, math.log2(len(problem.columns)) - naming_bits(problem))
    return all(
        _information(problem, label, member.cover)
        < member.bits + uncharged * len(member.conditions)
        for label in rule_list.labels
        for member in rule_list.groups[label]
    )


def _information(problem: Problem, label: int, cover: np.ndarray) -> float:
    """The bits that knowing a rule's rows saves in saying which rows are of its class."""
    cell = 2 * unpack(cover, problem.n_rows) + (problem.y == label)
    counts = np.bincount(cell, problem.weights, 4).reshape(2, 2)
    parts = counts, counts.sum(), counts.sum(axis=0), counts.sum(axis=1)
    joint, total, by_class, by_cover = (xlogy(each, each).sum() for each in parts)
    return (joint + total - by_class - by_cover) / math.log(2)
