"""Refining a chosen rule in place: drop a condition, move it, or add another."""

import numpy as np

from c45rules.induction.bitsets import weigh
from c45rules.induction.conditions import AMONG, AT_MOST, COLUMN, CUT, KIND
from c45rules.induction.cutting import TIE, best_bound, best_levels, start_on
from c45rules.induction.editing import (
    Bench,
    add_condition,
    best_addition,
    copy_words,
    intersect,
    loosen,
    mark_rows,
    open_rows,
    price_of,
)
from c45rules.trees.lean import lean_kernel, step

# One move takes a bound outward by about this share of its column's values at most. Looking no
# further spares reading most of the rows that the rule does not cover.
REACH = 1 / 8
# A few are the rule. The limit is for very large sums, whose rounding could pass for a gain.
MOST_LAPS = 12


def refine(
    bench: Bench, rule: np.ndarray, taken: np.ndarray, max_length: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rule once no edit pays, and the rows that it covers. Other rules have `taken` rows."""
    bench.rule[: len(rule)] = rule
    length = _refine(bench, len(rule), taken, min(max_length, len(bench.rule)))
    return bench.rule[:length].copy(), bench.cover.copy()


@lean_kernel
def _refine(bench: Bench, length: int, taken: np.ndarray, max_length: int) -> int:
    rule, meeting = bench.rule, bench.meeting
    for at in range(length):
        mark_rows(bench, rule[at], meeting[at])
    # Positions are visited in a circle, the last standing for an addition, until a lap is idle.
    position, n_idle = length, 0
    for _ in range(MOST_LAPS * len(rule)):
        if n_idle > length:
            break
        position = (position + 1) % (length + 1)
        n_idle += 1
        intersect(bench, length, length)
        good, bad = weigh(bench.stakes, bench.cover, taken)
        if position == length:
            worth = best_addition(bench, length, open_rows(bench, taken), length < max_length)
            if worth > good - bad + TIE:
                place = add_condition(rule, length, bench.best)
                mark_rows(bench, rule[place], meeting[place])
                length, n_idle = max(length, place + 1), 0
            continue
        kept = good - bad - price_of(bench, rule[position])
        intersect(bench, length, position)
        good, bad = weigh(bench.stakes, bench.cover, taken)
        moved = _best_move(bench, rule[position], taken)
        if length > 1 and good - bad > max(kept, moved) + TIE:
            length, n_idle = length - 1, 0
            for at in range(position, length):
                copy_words(rule[at + 1], rule[at])
                copy_words(meeting[at + 1], meeting[at])
        elif moved > kept + TIE:
            copy_words(bench.trial, rule[position])
            mark_rows(bench, rule[position], meeting[position])
            n_idle = 1
    intersect(bench, length, length)
    return length


@step
def _best_move(bench: Bench, condition: np.ndarray, taken: np.ndarray) -> float:
    """Leave in `trial` the best form of a condition, given the `cover` of the others."""
    column, trial = condition[COLUMN], bench.trial
    codes, n_values = bench.codes[column], bench.tariff.n_values[column]
    if condition[KIND] == AMONG:
        start_on(column, trial)
        worth = best_levels(codes, open_rows(bench, taken), n_values, bench.sums, trial)
    else:
        loosen(bench, condition, REACH, trial)
        low, high = (0, trial[CUT] + 1) if trial[KIND] == AT_MOST else (trial[CUT], n_values - 1)
        rows = open_rows(bench, taken)
        worth = best_bound(codes, rows, low, high, trial[KIND], bench.sums, trial)
    return worth - price_of(bench, trial)
