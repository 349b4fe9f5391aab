"""The criterion of C5.0, and of C4.5 when levels may share a branch."""

from typing import NamedTuple

import numpy as np

from c45rules.jit import ZERO, step
from c45rules.trees.grow.node_data import Cases, Entries, Inputs, code_of, read_column
from c45rules.trees.nodes import BY_LEVELS, LEAF, heaviest
from c45rules.trees.split import greedy, level_groups
from c45rules.trees.split.criterion import Routes, Sizes, Split, no_split
from c45rules.trees.split.greedy import NO_PENALTY, Greedy, Score, SplitParams, make_greedy
from c45rules.trees.split.impurity import NO_GAIN
from c45rules.trees.split.level_groups import ALL_BRANCHES, MOST_MERGED, Groups, group_levels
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

    def choose(self, inputs: Inputs, cases: Cases, routes: Routes) -> Split:
        """The best split. Overwrites `routes` and the criterion's scratch."""
        subset_params, (params, scores, histogram, _, ranking) = self.subset_params, self.greedy
        n_leaves = np.floor(subset_params.leaves_per_case * cases.total + 0.5)
        most = cases.class_weights[heaviest(cases.class_weights, ZERO)]
        if n_leaves < 2 or (subset_params.as_c50 and most >= PURE_ENOUGH * cases.total):
            return no_split()
        most_branches = int(min(n_leaves + 1, ALL_BRANCHES))
        for column in range(len(scores)):
            entries = read_column(inputs, cases, column, histogram)
            scores[column].column = column
            score = _score(self, inputs, cases, column, entries, most_branches)
            greedy.record_score(scores, column, score, cases.total)
        if subset_params.as_c50:
            column = _best_for_c50(subset_params, scores, cases.total)
        else:
            column = greedy.best_candidate(params, inputs, scores, len(scores))
        if column == LEAF:
            return no_split()
        if inputs.is_ordered[column]:
            return greedy.split_at_middle(inputs, column, scores[column].low, scores[column].high)

        entries = read_column(inputs, cases, column, histogram)
        n_levels = greedy.list_levels(entries, ranking, routes)
        if not subset_params.subsets or inputs.n_codes[column] <= 2:
            return greedy.split_by_level(column, inputs.n_codes[column], n_levels, routes)
        if n_levels > MOST_MERGED:
            rank_levels(entries, n_levels, ranking)
            route_by_rank(n_levels, scores[column].low, ranking, routes.branch)
        else:
            _score(self, inputs, cases, column, entries, most_branches)
            level_groups.route_by_group(n_levels, self.groups, routes.branch)
        return Split(column, BY_LEVELS, scores[column].n_branches, n_levels, np.nan)


def make_subset_criterion(
    subset_params: SubsetParams, params: SplitParams, sizes: Sizes
) -> SubsetCriterion:
    if subset_params.subsets:
        params = params._replace(many_levels=np.inf)
    groups = level_groups.make_groups(sizes)
    return SubsetCriterion(subset_params, make_greedy(params, sizes), groups)


@step
def _score(
    self: SubsetCriterion, inputs: Inputs, cases: Cases, column: int, entries: Entries, most: int
) -> Score:
    """The best split into `most` branches or fewer. Overwrites `n_branches` and the scratch."""
    subset_params, (params, scores, _, _, ranking), groups = self
    is_ordered, n_codes = inputs.is_ordered[column], inputs.n_codes[column]
    n_levels = 2 if is_ordered else find_levels(entries, ranking)
    is_grouped = subset_params.subsets and not is_ordered and n_codes > 2
    scores[column].n_branches = 2 if is_grouped else n_levels
    if is_grouped and n_levels <= MOST_MERGED:
        min_cases = params.min_cases
        score = group_levels(entries, n_levels, ranking, cases.total, min_cases, most, groups)
        scores[column].n_branches = score.low
        return score
    is_too_wide = n_levels > most or n_codes + 1 >= params.many_levels
    if subset_params.as_c50 and is_too_wide and not (is_ordered or is_grouped):
        return Score(NO_GAIN, 0.0, 0, 0, NO_PENALTY)

    score = greedy.score_column(self.greedy, inputs, cases, column, entries, is_grouped)
    if not (subset_params.as_c50 and is_ordered and score.gain > NO_GAIN):
        return score
    # A cut in a wide gap takes fewer bits to describe.
    values = inputs.values[inputs.first_value[column] :]
    spread = values[code_of(entries.keys[-1])] - values[code_of(entries.keys[0])]
    bits = np.log2(spread / (values[score.high] - values[score.low]))
    bits = bits if bits < score.bits else score.bits
    return Score(score.gain, score.information, score.low, score.high, bits)


@step
def _best_for_c50(subset_params: SubsetParams, scores: np.ndarray, total: float) -> int:
    """Among the CANDIDATE `scores` with enough gain, the column of best gain ratio, or LEAF."""
    sum_of_gains, n_gains = 0.0, 0
    for column in range(len(scores)):
        if scores[column].gain >= LEAST_GAIN:
            sum_of_gains += scores[column].gain
            n_gains += 1
    if n_gains == 0:
        return LEAF
    threshold = (
        subset_params.of_average * sum_of_gains / n_gains
        + subset_params.of_naming * np.log2(n_gains) / total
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
