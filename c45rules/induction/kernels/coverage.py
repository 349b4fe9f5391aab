"""The rows that one class's candidate rules cover, with counts kept up as rules come and go."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from c45rules.induction.kernels.bitsets import WORD, RowGains, count_bits, count_words, lowest_bit
from c45rules.induction.kernels.conditions import NONE, find_rows_of_each, narrow
from c45rules.jit import lean_kernel

# Rows are taken a few thousand at a time, so that all their conditions' bitsets stay in the cache.
BLOCK = 32


def find_covers(conditions: np.ndarray, rules: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Bitsets by [word, rule], so that a change in a few rows reaches all rules in one sweep."""
    conditions, rules = narrow(conditions, rules)
    covers = np.empty((count_words(codes.shape[1]), len(rules)), WORD)
    size = min(len(covers), max(BLOCK, BLOCK * 1024 // max(len(conditions), 1)))
    meeting, cover = np.empty((len(conditions), size), WORD), np.empty(size, WORD)
    for first in range(0, len(covers), size):
        find_rows_of_each(conditions, codes, first, meeting)
        _intersect(meeting, rules, cover, covers[first : first + size])
    return covers


@lean_kernel
def _intersect(
    meeting: np.ndarray, rules: np.ndarray, cover: np.ndarray, covers: np.ndarray
) -> None:
    """Overwrite `covers` [word, rule] with the rows that meet all of each rule's conditions.

    `rules` [rule, position] index `meeting` [condition, word]. `cover` [word] is scratch.
    """
    for rule in range(len(rules)):
        cover.fill(-1)
        for condition in rules[rule]:
            if condition == NONE:
                break
            for word in range(len(cover)):
                cover[word] &= meeting[condition, word]
        for word in range(len(covers)):
            covers[word, rule] = cover[word]


class Subset(NamedTuple):
    """Some chosen rules, and the rows that they leave open or cover only once."""

    chosen: np.ndarray  # [rule]
    times_covered: np.ndarray  # [row]
    uncovered: np.ndarray  # [word]
    once: np.ndarray  # [word]


def empty_subset(covers: np.ndarray) -> Subset:
    n_words, n_rules = covers.shape
    return Subset(
        np.zeros(n_rules, bool),
        np.zeros(64 * n_words, np.int32),
        np.full(n_words, -1, WORD),
        np.zeros(n_words, WORD),
    )


@lean_kernel
def toggle(subset: Subset, covers: np.ndarray, gains: RowGains, rule: int) -> None:
    """Add a rule to `subset`, or take it out, in place. Rows with no gain are not followed."""
    step = -1 if subset.chosen[rule] else 1
    subset.chosen[rule] = step > 0
    times_covered = subset.times_covered
    for word in range(len(covers)):
        touched = covers[word, rule] & (gains.good[word] | gains.bad[word])
        bits, never, once = touched, 0, 0
        while bits:
            bit = lowest_bit(bits)
            times = times_covered[64 * word + bit] + step
            times_covered[64 * word + bit] = times
            never |= WORD(times == 0) << bit
            once |= WORD(times == 1) << bit
            bits &= bits - 1
        subset.uncovered[word] = (subset.uncovered[word] & ~touched) | never
        subset.once[word] = (subset.once[word] & ~touched) | once


class CoverWeights(NamedTuple):
    """For each rule, the weight of the good and of the bad rows that it covers among `rows`."""

    rows: np.ndarray  # [word]
    good: np.ndarray  # [rule]
    bad: np.ndarray  # [rule]


@register_jitable
def empty_weights(covers: np.ndarray) -> CoverWeights:
    n_words, n_rules = covers.shape
    return CoverWeights(np.zeros(n_words, WORD), np.zeros(n_rules), np.zeros(n_rules))


@lean_kernel
def update_weights(
    covered: CoverWeights, covers: np.ndarray, gains: RowGains, rows: np.ndarray
) -> None:
    """Update `covered` in place for other `rows` [word], in time that goes with the change."""
    for word in range(len(rows)):
        changed = rows[word] ^ covered.rows[word]
        covered.rows[word] = rows[word]
        for side in range(2):
            bits = changed & (gains.bad[word] if side else gains.good[word])
            weights = covered.bad if side else covered.good
            while bits:
                # Rows of equal gain are taken together, and others one at a time.
                come = bits & rows[word]
                taken = come if come else bits
                taken = taken if gains.uniform else taken & -taken
                value = abs(gains.values[64 * word + lowest_bit(taken)]) * (1 if come else -1)
                for rule in range(len(weights)):
                    weights[rule] += value * np.int32(count_bits(covers[word, rule] & taken))
                bits ^= taken
