import numpy as np
import pandas as pd
import pytest

from c45rules.errors import C45RulesError
from tests.trees.samples import fitted, mixed, root_input


@pytest.mark.parametrize("kind", [bool, float])
def test_looking_ahead_finds_what_no_single_test_shows(kind):
    X = pd.DataFrame(np.indices((5, 2, 2, 2)).reshape(4, -1).T[:, 1:], columns=["idle", "a", "b"])
    X, y = X.astype(kind), X["a"] ^ X["b"]
    assert fitted(X, y, algorithm="cls", lookahead=1).n_nodes == 1
    tree = fitted(X, y, algorithm="cls")
    assert tree.n_leaves == 4
    assert (tree.class_indices(X) == y).all()


@pytest.fixture
def patients():
    """The lab test is always right. The question is wrong for a tenth, all of whom say yes."""
    y = np.repeat([0, 0, 1], [60, 10, 30])
    return pd.DataFrame({"lab": y == 1, "question": np.arange(100) >= 60}), y


def test_a_costly_test_is_ordered_only_where_it_pays(patients):
    def tested(cost):
        tree = fitted(*patients, algorithm="cls", input_cost={"lab": cost})
        return [tree.columns[column].name for column in tree.nodes.column if column >= 0]

    assert tested(0) == ["lab"]
    assert tested(0.2) == ["question", "lab"]
    assert tested(0.3) == ["question"]


def test_costlier_errors_justify_a_costlier_test(patients):
    tree = fitted(*patients, algorithm="cls", input_cost={"lab": 0.3}, miss_cost={0: 2, 1: 2})
    assert tree.n_leaves == 3


@pytest.mark.parametrize("lookahead", [1, 2, 3])
def test_an_input_is_paid_for_once_on_a_path(lookahead):
    X = pd.DataFrame({"lab": np.arange(100.0)})
    y = np.digitize(X["lab"], [48, 96])
    tree = fitted(X, y, algorithm="cls", input_cost={"lab": 0.4}, lookahead=lookahead)
    assert root_input(tree) == "lab"
    assert tree.n_leaves == 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"input_cost": {"fien": 1}}, "Did you mean 'fine'"),
        ({"input_cost": {"fine": -1}}, "0 or more"),
        ({"lookahead": 9}, "Lower lookahead"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(C45RulesError, match=message):
        fitted(*mixed(0), algorithm="cls", **settings)


def naive_least_cost(X, y, input_cost, depth):
    """The least cost of any tree of that depth on categories, by trying them all."""
    costs = [len(y) - np.bincount(y).max()]
    for name in X if depth else ():
        parts = [(X[name] == level).to_numpy() for level in X[name].unique()]
        rest = X.drop(columns=name)
        below = sum(naive_least_cost(rest[part], y[part], input_cost, depth - 1) for part in parts)
        costs.append(input_cost[name] * len(y) + below)
    return min(costs)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_looking_ahead_to_the_last_level_gives_the_cheapest_tree(seed, depth):
    X, y = mixed(seed, missing=0)
    X, input_cost = X[["colour", "flag", "site"]], {"colour": 0.02, "flag": 0.01, "site": 0.005}
    settings = {"input_cost": input_cost, "lookahead": depth, "max_depth": depth, "min_cases": 1}
    tree = fitted(X, y, algorithm="cls", **settings)
    cost = sum(
        weights.sum() - weights.max()
        if column < 0
        else weights.sum() * input_cost[tree.columns[column].name]
        for column, weights in zip(tree.nodes.column, tree.nodes.class_weights, strict=True)
    )
    assert cost == pytest.approx(naive_least_cost(X, y, input_cost, depth))
