"""A value that is partly known settles exactly the labels on which all its readings agree."""

import random
from datetime import date

import pandas as pd
import pytest

from c45rules import Condition, Group, Input, Otherwise, Rule, RuleSet, Target, explain
from tests import generated
from tests.data.screen import plain
from tests.export.cases import build, either_way
from tests.test_agreement import one_by_one


def decided(rules, row):
    assert plain(rules.decide_table(pd.DataFrame([row], dtype=object))) == one_by_one(rules, [row])
    return rules.decide(row)


@pytest.mark.parametrize("cell", [None, "haemolysed", ">100"])
def test_rules_of_one_class_that_cover_every_value(cell):
    row = {"age": 68, "pulse": 70, "fat": cell}
    assert decided(either_way(), row)[:5] == ("high", "high", "R2", ("high",), ())
    assert "one of these rules is true" in repr(explain(either_way(), row))


def test_a_rival_that_an_earlier_rule_shadows():
    decision = decided(either_way(), {"age": 60, "pulse": 50, "fat": None})
    assert (decision.could_be, decision.needs) == (("high", "low"), ("fat",))


def test_being_missing_stays_a_value_where_a_rule_asks_for_it():
    listed = [("a", [("x", "at_most", 1)]), ("a", [("x", "above", 1)])]
    rules = build([Input("x", "number")], [*listed, ("b", [("x", "missing", True)])], "a")
    assert decided(rules, {"x": None})[:3] == (None, "b", "R3")


@pytest.mark.parametrize("seed", range(120))
def test_one_hidden_cell_leaves_exactly_the_classes_that_its_values_give(seed):
    rules = generated.rule_set(seed, missing_tests=False, n_rules=40 if seed % 10 == 0 else None)
    rng = random.Random(seed)
    for row in generated.rows(rules, seed, 6, missing=0, faulty=0):
        for declared in rules.inputs:
            reader = rules.evaluator.readers[declared.name]
            values = [
                v
                for v in generated.edge_values(rules, declared)
                if type(reader.read(v)) in (int, float)
            ]
            others = {name: each for name, each in row.items() if name != declared.name}
            if any(
                isinstance(rules.evaluator.readers[n].read(v), tuple) for n, v in others.items()
            ):
                continue
            hidings = [(None, values), ("garbled", values)]
            if declared.type == "number":
                limit = rng.choice(values)
                hidings.append((f"<={limit}", [v for v in values if v <= limit]))
            for cell, readings in hidings:
                classes = {rules.decide(others | {declared.name: v}).label for v in readings}
                decision = rules.decide(others | {declared.name: cell})
                assert set(decision.could_be) == classes
                assert decision.best_guess in classes


@pytest.mark.parametrize("seed", range(40))
def test_many_blank_cells_never_hide_the_true_class(seed):
    rules = generated.rule_set(seed, missing_tests=False, n_rules=100 if seed % 4 == 0 else 12)
    rng = random.Random(seed)
    for row in generated.rows(rules, seed, 30, missing=0, faulty=0):
        if not (truth := rules.decide(row)).problems:
            blanked = {name: None if rng.random() < 0.5 else cell for name, cell in row.items()}
            assert truth.label in rules.decide(blanked).could_be


@pytest.mark.parametrize(
    ("cell", "valid", "label"),
    [
        ("14/03/45", None, None),
        ("14/03/25", None, "other"),
        ("14/03/75", None, "war"),
        ("14/03/1945", None, "war"),
        ("14/03/2045", None, "other"),
        ("29/02/00", None, "other"),
        ("14/03/45", (None, date(2026, 1, 1)), "war"),
        ("14/03/45", (date(2000, 1, 1), None), "other"),
        ("14/03/75", (date(1900, 1, 1), date(2099, 1, 1)), None),
    ],
)
def test_a_year_of_two_digits(cell, valid, label):
    when = [
        Condition("born", "above", date(1939, 1, 1)),
        Condition("born", "below", date(1980, 1, 1)),
    ]
    rules = RuleSet(
        Target("era", "text", ["war", "other"]),
        [Input("born", "date", valid=valid, date_format="%d/%m/%y")],
        [Group("war", [Rule("R1", when)])],
        Otherwise("other"),
    )
    assert decided(rules, {"born": cell}).label == label
