"""The criterion of C5.0, and of C4.5 when levels may share a branch."""

from typing import NamedTuple

import numpy as np

from c45rules.jit import ZERO, step
from c45rules.trees.branches import heaviest
from c45rules.trees.grow.node_data import Cases, Entries, Inputs, code_of, read_column
from c45rules.trees.nodes import BY_LEVELS, LEAF
from c45rules.trees.split.criterion import Routes, Sizes, Split, no_split
from c45rules.trees.split.greedy import (
    NO_PENALTY,
    Greedy,
    Score,
    Scores,
    SplitParams,
    best_candidate,
    list_levels,
    make_greedy,
    record_score,
    score_column,
    split_at_middle,
    split_by_level,
)
from c45rules.trees.split.impurity import NO_GAIN
from c45rules.trees.split.level_groups import (
    ALL_BRANCHES,
    MOST_MERGED,
    Groups,
    group_levels,
    make_groups,
    route_by_group,
)
from c45rules.trees.split.level_order import find_levels, rank_levels, route_by_rank

LEAST_GAIN = 1e-4
PURE_ENOUGH = 0.999


class SubsetParams(NamedTuple):
    subsets: bool
    as_c50: bool
    # C5.0's least gain is a weighted sum of the average gain and the bits to name a column.
    of_average: float = 1.0
    of_naming: float = 0.0
    leaves_per_case: float = np.inf  # holds boosted trees near the size of the first


class SubsetCriterion(NamedTuple):
    subset_params: SubsetParams
    greedy: Greedy
    groups: Groups
    n_branches: np.ndarray  # (n_columns,)

    def choose(self, inputs: Inputs, cases: Cases, routes: Routes) -> Split:
        """The best split. Overwrites `routes` and the criterion's scratch."""
        subset_params, (params, scores, histogram, _, ranking) = self.subset_params, self.greedy
        n_leaves = np.floor(subset_params.leaves_per_case * cases.total + 0.5)
        most = cases.class_weights[heaviest(cases.class_weights, ZERO)]
        if n_leaves < 2 or (subset_params.as_c50 and most >= PURE_ENOUGH * cases.total):
            return no_split()
        most_branches = int(min(n_leaves + 1, ALL_BRANCHES))
        for column in range(len(scores.column)):
            entries = read_column(inputs, cases, column, histogram)
            scores.column[column] = column
            score = _score(self, inputs, cases, column, entries, most_branches)
            record_score(scores, column, score, cases.total)
        if subset_params.as_c50:
            column = _best_for_c50(subset_params, scores, self.n_branches, cases.total)
        else:
            column = best_candidate(params, inputs, scores, len(scores.column))
        if column == LEAF:
            return no_split()
        if inputs.is_ordered[column]:
            return split_at_middle(inputs, column, scores.low[column], scores.high[column])

        entries = read_column(inputs, cases, column, histogram)
        n_levels = list_levels(entries, ranking, routes)
        if not subset_params.subsets or inputs.n_codes[column] <= 2:
            return split_by_level(column, inputs.n_codes[column], n_levels, routes)
        if n_levels > MOST_MERGED:
            rank_levels(entries, n_levels, ranking)
            route_by_rank(n_levels, scores.low[column], ranking, routes.branch)
        else:
            _score(self, inputs, cases, column, entries, most_branches)
            route_by_group(n_levels, self.groups, routes.branch)
        return Split(column, BY_LEVELS, self.n_branches[column], n_levels, np.nan)


def make_subset_criterion(
    subset_params: SubsetParams, params: SplitParams, sizes: Sizes
) -> SubsetCriterion:
    if subset_params.subsets:
        params = params._replace(many_levels=np.inf)
    n_branches = np.empty(sizes.n_columns, np.int64)
    return SubsetCriterion(
        subset_params, make_greedy(params, sizes), make_groups(sizes), n_branches
    )


@step
def _score(
    self: SubsetCriterion,
    inputs: Inputs,
    cases: Cases,
    column: int,
    entries: Entries,
    most_branches: int,
) -> Score:
    """The score of the column's best split. Overwrites its `n_branches`, and the scratch."""
    subset_params, (params, _, _, scan, ranking) = self.subset_params, self.greedy
    is_ordered, n_codes = inputs.is_ordered[column], inputs.n_codes[column]
    n_levels = 2 if is_ordered else find_levels(entries, ranking)
    self.n_branches[column] = 2
    if subset_params.subsets and not is_ordered and n_codes > 2:
        if n_levels <= MOST_MERGED:
            score = group_levels(
                entries,
                n_levels,
                ranking,
                cases.total,
                params.min_cases,
                most_branches,
                self.groups,
            )
            self.n_branches[column] = score.low
            return score
        measure, min_cases, _, penalise, gap, n_drawn, many_levels = params
        params = SplitParams(measure, min_cases, True, penalise, gap, n_drawn, many_levels)
    elif not is_ordered:
        self.n_branches[column] = n_levels
        if subset_params.as_c50 and (n_levels > most_branches or n_codes + 1 >= params.many_levels):
            return Score(NO_GAIN, 0.0, 0, 0, NO_PENALTY)

    score = score_column(params, inputs, cases, column, entries, scan, ranking)
    if not (subset_params.as_c50 and is_ordered and score.gain > NO_GAIN):
        return score
    # A cut in a wide gap takes fewer bits to describe.
    values = inputs.values[inputs.first_value[column] :]
    spread = values[code_of(entries.keys[-1])] - values[code_of(entries.keys[0])]
    bits = np.log2(spread / (values[score.high] - values[score.low]))
    bits = bits if bits < score.bits else score.bits
    return Score(score.gain, score.information, score.low, score.high, bits)


@step
def _best_for_c50(
    subset_params: SubsetParams, scores: Scores, n_branches: np.ndarray, total: float
) -> int:
    """The column of best gain ratio among those with enough gain, or LEAF.

    `n_branches` is (n_columns,).
    """
    sum_of_gains, n_gains = 0.0, 0
    for column in range(len(n_branches)):
        if scores.gain[column] >= LEAST_GAIN:
            sum_of_gains += scores.gain[column]
            n_gains += 1
    if n_gains == 0:
        return LEAF
    threshold = (
        subset_params.of_average * sum_of_gains / n_gains
        + subset_params.of_naming * np.log2(n_gains) / total
    )

    best, best_ratio = LEAF, 0.0
    for column in range(len(n_branches)):
        gain = scores.gain[column]
        if gain < max(LEAST_GAIN, 0.999 * threshold) or scores.information[column] <= 0:
            continue
        ratio = gain / scores.information[column]
        # Ratios that are nearly tied are settled by fewer branches, then by higher gain.
        if 0.999 * ratio > best_ratio or (
            ratio > 0.999 * best_ratio
            and (n_branches[column], -gain) < (n_branches[best], -scores.gain[best])
        ):
            best, best_ratio = column, ratio
    return best
