"""One rule on the bench: the steps from which refining and sprouting are made."""

from typing import NamedTuple

import numpy as np

from c45rules.induction.bitsets import WORD, Stakes
from c45rules.induction.conditions import AMONG, AT_MOST, COLUMN, CUT, KIND, LEVELS, find_rows
from c45rules.induction.cutting import (
    BINS,
    EITHER,
    TIE,
    Rows,
    best_bound,
    best_levels,
    gather,
    start_on,
)
from c45rules.induction.pricing import Tariff, condition_bits
from c45rules.trees.cases import INDEX
from c45rules.trees.lean import ZERO, step

# The conditions that a rule can gain in one refinement.
MOST_ADDED = 4
# A column with few values is treated as if it had this many more, so that bounds can move.
FEW_VALUES = 8


class Bench(NamedTuple):
    """A rule that is being edited against fixed stakes, and room to work in."""

    codes: np.ndarray
    stakes: Stakes
    tariff: Tariff
    rule: np.ndarray
    meeting: np.ndarray  # the rows of each of the rule's conditions
    cover: np.ndarray
    spare: np.ndarray
    trial: np.ndarray
    best: np.ndarray
    sums: np.ndarray
    room: Rows


def make_bench(codes: np.ndarray, stakes: Stakes, tariff: Tariff, rules: list[np.ndarray]) -> Bench:
    longest, width = max(map(len, rules)) + MOST_ADDED, rules[0].shape[1]
    n_rows, n_words = len(stakes.values), len(stakes.good)
    return Bench(
        codes,
        stakes,
        tariff,
        rule=np.empty((longest, width), WORD),
        meeting=np.empty((longest, n_words), WORD),
        cover=np.empty(n_words, WORD),
        spare=np.empty(n_words, WORD),
        trial=np.empty(width, WORD),
        best=np.empty(width, WORD),
        sums=np.empty(max(BINS, 64 * (width - LEVELS)) + 3),
        room=Rows(np.empty(n_rows, INDEX), np.empty(n_rows)),
    )


@step
def best_addition(bench: Bench, length: int, rows: Rows, has_room: bool) -> float:
    """Leave in `best` the condition that does most for some rows. Tightening one costs nothing."""
    tariff, trial, most = bench.tariff, bench.trial, -np.inf
    for column in range(len(bench.codes)):
        codes, n_values = bench.codes[column], tariff.n_values[column]
        if n_values < 2:
            continue
        start_on(column, trial)
        if tariff.is_ordered[column]:
            worth = best_bound(codes, rows, ZERO, n_values - 1, EITHER, bench.sums, trial)
        else:
            worth = best_levels(codes, rows, n_values, bench.sums, trial)
        place = _place_of(bench.rule, length, trial)
        if place == length:
            worth = worth - price_of(bench, trial) if has_room else -np.inf
        elif trial[KIND] == AMONG:
            for at in range(LEVELS, len(trial)):
                trial[at] &= bench.rule[place, at]
            worth -= price_of(bench, trial) - price_of(bench, bench.rule[place])
        if worth > most + TIE:
            most = worth
            copy_words(trial, bench.best)
    return most


@step
def loosen(bench: Bench, condition: np.ndarray, reach: float, loosened: np.ndarray) -> None:
    """Move a bound outward, and narrow `cover` to the rows that then meet it."""
    n_values = bench.tariff.n_values[condition[COLUMN]]
    distance = int((n_values + FEW_VALUES) * reach) + 1
    copy_words(condition, loosened)
    cut = condition[CUT] + (distance if condition[KIND] == AT_MOST else -distance)
    loosened[CUT] = min(max(cut, 0), n_values - 2)
    narrow_cover(bench, loosened)


@step
def narrow_cover(bench: Bench, condition: np.ndarray) -> None:
    mark_rows(bench, condition, bench.spare)
    for word in range(len(bench.cover)):
        bench.cover[word] &= bench.spare[word]


@step
def add_condition(rule: np.ndarray, length: int, condition: np.ndarray) -> int:
    """Put a condition at the end of a rule, or tighten its like, and say where."""
    place = _place_of(rule, length, condition)
    if place == length or condition[KIND] == AMONG:
        copy_words(condition, rule[place])
    elif (condition[CUT] < rule[place, CUT]) == (condition[KIND] == AT_MOST):
        rule[place, CUT] = condition[CUT]
    return place


@step
def _place_of(rule: np.ndarray, length: int, condition: np.ndarray) -> int:
    for at in range(length):
        if rule[at, COLUMN] == condition[COLUMN] and rule[at, KIND] == condition[KIND]:
            return at
    return length


@step
def intersect(bench: Bench, length: int, skipped: int) -> None:
    cover, meeting = bench.cover, bench.meeting
    for word in range(len(cover)):
        cover[word] = -1
    for at in range(length):
        if at != skipped:
            for word in range(len(cover)):
                cover[word] &= meeting[at, word]


@step
def open_rows(bench: Bench, taken: np.ndarray) -> Rows:
    cover, spare, stakes = bench.cover, bench.spare, bench.stakes
    for word in range(len(cover)):
        spare[word] = cover[word] & ~taken[word] & (stakes.good[word] | stakes.bad[word])
    return gather(spare, stakes.values, bench.room)


@step
def mark_rows(bench: Bench, condition: np.ndarray, rows: np.ndarray) -> None:
    find_rows(condition, bench.codes[condition[COLUMN]], rows)


@step
def price_of(bench: Bench, condition: np.ndarray) -> float:
    return condition_bits(bench.tariff, condition) * bench.tariff.errors_per_bit


@step
def copy_words(source: np.ndarray, copy: np.ndarray) -> None:
    for at in range(len(source)):
        copy[at] = source[at]
