"""How much a division of a column's entries lowers entropy or Gini impurity.

Outside a `Score`, gains are totals over the cases, not yet divided by the weight of the node.
"""

from typing import NamedTuple

import numpy as np

from c45rules.jit import step
from c45rules.trees.grow.node_data import HALF, POSITION, SLACK, Entries, code_of

# Gains for each case that differ by less than this are tied, whatever order they were summed in.
TIE = 1e-10
NO_GAIN = -np.inf

_WHOLE = np.arange(1 << 17)
N_LG_N = _WHOLE * np.log2(np.maximum(_WHOLE, 1))


class ScanScratch(NamedTuple):
    """Scratch for a pass over entries, and a table of n lg n."""

    low: np.ndarray  # (n_classes,): the weight on the low side
    term: np.ndarray  # (n_classes,): n lg n, summed over both sides, or a factor for Gini
    n_lg_n: np.ndarray  # N_LG_N, for whole numbers; never written


class Cut(NamedTuple):
    gain: float  # NO_GAIN if no cut is allowed
    last_low: int  # the last entry on the low side
    low_weight: float
    n_allowed: int


class Score(NamedTuple):
    """A column's best split. Gain and split information are for each case at the node."""

    gain: float
    information: float
    low: int  # the codes on either side of a cut, or the last entry on the low side if ranked
    high: int
    bits: float  # to say which cut or set of levels was chosen, or NO_PENALTY


def make_scan(n_classes: int) -> ScanScratch:
    return ScanScratch(np.empty(n_classes), np.empty(n_classes), N_LG_N)


@step
def n_lg_n(weight: float) -> float:
    """`weight * log2(weight)`, which is 0 at 0."""
    return weight * np.log2(weight) if weight > 0 else 0.0


@step
def information_of(total: float, class_weights: np.ndarray) -> float:
    """The entropy of `class_weights` (n_classes,), times their `total`."""
    information = n_lg_n(total)
    for each in range(len(class_weights)):
        information -= n_lg_n(class_weights[each])
    return information


@step
def split_information(total: float, known: float, branch_terms: float) -> float:
    """The entropy of the branches' weights. Unknown values count as one more branch."""
    return (n_lg_n(total) - n_lg_n(total - known) - branch_terms) / total


@step
def _both_sides(low: float, high: float, table: np.ndarray, is_tabled: bool) -> float:
    """The sum of n lg n for two weights, from `table` if `is_tabled`."""
    if is_tabled:
        return table[np.uint32(low)] + table[np.uint32(high)]
    return n_lg_n(low) + n_lg_n(high)


@step
def best_entropy_cut(
    entries: Entries,
    least: float,
    is_whole: bool,
    values: np.ndarray,
    gap: float,
    scan: ScanScratch,
) -> Cut:
    """The first cut of highest information gain that leaves `least` on each side.

    If `gap` is above 0, only `values` (n_codes or more,) that differ by more than that may be
    separated. Overwrites `scan.low` and `scan.term`.
    """
    keys, label, weight, known, total = entries
    low_by_class, term, table = scan
    is_tabled = is_whole and total < len(table)
    # A look-up is cheaper than finding out whether it is needed. A logarithm is not.
    tries_all = is_tabled or gap > 0
    terms = 0.0
    for each in range(len(known)):
        low_by_class[each] = 0.0
        term[each] = _both_sides(0.0, known[each], table, is_tabled)
        terms += term[each]
    before = _both_sides(0.0, total, table, is_tabled) - terms

    least -= SLACK
    to_beat, best_at, best_low, n_allowed = np.inf, 0, 0.0, 0
    low, is_mixed = 0.0, False
    for at in range(len(keys) - 1):
        key, following = keys[at], keys[at + 1]
        each = label[key & POSITION]
        low_of_class = low_by_class[each] + weight[key & POSITION]
        low_by_class[each] = low_of_class
        low += weight[key & POSITION]
        is_edge = key >> HALF != following >> HALF
        if gap > 0:
            is_edge = values[code_of(following)] > values[code_of(key)] + gap
        is_allowed = is_edge & (low >= least) & (total - low >= least)
        n_allowed += is_allowed
        if not tries_all:
            # Within a run of one class, only the first and last allowed cuts can be the best.
            in_run = label[following & POSITION] == each
            may_be_best = is_allowed & (
                is_mixed
                | (n_allowed == 1)
                | (total - low - weight[following & POSITION] < least)
                | (keys[min(at + 2, len(keys) - 1)] >> HALF == following >> HALF)
            )
            is_mixed = (not is_edge) & (is_mixed | (not in_run))
            if in_run & (not may_be_best):
                continue
        new_term = _both_sides(low_of_class, known[each] - low_of_class, table, is_tabled)
        terms += new_term - term[each]
        term[each] = new_term
        if is_tabled or is_allowed:
            after = _both_sides(low, total - low, table, is_tabled) - terms
            if (after < to_beat) & is_allowed:
                to_beat, best_at, best_low = after - TIE * total, at, low
    return Cut(before - (to_beat + TIE * total), best_at, best_low, n_allowed)


@step
def best_gini_cut(entries: Entries, least: float, is_balanced: bool, scan: ScanScratch) -> Cut:
    """The first cut of highest Gini gain with `least` on each side. Overwrites the scratch.

    If `is_balanced`, a class counts inversely to its share, and the gain is Pearson's chi-square.
    """
    keys, label, weight, known, total = entries
    low_by_class, factor, _ = scan
    low_squares = high_squares = 0.0
    for each in range(len(known)):
        low_by_class[each] = 0.0
        factor[each] = total / max(known[each], SLACK) if is_balanced else 1.0
        high_squares += factor[each] * known[each] * known[each]
    before = high_squares / total

    least -= SLACK
    to_beat, best_at, best_low, n_allowed = NO_GAIN, 0, 0.0, 0
    low = 0.0
    for at in range(len(keys) - 1):
        each, moved = label[keys[at] & POSITION], weight[keys[at] & POSITION]
        low_of_class = low_by_class[each]
        low_by_class[each] = low_of_class + moved
        low_squares += factor[each] * moved * (2 * low_of_class + moved)
        high_squares -= factor[each] * moved * (2 * (known[each] - low_of_class) - moved)
        low += moved
        high = total - low
        is_allowed = (keys[at] >> HALF != keys[at + 1] >> HALF) & (low >= least) & (high >= least)
        n_allowed += is_allowed
        # The test is multiplied out, so that only an improvement pays for a division.
        purity = low_squares * high + high_squares * low
        if (purity > to_beat * low * high) & is_allowed:
            to_beat, best_at, best_low = purity / (low * high) + TIE * total, at, low
    return Cut(to_beat - TIE * total - before, best_at, best_low, n_allowed)


@step
def gain_by_level(entries: Entries, least: float, scan: ScanScratch) -> tuple[float, float]:
    """The gain of a branch for each code, and the sum of n lg n over the branches' weights.

    There is no gain unless two branches weigh `least`. Overwrites `scan.low`.
    """
    keys, label, weight, known, total = entries
    by_class = scan.low
    by_class[:], gain = 0.0, information_of(total, known)
    branch_terms, branch, first, n_heavy = 0.0, 0.0, 0, 0
    for at in range(len(keys)):
        by_class[label[keys[at] & POSITION]] += weight[keys[at] & POSITION]
        branch += weight[keys[at] & POSITION]
        if at + 1 == len(keys) or keys[at + 1] >> HALF != keys[at] >> HALF:
            for member in range(first, at + 1):
                each = label[keys[member] & POSITION]
                gain += n_lg_n(by_class[each])
                by_class[each] = 0.0
            branch_terms += n_lg_n(branch)
            n_heavy += branch >= least - SLACK
            branch, first = 0.0, at + 1
    return (gain - branch_terms if n_heavy >= 2 else NO_GAIN), branch_terms
