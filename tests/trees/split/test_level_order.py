import numba
import numpy as np
import pytest

from c45rules.jit import LEAN_OPTIONS
from c45rules.trees.grow.node_data import HALF, POSITION
from c45rules.trees.split import level_order
from tests.trees.split.columns import callable_step, column

find_levels = callable_step(level_order.find_levels)
route_by_rank = callable_step(level_order.route_by_rank)


@numba.njit(**LEAN_OPTIONS)
def rank_levels(entries, n_levels, ranking):
    return len(level_order.rank_levels(entries, n_levels, ranking).keys)


def naive_scores(counts):
    """The levels' class shares, projected on the power method's estimate of their first axis."""
    weights, overall = counts.sum(axis=1), counts.sum(axis=0) / counts.sum()
    centred = counts / weights[:, None] - overall
    if len(overall) == 2:
        return centred[:, 1]
    covariance = (centred.T * weights) @ centred / counts.sum()
    start = overall + 1 / (np.arange(len(overall)) + 2)
    return centred @ np.linalg.matrix_power(covariance, level_order.POWER_ITERATIONS) @ start


@pytest.mark.parametrize("n_levels", [3, 8, 30])
@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_agrees_with_the_naive_twin(n_levels, n_classes):
    entries, counts = column(n_levels, n_levels, n_classes, n_cases=300)
    ranking = level_order.make_ranking(300, n_levels, n_classes)
    assert find_levels(entries, ranking) == n_levels
    ranked = entries._replace(keys=ranking.keys[: rank_levels(entries, n_levels, ranking)])
    order, scores = ranking.level_at[:n_levels], naive_scores(counts)
    assert sorted(order) == list(range(n_levels))
    np.testing.assert_allclose(scores[order], np.sort(scores), atol=1e-15)

    by_rank, positions = np.zeros_like(counts), ranked.keys & POSITION
    ranks = (ranked.keys >> HALF) - 1
    np.add.at(by_rank, (ranks, ranked.label[positions]), ranked.weight[positions])
    np.testing.assert_allclose(by_rank, counts[order])

    branches, is_high = np.empty(n_levels, np.int32), order.argsort() > ranks[150]
    route_by_rank(n_levels, 150, ranking, branches)
    np.testing.assert_array_equal(branches, is_high != is_high[0])
