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


def test_a_dear_test_is_ordered_only_where_it_pays(patients):
    def tested(price):
        tree = fitted(*patients, algorithm="cls", input_cost={"lab": price})
        return [tree.columns[column].name for column in tree.nodes.column if column >= 0]

    assert tested(0) == ["lab"]
    assert tested(0.2) == ["question", "lab"]
    assert tested(0.3) == ["question"]


def test_dearer_errors_pay_for_a_dearer_test(patients):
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
