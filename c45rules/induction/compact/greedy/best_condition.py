"""The condition on one column whose rows have the greatest total gain."""

from typing import NamedTuple

import numpy as np

from c45rules.induction.kernels.bitsets import WORD
from c45rules.induction.kernels.conditions import ABOVE, AMONG, AT_MOST, COLUMN, CUT, KIND, LEVELS
from c45rules.jit import step
from c45rules.trees.grow.node_data import INDEX

# Gains below this many errors are rounding.
TIE = 1e-5
BINS = 64
EITHER = -1


class Rows(NamedTuple):
    row: np.ndarray
    values: np.ndarray  # what covering each is worth


@step
def best_bound(
    codes: np.ndarray, rows: Rows, low: int, high: int, sums: np.ndarray, condition: np.ndarray
) -> float:
    """Fill in the best bound that cuts between the codes `low` and `high`, and give its worth.

    A histogram finds the best region. Unless the kind is EITHER, more of them close in on it.
    """
    (index, values), kind = rows, condition[KIND]
    while True:
        shift = 0
        while (high - low) >> shift >= BINS:
            shift += 1
        n_bins = ((high - low) >> shift) + 1
        # Before the bins come the missing values and the lower codes; after them, the higher.
        sums[: n_bins + 3].fill(0)
        for at in range(len(index)):
            code = codes[index[at]]
            place = max(min((code - low) >> shift, n_bins), -1) + 2
            sums[INDEX(place * (code >= 0))] += values[at]
        known, below = 0.0, sums[1]
        for at in range(1, n_bins + 3):
            known += sums[at]
        best, first, last = -np.inf, 0, 0
        for at in range(n_bins - 1):
            below += sums[at + 2]
            is_low = kind == AT_MOST or (kind == EITHER and below >= known - below)
            worth = below if is_low else known - below
            if worth > best + TIE:
                best, first, last = worth, at, at
                condition[KIND] = AT_MOST if is_low else ABOVE
            elif last == at - 1 and sums[at + 2] == 0:
                last = at
        # Of cuts that do equally well, the middle one leaves the widest margin.
        condition[CUT] = low + (((first + last) // 2 + 1) << shift) - 1
        if shift == 0 or kind == EITHER or last - first > BINS // 4:
            return best
        low, high = low + (first << shift), min(high, low + ((last + 2) << shift) - 1)


@step
def best_levels(
    codes: np.ndarray, rows: Rows, n_levels: int, sums: np.ndarray, condition: np.ndarray
) -> float:
    """Fill in the best set of levels, and give its worth."""
    index, values = rows
    sums[: n_levels + 1].fill(0)
    for at in range(len(index)):
        sums[INDEX(codes[index[at]] + 1)] += values[at]
    n_good, n_bad, worth = 0, 0, 0.0
    for level in range(n_levels):
        n_good += sums[level + 1] > TIE
        n_bad += sums[level + 1] < -TIE
        worth += max(sums[level + 1], 0.0)
    # Levels that make no difference go with the majority, which keeps the set cheap to state.
    least = -TIE if n_good > n_bad else TIE
    condition[KIND] = AMONG
    for level in range(n_levels):
        condition[LEVELS + (level >> 6)] |= WORD(sums[level + 1] > least) << (level & 63)
    # A set of all the levels would only ask whether the value is missing.
    return worth if n_good and n_bad else -np.inf


@step
def start_on(column: int, condition: np.ndarray) -> None:
    condition.fill(0)
    condition[COLUMN], condition[KIND] = column, EITHER
