"""Conditional inference trees: a test of significance picks the column, and only then the split."""

import math
from typing import NamedTuple

import numpy as np

from c45rules.errors import C45RulesError
from c45rules.jit import step
from c45rules.settings.trees import TreeSettings
from c45rules.trees.grow import node_data
from c45rules.trees.grow.grower import Sample, grow
from c45rules.trees.grow.growth import growth_of
from c45rules.trees.grow.node_data import SLACK, Cases, Entries, Inputs, code_of, read_column
from c45rules.trees.nodes import BY_LEVELS, Nodes
from c45rules.trees.split import independence_tests, level_order
from c45rules.trees.split.criterion import Routes, Sizes, Split, list_levels, no_split
from c45rules.trees.split.impurity import TIE, ScanScratch, best_gini_cut, make_scan
from c45rules.trees.split.independence_tests import Shuffle, shuffled_tail, statistic_of
from c45rules.trees.split.level_order import Ranking, rank_levels, route_by_rank

COLUMNS_TRIED = 2  # if the most significant has no allowed split, the next is tried
LEAST_SHARE = 0.01  # of a node's weight, in each branch
MOST_LEVELS_SEARCHED = 16  # every division of so many is tried; more are put in order and cut
LEAST_P = 1.5e-154  # partykit takes smaller p-values to be tied
MOST_SHUFFLED = 10**9  # cases times shuffles


class Inference(NamedTuple):
    min_bucket: float
    p_values: np.ndarray  # (n_columns,)
    statistics: np.ndarray  # (n_columns,)
    scan: ScanScratch
    by_level: np.ndarray  # (MOST_LEVELS_SEARCHED, n_classes)
    histogram: node_data.Histogram
    ranking: Ranking
    shuffle: Shuffle

    def choose(self, inputs: Inputs, cases: Cases, routes: Routes) -> Split:
        """The best split of the most significant column. Overwrites `routes` and the scratch."""
        n_tested = _test_columns(self, inputs, cases)
        least = max(self.min_bucket, np.ceil(LEAST_SHARE * cases.total - SLACK))
        p_value = 1.0  # the node's, which is that of its most significant column
        for _ in range(min(COLUMNS_TRIED, n_tested)):
            column = _most_significant(self.p_values, self.statistics, LEAST_P / n_tested)
            raw = self.p_values[column]
            adjusted = -math.expm1(n_tested * math.log1p(-raw)) if raw < 1 else 1.0
            if adjusted >= self.shuffle.alpha:
                break
            p_value = min(p_value, adjusted)
            self.p_values[column] = np.inf
            entries = read_column(inputs, cases, column, self.histogram)
            if inputs.is_ordered[column]:
                cut = best_gini_cut(entries, least, True, self.scan)
                if cut.n_allowed:
                    return Split(column, code_of(entries.keys[cut.last_low]), 2, 0, p_value)
                continue
            n_levels = list_levels(entries, self.ranking, routes)
            if _divide_levels(self, entries, n_levels, least, routes.branch):
                return Split(column, BY_LEVELS, 2, n_levels, p_value)
        return no_split()


def learn_ctree(sample: Sample, settings: TreeSettings) -> Nodes:
    total, n_shuffles = sample.weights.sum(), settings.permutations or 0
    if n_shuffles and total * max(n_shuffles, 100) > MOST_SHUFFLED:
        raise C45RulesError(
            f"Shuffling {total:,.0f} cases {n_shuffles:,} times at each node would take too long. "
            "Leave permutations unset: with so many cases the chi-square p-values are accurate."
        )
    min_bucket = float(max(settings.min_bucket, settings.min_cases))
    n_units = int(total) + 1 if n_shuffles else 0

    def criterion(sizes: Sizes) -> Inference:
        n_cases, n_columns, n_classes, most_levels = sizes
        return Inference(
            min_bucket,
            np.empty(n_columns),
            np.empty(n_columns),
            make_scan(n_classes),
            np.empty((MOST_LEVELS_SEARCHED, n_classes)),
            node_data.make_histogram(n_classes),
            level_order.make_ranking(n_cases, most_levels, n_classes),
            independence_tests.make_shuffle(n_shuffles, settings.alpha, n_units, n_classes),
        )

    limits = {"min_cases": min_bucket, "min_split": settings.min_split}
    growth = growth_of(settings, collapse=False, n_passes=1 + n_shuffles, **limits)
    return grow(sample, growth, settings.random_state, settings.n_jobs, criterion)


@step
def _test_columns(self: Inference, inputs: Inputs, cases: Cases) -> int:
    """Overwrite `p_values` and `statistics`, and count the columns that could be tested."""
    n_tested, by_class = 0, self.scan.low
    for column in range(len(self.p_values)):
        entries = read_column(inputs, cases, column, self.histogram)
        is_ordered, values = inputs.is_ordered[column], inputs.values[inputs.first_value[column] :]
        statistic, freedom = statistic_of(entries, is_ordered, values, by_class)
        p_value = np.inf
        if freedom and self.shuffle.n_shuffles:
            seed = node_data.next_seed(cases.seed, -2 - column)
            p_value = shuffled_tail(entries, is_ordered, values, self.shuffle, seed)
        elif freedom:
            p_value = independence_tests.chi_square_tail(statistic, freedom)
        self.p_values[column], self.statistics[column] = p_value, statistic
        n_tested += freedom > 0
    return n_tested


@step
def _most_significant(p_values: np.ndarray, statistics: np.ndarray, floor: float) -> int:
    """The column of least p-value, where all below `floor` tie. Arrays are (n_columns,).

    A tie goes to the larger statistic, and then to the later column, as in partykit.
    """
    best = 0
    for column in range(len(p_values)):
        p_value, to_beat = max(p_values[column], floor), max(p_values[best], floor)
        is_as_large = statistics[column] >= statistics[best] * (1 - SLACK)
        if p_value < to_beat * (1 - SLACK) or (p_value <= to_beat * (1 + SLACK) and is_as_large):
            best = column
    return best


@step
def _divide_levels(
    self: Inference, entries: Entries, n_levels: int, least: float, branches: np.ndarray
) -> bool:
    """Whether the levels can be divided. The best way overwrites `branches` (n_levels or more,)."""
    ranking, moved = self.ranking, self.scan.low
    if n_levels > MOST_LEVELS_SEARCHED:
        cut = best_gini_cut(rank_levels(entries, n_levels, ranking), least, True, self.scan)
        route_by_rank(n_levels, cut.last_low, ranking, branches)
        return cut.n_allowed > 0

    # Every division is tried, in Gray code order: each step moves one level.
    known, total, by_level = entries.class_weights, entries.total, self.by_level
    level_order.weigh_levels(entries, n_levels, ranking, by_level)
    moved[:] = 0.0
    best, to_beat, division, second = 0, -1.0, 0, 0.0
    for index in range(1, 1 << (n_levels - 1)):
        level = 1
        while not index >> (level - 1) & 1:
            level += 1
        division ^= 1 << level
        sign, squares = 2.0 * (division >> level & 1) - 1, 0.0
        second += sign * ranking.weight[level]
        for each in range(len(known)):
            moved[each] += sign * by_level[level, each]
            squares += moved[each] ** 2 / known[each] if known[each] > SLACK else 0.0
        if min(second, total - second) >= least - SLACK:
            association = (squares * total - second**2) / (second * (total - second))
            if association > to_beat:
                best, to_beat = division, association + TIE
    for level in range(n_levels):
        branches[level] = best >> level & 1
    return best != 0
