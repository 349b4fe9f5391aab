import numpy as np
import pandas as pd
import pytest

from tests.trees.samples import fitted, mixed, root_input


def training_errors(tree):
    leaves = tree.nodes.class_weights[tree.nodes.n_children == 0]
    return leaves.sum() - leaves.max(axis=1).sum()


@pytest.mark.parametrize("seed", range(3))
def test_global_pruning_spends_at_most_one_standard_error(seed):
    X, y = mixed(seed, 2000)
    local, both = (fitted(X, y, algorithm="c50", global_pruning=each) for each in (False, True))
    errors = training_errors(local)
    assert both.n_leaves < local.n_leaves
    assert training_errors(both) <= errors + np.sqrt(errors * (1 - errors / 2000))


def test_levels_are_grouped_into_as_many_branches_as_they_need():
    level = np.arange(900) % 9
    y = level % 3
    X = pd.DataFrame({"ward": np.array(list("abcdefghi"))[level]})
    tree = fitted(X, y, algorithm="c50")
    assert ["".join(test.value) for test in tree.conditions(0)] == ["adg", "beh", "cfi"]
    assert fitted(X, y, algorithm="c50", subsets=False).n_leaves == 9


def test_an_ordered_category_is_cut_in_its_order():
    grade = pd.Categorical.from_codes(np.arange(80) % 4, ["low", "mid", "high", "top"], True)
    tree = fitted(pd.DataFrame({"grade": grade}), grade > "mid", algorithm="c50")
    assert tree.branch_words(0) == ["grade is at most mid", "grade is above mid"]


def test_winnowing_drops_noise_and_keeps_the_signal():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((400, 40)) < 0.5).add_prefix("x")
    y = (X["x0"] & X["x1"]) ^ (random.random(400) < 0.2)
    plain, winnowed = (fitted(X, y, algorithm="c50", winnow=each) for each in (False, True))
    assert np.count_nonzero(winnowed.importances) < np.count_nonzero(plain.importances)
    assert root_input(winnowed) in ("x0", "x1")
    assert winnowed.importances[:2].all()
