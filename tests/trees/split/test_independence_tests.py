import numpy as np
import pytest
from scipy import stats

from c45rules.trees.grow.node_data import HALF, POSITION
from c45rules.trees.split import independence_tests
from tests.trees.split.columns import callable_step, column

statistic_of = callable_step(independence_tests.statistic_of)
chi_square_tail = callable_step(independence_tests.chi_square_tail)
shuffled_tail = callable_step(independence_tests.shuffled_tail)


def naive_statistic(counts, scores):
    """Strasser and Weber's quadratic form and its rank. `scores` has a row for each code."""
    total, by_code, by_class = counts.sum(), counts.sum(axis=1), counts.sum(axis=0)
    shares, sums = by_class / total, by_code @ scores
    centred = (scores.T @ counts - np.outer(sums, shares)).ravel()
    of_scores = (total * (scores.T * by_code) @ scores - np.outer(sums, sums)) / (total - 1)
    covariance = np.kron(of_scores, np.diag(shares) - np.outer(shares, shares))
    inverse = np.linalg.pinv(covariance, rtol=1e-10)
    return centred @ inverse @ centred, np.linalg.matrix_rank(covariance, rtol=1e-10)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("is_ordered", [False, True])
def test_the_statistic_is_the_quadratic_form(seed, is_ordered):
    entries, counts = column(seed)
    values = np.sort(np.random.default_rng(seed).normal(size=6))
    expected = naive_statistic(counts, values[:, None] if is_ordered else np.eye(6))
    assert statistic_of(entries, is_ordered, values, np.empty(3)) == pytest.approx(expected)


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 51])
def test_the_chi_square_tail_is_scipys(freedom):
    statistics = [0.0, 0.01, 1.0, 7.5, 60.0, 400.0]
    found = [chi_square_tail(each, freedom) for each in statistics]
    np.testing.assert_allclose(found, stats.chi2.sf(statistics, freedom), rtol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_the_permutation_p_value_is_near_a_naive_one(seed):
    entries, _ = column(seed, 4, 2, is_whole=True, n_cases=10)
    positions, values = entries.keys & POSITION, np.arange(4.0)
    repeats = entries.weight[positions].astype(int)
    x, y = (entries.keys >> HALF).repeat(repeats), entries.label[positions].repeat(repeats)
    permuted = np.random.default_rng(0).permuted(np.tile(y, (4000, 1)), axis=1)
    expected = np.mean(abs(permuted @ (x - x.mean())) >= abs(y @ (x - x.mean())) - 1e-9)
    shuffle = independence_tests.make_shuffle(4000, 1.0, len(x), 2)
    found = shuffled_tail(entries, True, values, shuffle, seed)
    assert found == pytest.approx(expected, abs=0.04)
