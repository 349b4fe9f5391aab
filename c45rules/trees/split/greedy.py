"""The criterion of ID3, C4.5, C5.0, CART and forests: the split that most lowers impurity now."""

from typing import Any, NamedTuple

import numpy as np

from c45rules.jit import ZERO, step
from c45rules.trees.grow import node_data
from c45rules.trees.grow.growth import Growth
from c45rules.trees.grow.node_data import Cases, Entries, Histogram, Inputs, code_of, read_column
from c45rules.trees.nodes import BY_LEVELS, LEAF, heaviest
from c45rules.trees.split import criterion, impurity, level_groups, level_order
from c45rules.trees.split.criterion import Routes, Sizes, Split, no_split
from c45rules.trees.split.impurity import NO_GAIN, TIE, ScanScratch, Score, n_lg_n
from c45rules.trees.split.level_groups import MOST_MERGED, Groups, group_levels
from c45rules.trees.split.level_order import Ranking, find_levels, rank_levels, route_by_rank

NO_PENALTY = -1.0
LEAST_GAIN, PURE_ENOUGH = 1e-4, 0.999  # C5.0's
# A column's best split at a node: its `Score`, less the penalty.
CANDIDATE = node_data.record_dtype(("column", "low", "high", "n_branches"), ("gain", "information"))


class Greedy(NamedTuple):
    growth: Growth
    n_drawn: int
    many_levels: float  # a category with so many is left out of the average gain
    scores: np.ndarray  # (n_columns,) of CANDIDATE
    histogram: Histogram
    scan: ScanScratch
    ranking: Ranking
    groups: Groups | None  # None without subsets; as an argument, that spares compiling them

    def choose(self, inputs: Inputs, cases: Cases, routes: Routes) -> Split:
        """The best split. Overwrites `routes` and the criterion's scratch."""
        growth, scores, n_columns = self.growth, self.scores, len(self.scores)
        most_branches = np.floor(growth.leaves_per_case * cases.total + 0.5) + 1
        if growth.as_c50:
            commonest = cases.class_weights[heaviest(cases.class_weights, ZERO)]
            if most_branches < 3 or commonest >= PURE_ENOUGH * cases.total:
                return no_split()
        for at in range(n_columns):
            scores[at].column = at
        n_tried, any_gain = 0, False
        # If no drawn column can be split, more are drawn.
        while n_tried < n_columns and (n_tried < self.n_drawn or not any_gain):
            place = scores[n_tried]
            if self.n_drawn < n_columns:
                seed = node_data.next_seed(cases.seed, -2 - n_tried)
                drawn = scores[n_tried + seed % (n_columns - n_tried)]
                place.column, drawn.column = drawn.column, place.column
            entries = read_column(inputs, cases, place.column, self.histogram)
            score = _score(self, self.groups, inputs, cases, place, entries, most_branches)
            place.gain, place.information, place.low, place.high, bits = score
            if bits != NO_PENALTY:
                gain = place.gain - bits / cases.total
                place.gain = gain if gain > TIE else NO_GAIN
            any_gain |= place.gain > NO_GAIN
            n_tried += 1

        if growth.as_c50:
            best = _best_for_c50(growth, scores, cases.total)
        else:
            best = _best_candidate(self, inputs, n_tried)
        if best == LEAF:
            return no_split()
        return _split(self, self.groups, inputs, cases, scores[best], most_branches, routes)


def make_greedy(growth: Growth, inputs: Inputs, total: float, sizes: Sizes) -> Greedy:
    many_levels = 0.3 * total
    any_usual = (inputs.is_ordered | (inputs.n_codes < many_levels)).any()
    return Greedy(
        growth,
        max(1, round(growth.column_share * sizes.n_columns)),
        many_levels if any_usual and not (growth.binary or growth.subsets) else np.inf,
        np.empty(sizes.n_columns, CANDIDATE),
        node_data.make_histogram(sizes.n_classes),
        impurity.make_scan(sizes.n_classes),
        level_order.make_ranking(sizes.n_cases, sizes.most_levels, sizes.n_classes),
        level_groups.make_groups(sizes) if growth.subsets else None,
    )


@step
def _score(
    self: Greedy,
    groups: Groups | None,
    inputs: Inputs,
    cases: Cases,
    candidate: Any,
    entries: Entries,
    most_branches: float,
) -> Score:
    """The best split of a CANDIDATE's column. Overwrites its `n_branches`, and the scratch."""
    growth, ranking, column, keys = self.growth, self.ranking, candidate.column, entries.keys
    if len(keys) < 2 or code_of(keys[0]) == code_of(keys[-1]):
        return Score(NO_GAIN, 0.0, 0, 0, NO_PENALTY)
    is_ordered, n_codes, least = inputs.is_ordered[column], inputs.n_codes[column], growth.min_cases
    candidate.n_branches, gap, n_levels = 2, 0.0, 0
    if is_ordered:
        gap = growth.gap
        if growth.penalise:
            least = max(least, min(0.1 * entries.total / len(entries.class_weights), 25.0))
    elif _shares_branches(growth, n_codes):
        n_levels = find_levels(entries, ranking)
        if groups is not None and n_levels <= MOST_MERGED:
            score = group_levels(
                entries, n_levels, ranking, cases.total, least, most_branches, groups
            )
            candidate.n_branches = score.low
            return score
        entries = rank_levels(entries, n_levels, ranking)
    else:
        if growth.as_c50:
            candidate.n_branches = find_levels(entries, ranking)
            if candidate.n_branches > most_branches or n_codes + 1 >= self.many_levels:
                return Score(NO_GAIN, 0.0, 0, 0, NO_PENALTY)
        gain, branch_terms = impurity.gain_by_level(entries, least, self.scan)
        information = impurity.split_information(cases.total, entries.total, branch_terms)
        return Score(gain / cases.total, information, 0, 0, NO_PENALTY)

    values = inputs.values[inputs.first_value[column] :]
    if growth.gini:
        cut = impurity.best_gini_cut(entries, least, False, self.scan)
    else:
        cut = impurity.best_entropy_cut(entries, least, cases.is_whole, values, gap, self.scan)
    if cut.n_allowed == 0:
        return Score(NO_GAIN, 0.0, 0, 0, NO_PENALTY)

    information, bits = 1.0, NO_PENALTY
    if growth.by_ratio:
        branch_terms = n_lg_n(cut.low_weight) + n_lg_n(entries.total - cut.low_weight)
        information = impurity.split_information(cases.total, entries.total, branch_terms)
    low = code_of(keys[cut.last_low]) if is_ordered else cut.last_low
    high = code_of(keys[cut.last_low + 1])
    if growth.penalise and is_ordered:
        # For C5.0, a cut in a wide gap takes fewer bits to describe.
        spread = values[code_of(keys[-1])] - values[code_of(keys[0])]
        n_gaps = spread / (values[high] - values[low]) if growth.as_c50 else np.inf
        bits = np.log2(n_gaps if n_gaps < cut.n_allowed else cut.n_allowed)
    elif growth.penalise:
        bits = n_levels - 1 + np.log2(1 - 0.5 ** (n_levels - 1.0))
    return Score(cut.gain / cases.total, information, low, high, bits)


@step
def _shares_branches(growth: Growth, n_codes: int) -> bool:
    """Whether the levels of a category may share a branch."""
    return growth.binary or (growth.subsets and n_codes > 2)


@step
def _split(
    self: Greedy,
    groups: Groups | None,
    inputs: Inputs,
    cases: Cases,
    best: Any,
    most_branches: float,
    routes: Routes,
) -> Split:
    """The split that a CANDIDATE stands for. Overwrites `routes` and the scratch."""
    column, ranking = best.column, self.ranking
    if inputs.is_ordered[column]:
        return criterion.split_at_middle(inputs, column, best.low, best.high)
    entries = read_column(inputs, cases, column, self.histogram)
    n_levels = criterion.list_levels(entries, ranking, routes)
    if not _shares_branches(self.growth, inputs.n_codes[column]):
        return criterion.split_by_level(column, inputs.n_codes[column], n_levels, routes)
    if groups is not None and n_levels <= MOST_MERGED:
        _score(self, groups, inputs, cases, best, entries, most_branches)
        level_groups.route_by_group(n_levels, groups, routes.branch)
    else:
        rank_levels(entries, n_levels, ranking)
        route_by_rank(n_levels, best.low, ranking, routes.branch)
    return Split(column, BY_LEVELS, best.n_branches, n_levels, np.nan)


@step
def _best_candidate(self: Greedy, inputs: Inputs, n_tried: int) -> int:
    """The first of the best candidates, or LEAF. A gain ratio needs at least the average gain."""
    scores, sum_of_gains, n_gains = self.scores, 0.0, 0
    for at in range(n_tried):
        column = scores[at].column
        is_usual = inputs.is_ordered[column] or inputs.n_codes[column] < self.many_levels
        if scores[at].gain > NO_GAIN and is_usual:
            sum_of_gains += scores[at].gain
            n_gains += 1
    least_gain = sum_of_gains / n_gains - 0.001 if n_gains else np.inf

    best, to_beat = LEAF, NO_GAIN
    for at in range(n_tried):
        value = scores[at].gain
        if self.growth.by_ratio:
            if value < least_gain or scores[at].information <= 0.001:
                continue
            value /= scores[at].information
        if value > to_beat:
            best, to_beat = at, value + TIE
    return best


@step
def _best_for_c50(growth: Growth, scores: np.ndarray, total: float) -> int:
    """Among the CANDIDATE `scores` with enough gain, the column of best gain ratio, or LEAF."""
    sum_of_gains, n_gains = 0.0, 0
    for column in range(len(scores)):
        if scores[column].gain >= LEAST_GAIN:
            sum_of_gains += scores[column].gain
            n_gains += 1
    if n_gains == 0:
        return LEAF
    threshold = (
        growth.of_average * sum_of_gains / n_gains + growth.of_naming * np.log2(n_gains) / total
    )

    best, best_ratio = LEAF, 0.0
    for column in range(len(scores)):
        gain = scores[column].gain
        if gain < max(LEAST_GAIN, 0.999 * threshold) or scores[column].information <= 0:
            continue
        ratio = gain / scores[column].information
        # Ratios that are nearly tied are settled by fewer branches, then by higher gain.
        if 0.999 * ratio > best_ratio or (
            ratio > 0.999 * best_ratio
            and (scores[column].n_branches, -gain) < (scores[best].n_branches, -scores[best].gain)
        ):
            best, best_ratio = column, ratio
    return best
