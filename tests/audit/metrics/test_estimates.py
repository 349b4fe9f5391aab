from itertools import product

import numpy as np
import pytest
from scipy import integrate, stats

from c45rules.audit.figure_text import share_text
from c45rules.audit.metrics.estimates import Estimate, Share, ratio


@pytest.mark.parametrize(
    ("top", "bottom"),
    [((45, 50), (30, 400)), ((1, 72), (900, 1000)), ((3, 8), (1, 9)), ((50, 50), (7, 20))],
)
def test_ratio_limits_are_quantiles_of_a_ratio_of_betas(top, bottom):
    def chance_below(limit, top, bottom):
        a = stats.beta(top[0], top[1] - top[0] + 1)
        if bottom[0] == bottom[1]:
            return a.cdf(limit)
        b = stats.beta(bottom[0] + 1, bottom[1] - bottom[0])
        return integrate.quad(lambda quantile: a.cdf(limit * b.ppf(quantile)), 0, 1)[0]

    found = ratio(Share(*top), Share(*bottom))
    assert found.value == pytest.approx(top[0] / top[1] / (bottom[0] / bottom[1]))
    assert chance_below(found.low, top, bottom) == pytest.approx(0.025, abs=2e-4)
    assert chance_below(1 / found.high, bottom, top) == pytest.approx(0.025, abs=2e-4)


def test_ratio_excludes_one_just_when_fishers_exact_test_does():
    for hits, false_alarms in product(range(1, 13), range(16)):
        table = [[hits, 12 - hits], [false_alarms, 15 - false_alarms]]
        significant = stats.fisher_exact(table, alternative="greater").pvalue < 0.025
        assert (ratio(Share(hits, 12), Share(false_alarms, 15)).low > 1) == significant


def test_ratio_intervals_cover_at_least_95_percent():
    limits = np.empty((13, 16, 2))
    for hits, false_alarms in np.ndindex(13, 16):
        found = ratio(Share(hits, 12), Share(false_alarms, 15))
        limits[hits, false_alarms] = found.low or 0, found.high or np.inf
    for top, bottom in product([0.02, 0.3, 0.6, 0.98], repeat=2):
        chances = np.outer(
            stats.binom.pmf(range(13), 12, top), stats.binom.pmf(range(16), 15, bottom)
        )
        covers = (limits[..., 0] <= top / bottom) & (top / bottom <= limits[..., 1])
        assert chances[covers].sum() >= 0.95


def test_ratios_with_empty_cells():
    no_misses = ratio(Share(0, 50), Share(90, 100))
    assert no_misses.value == no_misses.low == 0 < no_misses.high < 0.1
    no_false_alarms = ratio(Share(40, 50), Share(0, 100))
    assert (no_false_alarms.value, no_false_alarms.high) == (None, None)
    assert no_false_alarms.low > 10
    assert ratio(Share(0, 5), Share(0, 5)) == ratio(Share(0, 0), Share(1, 5)) == Estimate()


def test_no_figure_or_limit_is_rounded_to_all_or_none():
    assert share_text(Share(50, 50).estimate) == "100% (92.9-100)"
    assert share_text(Share(1, 100_000).estimate) == "0.001% (0.00003-0.006)"
    assert share_text(Share(999, 1000).estimate) == "99.9% (99.4-99.997)"
