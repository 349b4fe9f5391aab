"""Edits to one rule: drop, move or add a condition, or derive a variant of the rule."""

from typing import NamedTuple

import numpy as np

from c45rules.induction.compact.constants import REACH
from c45rules.induction.compact.description_length import RULE_BITS, ConditionBits, condition_bits
from c45rules.induction.compact.greedy import best_condition
from c45rules.induction.compact.greedy.best_condition import TIE, Rows, best_bound, best_levels
from c45rules.induction.kernels import conditions as coded
from c45rules.induction.kernels.bitsets import WORD, RowGains, copy, lowest_bit, weigh
from c45rules.induction.kernels.conditions import AMONG, AT_MOST, COLUMN, CUT, KIND, LEVELS, NONE
from c45rules.jit import ZERO, lean_kernel, step
from c45rules.trees.grow.node_data import INDEX

# There is room for a rule to gain this many conditions in one refinement.
MOST_ADDED = 4
# A few are the rule. The limit is for very large sums, whose rounding could pass for a gain.
MOST_SWEEPS = 12
# A variant moves a bound by a short step or a long one.
REACHES = (REACH / 6, 2 * REACH / 3)


class Workspace(NamedTuple):
    """A rule that is being edited against fixed gains, and room to work in."""

    codes: np.ndarray
    gains: RowGains
    prices: ConditionBits
    rule: np.ndarray
    meeting: np.ndarray  # the rows of each of the rule's conditions
    cover: np.ndarray
    spare: np.ndarray
    trial: np.ndarray
    best: np.ndarray
    sums: np.ndarray
    room: Rows


def make_workspace(
    codes: np.ndarray, gains: RowGains, prices: ConditionBits, rules: list[np.ndarray]
) -> Workspace:
    longest, width = max(map(len, rules)) + MOST_ADDED, rules[0].shape[1]
    n_rows, n_words = len(gains.values), len(gains.good)
    return Workspace(
        codes,
        gains,
        prices,
        rule=np.empty((longest, width), WORD),
        meeting=np.empty((longest, n_words), WORD),
        cover=np.empty(n_words, WORD),
        spare=np.empty(n_words, WORD),
        trial=np.empty(width, WORD),
        best=np.empty(width, WORD),
        sums=np.empty(max(best_condition.BINS, 64 * (width - LEVELS)) + 3),
        room=Rows(np.empty(n_rows, INDEX), np.empty(n_rows)),
    )


@step
def best_addition(workspace: Workspace, length: int, taken: np.ndarray, has_room: bool) -> float:
    """Leave in `best` the condition that does most for the open rows. Tightening one is free."""
    rows = open_rows(workspace, taken)
    prices, trial, most = workspace.prices, workspace.trial, -np.inf
    for column in range(len(workspace.codes)):
        codes, n_values = workspace.codes[column], prices.n_values[column]
        if n_values < 2:
            continue
        best_condition.start_on(column, trial)
        if prices.is_ordered[column]:
            worth = best_bound(codes, rows, ZERO, n_values - 1, workspace.sums, trial)
        else:
            worth = best_levels(codes, rows, n_values, workspace.sums, trial)
        place = coded.place_of(workspace.rule, length, trial)
        if place == length:
            worth = worth - price_of(workspace, trial) if has_room else -np.inf
        elif trial[KIND] == AMONG:
            for at in range(LEVELS, len(trial)):
                trial[at] &= workspace.rule[place, at]
            worth -= price_of(workspace, trial) - price_of(workspace, workspace.rule[place])
        if worth > most + TIE:
            most = worth
            copy(trial, workspace.best)
    return most


@step
def loosen(workspace: Workspace, condition: np.ndarray, reach: float, loosened: np.ndarray) -> None:
    """Move a bound outward, and narrow `cover` to the rows that then meet it."""
    n_values = workspace.prices.n_values[condition[COLUMN]]
    # The addition lets a bound move on a column that has few values.
    distance = int((n_values + 1 / REACH) * reach) + 1
    copy(condition, loosened)
    cut = condition[CUT] + (distance if condition[KIND] == AT_MOST else -distance)
    loosened[CUT] = min(max(cut, 0), n_values - 2)
    mark_rows(workspace, loosened, workspace.spare)
    for word in range(len(workspace.cover)):
        workspace.cover[word] &= workspace.spare[word]


@step
def add_condition(rule: np.ndarray, length: int, condition: np.ndarray) -> int:
    """Put a condition at the end of a rule, or tighten its like, and say where."""
    place = coded.place_of(rule, length, condition)
    if place == length or condition[KIND] == AMONG:
        copy(condition, rule[place])
    elif (condition[CUT] < rule[place, CUT]) == (condition[KIND] == AT_MOST):
        rule[place, CUT] = condition[CUT]
    return place


@step
def intersect(workspace: Workspace, length: int, skipped: int) -> None:
    cover, meeting = workspace.cover, workspace.meeting
    cover.fill(-1)
    for at in range(length):
        if at != skipped:
            for word in range(len(cover)):
                cover[word] &= meeting[at, word]


@step
def open_rows(workspace: Workspace, taken: np.ndarray) -> Rows:
    """The rows of `cover` that have a gain and are not `taken`, listed in `room`."""
    cover, gains, room, n_rows = workspace.cover, workspace.gains, workspace.room, 0
    for word in range(len(cover)):
        left = cover[word] & ~taken[word] & (gains.good[word] | gains.bad[word])
        while left:
            row = INDEX(64 * word + lowest_bit(left))
            room.row[n_rows], room.values[n_rows] = row, gains.values[row]
            left &= left - 1
            n_rows += 1
    return Rows(room.row[:n_rows], room.values[:n_rows])


@step
def mark_rows(workspace: Workspace, condition: np.ndarray, rows: np.ndarray) -> None:
    coded.find_rows(condition, workspace.codes[condition[COLUMN]], rows)


@step
def price_of(workspace: Workspace, condition: np.ndarray) -> float:
    return condition_bits(workspace.prices, condition) * workspace.prices.errors_per_bit


def refine(
    workspace: Workspace, rule: np.ndarray, taken: np.ndarray, max_length: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rule once no edit pays, and the rows that it covers. Other rules have `taken` rows."""
    workspace.rule[: len(rule)] = rule
    length = _refine(workspace, len(rule), taken, min(max_length, len(workspace.rule)))
    return workspace.rule[:length].copy(), workspace.cover.copy()


@lean_kernel
def _refine(workspace: Workspace, length: int, taken: np.ndarray, max_length: int) -> int:
    rule, meeting = workspace.rule, workspace.meeting
    for at in range(length):
        mark_rows(workspace, rule[at], meeting[at])
    # Positions are visited in a circle, the last standing for an addition, until none changes.
    position, n_idle = length, 0
    for _ in range(MOST_SWEEPS * len(rule)):
        if n_idle > length:
            break
        position = (position + 1) % (length + 1)
        n_idle += 1
        intersect(workspace, length, length)
        good, bad = weigh(workspace.gains, workspace.cover, taken)
        if position == length:
            worth = best_addition(workspace, length, taken, length < max_length)
            if worth > good - bad + TIE:
                place = add_condition(rule, length, workspace.best)
                mark_rows(workspace, rule[place], meeting[place])
                length, n_idle = max(length, place + 1), 0
            continue
        kept = good - bad - price_of(workspace, rule[position])
        intersect(workspace, length, position)
        good, bad = weigh(workspace.gains, workspace.cover, taken)
        moved = _best_move(workspace, rule[position], taken)
        if length > 1 and good - bad > max(kept, moved) + TIE:
            length, n_idle = length - 1, 0
            for at in range(position, length):
                copy(rule[at + 1], rule[at])
                copy(meeting[at + 1], meeting[at])
        elif moved > kept + TIE:
            copy(workspace.trial, rule[position])
            mark_rows(workspace, rule[position], meeting[position])
            n_idle = 1
    intersect(workspace, length, length)
    return length


@step
def _best_move(workspace: Workspace, condition: np.ndarray, taken: np.ndarray) -> float:
    """Leave in `trial` the best form of a condition, given the `cover` of the others."""
    column, trial = condition[COLUMN], workspace.trial
    codes, n_values = workspace.codes[column], workspace.prices.n_values[column]
    if condition[KIND] == AMONG:
        best_condition.start_on(column, trial)
        worth = best_levels(codes, open_rows(workspace, taken), n_values, workspace.sums, trial)
    else:
        loosen(workspace, condition, REACH, trial)
        low, high = (0, trial[CUT] + 1) if trial[KIND] == AT_MOST else (trial[CUT], n_values - 1)
        rows = open_rows(workspace, taken)
        worth = best_bound(codes, rows, low, high, workspace.sums, trial)
    return worth - price_of(workspace, trial)


def variants_of(
    workspace: Workspace, rule: np.ndarray, taken: np.ndarray, max_length: int
) -> list[np.ndarray]:
    """For each bound, the best variant, if it pays on the rows that are not `taken`."""
    workspace.rule[: len(rule)] = rule
    variants = np.full((len(rule), len(rule) + 1, rule.shape[1]), NONE, WORD)
    _find_variants(workspace, taken, max_length, variants)
    return [each[each[:, COLUMN] != NONE] for each in variants if each[0, COLUMN] != NONE]


@lean_kernel
def _find_variants(
    workspace: Workspace, taken: np.ndarray, max_length: int, variants: np.ndarray
) -> None:
    rule, length = workspace.rule, len(variants)
    price = RULE_BITS * workspace.prices.errors_per_bit
    for at in range(length):
        mark_rows(workspace, rule[at], workspace.meeting[at])
        price += price_of(workspace, rule[at])
    loosened = rule[length]
    for position in range(length):
        if rule[position, KIND] == AMONG:
            continue
        most = price
        for reach in REACHES:
            intersect(workspace, length, position)
            loosen(workspace, rule[position], reach, loosened)
            if weigh(workspace.gains, workspace.cover, taken)[0] <= most:
                continue
            worth = best_addition(workspace, length, taken, length < max_length)
            if worth > most + TIE:
                most, variant = worth, variants[position]
                for at in range(length):
                    copy(loosened if at == position else rule[at], variant[at])
                variant[length, COLUMN] = NONE
                add_condition(variant, length, workspace.best)
