"""What every algorithm must do, and the small ones' own answers."""

import pickle

import numpy as np
import pandas as pd
import pytest

from c45rules.data.loader import table_from_xy
from c45rules.errors import Notice
from c45rules.settings.trees import TreeSettings
from c45rules.trees.learners.dispatch import rule_source
from tests.trees.samples import ALGORITHMS, assert_same_nodes, assert_well_formed, fitted, mixed

every_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


@every_algorithm
def test_learns_from_mixed_inputs_with_missing_values(algorithm):
    X, y = mixed(0, 1500, n_classes=2, noise=0)
    tree = fitted(X[:1000], y[:1000], algorithm=algorithm)
    assert_well_formed(tree.nodes)
    assert np.mean(tree.class_indices(X[1000:]) == y[1000:]) > 0.75
    copy = pickle.loads(pickle.dumps(tree))
    np.testing.assert_array_equal(copy.probabilities(X), tree.probabilities(X))
    assert str(copy) == str(tree)


@every_algorithm
@pytest.mark.parametrize("seed", range(4))
def test_weight_2_is_a_repeated_row_and_0_a_removed_one(algorithm, seed):
    X, y = mixed(seed, 250, missing=0.1 * (seed % 2))
    counts = np.random.default_rng(seed).integers(4, size=250)
    rows = np.arange(250).repeat(counts)
    # CART's folds would part a row from its copy.
    settings = {"algorithm": algorithm, "prune": algorithm != "cart"}
    weighted, repeated = fitted(X, y, counts, **settings), fitted(X.iloc[rows], y[rows], **settings)
    assert_same_nodes(weighted.nodes, repeated.nodes)
    np.testing.assert_allclose(weighted.probabilities(X), repeated.probabilities(X))


@every_algorithm
def test_a_miss_cost_catches_more_of_its_class_and_keeps_real_counts(algorithm):
    X, y = mixed(3, 2000, n_classes=4, noise=0.3)
    y = (y == 3).astype(int)
    plain, costly = (
        fitted(X[:1000], y[:1000], algorithm=algorithm, min_cases=10, miss_cost=cost)
        for cost in (None, {1: 8})
    )
    sick = X[1000:][y[1000:] == 1]
    assert costly.class_indices(sick).mean() > plain.class_indices(sick).mean() + 0.1
    np.testing.assert_allclose(costly.nodes.class_weights[0], np.bincount(y[:1000]))


@every_algorithm
@pytest.mark.parametrize("max_depth", [0, 1, 3])
def test_max_depth(algorithm, max_depth):
    tree = fitted(*mixed(1, 600, noise=0), algorithm=algorithm, max_depth=max_depth, prune=False)
    assert tree.depth == max_depth


@every_algorithm
def test_min_cases_in_two_branches_of_every_test(algorithm):
    tree = fitted(*mixed(1, 600), algorithm=algorithm, min_cases=15, prune=False)
    totals = tree.nodes.class_weights.sum(axis=1)
    tests = np.flatnonzero(tree.nodes.n_children)
    assert min(np.sort(totals[tree.children(node)])[-2] for node in tests) >= 15 - 1e-9


@every_algorithm
@pytest.mark.parametrize(
    ("X", "y"),
    [
        ({"x": [1.0]}, ["a"]),
        ({"x": [1.0, 2.0]}, ["a", "b"]),
        ({"x": np.arange(40.0)}, ["a"] * 40),
        ({"x": [1.0] * 40, "gone": [np.nan] * 40, "same": ["s"] * 40}, ["a", "b"] * 20),
        ({}, ["a", "b"] * 20),
    ],
)
def test_tables_with_nothing_to_learn(algorithm, X, y):
    X = pd.DataFrame(X, index=range(len(y)))
    tree = fitted(X, y, algorithm=algorithm, winnow=algorithm == "c50", miss_cost={"a": 2})
    assert tree.n_nodes == 1
    assert not tree.class_indices(X).any()


def test_rules_come_from_the_unpruned_c45_tree_but_the_pruned_c50_tree():
    X, y = mixed(0, 600, noise=0.3)
    for algorithm, prune in (("c45", False), ("c50", True)):
        source = rule_source(table_from_xy(X, y), TreeSettings(algorithm=algorithm))
        sizes = {each: fitted(X, y, algorithm=algorithm, prune=each).n_nodes for each in (0, 1)}
        assert len(source.column) == sizes[prune] != sizes[not prune]


def test_a_setting_of_another_algorithm_is_noticed():
    with pytest.warns(Notice, match="input_cost has no effect on algorithm c45"):
        fitted(*mixed(0), input_cost={"fine": 1})


def test_id3_gives_the_textbook_weather_tree():
    days = """
        sunny hot high weak no, sunny hot high strong no, overcast hot high weak yes,
        rain mild high weak yes, rain cool normal weak yes, rain cool normal strong no,
        overcast cool normal strong yes, sunny mild high weak no, sunny cool normal weak yes,
        rain mild normal weak yes, sunny mild normal strong yes, overcast mild high strong yes,
        overcast hot normal weak yes, rain mild high strong no
    """
    names = ["outlook", "temperature", "humidity", "wind", "play"]
    X = pd.DataFrame(map(str.split, days.split(",")), columns=names)
    y = X.pop("play")
    assert str(fitted(X, y, algorithm="id3")).splitlines() == [
        "outlook is overcast: yes (4 rows)",
        "outlook is rain:",
        "|   wind is strong: no (2 rows)",
        "|   wind is weak: yes (3 rows)",
        "outlook is sunny:",
        "|   humidity is high: no (3 rows)",
        "|   humidity is normal: yes (2 rows)",
    ]
