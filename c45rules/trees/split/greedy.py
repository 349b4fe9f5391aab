"""The criterion of C4.5, ID3, CART and forests: the split that most lowers impurity at once."""

from typing import NamedTuple

import numpy as np

from c45rules.jit import step
from c45rules.trees.grow import node_data
from c45rules.trees.grow.node_data import Cases, Entries, Histogram, Inputs, code_of, read_column
from c45rules.trees.nodes import BY_LEVELS, LEAF
from c45rules.trees.split import impurity, level_order
from c45rules.trees.split.criterion import Routes, Sizes, Split, no_split
from c45rules.trees.split.impurity import NO_GAIN, TIE, ScanScratch, n_lg_n
from c45rules.trees.split.level_order import Ranking, find_levels, rank_levels, route_by_rank

MEASURES = ("gain_ratio", "gain", "gini")
GAIN_RATIO, GAIN, GINI = range(3)
# Past this many levels, those with no cases at a node get no branch, lest they fill the memory.
MOST_EMPTY_BRANCHES = 100
NO_PENALTY = -1.0
# A column's best split at a node: its `Score`, less the penalty.
CANDIDATE = node_data.record_dtype(("column", "low", "high", "n_branches"), ("gain", "information"))


class SplitParams(NamedTuple):
    """What limits the candidate splits, and how they are scored."""

    measure: int
    min_cases: float
    binary: bool
    penalise: bool
    gap: float
    n_drawn: int
    many_levels: float  # a category with so many is left out of the average gain


class Score(NamedTuple):
    """A column's best split. Gain and split information are for each case at the node."""

    gain: float
    information: float
    low: int  # the codes on either side of a cut, or the last entry on the low side if ranked
    high: int
    bits: float  # to say which cut or set of levels was chosen, or NO_PENALTY


class Greedy(NamedTuple):
    params: SplitParams
    scores: np.ndarray  # (n_columns,) of CANDIDATE
    histogram: Histogram
    scan: ScanScratch
    ranking: Ranking

    def choose(self, inputs: Inputs, cases: Cases, routes: Routes) -> Split:
        """The best split. Overwrites `routes` and the criterion's scratch."""
        params, scores = self.params, self.scores
        n_columns = len(scores)
        for at in range(n_columns):
            scores[at].column = at
        n_tried, any_gain = 0, False
        # If no drawn column can be split, more are drawn.
        while n_tried < n_columns and (n_tried < params.n_drawn or not any_gain):
            if params.n_drawn < n_columns:
                seed = node_data.next_seed(cases.seed, -2 - n_tried)
                place, drawn = scores[n_tried], scores[n_tried + seed % (n_columns - n_tried)]
                place.column, drawn.column = drawn.column, place.column
            column = scores[n_tried].column
            entries = read_column(inputs, cases, column, self.histogram)
            score = score_column(self, inputs, cases, column, entries, params.binary)
            record_score(scores, n_tried, score, cases.total)
            any_gain |= scores[n_tried].gain > NO_GAIN
            n_tried += 1

        best = best_candidate(params, inputs, scores, n_tried)
        if best == LEAF:
            return no_split()
        column = scores[best].column
        if inputs.is_ordered[column]:
            return split_at_middle(inputs, column, scores[best].low, scores[best].high)
        entries = read_column(inputs, cases, column, self.histogram)
        n_levels = list_levels(entries, self.ranking, routes)
        if not params.binary:
            return split_by_level(column, inputs.n_codes[column], n_levels, routes)
        rank_levels(entries, n_levels, self.ranking)
        route_by_rank(n_levels, scores[best].low, self.ranking, routes.branch)
        return Split(column, BY_LEVELS, 2, n_levels, np.nan)


def make_greedy(params: SplitParams, sizes: Sizes) -> Greedy:
    return Greedy(
        params,
        np.empty(sizes.n_columns, CANDIDATE),
        node_data.make_histogram(sizes.n_classes),
        impurity.make_scan(sizes.n_classes),
        level_order.make_ranking(sizes.n_cases, sizes.most_levels, sizes.n_classes),
    )


@step
def score_column(
    self: Greedy, inputs: Inputs, cases: Cases, column: int, entries: Entries, binary: bool
) -> Score:
    """The score of the column's best split. Overwrites `scan` and `ranking`."""
    params, _, _, scan, ranking = self
    keys, is_ordered = entries.keys, inputs.is_ordered[column]
    if len(keys) < 2 or code_of(keys[0]) == code_of(keys[-1]):
        return Score(NO_GAIN, 0.0, 0, 0, NO_PENALTY)
    if not is_ordered and not binary:
        gain, branch_terms = impurity.gain_by_level(entries, params.min_cases, scan)
        information = split_information(cases.total, entries.total, branch_terms)
        return Score(gain / cases.total, information, 0, 0, NO_PENALTY)

    least, gap, n_levels = params.min_cases, 0.0, 0
    if is_ordered:
        gap = params.gap
        if params.penalise:
            least = max(least, min(0.1 * entries.total / len(entries.class_weights), 25.0))
    else:
        n_levels = find_levels(entries, ranking)
        entries = rank_levels(entries, n_levels, ranking)
    if params.measure == GINI:
        cut = impurity.best_gini_cut(entries, least, scan)
    else:
        values = inputs.values[inputs.first_value[column] :]
        cut = impurity.best_entropy_cut(entries, least, cases.is_whole, values, gap, scan)
    if cut.n_allowed == 0:
        return Score(NO_GAIN, 0.0, 0, 0, NO_PENALTY)

    bits = np.log2(cut.n_allowed if is_ordered else 1.0)
    if not is_ordered:
        bits = n_levels - 1 + np.log2(1 - 0.5 ** (n_levels - 1.0))
    information = 1.0
    if params.measure == GAIN_RATIO:
        branch_terms = n_lg_n(cut.low_weight) + n_lg_n(entries.total - cut.low_weight)
        information = split_information(cases.total, entries.total, branch_terms)
    low = code_of(keys[cut.last_low]) if is_ordered else cut.last_low
    high = code_of(keys[cut.last_low + 1])
    bits = bits if params.penalise and params.measure != GINI else NO_PENALTY
    return Score(cut.gain / cases.total, information, low, high, bits)


@step
def split_information(total: float, known: float, branch_terms: float) -> float:
    """The entropy of the branches' weights. Unknown values count as one more branch."""
    return (n_lg_n(total) - n_lg_n(total - known) - branch_terms) / total


@step
def record_score(scores: np.ndarray, at: int, score: Score, total: float) -> None:
    """Write a score at `at` in `scores`, less its penalty. If no gain is left, write NO_GAIN."""
    gain = score.gain
    if score.bits != NO_PENALTY:
        gain -= score.bits / total
        gain = gain if gain > TIE else NO_GAIN
    scores[at].gain, scores[at].information = gain, score.information
    scores[at].low, scores[at].high = score.low, score.high


@step
def best_candidate(params: SplitParams, inputs: Inputs, scores: np.ndarray, n_tried: int) -> int:
    """The first of the best candidates, or LEAF. A gain ratio needs at least the average gain."""
    sum_of_gains, n_gains = 0.0, 0
    for at in range(n_tried):
        column = scores[at].column
        is_usual = inputs.is_ordered[column] or inputs.n_codes[column] < params.many_levels
        if scores[at].gain > NO_GAIN and is_usual:
            sum_of_gains += scores[at].gain
            n_gains += 1
    least_gain = sum_of_gains / n_gains - 0.001 if n_gains else np.inf

    best, to_beat = LEAF, NO_GAIN
    for at in range(n_tried):
        value = scores[at].gain
        if params.measure == GAIN_RATIO:
            if value < least_gain or scores[at].information <= 0.001:
                continue
            value /= scores[at].information
        if value > to_beat:
            best, to_beat = at, value + TIE
    return best


@step
def split_at_middle(inputs: Inputs, column: int, low: int, high: int) -> Split:
    """The cut after the last code whose value is at most midway between `low`'s and `high`'s."""
    values = inputs.values[inputs.first_value[column] :]
    middle = values[low] / 2 + values[high] / 2
    while high - low > 1:
        probe = (low + high) // 2
        low, high = (probe, high) if values[probe] <= middle else (low, probe)
    return Split(column, low, 2, 0, np.nan)


@step
def list_levels(entries: Entries, ranking: Ranking, routes: Routes) -> int:
    """Write the levels that occur to `routes.level` and `ranking`, and count them."""
    n_levels = find_levels(entries, ranking)
    for level in range(n_levels):
        routes.level[level] = code_of(entries.keys[ranking.first_entry[level]])
    return n_levels


@step
def split_by_level(column: int, n_codes: int, n_listed: int, routes: Routes) -> Split:
    """A branch for each level, or for each listed one if there are many. Overwrites `routes`."""
    n_branches = n_listed if n_codes > MOST_EMPTY_BRANCHES else n_codes
    for branch in range(n_branches):
        routes.branch[branch] = branch
        if n_codes <= MOST_EMPTY_BRANCHES:
            routes.level[branch] = branch
    return Split(column, BY_LEVELS, n_branches, n_branches, np.nan)
