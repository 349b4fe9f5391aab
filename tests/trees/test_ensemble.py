import pickle

import numpy as np
import pandas as pd
import pytest

from c45rules.data.loader import load_table, table_from_xy
from c45rules.settings.data import ReadSettings
from c45rules.settings.trees import BoostSettings, ForestSettings
from c45rules.trees.learners.boost import fit_boosted
from c45rules.trees.learners.forest import fit_forest
from tests.trees.samples import assert_same_nodes, fitted, mixed, root_input


def forest(X, y, weights=None, **settings):
    settings = ForestSettings(**{"n_estimators": 40} | settings)
    return fit_forest(table_from_xy(X, y, weights), settings)


def boosted(X, y, weights=None, **settings):
    return fit_boosted(table_from_xy(X, y, weights), BoostSettings(**settings))


both = pytest.mark.parametrize("fit", [forest, boosted])


@pytest.fixture(scope="module")
def slope():
    """A slanting boundary, which one tree can only approach in steps."""
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 6)), columns=list("abcdyz"))
    y = (X[list("abcd")].sum(axis=1) > 0).to_numpy(int)
    return X[:600], y[:600], X[600:], y[600:]


@both
def test_beats_one_tree_and_finds_the_inputs_that_matter(fit, slope):
    X, y, new_X, new_y = slope
    model, tree = fit(X, y), fitted(X, y, algorithm="c50")
    error, one_error = (np.mean(each.class_indices(new_X) != new_y) for each in (model, tree))
    assert error < 0.8 * one_error
    assert model.importances.sum() == pytest.approx(1)
    assert model.importances[:4].min() > 2 * model.importances[4:].max()


@both
def test_the_same_at_any_n_jobs_and_after_pickling(fit):
    X, y = mixed(0, 400)
    one, many = fit(X, y, n_jobs=1), pickle.loads(pickle.dumps(fit(X, y, n_jobs=3)))
    np.testing.assert_array_equal(one.probabilities(X), many.probabilities(X))
    np.testing.assert_allclose(one.probabilities(X).sum(axis=1), 1)


@both
def test_a_miss_cost_catches_more_of_its_class(fit, slope):
    X, y, new_X, new_y = slope
    plain, costly = (fit(X, y, miss_cost=cost) for cost in (None, {1: 10}))
    missed = [np.mean(each.class_indices(new_X[new_y == 1]) == 0) for each in (plain, costly)]
    assert missed[1] < 0.6 * missed[0]


@both
@pytest.mark.parametrize("y", [["a"], ["a"] * 5, ["a", "b"] * 3])
def test_tables_with_nothing_to_learn(fit, y):
    X = pd.DataFrame({"x": [1.0] * len(y)})
    np.testing.assert_allclose(fit(X, y).probabilities(X).sum(axis=1), 1)


def test_out_of_bag_error_is_near_the_error_on_new_rows(slope):
    X, y, new_X, new_y = slope
    model = forest(X, y, n_estimators=100)
    assert model.oob_error == pytest.approx(np.mean(model.class_indices(new_X) != new_y), abs=0.03)


def test_out_of_bag_rows_are_whole_patients():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(150), "y": random.integers(2, size=150)})
    frame = frame.assign(who=np.arange(150)).loc[np.arange(150).repeat(5)]
    table = load_table(frame, "y", ReadSettings(group_by="who"))
    assert fit_forest(table, ForestSettings(n_estimators=30)).oob_error > 0.35


def test_bagging_sees_every_column_and_the_seed_matters():
    X, _ = mixed(0, missing=0)
    y = X["fine"] > 0
    assert {root_input(tree) for tree in forest(X, y, column_share=1).trees} == {"fine"}
    roots = [
        [root_input(tree) for tree in forest(X, y, random_state=seed).trees] for seed in (0, 1)
    ]
    assert roots[0] != roots[1]


def test_boosting_starts_from_the_c50_tree_and_stops_when_it_is_perfect(slope):
    X, y, *_ = slope
    model = boosted(X, y)
    assert len(model.trees) == 10
    assert str(model.trees[0]) == str(fitted(X, y, algorithm="c50"))
    assert len(boosted(X, X["a"] > 0).trees) == 1


def test_boosting_takes_weight_2_as_a_repeated_row():
    X, y = mixed(0, 300)
    counts = np.random.default_rng(0).integers(3, size=300)
    rows = np.arange(300).repeat(counts)
    trees = zip(boosted(X, y, counts).trees, boosted(X.iloc[rows], y[rows]).trees, strict=True)
    for weighted, repeated in trees:
        assert_same_nodes(weighted.nodes, repeated.nodes)
