"""The positive class: how it is chosen and saved, and how rules read once they have one."""

from dataclasses import replace

import pandas as pd
import pytest
from scipy.stats import binomtest

import c45rules
from c45rules import C45RulesError
from c45rules.rules.document import logic_sha256
from c45rules.rules.file.reader import from_text

TYPED = """
format: c45rules/1
target: {name: ill, classes: [no, yes], positive: yes}
inputs: {x: {type: number}}
groups:
  - {then: yes, rules: [{when: {x: {above: 2}}}]}
  - {then: no, rules: [{when: {x: {above: 1}}}]}
otherwise: {then: no}
"""
ROWS = pd.DataFrame(
    [
        (x, "yes" if at < events else "no")
        for x, events in ((3, 80), (2, 31), (1, 6))
        for at in range(100)
    ],
    columns=["x", "ill"],
)
THREE_CLASSES = pd.DataFrame({"x": [1, 2, 3] * 20, "ill": list("abc") * 20})


@pytest.fixture
def rules():
    return c45rules.recount(from_text(TYPED), ROWS)


def with_positive(rules, positive):
    return replace(rules, target=replace(rules.target, positive=positive))


@pytest.mark.parametrize(
    ("rows", "settings", "expected"),
    [
        (ROWS, {}, "yes"),
        (ROWS, {"positive": "no"}, "no"),
        (ROWS, {"miss_cost": {"no": 3}}, "no"),
        (ROWS, {"min_sensitivity": {"no": 0.8}}, "no"),
        (ROWS, {"miss_cost": {"no": 3}, "positive": "yes"}, "yes"),
        (THREE_CLASSES, {}, None),
        (THREE_CLASSES, {"miss_cost": {"b": 3}}, "b"),
    ],
)
def test_learn_saves_the_class_and_evaluate_leads_with_it(rows, settings, expected, tmp_path):
    c45rules.learn(rows, "ill", **settings).save(tmp_path / "rules.yaml")
    assert c45rules.load(tmp_path / "rules.yaml").target.positive == expected
    assert c45rules.evaluate(tmp_path / "rules.yaml", rows).positive == expected


@pytest.mark.parametrize("classes", [(0, 1), (False, True), ("null", "other")])
@pytest.mark.parametrize("file", ["rules.yaml", "rules.json"])
def test_a_class_that_looks_like_nothing_is_kept(classes, file, tmp_path):
    y = [classes[each == "yes"] for each in ROWS["ill"]]
    model = c45rules.RuleClassifier(positive=classes[0]).fit(ROWS[["x"]], y)
    model.rules_.save(tmp_path / file)
    assert repr(c45rules.load(tmp_path / file).target.positive) == repr(classes[0])


def test_an_unknown_class_is_refused():
    with pytest.raises(C45RulesError, match="positive names 'maybe'"):
        c45rules.learn(ROWS, "ill", positive="maybe")
    with pytest.raises(C45RulesError, match=r"line 3.*maybe.* is not a class"):
        from_text(TYPED.replace("positive: yes", "positive: maybe"))


def test_it_is_no_part_of_the_logic_but_diff_shows_it(rules):
    other = with_positive(rules, "no")
    assert logic_sha256(other) == logic_sha256(with_positive(rules, None))
    assert not other.stale
    assert "positive" in str(c45rules.diff(rules, other))


def test_a_keyword_wins_over_the_file(rules):
    assert c45rules.evaluate(rules, ROWS, positive="no").positive == "no"


def test_a_rule_that_separates_risks_shows_its_risk(rules):
    low, high = binomtest(31, 100).proportion_ci()
    words = f"100 rows, 31 (31.0%) had the outcome (95% CI {low:.1%} to {high:.1%})"
    for shown in (str(rules), rules._repr_html_(), c45rules.report(rules, ROWS).html):
        assert words in shown
        assert "% right" not in shown
    assert "R2 (then no, risk 31.2%) is true" in str(c45rules.explain(rules, {"x": 2}))
    _, grid = c45rules.evaluate(rules, ROWS).sections()["rules"].blocks
    assert grid.header[3] == "Had the outcome"
    assert grid.rows[1][3].startswith("31.0%")


def test_without_the_key_the_rarer_class_is_the_outcome(rules):
    assert "100 rows, 31 (31.0%) had the outcome" in str(with_positive(rules, None))


def test_withheld_counts_give_no_risk(rules):
    released = c45rules.release(rules, ROWS)
    assert released.target.positive == "yes"
    assert "6.0%" not in str(released)
