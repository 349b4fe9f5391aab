"""The annealer's running score, against one worked out afresh, row by row."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import c45rules
from c45rules.induction.compact import constants
from c45rules.induction.compact.annealing.chain import Chain
from c45rules.induction.compact.description_length import rules_bits
from c45rules.induction.kernels.bitsets import unpack
from c45rules.induction.kernels.conditions import rows_meeting_each
from tests.induction.tables import mixed_table


def naive_score(targets, objective, prices, result):
    n_bits = targets.codes.shape[1]
    is_row = unpack(targets.rows, n_bits)
    mixed = targets.mixed.repeat(64, axis=1).T * is_row[:, None] * targets.unit
    real = np.zeros_like(mixed)
    real[: 64 * targets.real.shape[1]] = targets.real.repeat(64, axis=1).T * targets.unit
    place, bits = np.full(n_bits, len(result.rules)), 0
    for at, rule in reversed(list(enumerate(result.rules))):
        cover = np.bitwise_and.reduce(rows_meeting_each(rule.conditions, targets.codes))
        place[unpack(cover, n_bits)] = at
        bits += rules_bits(prices, rule.conditions, np.arange(len(rule.conditions))[None])[0]
    labels = np.array([*(rule.label for rule in result.rules), result.default])
    score = bits + (mixed * objective.costs.T[labels[place]]).sum()
    ranking = objective.ranking
    if not ranking.bits:
        return score
    counts = np.array([real[is_row & (place == at)].sum(axis=0) for at in range(len(labels))])
    shares = (counts + objective.prior) / (counts.sum(axis=1, keepdims=True) + 2)
    risks, cases, others = (
        shares[:, objective.positive],
        mixed[:, objective.positive],
        mixed[:, ranking.negative],
    )
    outcomes, weights = np.repeat([1, 0], n_bits), np.append(cases, others)
    d = 2 * roc_auc_score(outcomes, np.tile(risks[place], 2), sample_weight=weights) - 1
    by_rank = 1.5 * d**2 * cases.sum() * others.sum() / weights.sum()
    by_log_loss = ranking.bare_loss + (mixed * np.log(shares[place])).sum()
    gain = by_rank + constants.LOG_LOSS_SHARE * (by_log_loss - by_rank)
    n_inversions = ((np.diff(risks) > 0) == objective.is_falling).sum()
    worth = ranking.bits * np.log1p(gain / ranking.least_gain)
    return score - worth + constants.INVERSION_BITS * n_inversions


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_score_after_thousands_of_moves_is_that_of_the_list(monkeypatch, n_classes):
    anneal, scores = Chain.anneal, []

    def checked(chain, temperatures):
        anneal(chain, temperatures)
        work = chain._work
        scores.append(
            (chain.score, naive_score(work.targets, work.objective, chain._mover.bits, chain))
        )

    monkeypatch.setattr(Chain, "anneal", checked)
    c45rules.learn(mixed_table(0, 700, n_classes), "outcome", n_jobs=1)
    assert scores
    for found, expected in scores:
        assert found == pytest.approx(expected, abs=1)
