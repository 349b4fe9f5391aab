import pickle

import joblib
import numpy as np
import pandas as pd
import pytest

from c45rules.errors import C45RulesError, Notice
from tests.trees.samples import ALGORITHMS, fitted, mixed


@pytest.fixture
def stump():
    X = pd.DataFrame({"dose": [1.0] * 30 + [3.0] * 10, "idle": 0.0})
    return fitted(X, ["well"] * 29 + ["sick"] * 11)


def test_printing(stump):
    assert str(stump).splitlines() == [
        "dose is at most 2: well (30 rows, 1 wrong)",
        "dose is above 2: sick (10 rows)",
    ]
    assert (stump.n_nodes, stump.n_leaves, stump.depth) == (3, 2, 1)
    assert stump.importances.tolist() == [1, 0]


def test_the_printed_threshold_is_the_one_that_decides(stump):
    frame = pd.DataFrame({"dose": [-np.inf, 2, np.nextafter(2, 3), np.inf]})
    assert stump.class_indices(frame).tolist() == [1, 1, 0, 0]


def test_missing_and_censored_values(stump):
    sick = stump.probabilities(pd.DataFrame({"dose": [None, "<1.5", ">2.5", "<2.5"]}))[:, 0]
    np.testing.assert_allclose(sick, [11 / 40, 1 / 30, 1, 11 / 40])


def test_an_unreadable_number_is_missing_and_says_so(stump):
    with pytest.warns(Notice, match="haemolysed"):
        assert stump.probabilities(pd.DataFrame({"dose": ["haemolysed"]}))[0, 0] == 11 / 40


def test_only_tested_columns_are_needed(stump):
    with pytest.raises(C45RulesError, match="dose"):
        stump.probabilities(pd.DataFrame({"idle": [0.0]}))


def test_a_level_without_cases_takes_the_heaviest_branch_and_an_unseen_one_takes_all():
    X = pd.DataFrame({"ward": pd.Categorical(["a"] * 10 + ["b"] * 30, list("abc"))})
    tree = fitted(X, X["ward"] == "b", algorithm="cart")
    assert [test.value for test in tree.conditions(0)] == [("a",), ("b", "c")]
    assert tree.probabilities(pd.DataFrame({"ward": ["c", "z"]}))[:, 1].tolist() == [1, 0.75]


def holds(condition, declared, value):
    if condition.test in ("in", "not_in"):
        return (value in condition.value) == (condition.test == "in")
    place = declared.levels.index if declared.ordered else float
    return (place(value) <= place(condition.value)) == (condition.test == "at_most")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_new_rows_go_where_the_conditions_say(algorithm):
    tree = fitted(*mixed(0, 400), algorithm=algorithm, prune=False)
    new, _ = mixed(1, 60, missing=0)
    for row, predicted in zip(new.to_dict("records"), tree.class_indices(new), strict=True):
        node = 0
        while tree.children(node):
            declared = tree.columns[tree.nodes.column[node]].input
            branches = zip(tree.children(node), tree.conditions(node), strict=True)
            (node,) = (child for child, test in branches if holds(test, declared, row[test.input]))
        assert tree.nodes.label[node] == predicted


def test_dates_print_and_predict_as_dates():
    X = pd.DataFrame({"seen": pd.date_range("2020-01-01", periods=40)})
    tree = fitted(X, np.arange(40) >= 20, algorithm="c50")
    assert str(tree).startswith("seen is on or before 2020-01-20: false")
    assert tree.class_indices(pd.DataFrame({"seen": ["2020-01-20", "2020-01-21"]})).tolist() == [
        0,
        1,
    ]


def test_no_training_rows_are_kept():
    X = pd.DataFrame(np.random.default_rng(0).random((20_000, 3)), columns=list("abc"))
    assert len(pickle.dumps(fitted(X, X["a"] > 0.5))) < 5000


def test_a_tree_mapped_read_only_from_a_file_predicts(stump, tmp_path):
    joblib.dump(stump, tmp_path / "tree")
    mapped = joblib.load(tmp_path / "tree", mmap_mode="r")
    assert mapped.class_indices(pd.DataFrame({"dose": [1, 3]})).tolist() == [1, 0]


def test_names_cannot_steer_the_terminal():
    X = pd.DataFrame({"a\x1b[2J": ["x\ny", "z"] * 10})
    assert all(line.isprintable() for line in str(fitted(X, ["p\r", "q"] * 10)).split("\n"))
