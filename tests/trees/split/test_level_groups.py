import itertools

import numpy as np
import pytest
from scipy.special import stirling2

from c45rules.trees.split import level_groups, level_order
from c45rules.trees.split.criterion import Sizes
from tests.trees.naive_tree import information
from tests.trees.split.columns import callable_step, column

find_levels = callable_step(level_order.find_levels)
group_levels = callable_step(level_groups.group_levels)
route_by_group = callable_step(level_groups.route_by_group)


def naive_grouping(counts, unknown, most_branches):
    """The best gain ratio among the stages of greedy merging, and that stage's groups."""

    def gain(groups):
        within = sum(information(counts[group].sum(axis=0)) for group in groups)
        return information(counts.sum(axis=0)) - within

    def ratio(groups):
        bits = np.log2(stirling2(len(counts), len(groups), exact=True))
        return (gain(groups) - bits) / information([unknown, *(counts[g].sum() for g in groups)])

    def merges(groups):
        for one, other in itertools.combinations(groups, 2):
            yield sorted([sorted(one + other), *(g for g in groups if g not in (one, other))])

    stages = [[[level] for level in range(len(counts))]]
    while len(stages[-1]) > 2:
        stages.append(max(merges(stages[-1]), key=gain))
    best = max((groups for groups in stages if len(groups) <= most_branches), key=ratio)
    return ratio(best), best


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("most_branches", [2.0, 3.0, np.inf])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_agrees_with_the_naive_twin(seed, most_branches, n_classes):
    (entries, counts), unknown = column(seed, 7, n_classes, n_cases=200), 10.0 * (seed % 2)
    ranking = level_order.make_ranking(200, 7, n_classes)
    groups, total = level_groups.make_groups(Sizes(200, 1, n_classes, 7)), counts.sum() + unknown
    n_levels, branches = find_levels(entries, ranking), np.empty(7, np.int32)
    score = group_levels(entries, n_levels, ranking, total, 2.0, most_branches, groups)
    route_by_group(n_levels, groups, branches)
    ratio, expected = naive_grouping(counts, unknown, most_branches)
    assert [np.flatnonzero(branches == at).tolist() for at in range(score.low)] == expected
    assert (score.gain - score.bits / total) / score.information == pytest.approx(ratio)
