"""What `diff` says of a list of alarms that has been sorted or given bands."""

from dataclasses import replace

import pandas as pd

import c45rules
from c45rules.rules.file.reader import from_text
from c45rules.rules.model import Evidence


def alarms(order, band=None):
    extra = f", band: {band}" if band else ""
    inputs = ", ".join(f"x{at}: {{type: number}}" for at in sorted(order))
    rules = ", ".join(f"{{id: R{at}, when: {{x{at}: {{above: 0}}}}{extra}}}" for at in order)
    return from_text(
        f"format: c45rules/1\ntarget: {{name: y, classes: [a, b], positive: b}}\n"
        f"inputs: {{{inputs}}}\ngroups: [{{then: b, rules: [{rules}]}}]\n"
        f"otherwise: {{then: a{extra}}}\n"
    )


def test_the_fewest_rules_are_said_to_have_moved():
    found = c45rules.diff(alarms(range(1, 9)), alarms([7, 1, 3, 2, 4, 6, 5, 8]))
    moved = [pair.after for pair in found.rules if pair.changes]
    assert len(moved) == 3 and moved[0] == "R7"


def test_a_changed_band_is_said_once():
    found = c45rules.diff(alarms([1], "low"), alarms([1], "high"))
    assert found.rules[0].changes == ("band low -> high",)
    assert found.other_changes == ("otherwise changed: band low -> high.",)


def test_risks_that_read_the_same_share_a_line():
    rows = pd.DataFrame({"x1": [1] * 1000 + [0] * 1001, "x2": [0] * 1000 + [1] * 1001})
    before = c45rules.recount(
        alarms([1, 2]), rows.assign(y=["b"] * 100 + ["a"] * 1801 + ["b"] * 100)
    )
    after = c45rules.recount(before, rows.assign(y="a"))
    shifts = c45rules.diff(before, after, rows).answers.risk_shifts
    assert [(str(at.before), str(at.after), at.n_rows) for at in shifts] == [("10.0%", "0%", 2001)]


def test_a_learned_rule_of_low_risk_is_no_misplaced_alarm():
    rows = pd.DataFrame({"x1": [1] * 200 + [0] * 400, "x2": [0] * 400 + [1] * 200})
    typed = c45rules.recount(alarms([1, 2]), rows.assign(y=["a"] * 550 + ["b"] * 50))
    assert "order" in [each.kind for each in c45rules.check(typed).remarks]
    learned = replace(
        typed,
        groups=(replace(typed.groups[0], then="a"),),
        evidence=Evidence(learned_with={"method": "compact"}),
    )
    assert "order" not in [each.kind for each in c45rules.check(learned).remarks]
