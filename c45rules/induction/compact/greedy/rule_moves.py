"""Edits to one rule: drop, move or add a condition, or derive a variant of the rule."""

import numpy as np

from c45rules.induction.compact.constants import REACH
from c45rules.induction.compact.description_length import RULE_BITS
from c45rules.induction.compact.greedy.best_condition import TIE, best_bound, best_levels, start_on
from c45rules.induction.compact.greedy.workspace import (
    RuleWorkspace,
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
from c45rules.induction.kernels.bitsets import WORD, weigh
from c45rules.induction.kernels.conditions import (
    AMONG,
    AT_MOST,
    COLUMN,
    CUT,
    KIND,
    LEVELS,
    count_levels,
)
from c45rules.jit import lean_kernel, step

# A few are the rule. The limit is for very large sums, whose rounding could pass for a gain.
MOST_SWEEPS = 12
# A variant moves a bound by a short step or a long one.
REACHES = (REACH / 6, 2 * REACH / 3)


def refine(
    workspace: RuleWorkspace, rule: np.ndarray, taken: np.ndarray, max_length: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rule once no edit pays, and the rows that it covers. Other rules have `taken` rows."""
    workspace.rule[: len(rule)] = rule
    length = _refine(workspace, len(rule), taken, min(max_length, len(workspace.rule)))
    return workspace.rule[:length].copy(), workspace.cover.copy()


@lean_kernel
def _refine(workspace: RuleWorkspace, length: int, taken: np.ndarray, max_length: int) -> int:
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
            worth = best_addition(
                workspace, length, open_rows(workspace, taken), length < max_length
            )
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
                copy_words(rule[at + 1], rule[at])
                copy_words(meeting[at + 1], meeting[at])
        elif moved > kept + TIE:
            copy_words(workspace.trial, rule[position])
            mark_rows(workspace, rule[position], meeting[position])
            n_idle = 1
    intersect(workspace, length, length)
    return length


@step
def _best_move(workspace: RuleWorkspace, condition: np.ndarray, taken: np.ndarray) -> float:
    """Leave in `trial` the best form of a condition, given the `cover` of the others."""
    column, trial = condition[COLUMN], workspace.trial
    codes, n_values = workspace.codes[column], workspace.prices.n_values[column]
    if condition[KIND] == AMONG:
        start_on(column, trial)
        worth = best_levels(codes, open_rows(workspace, taken), n_values, workspace.sums, trial)
    else:
        loosen(workspace, condition, REACH, trial)
        low, high = (0, trial[CUT] + 1) if trial[KIND] == AT_MOST else (trial[CUT], n_values - 1)
        rows = open_rows(workspace, taken)
        worth = best_bound(codes, rows, low, high, trial[KIND], workspace.sums, trial)
    return worth - price_of(workspace, trial)


def variants_of(
    workspace: RuleWorkspace, rule: np.ndarray, taken: np.ndarray, max_length: int
) -> list[np.ndarray]:
    """For each condition, the best variant, if it pays on the rows that are not `taken`."""
    workspace.rule[: len(rule)] = rule
    variants = np.empty((len(rule), len(rule) + 1, rule.shape[1]), WORD)
    lengths = np.zeros(len(rule), np.int64)
    _find_variants(workspace, len(rule), taken, max_length, variants, lengths)
    return [variant[:length] for variant, length in zip(variants, lengths, strict=True) if length]


@lean_kernel
def _find_variants(
    workspace: RuleWorkspace,
    length: int,
    taken: np.ndarray,
    max_length: int,
    variants: np.ndarray,
    lengths: np.ndarray,
) -> None:
    rule = workspace.rule
    price = RULE_BITS * workspace.prices.errors_per_bit
    for at in range(length):
        mark_rows(workspace, rule[at], workspace.meeting[at])
        price += price_of(workspace, rule[at])
    loosened = rule[length]
    for position in range(length):
        most = price
        for reach in REACHES:
            intersect(workspace, length, position)
            if rule[position, KIND] != AMONG:
                loosen(workspace, rule[position], reach, loosened)
            elif reach != REACHES[0] or not _admit_level(
                workspace, rule[position], taken, loosened
            ):
                break
            if weigh(workspace.gains, workspace.cover, taken)[0] <= most:
                continue
            worth = best_addition(
                workspace, length, open_rows(workspace, taken), length < max_length
            )
            if worth > most + TIE:
                most, variant = worth, variants[position]
                for at in range(length):
                    copy_words(loosened if at == position else rule[at], variant[at])
                lengths[position] = max(length, add_condition(variant, length, workspace.best) + 1)


@step
def _admit_level(
    workspace: RuleWorkspace, condition: np.ndarray, taken: np.ndarray, loosened: np.ndarray
) -> bool:
    """Add to a set the level with most good rows, and narrow `cover` to the rows that meet it.

    Says whether the set still leaves a level out.
    """
    codes, sums = workspace.codes[condition[COLUMN]], workspace.sums
    rows, n_levels = open_rows(workspace, taken), workspace.prices.n_values[condition[COLUMN]]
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
    narrow_cover(workspace, loosened)
    return count_levels(loosened) < n_levels
