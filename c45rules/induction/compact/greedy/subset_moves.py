"""The best rules for one class while the other classes' stay put: add, remove and swap moves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from c45rules.induction.compact.constants import OPENING_CAUTION
from c45rules.induction.compact.greedy.best_condition import TIE
from c45rules.induction.compact.pools import Pool, SearchRule
from c45rules.induction.kernels import coverage
from c45rules.induction.kernels.bitsets import RowGains, copy
from c45rules.induction.kernels.conditions import NONE
from c45rules.jit import ZERO, lean_kernel, step


class _Work(NamedTuple):
    covers: np.ndarray
    gains: RowGains
    prices: np.ndarray  # [rule], in errors
    lengths: np.ndarray  # [rule]
    room: tuple[int, int]  # the rules and the conditions that caps leave
    subset: coverage.Subset
    open_rows: coverage.CoverWeights
    spare: coverage.CoverWeights
    added: np.ndarray  # [rule]: those that `_fill` last added


def choose(
    pool: Pool, gains: RowGains, rate: float, room: tuple[int, int], start: Sequence[SearchRule]
) -> list[SearchRule]:
    """Improve on the pool's rules `start`, where a bit is worth `rate` errors."""
    covers, subset = pool.covers, coverage.empty_subset(pool.covers)
    scratch = coverage.empty_weights(covers), coverage.empty_weights(covers), pool.lengths.copy()
    work = _Work(covers, gains, pool.bits * rate, pool.lengths, room, subset, *scratch)
    _improve(work, np.array([member.candidate for member in start], np.int64))
    return list(map(pool.member, np.flatnonzero(subset.chosen).tolist()))


@lean_kernel
def _improve(work: _Work, start: np.ndarray) -> None:
    """Fill the list, then try it without each rule, refilled from the others, keeping what pays."""
    subset, open_rows, covers, gains = work.subset, work.open_rows, work.covers, work.gains
    for rule in start:
        coverage.toggle(subset, covers, gains, rule)
    if len(start) == 0:
        _fill(work, OPENING_CAUTION, ZERO + NONE)
    _fill(work, 1.0, ZERO + NONE)
    for rule in range(len(work.prices)):
        if not subset.chosen[rule]:
            continue
        _copy(open_rows, work.spare)
        coverage.toggle(subset, covers, gains, rule)
        coverage.update_weights(open_rows, covers, gains, subset.uncovered)
        worth = open_rows.good[rule] - open_rows.bad[rule] - work.prices[rule]
        n_added, gain = _fill(work, 1.0, rule)
        if gain > worth + TIE:
            continue
        for other in work.added[:n_added]:
            coverage.toggle(subset, covers, gains, other)
        coverage.toggle(subset, covers, gains, rule)
        _copy(work.spare, open_rows)


@step
def _fill(work: _Work, caution: float, barred: int) -> tuple[int, float]:
    """Add the best rule while one pays, with bad rows times `caution`. Gives number and gain."""
    good, bad, prices, lengths = work.open_rows.good, work.open_rows.bad, work.prices, work.lengths
    rules_left, conditions_left = work.room
    for rule in range(len(prices)):
        rules_left -= work.subset.chosen[rule]
        conditions_left -= work.subset.chosen[rule] * lengths[rule]
    n_added, gain = 0, 0.0
    while True:
        coverage.update_weights(work.open_rows, work.covers, work.gains, work.subset.uncovered)
        best, best_score = ZERO + NONE, TIE
        for rule in range(len(prices)):
            score = good[rule] - caution * bad[rule] - prices[rule]
            if score > best_score and rule != barred and lengths[rule] <= conditions_left:
                best, best_score = rule, score + TIE
        if best == NONE or n_added >= rules_left:
            return n_added, gain
        gain += good[best] - bad[best] - prices[best]
        conditions_left -= lengths[best]
        work.added[n_added] = best
        n_added += 1
        coverage.toggle(work.subset, work.covers, work.gains, best)


@step
def _copy(source: coverage.CoverWeights, target: coverage.CoverWeights) -> None:
    copy(source.rows, target.rows)
    copy(source.good, target.good)
    copy(source.bad, target.bad)
