"""A file that names no positive class leads with the same one in every command."""

import pandas as pd
import pytest

import c45rules
from c45rules.rules.file.reader import from_text
from c45rules.rules.text.summary import as_plain_data

ROWS = pd.DataFrame({"x": [1] * 30 + [9] * 10, "y": ["a"] * 28 + ["b"] * 11 + ["a"]})
FILE = """
format: c45rules/1
target: {name: y, classes: [a, b]}
inputs: {x: {type: number}}
groups: [{then: b, rules: [{when: {x: {above: 5}}}]}]
otherwise: {then: a}
evidence: {learned_with: {version: 0.1.0, SETTING}}
"""


@pytest.mark.parametrize(
    ("setting", "positive"),
    [
        ("method: compact", "b"),
        ("miss_cost: {a: 5}", "a"),
        ("miss_cost: {b: 0.5}", "a"),
        ("miss_cost: {a: {b: 5}}", "a"),
        ("miss_cost: {renamed: 5}", "b"),
        ("min_sensitivity: {a: 0.9}", "a"),
    ],
)
def test_show_evaluate_and_explain_agree(setting, positive):
    rules = c45rules.recount(from_text(FILE.replace("SETTING", setting)), ROWS)
    assert as_plain_data(rules)["positive"] == positive
    assert c45rules.evaluate(rules, ROWS).positive == positive
    explained = c45rules.explain(rules, {"x": None})
    assert f"Risk of the outcome (y is {positive}): " in str(explained)
    assert explained.decision == rules.decide({"x": None})
