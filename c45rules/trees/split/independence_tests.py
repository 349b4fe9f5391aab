"""Tests of whether a column and the class are independent at a node (Strasser and Weber's).

The statistic is the quadratic form that partykit uses, which has a closed form for classes.
"""

import math
from typing import NamedTuple

import numpy as np

from c45rules.jit import step
from c45rules.trees.grow import node_data
from c45rules.trees.grow.node_data import HALF, INDEX, KEY, POSITION, SLACK, Entries, code_of


class Shuffle(NamedTuple):
    """The permutation test's settings, and scratch with an entry for each unit of weight."""

    n_shuffles: int
    alpha: float
    keys: np.ndarray  # (n_units,)
    label: np.ndarray  # (n_units,)
    ones: np.ndarray  # (n_units,)
    class_weights: np.ndarray  # (n_classes,)
    by_class: np.ndarray  # (n_classes,)


def make_shuffle(n_shuffles: int, alpha: float, n_units: int, n_classes: int) -> Shuffle:
    units = np.empty(n_units, KEY), np.empty(n_units, INDEX), np.ones(n_units)
    return Shuffle(int(n_shuffles), float(alpha), *units, *np.empty((2, n_classes)))


@step
def statistic_of(
    entries: Entries, is_ordered: bool, values: np.ndarray, by_class: np.ndarray
) -> tuple[float, int]:
    """The statistic and its degrees of freedom, which are 0 if there is nothing to test.

    `values` (n_codes or more,) are the column's. Overwrites `by_class` (n_classes,).
    """
    keys, n_classes = entries.keys, 0
    for each in range(len(by_class)):
        by_class[each] = 0.0
        n_classes += entries.class_weights[each] > SLACK
    if n_classes < 2 or entries.total <= 1 or code_of(keys[0]) == code_of(keys[-1]):
        return 0.0, 0
    if is_ordered:
        return (entries.total - 1) * _variance_explained(entries, values, by_class), n_classes - 1
    association, n_levels = _association(entries, by_class)
    return (entries.total - 1) * association, (n_levels - 1) * (n_classes - 1)


@step
def _variance_explained(entries: Entries, values: np.ndarray, by_class: np.ndarray) -> float:
    """The share of the variance that is between classes. Adds to `by_class`, which must be 0."""
    keys, label, weight, known, total = entries
    # An infinite value counts as the last finite one, and the scale is one that cannot overflow.
    low, high = code_of(keys[0]), code_of(keys[-1])
    lowest = values[low + math.isinf(values[low])] / 2
    highest = values[high - math.isinf(values[high])] / 2
    spread, mean, squares = highest - lowest, 0.0, 0.0
    if not spread > 0:
        return _association(entries, by_class)[0]
    for sweep in range(2):
        for at in range(len(keys)):
            position = keys[at] & POSITION
            value = (min(max(values[code_of(keys[at])] / 2, lowest), highest) - lowest) / spread
            if sweep == 0:
                mean += weight[position] * value / total
            else:
                by_class[label[position]] += weight[position] * (value - mean)
                squares += weight[position] * (value - mean) ** 2
    between = 0.0
    for each in range(len(known)):
        between += by_class[each] ** 2 / known[each] if known[each] > SLACK else 0.0
    return between / squares


@step
def _association(entries: Entries, by_class: np.ndarray) -> tuple[float, int]:
    """Pearson's chi-square for each case, and the number of levels.

    `by_class` (n_classes,) is scratch, and is 0 before and after.
    """
    keys, label, weight, known, _ = entries
    association, level_weight, first, n_levels = -1.0, 0.0, 0, 0
    for at in range(len(keys)):
        by_class[label[keys[at] & POSITION]] += weight[keys[at] & POSITION]
        level_weight += weight[keys[at] & POSITION]
        if at + 1 == len(keys) or keys[at + 1] >> HALF != keys[at] >> HALF:
            for member in range(first, at + 1):
                each = label[keys[member] & POSITION]
                if known[each] > SLACK:
                    association += by_class[each] ** 2 / (known[each] * level_weight)
                by_class[each] = 0.0
            level_weight, first, n_levels = 0.0, at + 1, n_levels + 1
    return association, n_levels


@step
def chi_square_tail(statistic: float, freedom: int) -> float:
    """The upper tail, which for whole degrees of freedom is a finite sum of Poisson-like terms."""
    if statistic <= 0:
        return 1.0
    half, power = statistic / 2, 0.5 * (freedom % 2)
    tail = math.erfc(math.sqrt(half)) if freedom % 2 else 0.0
    log_term = power * math.log(half) - half - math.lgamma(power + 1)
    for _ in range(freedom // 2):
        tail += math.exp(log_term)
        power += 1
        log_term += math.log(half / power)
    return min(tail, 1.0)


@step
def shuffled_tail(
    entries: Entries, is_ordered: bool, values: np.ndarray, shuffle: Shuffle, seed: int
) -> float:
    """The share of permutations of the classes whose statistic is as large as the observed one.

    It stops once that share is sure to be above `alpha`. `values` are as in `statistic_of`.
    Overwrites the scratch in `shuffle`.
    """
    units, n_shuffles, by_class = _units_of(entries, shuffle), shuffle.n_shuffles, shuffle.by_class
    observed, _ = statistic_of(units, is_ordered, values, by_class)
    label, n_as_large = units.label, 0
    for done in range(n_shuffles):
        own_seed = node_data.next_seed(seed, done)
        for at in range(1, len(units.keys)):
            other = node_data.next_seed(own_seed, at) * (at + 1) >> HALF
            label[at], label[other] = label[other], label[at]
        n_as_large += statistic_of(units, is_ordered, values, by_class)[0] >= observed - 1.5e-8
        if n_as_large > shuffle.alpha * n_shuffles:
            return n_as_large / (done + 1)
    return n_as_large / n_shuffles


@step
def _units_of(entries: Entries, shuffle: Shuffle) -> Entries:
    """Entries of weight 1, as many of each as its weight. Fractions are rounded as they add up.

    Overwrites `shuffle`, of which they are views.
    """
    keys, label, weight, _, _ = entries
    shuffle.class_weights[:] = 0.0
    passed, n_units = 0.0, 0
    for at in range(len(keys)):
        position = keys[at] & POSITION
        passed += weight[position]
        while n_units + 0.5 < passed:
            shuffle.keys[n_units] = keys[at] - position + n_units
            shuffle.label[n_units] = label[position]
            shuffle.class_weights[label[position]] += 1
            n_units += 1
    units = shuffle.keys[:n_units]
    return Entries(units, shuffle.label, shuffle.ones, shuffle.class_weights, float(n_units))
