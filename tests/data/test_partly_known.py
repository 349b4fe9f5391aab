"""What is learned from censored cells, and from inputs of only 0 and 1."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import c45rules
from c45rules import RuleClassifier, TreeClassifier
from c45rules.data.loader import load_table

pytestmark = pytest.mark.filterwarnings("ignore::c45rules.errors.Notice")


def censored(sign, *limits):
    """True values, and cells in which each (limit, share) hides that share of those beyond it."""
    random = np.random.default_rng(0)
    values = random.lognormal(2.5, 1.5, 600).round(1) + 0.05
    cells = (sign * values).astype(str).astype(object)
    for limit, share in limits:
        rows = (values < limit) & (random.random(600) < share)
        cells[rows] = f"<{limit}" if sign > 0 else f">-{limit}"
    return values, pd.DataFrame({"t": cells}), pd.DataFrame({"t": sign * values})


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("limits", [[(100, 0.005)], [(5, 1)], [(5, 0.9), (100, 0.1)]])
@pytest.mark.parametrize("cut", [14, 150])
def test_a_cut_is_found_on_either_side_of_a_bound(sign, limits, cut):
    values, cells, exact = censored(sign, *limits)
    y = values > cut
    tree = TreeClassifier().fit(cells, y)
    assert tree.feature_importances_.tolist() == pytest.approx([1])
    for model in tree, RuleClassifier().fit(cells, y), RuleClassifier(method="c45").fit(cells, y):
        assert (model.predict(exact) == y).mean() > 0.99
    for generalise in True, False:
        rules = c45rules.extract(tree, cells, y, generalise=generalise)
        assert (rules.decide_table(exact)["label"] == y).mean() > 0.99


def test_a_cell_is_missing_only_to_the_cuts_that_it_cannot_settle():
    table = load_table(pd.DataFrame({"t": ["<9", "1", "5", "12", "20"], "y": [0, 0, 1, 1, 1]}), "y")
    assert table.codes.tolist() == [[0, 0, 0, 1, 2], [-1, 0, 1, 2, 2]]


def test_constraints_reach_every_column_of_a_censored_input():
    values, cells, _ = censored(1, (100, 0.02))
    frame = cells.assign(y=values > 20)
    rules = c45rules.learn(frame, "y", round_to={"t": 10}, missing_tests=True, max_inputs=1)
    again = c45rules.learn(frame, "y", start_from=rules)
    for found in rules, again:
        assert {round(each.value) for rule in found.rules for each in rule.when} == {20}


def test_an_input_of_zeros_and_ones_is_a_boolean():
    frame = pd.DataFrame({"male": [0, 1] * 30, "y": ["well", "sick"] * 30})
    X, y = frame[["male"]], frame["y"]
    for rules in (
        c45rules.learn(frame, "y", directions={"male": "up"}, positive="sick"),
        c45rules.extract(DecisionTreeClassifier().fit(X, y), X, y),
    ):
        labels = [rules.decide({"male": each}).label for each in (0, 1, "yes", 2)]
        assert labels == ["well", "sick", "sick", None]
    assert c45rules.learn(frame, "y", types={"male": "number"}).decide({"male": 2}).label == "sick"
    assert (RuleClassifier().fit(X.to_numpy(float), y).predict(X.to_numpy(float)) == y).all()
