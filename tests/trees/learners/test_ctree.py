import itertools
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_iris

from c45rules.errors import C45RulesError
from tests.trees.samples import fitted, mixed, root_input

# What partykit's ctree gives, depth first: each test's rows, input, threshold and p-value.
IRIS = [
    (150, "petal length (cm)", 1.9, 1.393271e-30),
    (100, "petal width (cm)", 1.7, 6.900972e-16),
    (54, "petal length (cm)", 4.8, 7.854878e-4),
]
THREE_CLASSES = [
    (400, "colour", None, 5.520190288e-25),
    (242, "fine", -0.053, 1.108609722e-12),
    (125, "coarse", 3, 0.01240909578),
    (79, "flag", None, 0.01732521891),
    (117, "coarse", 2, 2.004212926e-07),
    (158, "fine", -0.345, 9.356328587e-09),
    (59, "colour", None, 0.00195980481),
    (32, "fine", -1.139, 0.003665637797),
    (27, "coarse", 1, 0.01512349812),
]


def splits_of(tree):
    found = []
    for node in np.flatnonzero(tree.nodes.n_children):
        test = tree.conditions(node)[0]
        threshold = test.value if test.test == "at_most" else None
        found.append(
            (tree.nodes.class_weights[node].sum(), test.input, threshold, tree.nodes.p_value[node])
        )
    return sorted(found)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (load_iris(return_X_y=True, as_frame=True), IRIS),
        (mixed(1, 400, missing=0), THREE_CLASSES),
    ],
)
def test_gives_partykits_tree_and_p_values(data, expected):
    found = splits_of(fitted(*data, algorithm="ctree"))
    assert found == [
        (*each[:3], pytest.approx(each[3], rel=1e-6, abs=0)) for each in sorted(expected)
    ]


def test_the_printed_tree_shows_p_values():
    tree = fitted(*load_iris(return_X_y=True, as_frame=True), algorithm="ctree")
    assert str(tree).startswith("petal length (cm) is at most 1.9 [p = 1.39e-30]: 0 (50 rows)")


@pytest.mark.parametrize("n_levels", [2, 5, 40])
def test_a_category_is_tested_by_pearsons_chi_square(n_levels):
    random = np.random.default_rng(n_levels)
    X = pd.DataFrame({"x": pd.Categorical(random.integers(n_levels, size=500).astype(str))})
    y = random.integers(4, size=500)
    pearson = stats.chi2_contingency(pd.crosstab(X["x"], y), correction=False)
    tree = fitted(X, y, algorithm="ctree", alpha=1, max_depth=1)
    assert tree.nodes.p_value[0] == pytest.approx(
        stats.chi2.sf(pearson[0] * 499 / 500, pearson.dof)
    )


def test_shuffling_finds_the_exact_p_value_of_a_small_table():
    X = pd.DataFrame({"x": np.repeat([False, True], 10)})
    y = np.repeat([0, 1, 0, 1], [7, 3, 3, 7])
    tree = fitted(X, y, algorithm="ctree", alpha=1, permutations=20_000)
    assert tree.nodes.p_value[0] == pytest.approx(
        stats.fisher_exact([[7, 3], [3, 7]]).pvalue, abs=0.01
    )


def test_too_much_shuffling_is_refused():
    with pytest.raises(C45RulesError, match="Leave permutations unset"):
        fitted(*mixed(0), np.full(200, 1e6), algorithm="ctree", permutations=9999)


def test_noise_with_many_values_attracts_id3_but_not_ctree():
    random = np.random.default_rng(0)
    by_ctree, by_id3, n_false_splits = Counter(), Counter(), 0
    for _ in range(150):
        levels = {f"{n} sites": random.integers(n, size=200).astype(str) for n in (2, 20)}
        X = pd.DataFrame({name: pd.Categorical(each) for name, each in levels.items()})
        X["number"], y = random.random(200), random.integers(2, size=200)
        by_id3[root_input(fitted(X, y, algorithm="id3", max_depth=1))] += 1
        tree = fitted(X, y, algorithm="ctree", alpha=1, max_depth=1)
        by_ctree[root_input(tree)] += 1
        n_false_splits += tree.nodes.p_value[0] < 0.05
    assert by_id3["20 sites"] > 135
    assert all(35 < by_ctree[name] < 65 for name in X)
    assert n_false_splits < 15


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("is_ordered", [False, True])
def test_the_split_has_the_largest_chi_square_of_all(seed, is_ordered):
    random = np.random.default_rng(seed)
    level = random.integers(6, size=200)
    y = np.where(random.random(200) < 0.4, level % 3, random.integers(3, size=200))
    X = pd.DataFrame({"x": pd.Categorical.from_codes(level, list("abcdef"), ordered=is_ordered)})
    counts = pd.crosstab(level, y).to_numpy()
    divisions = [np.array((0, *rest)) for rest in itertools.product((0, 1), repeat=5) if any(rest)]
    best = max(
        stats.chi2_contingency([(1 - side) @ counts, side @ counts]).statistic
        for side in divisions
        if not is_ordered or (np.diff(side) >= 0).all()
    )
    children = fitted(X, y, algorithm="ctree", alpha=1, max_depth=1).nodes.class_weights[1:]
    assert stats.chi2_contingency(children).statistic == pytest.approx(best)
