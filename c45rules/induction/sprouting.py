"""Variants of a chosen rule that give ground on one condition and are stricter on another.

They fill the corners between rules, which is how a list comes to follow a slanting boundary.
"""

import numpy as np

from c45rules.induction.bitsets import WORD, weigh
from c45rules.induction.conditions import AMONG, COLUMN, KIND, LEVELS, count_levels
from c45rules.induction.cutting import TIE
from c45rules.induction.editing import (
    Bench,
    add_condition,
    best_addition,
    copy_words,
    intersect,
    loosen,
    mark_rows,
    narrow_cover,
    open_rows,
    price_of,
)
from c45rules.induction.pricing import RULE_BITS
from c45rules.trees.lean import lean_kernel, step

# How far a bound is moved outward, as shares of its column's values.
REACHES = (1 / 48, 1 / 12)


def sprout(bench: Bench, rule: np.ndarray, taken: np.ndarray, max_length: int) -> list[np.ndarray]:
    """For each condition, the best variant, if it pays on the rows that are not `taken`."""
    bench.rule[: len(rule)] = rule
    variants = np.empty((len(rule), len(rule) + 1, rule.shape[1]), WORD)
    lengths = np.zeros(len(rule), np.int64)
    _sprout(bench, len(rule), taken, max_length, variants, lengths)
    return [variant[:length] for variant, length in zip(variants, lengths, strict=True) if length]


@lean_kernel
def _sprout(
    bench: Bench,
    length: int,
    taken: np.ndarray,
    max_length: int,
    variants: np.ndarray,
    lengths: np.ndarray,
) -> None:
    rule = bench.rule
    price = RULE_BITS * bench.tariff.errors_per_bit
    for at in range(length):
        mark_rows(bench, rule[at], bench.meeting[at])
        price += price_of(bench, rule[at])
    loosened = rule[length]
    for position in range(length):
        most = price
        for reach in REACHES:
            intersect(bench, length, position)
            if rule[position, KIND] != AMONG:
                loosen(bench, rule[position], reach, loosened)
            elif reach != REACHES[0] or not _admit_level(bench, rule[position], taken, loosened):
                break
            if weigh(bench.stakes, bench.cover, taken)[0] <= most:
                continue
            worth = best_addition(bench, length, open_rows(bench, taken), length < max_length)
            if worth > most + TIE:
                most, variant = worth, variants[position]
                for at in range(length):
                    copy_words(loosened if at == position else rule[at], variant[at])
                lengths[position] = max(length, add_condition(variant, length, bench.best) + 1)


@step
def _admit_level(
    bench: Bench, condition: np.ndarray, taken: np.ndarray, loosened: np.ndarray
) -> bool:
    """Add to a set the level with most good rows, and narrow `cover` to the rows that meet it.

    Says whether the set still leaves a level out.
    """
    codes, sums = bench.codes[condition[COLUMN]], bench.sums
    rows, n_levels = open_rows(bench, taken), bench.tariff.n_values[condition[COLUMN]]
    for level in range(n_levels + 1):
        sums[level] = 0
    for at in range(len(rows.row)):
        sums[codes[rows.row[at]] + 1] += max(rows.values[at], 0.0)
    best = 0
    for level in range(n_levels):
        if sums[level + 1] > sums[best + 1]:
            best = level
    copy_words(condition, loosened)
    loosened[LEVELS + (best >> 6)] |= WORD(1) << (best & 63)
    narrow_cover(bench, loosened)
    return count_levels(loosened) < n_levels
