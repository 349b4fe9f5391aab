from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from c45rules import (
    BoostedClassifier,
    C45RulesError,
    RuleClassifier,
    TreeClassifier,
    plot_regions,
)
from c45rules.plots.canvas import class_colour

TINT = 0.2


@pytest.fixture
def corner():
    """Sick in the top left corner of the square, but only at site 1."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(11, size=(900, 2)), columns=["t3", "age"])
    X["site"] = (random.random(len(X)) < 0.7).astype(int)
    return X, np.where((X["t3"] <= 3) & (X["age"] > 6) & (X["site"] == 1), "sick", "well")


def colour_at(figure, x, y):
    image = figure.axes[0].images[0]
    left, right, bottom, top = image.get_extent()
    pixels = np.asarray(image.get_array())
    row = int((y - bottom) / (top - bottom) * pixels.shape[0])
    return tuple(pixels[row, int((x - left) / (right - left) * pixels.shape[1])])


@pytest.mark.parametrize(
    "make", [RuleClassifier, TreeClassifier, BoostedClassifier, DecisionTreeClassifier]
)
def test_the_plane_is_coloured_by_the_answer(make, corner, tmp_path):
    model = make().fit(*corner)
    figure = plot_regions(model, *corner, tmp_path / "a.svg", inputs=["t3", "age"])
    sick, well = class_colour(0, TINT), class_colour(1, TINT)
    assert [colour_at(figure, *xy) for xy in [(2, 9), (5, 9), (2, 5)]] == [sick, well, well]
    axes = figure.axes[0]
    assert axes.get_title("left") == "Where site is true"
    borders, sick_points, well_points = axes.collections
    assert len(sick_points.get_offsets()) == np.sum(corner[1] == "sick")
    assert len(well_points.get_offsets()) == np.sum(corner[1] == "well")
    assert any(3 - 0.05 < line[0, 0] == line[1, 0] < 4 for line in borders.get_segments())

    figure = plot_regions(model, *corner, tmp_path / "a.svg", inputs=["t3", "age"], at={"site": 0})
    assert colour_at(figure, 2, 9) == well


def test_rules_are_named_and_an_undetermined_region_is_blank(corner, tmp_path):
    rules = RuleClassifier(class_order=["sick"], default_class="well").fit(*corner).rules_
    for site, name in [(1, "R1"), (None, "undetermined")]:
        at = {"site": site}
        figure = plot_regions(rules, *corner, tmp_path / "a.svg", inputs=["t3", "age"], at=at)
        assert {text.get_text() for text in figure.axes[0].texts} == {name, "otherwise"}
    assert colour_at(figure, 2, 9) == (1, 1, 1)


def test_levels_and_dates_make_axes_and_text_stays_text(tmp_path):
    days = pd.date_range("2021-01-01", periods=120)
    X = pd.DataFrame({"$fee$": ["$1 to $5", "more", "none"] * 40, "seen": days})
    y = np.where((X["$fee$"] == "more") & (X["seen"] > "2021-03-01"), r"_$\late$", "early")
    figure = plot_regions(TreeClassifier().fit(X, y), X, y, tmp_path / "a.svg")
    april = (pd.Timestamp("2021-04-01") - pd.Timestamp(0)).days
    assert [colour_at(figure, x, april) for x in (0, 1)] == [
        class_colour(at, TINT) for at in (1, 0)
    ]
    written = set(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert {"$fee$", "$1 to $5", r"_$\late$"} <= written


def test_an_input_that_the_model_ignores_can_be_an_axis(tmp_path):
    X = np.column_stack([np.arange(40), np.ones(40)])
    figure = plot_regions(RuleClassifier().fit(X, X[:, 0] > 9), X, X[:, 0] > 9, tmp_path / "a.png")
    assert (figure.axes[0].get_xlabel(), figure.axes[0].get_ylabel()) == ("x0", "x1")


def test_mistakes_are_named(corner):
    model = TreeClassifier().fit(*corner)
    with pytest.raises(C45RulesError, match="Choose two inputs"):
        plot_regions(model, *corner)
    with pytest.raises(C45RulesError, match="Did you mean 'age'"):
        plot_regions(model, *corner, inputs=["t3", "aeg"])
