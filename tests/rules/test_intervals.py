import pytest
from scipy.stats import beta

from c45rules.rules.intervals import exact_interval


@pytest.mark.parametrize("trials", [1, 2, 7, 50, 1000, 10**7])
@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
def test_limits_equal_scipys(trials, level):
    tail = (1 - level) / 2
    for hits in {0, 0.1, 1, trials // 3, trials / 2, trials - 1, trials - 0.1, trials}:
        low = beta.ppf(tail, hits, trials - hits + 1) if hits else 0
        high = beta.isf(tail, hits + 1, trials - hits) if hits < trials else 1
        assert exact_interval(hits, trials, level) == pytest.approx((low, high), 1e-7, 1e-9)


def test_no_trials_say_nothing():
    assert exact_interval(0, 0) == (0, 1)
