"""Each constraint holds on random tables, alone and with the others."""

import warnings
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import c45rules
from c45rules import C45RulesError
from tests.induction.tables import risk_table, risks_of

STEPS = {"age": 5, "marker": 0.1}
CUTS = {"pressure": [90, 110, 140.5]}


def random_case(seed):
    """Risk truly falls with pressure, and is U-shaped in `other`, so directions must bind."""
    random = np.random.default_rng(seed)
    frame = risk_table(seed, int(random.choice([300, 1500])), random.choice([-2.5, -0.5]))[0]
    frame.loc[(frame.other - 0.5).abs() > 0.45, "outcome"] = "yes"
    frame["grade"] = pd.cut(frame.marker, [-1, 0.5, 2, 999], labels=["low", "mid", "high"])
    for name in ("age", "marker"):
        frame[name] = frame[name].mask(random.random(len(frame)) < random.choice([0, 0.15]))
    if random.random() < 0.25:
        frame.loc[(frame.outcome == "no") & (frame.ward == "a"), "outcome"] = "other"
    names = ["age", "pressure", "smoker", "other", "grade"]
    options = {
        "directions": {name: str(random.choice(["up", "down"])) for name in names},
        "round_to": STEPS,
        "cuts": CUTS,
        "max_inputs": int(random.integers(4)),
        "max_total_conditions": int(random.integers(1, 9)),
        "min_sensitivity": {"yes": 0.85},
        "miss_cost": {"yes": 3},
        "input_cost": {"marker": 0.01},
        "missing_tests": True,
        "method": "c45",
    }
    settings = {name: value for name, value in options.items() if random.random() < 0.45}
    return frame, settings | {"positive": "yes", "effort": 0.3}


@pytest.mark.parametrize("seed", range(40))
def test_constraints_hold_together(seed):
    frame, settings = random_case(seed)
    with warnings.catch_warnings(action="ignore", category=c45rules.Notice):
        rules = c45rules.learn(frame, "outcome", **settings)
    conditions = [each for rule in rules.rules for each in rule.when]
    assert len({each.input for each in conditions}) <= settings.get("max_inputs", 99)
    assert len(conditions) <= settings.get("max_total_conditions", 999)
    for each in (each for each in conditions if each.test != "missing"):
        if each.input in settings.get("round_to", ()):
            assert Fraction(str(each.value)) % Fraction(str(STEPS[each.input])) == 0
        if each.input in settings.get("cuts", ()):
            assert each.value in CUTS[each.input]
    if "min_sensitivity" in settings:
        assert (rules.decide_table(frame).best_guess == "yes")[
            frame.outcome == "yes"
        ].mean() >= 0.85
    for name, direction in settings.get("directions", {}).items():
        values = frame[name].drop_duplicates().dropna().sort_values(ascending=direction == "up")
        grid = [frame.head(100).assign(**{name: each}) for each in values[:: 1 + len(values) // 20]]
        rows = pd.concat(grid)
        for figure in (risks_of(rules, rows), rules.decide_table(rows).best_guess == "yes"):
            assert (np.diff(np.reshape(np.asarray(figure, float), (-1, 100)), axis=0) >= 0).all()
    assert set(settings) - {"positive", "effort"} <= set(rules.evidence.learned_with)
    assert not [each for each in c45rules.check(rules).faults if each.kind == "direction"]


def test_the_inputs_that_matter_most_are_the_ones_kept():
    rules = c45rules.learn(risk_table(0, 6000, -1.5)[0], "outcome", max_inputs=2)
    assert "age" in rules.inputs_by_name
    assert set(rules.inputs_by_name) < {"age", "pressure", "marker"}


def test_a_dear_input_gives_way_to_a_cheap_one_that_says_nearly_the_same():
    frame = risk_table(0, 3000, -1)[0]
    frame["guess"] = frame.age + np.random.default_rng(9).normal(0, 9, len(frame)).round()
    assert "age" in c45rules.learn(frame, "outcome").inputs_by_name
    used = c45rules.learn(frame, "outcome", input_cost={"age": 0.2}).inputs_by_name
    assert "age" not in used
    assert "guess" in used


def test_by_default_a_threshold_is_as_round_as_the_data_allow():
    random = np.random.default_rng(0)
    age = random.uniform(20, 90, 400).round(2)
    frame = pd.DataFrame({"age": age, "y": (age > 60) ^ (random.random(400) < 0.05)})
    assert [each.value for rule in c45rules.learn(frame, "y").rules for each in rule.when] == [60]


def test_cuts_bind_the_rules_of_a_fitted_tree():
    frame = risk_table(0, 1500, -1)[0]
    X, y = frame.drop(columns="outcome"), frame.outcome
    rules = c45rules.extract(c45rules.TreeClassifier().fit(X, y), X, y, cuts={"age": "40,65"})
    ages = {each.value for rule in rules.rules for each in rule.when if each.input == "age"}
    assert set() < ages <= {40, 65}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"directions": {"ward": "up"}}, "no order"),
        ({"directions": {"age": "higher"}}, "up or down"),
        ({"directions": {"agee": "up"}}, "Did you mean 'age'"),
        ({"round_to": {"age": 5}, "cuts": {"age": [50]}}, "round_to and cuts both name 'age'"),
        ({"round_to": {"ward": 5}}, "takes numbers"),
        ({"round_to": {"age": 0}}, "above 0"),
        ({"cuts": {"age": ["old"]}}, "cuts for 'age'"),
        ({"input_cost": {"age": -1}}, "0 or more"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(C45RulesError, match=message):
        c45rules.learn(risk_table(0, 200)[0], "outcome", **settings)
