import numpy as np
import pytest

from c45rules.trees.grow.node_data import HALF
from c45rules.trees.split import impurity
from tests.trees.naive_tree import information
from tests.trees.split.columns import callable_step, column, sides

best_entropy_cut = callable_step(impurity.best_entropy_cut)
best_gini_cut = callable_step(impurity.best_gini_cut)
gain_by_level = callable_step(impurity.gain_by_level)


def gini(weights):
    return weights.sum() - (weights**2).sum() / weights.sum()


def naive_gain(measure, branches):
    return measure(branches.sum(axis=0)) - sum(map(measure, branches))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("measure", [information, gini])
def test_the_cut_is_the_best_of_those_allowed(seed, measure):
    is_whole, least, scan = seed % 2 == 0, 20.0, impurity.make_scan(3)
    entries, counts = column(seed, 40, is_whole=is_whole)
    if measure is gini:
        cut = best_gini_cut(entries, least, False, scan)
    else:
        cut = best_entropy_cut(entries, least, is_whole, np.arange(40.0), 0.0, scan)
    allowed = [code for code in range(39) if sides(counts, code).sum(axis=1).min() >= least]
    gains = {code: naive_gain(measure, sides(counts, code)) for code in allowed}
    assert cut.n_allowed == len(allowed)
    assert cut.gain == pytest.approx(max(gains.values()))
    assert cut.gain == pytest.approx(gains[(entries.keys[cut.last_low] >> HALF) - 1])


@pytest.mark.parametrize("seed", range(4))
def test_the_gain_of_a_branch_for_each_level(seed):
    (entries, counts), scan = column(seed), impurity.make_scan(3)
    assert gain_by_level(entries, 2.0, scan)[0] == pytest.approx(naive_gain(information, counts))
    second_heaviest = np.sort(counts.sum(axis=1))[-2]
    assert gain_by_level(entries, second_heaviest + 0.01, scan)[0] == impurity.NO_GAIN
