from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier

from c45rules import C45RulesError, ForestClassifier, TreeClassifier, plot_tree
from tests.support import ROOT


@pytest.fixture(scope="module")
def heart():
    frame = pd.read_csv(ROOT / "examples" / "heart.csv")
    return frame.drop(columns="disease"), frame["disease"]


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def assert_legible(figure, least_size):
    """No text is too small, leaves the axes or touches another."""
    figure.draw_without_rendering()
    axes = figure.axes[0]
    shown = [text for text in axes.texts if text.get_text()]
    boxes = [text.get_window_extent() for text in shown]
    assert min(text.get_fontsize() for text in shown) >= least_size
    assert all(axes.bbox.contains(*box.min) and axes.bbox.contains(*box.max) for box in boxes)
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


@pytest.mark.parametrize("algorithm", ["c45", "ctree"])
def test_every_leaf_is_drawn_legibly(heart, algorithm, tmp_path):
    tree = TreeClassifier(algorithm=algorithm).fit(*heart).tree_
    figure = plot_tree(tree, tmp_path / "tree.png")
    leaves = [line.partition(": ")[2] for line in str(tree).splitlines() if ": " in line]
    assert [text for text in texts(figure) if " row" in text] == leaves
    assert any("p = " in text for text in texts(figure)) == (algorithm == "ctree")
    assert_legible(figure, 9.9)


def test_a_large_tree_is_folded_and_every_leaf_accounted_for(tmp_path):
    random = np.random.default_rng(0)
    model = TreeClassifier(algorithm="cart", prune=False)
    model.fit(random.random((3000, 4)), random.integers(3, size=3000))
    figure = plot_tree(model, tmp_path / "tree.svg", max_leaves=30)
    ends = [text for text in texts(figure) if " row" in text]
    assert len(ends) <= 30
    counts = [int(text.split()[0]) if "folded" in text else 1 for text in ends]
    assert sum(counts) == model.tree_.n_leaves > 300
    assert_legible(figure, 9.9)


def test_a_test_with_hundreds_of_branches_shows_the_heaviest(tmp_path):
    codes = np.append(np.arange(900) % 300, [7] * 50)
    X = pd.DataFrame({"site": pd.Categorical([f"site {code}" for code in codes])})
    model = TreeClassifier(algorithm="id3", keep=["site"]).fit(X, codes % 2)
    shown = texts(plot_tree(model, tmp_path / "tree.svg", max_leaves=11))
    assert {"site 7", "296 more branches"} <= set(shown)


def test_text_shrinks_to_fit_given_axes():
    iris = load_iris(as_frame=True)
    model = DecisionTreeClassifier(max_depth=2, random_state=0).fit(iris.data, iris.target)
    figure = Figure((5, 3))
    assert plot_tree(model, ax=figure.add_subplot()) is figure
    assert {"petal width (cm)", "at most 0.8", "0 (50 rows)"} <= set(texts(figure))
    assert_legible(figure, 4)


def test_users_text_stays_text_and_the_bytes_repeat(tmp_path):
    name, level, label = r"$\bad{ <b>&", "$5 to $10", "</svg>\x1b"
    model = TreeClassifier().fit(pd.DataFrame({name: [level, "more"] * 9}), [label, "no"] * 9)
    for file in ("a.svg", "b.svg"):
        plot_tree(model, tmp_path / file)
    written = set(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert {name, level, r"</svg>\x1b (9 rows)"} <= written
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()


def test_a_bare_leaf_is_drawn(tmp_path):
    model = TreeClassifier().fit([[1], [2]], ["well", "well"])
    assert texts(plot_tree(model, tmp_path / "tree.pdf")) == ["well (2 rows)"]


def test_mistakes_are_named(heart, tmp_path):
    tree = TreeClassifier().fit(*heart)
    with pytest.raises(C45RulesError, match="one of its trees"):
        plot_tree(ForestClassifier(n_estimators=2).fit(*heart))
    with pytest.raises(C45RulesError, match=r"end the name in \.svg"):
        plot_tree(tree, tmp_path / "tree.dot")
    with pytest.raises(C45RulesError, match="max_leaves must be"):
        plot_tree(tree, max_leaves=1)
