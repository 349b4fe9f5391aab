import numpy as np
import pytest

from c45rules.audit.metrics.outcomes import OutcomeCounts, Outcomes
from c45rules.audit.metrics.risks import auroc


def counts_of(risk, actual, fold=None, cluster=None, repeats=1):
    """With an outcome of its own for each row."""
    risk, n_rows = np.asarray(risk, float), len(risk)
    fold = np.zeros(n_rows, int) if fold is None else np.asarray(fold)
    outcomes = Outcomes(
        risk.round().astype(int), np.zeros(n_rows, bool), np.c_[1 - risk, risk], fold
    )
    return OutcomeCounts(
        outcomes, np.arange(n_rows), np.asarray(actual), np.ones(n_rows, int), cluster, repeats
    )


def test_auroc_compares_rows_only_within_a_fold():
    # Each fold's one risk is the prevalence of the other. Pooled, that would score 0.25.
    counts = counts_of([0.25] * 4 + [0.75] * 4, [1, 1, 1, 0, 1, 0, 0, 0], fold=[0] * 4 + [1] * 4)
    assert auroc(counts, 1).value == 0.5


@pytest.mark.parametrize("grouped", [False, True])
def test_repeats_and_copies_do_not_narrow_intervals(grouped):
    random = np.random.default_rng(0)
    risk = random.random(200).round(1)
    actual = (random.random(200) < risk).astype(int)
    once = counts_of(risk, actual)
    risks, actuals = np.tile(risk, 5), np.tile(actual, 5)
    if grouped:
        often = counts_of(risks, actuals, cluster=np.tile(np.arange(200), 5))
    else:
        often = counts_of(risks, actuals, fold=np.repeat(np.arange(5), 200), repeats=5)
    for hits in (
        lambda counts: counts.best_guess == counts.actual,
        lambda counts: counts.actual >= 0,
    ):
        assert often.share(hits(often)) == pytest.approx(once.share(hits(once)), rel=0.02)
    assert auroc(often, 1).low == pytest.approx(auroc(once, 1).low, abs=0.002)


def test_intervals_of_clustered_rows_cover_the_truth():
    random = np.random.default_rng(0)
    cluster = np.repeat(np.arange(12), 40)
    counts = counts_of(np.zeros(480), np.zeros(480, int), cluster=cluster)
    covered = 0
    for _ in range(300):
        found = counts.share(random.random(480) < random.beta(7, 3, 12)[cluster]).estimate
        covered += found.low <= 0.7 <= found.high
    assert 0.92 <= covered / 300 <= 0.99
