"""One rule under edit: the steps by which it is refined, and its variants are found."""

from typing import NamedTuple

import numpy as np

from c45rules.induction.compact.constants import REACH
from c45rules.induction.compact.description_length import ConditionBits, condition_bits
from c45rules.induction.compact.greedy.best_condition import (
    BINS,
    EITHER,
    TIE,
    Rows,
    best_bound,
    best_levels,
    gather,
    start_on,
)
from c45rules.induction.kernels.bitsets import WORD, RowGains
from c45rules.induction.kernels.conditions import (
    AMONG,
    AT_MOST,
    COLUMN,
    CUT,
    KIND,
    LEVELS,
    find_rows,
)
from c45rules.jit import ZERO, step
from c45rules.trees.grow.node_data import INDEX

# There is room for a rule to gain this many conditions in one refinement.
MOST_ADDED = 4


class RuleWorkspace(NamedTuple):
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
) -> RuleWorkspace:
    longest, width = max(map(len, rules)) + MOST_ADDED, rules[0].shape[1]
    n_rows, n_words = len(gains.values), len(gains.good)
    return RuleWorkspace(
        codes,
        gains,
        prices,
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
def best_addition(workspace: RuleWorkspace, length: int, rows: Rows, has_room: bool) -> float:
    """Leave in `best` the condition that does most for some rows. Tightening one costs nothing."""
    prices, trial, most = workspace.prices, workspace.trial, -np.inf
    for column in range(len(workspace.codes)):
        codes, n_values = workspace.codes[column], prices.n_values[column]
        if n_values < 2:
            continue
        start_on(column, trial)
        if prices.is_ordered[column]:
            worth = best_bound(codes, rows, ZERO, n_values - 1, EITHER, workspace.sums, trial)
        else:
            worth = best_levels(codes, rows, n_values, workspace.sums, trial)
        place = _place_of(workspace.rule, length, trial)
        if place == length:
            worth = worth - price_of(workspace, trial) if has_room else -np.inf
        elif trial[KIND] == AMONG:
            for at in range(LEVELS, len(trial)):
                trial[at] &= workspace.rule[place, at]
            worth -= price_of(workspace, trial) - price_of(workspace, workspace.rule[place])
        if worth > most + TIE:
            most = worth
            copy_words(trial, workspace.best)
    return most


@step
def loosen(
    workspace: RuleWorkspace, condition: np.ndarray, reach: float, loosened: np.ndarray
) -> None:
    """Move a bound outward, and narrow `cover` to the rows that then meet it."""
    n_values = workspace.prices.n_values[condition[COLUMN]]
    # The addition lets a bound move on a column that has few values.
    distance = int((n_values + 1 / REACH) * reach) + 1
    copy_words(condition, loosened)
    cut = condition[CUT] + (distance if condition[KIND] == AT_MOST else -distance)
    loosened[CUT] = min(max(cut, 0), n_values - 2)
    narrow_cover(workspace, loosened)


@step
def narrow_cover(workspace: RuleWorkspace, condition: np.ndarray) -> None:
    mark_rows(workspace, condition, workspace.spare)
    for word in range(len(workspace.cover)):
        workspace.cover[word] &= workspace.spare[word]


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
def intersect(workspace: RuleWorkspace, length: int, skipped: int) -> None:
    cover, meeting = workspace.cover, workspace.meeting
    for word in range(len(cover)):
        cover[word] = -1
    for at in range(length):
        if at != skipped:
            for word in range(len(cover)):
                cover[word] &= meeting[at, word]


@step
def open_rows(workspace: RuleWorkspace, taken: np.ndarray) -> Rows:
    cover, spare, gains = workspace.cover, workspace.spare, workspace.gains
    for word in range(len(cover)):
        spare[word] = cover[word] & ~taken[word] & (gains.good[word] | gains.bad[word])
    return gather(spare, gains.values, workspace.room)


@step
def mark_rows(workspace: RuleWorkspace, condition: np.ndarray, rows: np.ndarray) -> None:
    find_rows(condition, workspace.codes[condition[COLUMN]], rows)


@step
def price_of(workspace: RuleWorkspace, condition: np.ndarray) -> float:
    return condition_bits(workspace.prices, condition) * workspace.prices.errors_per_bit


@step
def copy_words(source: np.ndarray, copy: np.ndarray) -> None:
    for at in range(len(source)):
        copy[at] = source[at]
