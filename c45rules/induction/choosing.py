"""The best rules for one class while the other classes' stay put: add, remove and swap moves."""

from typing import NamedTuple

import numpy as np

from c45rules.induction.bitsets import Stakes
from c45rules.induction.conditions import NONE
from c45rules.induction.coverage import Subset, Tally, empty_subset, empty_tally, retally, toggle
from c45rules.induction.cutting import TIE
from c45rules.trees.lean import lean_kernel, step

# Taking the largest gain first would let in broad, impure rules, which block the purer ones.
OPENING_CAUTION = 3.0


class Menu(NamedTuple):
    """What each candidate costs, in errors and in conditions, and the room that caps leave."""

    prices: np.ndarray
    lengths: np.ndarray
    max_rules: int
    max_conditions: int


def choose(covers: np.ndarray, stakes: Stakes, menu: Menu, start: list[int]) -> np.ndarray:
    """Improve on the candidates `start`, and give the indices of those then chosen."""
    subset, open_rows, spare = empty_subset(covers), empty_tally(covers), empty_tally(covers)
    for rule in start:
        toggle(subset, covers, stakes, rule)
    retally(open_rows, covers, stakes, subset.uncovered)
    added = np.empty(len(menu.prices), np.int64)
    for caution in (1.0,) if start else (OPENING_CAUTION, 1.0):
        _fill(subset, open_rows, covers, stakes, menu, caution, NONE, added)
    _exchange(subset, open_rows, spare, covers, stakes, menu, added)
    return np.flatnonzero(subset.chosen)


@lean_kernel
def _fill(
    subset: Subset,
    open_rows: Tally,
    covers: np.ndarray,
    stakes: Stakes,
    menu: Menu,
    caution: float,
    barred: int,
    added: np.ndarray,
) -> tuple[int, float]:
    """Add the best rule while one pays, counting bad rows `caution` times over.

    Lists the rules in `added`, and gives their number and what they gain.
    """
    good, bad, prices, lengths = open_rows.good, open_rows.bad, menu.prices, menu.lengths
    rules_left, conditions_left = menu.max_rules, menu.max_conditions
    for rule in range(len(prices)):
        rules_left -= subset.chosen[rule]
        conditions_left -= subset.chosen[rule] * lengths[rule]
    n_added, gain = 0, 0.0
    while n_added < rules_left:
        best, best_score = NONE, TIE
        for rule in range(len(prices)):
            score = good[rule] - caution * bad[rule] - prices[rule]
            if score > best_score and rule != barred and lengths[rule] <= conditions_left:
                best, best_score = rule, score + TIE
        if best == NONE:
            break
        gain += good[best] - bad[best] - prices[best]
        conditions_left -= lengths[best]
        added[n_added] = best
        n_added += 1
        toggle(subset, covers, stakes, best)
        retally(open_rows, covers, stakes, subset.uncovered)
    return n_added, gain


@lean_kernel
def _exchange(
    subset: Subset,
    open_rows: Tally,
    spare: Tally,
    covers: np.ndarray,
    stakes: Stakes,
    menu: Menu,
    added: np.ndarray,
) -> None:
    """Try the list without each rule, refilled from the others, and keep what pays."""
    for rule in range(len(menu.prices)):
        if not subset.chosen[rule]:
            continue
        _copy(open_rows, spare)
        toggle(subset, covers, stakes, rule)
        retally(open_rows, covers, stakes, subset.uncovered)
        worth = open_rows.good[rule] - open_rows.bad[rule] - menu.prices[rule]
        n_added, gain = _fill(subset, open_rows, covers, stakes, menu, 1.0, rule, added)
        if gain > worth + TIE:
            continue
        for other in added[:n_added]:
            toggle(subset, covers, stakes, other)
        toggle(subset, covers, stakes, rule)
        _copy(spare, open_rows)


@step
def _copy(source: Tally, copy: Tally) -> None:
    for word in range(len(source.rows)):
        copy.rows[word] = source.rows[word]
    for rule in range(len(source.good)):
        copy.good[rule], copy.bad[rule] = source.good[rule], source.bad[rule]
