import numpy as np
import pytest

from c45rules.trees.split import expected_cost
from tests.trees.split.columns import callable_step, column, sides

cost_after_test = callable_step(expected_cost.cost_after_test)
leaf_cost = callable_step(expected_cost.leaf_cost)


def naive_cost(branches, unknown, costs):
    return sum(((each + unknown * each.sum() / branches.sum()) @ costs).min() for each in branches)


@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_the_naive_twin(seed):
    random, (entries, counts) = np.random.default_rng(seed), column(seed, 9)
    costs, unknown = random.uniform(1, 4, (3, 3)) * (1 - np.eye(3)), random.uniform(0, 9, 3)
    workspace, weights = expected_cost.make_cost_workspace(costs, 2), counts.sum(axis=0) + unknown
    assert leaf_cost(workspace, weights) == pytest.approx((weights @ costs).min())

    by_level = cost_after_test(workspace, entries, weights, False, 0.0)[0]
    assert by_level == pytest.approx(naive_cost(counts, unknown, costs))

    by_cut = np.array([naive_cost(sides(counts, code), unknown, costs) for code in range(8)])
    cheapest = np.argmax(by_cut <= by_cut.min() + 1e-9)
    median = np.argmax(counts.sum(axis=1).cumsum() >= counts.sum() / 2)
    for quantile, low in ((0.0, cheapest), (0.5, median)):
        found = cost_after_test(workspace, entries, weights, True, quantile)
        assert found == pytest.approx((by_cut[low], low, low + 1))


@pytest.mark.parametrize("is_ordered", [False, True])
def test_a_test_without_two_heavy_branches_costs_infinity(is_ordered):
    entries, counts = column(0)
    workspace = expected_cost.make_cost_workspace(1 - np.eye(3), 0.6 * counts.sum())
    assert cost_after_test(workspace, entries, counts.sum(axis=0), is_ordered, 0.0)[0] == np.inf
