"""The best rules for one class while the other classes' stay put: add, remove and swap moves."""

from typing import NamedTuple

import numpy as np

from c45rules.induction.compact.constants import OPENING_CAUTION
from c45rules.induction.compact.greedy.best_condition import TIE
from c45rules.induction.kernels import coverage
from c45rules.induction.kernels.bitsets import RowGains, copy
from c45rules.induction.kernels.conditions import NONE
from c45rules.jit import lean_kernel, step


class CandidateCosts(NamedTuple):
    """What each candidate costs, in errors and in conditions, and the room that caps leave."""

    prices: np.ndarray
    lengths: np.ndarray
    max_rules: int
    max_conditions: int


def choose(
    covers: np.ndarray, gains: RowGains, offered: CandidateCosts, start: list[int]
) -> np.ndarray:
    """Improve on the candidates `start`, and give the indices of those then chosen."""
    subset = coverage.empty_subset(covers)
    open_rows, spare = coverage.empty_weights(covers), coverage.empty_weights(covers)
    for rule in start:
        coverage.toggle(subset, covers, gains, rule)
    coverage.update_weights(open_rows, covers, gains, subset.uncovered)
    added = np.empty(len(offered.prices), np.int64)
    for caution in (1.0,) if start else (OPENING_CAUTION, 1.0):
        _fill(subset, open_rows, covers, gains, offered, caution, NONE, added)
    _exchange(subset, open_rows, spare, covers, gains, offered, added)
    return np.flatnonzero(subset.chosen)


@lean_kernel
def _fill(
    subset: coverage.Subset,
    open_rows: coverage.CoverWeights,
    covers: np.ndarray,
    gains: RowGains,
    offered: CandidateCosts,
    caution: float,
    barred: int,
    added: np.ndarray,
) -> tuple[int, float]:
    """Add the best rule while one pays, counting bad rows `caution` times over.

    Lists the rules in `added`, and gives their number and what they gain.
    """
    good, bad, prices, lengths = open_rows.good, open_rows.bad, offered.prices, offered.lengths
    rules_left, conditions_left = offered.max_rules, offered.max_conditions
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
        coverage.toggle(subset, covers, gains, best)
        coverage.update_weights(open_rows, covers, gains, subset.uncovered)
    return n_added, gain


@lean_kernel
def _exchange(
    subset: coverage.Subset,
    open_rows: coverage.CoverWeights,
    spare: coverage.CoverWeights,
    covers: np.ndarray,
    gains: RowGains,
    offered: CandidateCosts,
    added: np.ndarray,
) -> None:
    """Try the list without each rule, refilled from the others, and keep what pays."""
    for rule in range(len(offered.prices)):
        if not subset.chosen[rule]:
            continue
        _copy(open_rows, spare)
        coverage.toggle(subset, covers, gains, rule)
        coverage.update_weights(open_rows, covers, gains, subset.uncovered)
        worth = open_rows.good[rule] - open_rows.bad[rule] - offered.prices[rule]
        n_added, gain = _fill(subset, open_rows, covers, gains, offered, 1.0, rule, added)
        if gain > worth + TIE:
            continue
        for other in added[:n_added]:
            coverage.toggle(subset, covers, gains, other)
        coverage.toggle(subset, covers, gains, rule)
        _copy(spare, open_rows)


@step
def _copy(source: coverage.CoverWeights, target: coverage.CoverWeights) -> None:
    copy(source.rows, target.rows)
    copy(source.good, target.good)
    copy(source.bad, target.bad)
