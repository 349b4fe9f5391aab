"""Step 3 of the classic recipe: the subset of a class's rules with the shortest description."""

import math
from typing import NamedTuple

import numpy as np

from c45rules.induction.kernels import coverage
from c45rules.induction.kernels.bitsets import RowGains, weigh
from c45rules.induction.kernels.conditions import AMONG, COLUMN, KIND, NONE
from c45rules.induction.problem import Problem
from c45rules.jit import kernel

MOST_FOR_ALL_SUBSETS = 10
RESTARTS = 11
# Stands for infinity in a way that sums can still be compared.
IMPOSSIBLE = 1e6
TIE = 1e-9


class Coding(NamedTuple):
    """What the description of one class's rules and their exceptions is made of."""

    rule_bits: np.ndarray
    theory_weight: float
    own: float  # the weight of the class
    total: float


def r8_condition_bits(problem: Problem, conditions: np.ndarray, subsets: bool) -> np.ndarray:
    """Release 8's cost of each condition: naming its input, then its value."""
    value_bits = np.array([_value_bits(problem, at) for at in range(len(problem.columns))])
    shares = value_bits[value_bits > 0] / value_bits.sum()
    naming_bits = -(shares * np.log2(shares)).sum()
    column = conditions[:, COLUMN]
    n_values = np.array([len(each.values) for each in problem.columns])[column]
    is_subset = subsets & (conditions[:, KIND] == AMONG) & (n_values > 2)
    return naming_bits + np.where(is_subset, n_values, value_bits[column])


def _value_bits(problem: Problem, at: int) -> float:
    weights = np.bincount(problem.codes[at] + 1, problem.weights)
    if problem.columns[at].is_ordered:
        n_distinct = np.count_nonzero(weights)
        return 1 + math.log2(n_distinct) / 2 if n_distinct > 1 else 0.0
    shares = weights[1:][weights[1:] > 0] / weights.sum()
    return float(-(shares * np.log2(shares)).sum())


def r8_rule_bits(rules: np.ndarray, bits_of_condition: np.ndarray) -> np.ndarray:
    """The cost of each rule. The order of its conditions need not be sent."""
    length = (rules != NONE).sum(axis=1)
    order_bits = np.cumsum(np.log2(np.arange(rules.shape[1]).clip(1)))
    return (bits_of_condition[rules] * (rules != NONE)).sum(axis=1) - order_bits[length - 1]


def select(
    covers: np.ndarray, gains: RowGains, bits: np.ndarray, theory_weight: float, seed: int
) -> np.ndarray:
    """Which of one class's rules to keep."""
    own, others = weigh(gains, gains.good | gains.bad, np.zeros_like(gains.good))
    coding = Coding(bits, theory_weight, own, own + others)
    if len(bits) <= MOST_FOR_ALL_SUBSETS:
        return _best_of_all_subsets(covers, gains, coding)
    random = np.random.default_rng(seed)
    best, least = np.zeros(len(bits), bool), np.inf
    for share in np.linspace(0, 1, RESTARTS):
        subset = coverage.empty_subset(covers)
        for rule in np.flatnonzero(random.random(len(bits)) < share).tolist():
            coverage.toggle(subset, covers, gains, rule)
        total = _descend(subset, covers, gains, coding)
        if total < least - TIE:
            best, least = subset.chosen, total
    return best


def _best_of_all_subsets(covers: np.ndarray, gains: RowGains, coding: Coding) -> np.ndarray:
    subset = coverage.empty_subset(covers)
    best, least = subset.chosen.copy(), np.inf
    for number in range(1 << len(best)):
        for rule in range((number & -number).bit_length()):
            coverage.toggle(subset, covers, gains, rule)
        total = _description_length(coding, *_measure(subset, gains, coding))
        if total < least - TIE:
            best, least = subset.chosen.copy(), total
    return best


@kernel
def _descend(subset: coverage.Subset, covers: np.ndarray, gains: RowGains, coding: Coding) -> float:
    """Add or remove the rule that saves most, until none saves anything. Gives the total bits."""
    fresh, sole = coverage.empty_weights(covers), coverage.empty_weights(covers)
    while True:
        coverage.update_weights(fresh, covers, gains, subset.uncovered)
        coverage.update_weights(sole, covers, gains, subset.once)
        n_rules, bits, right, wrong = _measure(subset, gains, coding)
        best, least = NONE, _description_length(coding, n_rules, bits, right, wrong)
        for rule in range(len(subset.chosen)):
            step, covered = (-1, sole) if subset.chosen[rule] else (1, fresh)
            total = _description_length(
                coding,
                n_rules + step,
                bits + step * coding.rule_bits[rule],
                right + step * covered.good[rule],
                wrong + step * covered.bad[rule],
            )
            if total < least - TIE * max(1.0, least):
                best, least = rule, total
        if best == NONE:
            return least
        coverage.toggle(subset, covers, gains, best)


@kernel
def _measure(
    subset: coverage.Subset, gains: RowGains, coding: Coding
) -> tuple[int, float, float, float]:
    """A subset's rules, their bits, and the weights that they get right and wrong."""
    n_rules, bits = 0, 0.0
    for rule in range(len(subset.chosen)):
        n_rules += subset.chosen[rule]
        bits += subset.chosen[rule] * coding.rule_bits[rule]
    right = weigh(gains, gains.good, subset.uncovered)[0]
    wrong = weigh(gains, gains.bad, subset.uncovered)[1]
    return n_rules, bits, right, wrong


@kernel
def _description_length(
    coding: Coding, n_rules: int, bits: float, right: float, wrong: float
) -> float:
    theory = bits - math.lgamma(n_rules + 1) / math.log(2)
    covered, missed = right + wrong, coding.own - right
    # Errors of the two kinds are expected to balance, so the larger side is coded with their mean.
    mean = (wrong + missed) / 2
    covers_most = covered > coding.total / 2
    exceptions = (
        math.log2(coding.total)
        + _exception_bits(covered, wrong, mean if covers_most else wrong)
        + _exception_bits(coding.total - covered, missed, missed if covers_most else mean)
    )
    return coding.theory_weight * theory + exceptions


@kernel
def _exception_bits(cases: float, errors: float, expected: float) -> float:
    if expected <= 1e-6:
        return 0.0 if errors <= 1e-6 else IMPOSSIBLE
    if expected >= cases - 1e-6:
        return 0.0 if errors >= cases - 1e-6 else IMPOSSIBLE
    share = expected / cases
    return -errors * math.log2(share) - (cases - errors) * math.log2(1 - share)
