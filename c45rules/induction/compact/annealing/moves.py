"""Random changes to a list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from c45rules.induction.compact.annealing.state import Order, Slots
from c45rules.induction.compact.description_length import RULE_BITS, ConditionBits, condition_bits
from c45rules.induction.compact.pools import Pool
from c45rules.induction.draft import Origins
from c45rules.induction.kernels import conditions as coded
from c45rules.induction.kernels.bitsets import WORD, copy
from c45rules.induction.kernels.conditions import AMONG, COLUMN, CUT, KIND, LEVELS, NONE
from c45rules.jit import step

MODULUS = 2**31 - 1
N_REMEMBERED = 2048
# Four edits to a rule's conditions, three ways to a new rule, and two changes to the list alone.
SHIFT, REPLACE, ADD, DROP, INSERT, SUBSTITUTE, VARY, REMOVE, REORDER = range(9)
# Moves are drawn evenly from this list.
DRAWN_MOVES = (*range(9), SHIFT, SHIFT, REPLACE, ADD, INSERT, VARY)


class Candidates(NamedTuple):
    """The generalised paths of the trees, from which moves draw rules and conditions."""

    conditions: np.ndarray  # [condition, width]
    rules: np.ndarray  # [candidate, step]: indices of conditions, sorted by class
    lengths: np.ndarray  # [candidate]
    paths: np.ndarray  # [candidate]
    first: np.ndarray  # [class + 1]: where each class's candidates begin


def gather_candidates(pools: Sequence[Pool], origins: Origins) -> Candidates:
    """The pools in one table. Within a class, those that get most right for their bits lead."""
    paths, generalised = origins
    right = generalised.right * (1 - generalised.rate)
    by_class = [
        pool.paths[np.argsort(-right[pool.paths] / pool.bits, kind="stable")] for pool in pools
    ]
    chosen, first = np.concatenate(by_class), np.cumsum([0, *map(len, by_class)])
    rules = generalised.kept[chosen]
    return Candidates(paths.conditions, rules, (rules != NONE).sum(axis=1), chosen, first)


class Mover(NamedTuple):
    codes: np.ndarray  # [column, row]
    candidates: Candidates
    bits: ConditionBits
    sides: np.ndarray  # [column, lower or higher codes]: see `sides_of`
    moves_cuts: bool  # or else every condition is a candidate's, as it stands
    fixes_labels: bool  # a new rule has its candidate's class, whatever rows it decides
    leading: int  # the class whose candidates are drawn most, or NONE
    seed: np.ndarray  # [1]: the state of the random numbers
    condition: np.ndarray  # [width]: scratch
    # Moves keep returning to the same conditions, so their rows are remembered, by a hash.
    hashes: np.ndarray  # [entry]
    remembered: np.ndarray  # [entry, word]


@step
def draw(seed: np.ndarray, n: int) -> int:
    """A whole number below `n`, by Park and Miller's generator. Advances `seed` [1]."""
    seed[0] = seed[0] * 48271 % MODULUS
    return (seed[0] * n) >> 31


@step
def propose(mover: Mover, slots: Slots, current: Order, trial: Order) -> int:
    """Write a changed list to `trial.slot` and a spare slot. Gives the first position changed.

    That is NONE if the move that was drawn cannot be made.
    """
    seed, n_rules, order = mover.seed, current.n_rules[0], trial.slot
    move = DRAWN_MOVES[draw(seed, len(DRAWN_MOVES))] if n_rules else INSERT
    copy(current.slot, order)
    at, spare = draw(seed, n_rules + (move == INSERT)), order[n_rules]
    trial.n_rules[0] = n_rules
    if move != INSERT and slots.is_locked[order[at]]:
        return NONE
    if move == DROP and slots.length[order[at]] == 1:
        move = REMOVE
    if move == REMOVE:
        _rotate(order, at, n_rules - 1)
        trial.n_rules[0] -= 1
        return at
    if move == REORDER:
        to = _near(seed, at, n_rules)
        _rotate(order, at, to)
        return NONE if to == at else min(at, to)

    is_new = move in (INSERT, SUBSTITUTE)
    keeps_label = draw(seed, 2) or (mover.fixes_labels and not is_new)
    label = current.label[at] if keeps_label else mover.leading
    label = draw(seed, len(mover.candidates.first) - 1) if label == NONE else label
    if is_new:
        _take_candidate(mover, label, slots, spare)
        slots.label[spare] = label if mover.fixes_labels else NONE
    else:
        slots.label[spare] = slots.label[order[at]]
        if not _edit(mover, move, label, slots, order[at], spare):
            return NONE
    finish_rule(mover, slots, spare)
    if move not in (INSERT, VARY):
        order[at], order[n_rules] = spare, order[at]
        return at
    if n_rules + 2 > len(order):
        return NONE
    at = _near(seed, at, n_rules + 1) if move == VARY else at
    _rotate(order, n_rules, at)
    trial.n_rules[0] += 1
    return at


@step
def _near(seed: np.ndarray, at: int, n: int) -> int:
    """A number below `n`, at a distance from `at` that is as often short as long."""
    n_scales = 1
    while n >> n_scales:
        n_scales += 1
    distance = 1 + draw(seed, 1 << draw(seed, n_scales))
    return min(max(at + distance if draw(seed, 2) else at - distance, 0), n - 1)


@step
def _rotate(order: np.ndarray, at: int, to: int) -> None:
    """Move one entry, and close up the others."""
    moved, direction = order[at], 1 if to > at else -1
    for position in range(at, to, direction):
        order[position] = order[position + direction]
    order[to] = moved


@step
def _draw_candidate(mover: Mover, label: int) -> int:
    """One of a class's candidates, or of any if it has none. The first are the likeliest."""
    first = mover.candidates.first
    start, stop = first[label], first[label + 1]
    if start == stop:
        start, stop = first[0], first[-1]
    return start + draw(mover.seed, 1 + draw(mover.seed, stop - start))


@step
def _take_candidate(mover: Mover, label: int, slots: Slots, spare: int) -> None:
    """Write a candidate to the slot `spare`: whole, or with some of its conditions."""
    candidates, candidate = mover.candidates, _draw_candidate(mover, label)
    length = candidates.lengths[candidate]
    n_taken = length if draw(mover.seed, 2) else min(length, 1 + draw(mover.seed, 2))
    first = draw(mover.seed, length)
    slots.length[spare], slots.path[spare] = 0, candidates.paths[candidate]
    for at in range(first, first + n_taken):
        index = candidates.rules[candidate, at % length]
        add_condition(mover, candidates.conditions[index], slots, spare)


@step
def _edit(mover: Mover, move: int, label: int, slots: Slots, slot: int, spare: int) -> bool:
    """Write to `spare` the rule in `slot`, with one condition changed, added or dropped."""
    seed, condition, length = mover.seed, mover.condition, slots.length[slot]
    is_variant = move == VARY
    if is_variant:
        move = draw(seed, DROP + 1 if length > 1 else DROP)
    changed = NONE if move == ADD else draw(seed, length)
    if move == SHIFT:
        copy(slots.conditions[slot, changed], condition)
        if not (mover.moves_cuts and _shift(mover, condition)):
            return False
    slots.length[spare], slots.path[spare] = 0, slots.path[slot]
    for at in range(length):
        if at != changed:
            copy(slots.conditions[slot, at], slots.conditions[spare, slots.length[spare]])
            copy(slots.meeting[slot, at], slots.meeting[spare, slots.length[spare]])
            slots.length[spare] += 1
    if move == SHIFT:
        add_condition(mover, condition, slots, spare)
    if move in (REPLACE, ADD) or (move == SHIFT and is_variant and draw(seed, 2)):
        _draw_condition(mover, label, condition)
        return add_condition(mover, condition, slots, spare)
    return True


@step
def _draw_condition(mover: Mover, label: int, condition: np.ndarray) -> None:
    """Overwrite `condition` with one of a candidate's, whose cut may give way to a row's value."""
    candidates, candidate = mover.candidates, _draw_candidate(mover, label)
    at = candidates.rules[candidate, draw(mover.seed, candidates.lengths[candidate])]
    copy(candidates.conditions[at], condition)
    if mover.moves_cuts and condition[KIND] != AMONG and draw(mover.seed, 2):
        column = condition[COLUMN]
        code = mover.codes[column, draw(mover.seed, mover.codes.shape[1])]
        if code >= 0:
            condition[CUT] = min(code, mover.bits.n_values[column] - 2)


@step
def _shift(mover: Mover, condition: np.ndarray) -> bool:
    """Move a cut, or add or remove a level, in place. Says whether that gave another test."""
    n_values = mover.bits.n_values[condition[COLUMN]]
    if condition[KIND] != AMONG:
        cut = condition[CUT]
        condition[CUT] = _near(mover.seed, cut, n_values - 1)
        return condition[CUT] != cut
    level = draw(mover.seed, n_values)
    condition[LEVELS + (level >> 6)] ^= WORD(1) << (level & 63)
    return 0 < coded.count_levels(condition) < n_values


@step
def add_condition(mover: Mover, condition: np.ndarray, slots: Slots, slot: int) -> bool:
    """Put a condition in a slot's rule, in place of any of its kind, if there is a place."""
    rule = slots.conditions[slot]
    at = coded.place_of(rule, slots.length[slot], condition)
    if at == len(rule):
        return False
    copy(condition, rule[at])
    key = coded.fingerprint(condition)
    entry = key % N_REMEMBERED
    if mover.hashes[entry] != key:
        mover.hashes[entry] = key
        coded.find_rows(condition, mover.codes[condition[COLUMN]], mover.remembered[entry])
    copy(mover.remembered[entry], slots.meeting[slot, at])
    slots.length[slot] = max(slots.length[slot], at + 1)
    return True


@step
def finish_rule(mover: Mover, slots: Slots, slot: int) -> None:
    """Overwrite a slot's cover, bits and sides, from its conditions."""
    cover = slots.cover[slot]
    copy(slots.meeting[slot, 0], cover)
    slots.bits[slot], slots.sides[slot] = RULE_BITS, 0
    for at in range(slots.length[slot]):
        condition = slots.conditions[slot, at]
        slots.bits[slot] += condition_bits(mover.bits, condition)
        side = (condition[LEVELS] >> 1) & 1 if condition[KIND] == AMONG else condition[KIND]
        slots.sides[slot] |= mover.sides[condition[COLUMN], side]
        meeting = slots.meeting[slot, at]
        for word in range(len(cover) if at else 0):
            cover[word] &= meeting[word]
