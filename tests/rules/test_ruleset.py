import hashlib
import pickle
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from c45rules import C45RulesError, Condition, Group, Input, Otherwise, Rule, RuleSet, Target
from c45rules.rules.document import logic_sha256
from c45rules.rules.file.reader import from_text
from tests.typed import R2, THYROID, edited, listed

HASHED = THYROID + f"  logic_sha256: {logic_sha256(from_text(THYROID))}\n"
ROW = {"age": 61, "T3": 0.1, "referral": "ward"}
ABOVE = Condition("x", "above", 1)


def test_a_rule_set_built_by_hand_takes_any_collection_and_numpy_values():
    when = [Condition("k", "in", {2.0}), Condition("day", "below", datetime(2020, 1, 2, 9))]
    rules = RuleSet(
        Target("y", "integer", np.arange(2)),
        [Input("k", "category", np.array([1, 2])), Input("day", "date")],
        [Group(np.int64(1), [Rule("R1", when, {np.int64(1): np.int64(3)})])],
        Otherwise(0),
    )
    assert repr(rules.decide({"k": "2", "day": "2020-01-01"}).label) == "1"
    assert repr(rules.rules[0].cases) == "{0: 0, 1: 3}"
    copy = pickle.loads(pickle.dumps(rules))
    assert (copy, hash(copy)) == (rules, hash(rules))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Target("y", "integer", ["a"]), "not of type integer"),
        (lambda: Target("y", "text", ["a", "a"]), "twice"),
        (lambda: Input("x", "number", levels=["a"]), "only a category"),
        (lambda: Input("x", "category", "abc"), "must be a list"),
        (lambda: Condition("x", "abov", 1), "Did you mean 'above'"),
        (lambda: Condition("x", "in", []), "no level"),
        (lambda: Rule("R1", [ABOVE, ABOVE]), "twice"),
        (lambda: Rule("otherwise", [ABOVE]), "cannot be"),
        (lambda: Rule("R1", [ABOVE], extras={"mine": 1}), "x-"),
        (lambda: replace(from_text(THYROID), inputs=[]), "Rule R1: 'T3' is not declared"),
        (lambda: replace(from_text(THYROID), otherwise=Otherwise("well")), "not a class"),
    ],
)
def test_constructors_refuse_what_does_not_fit(build, message):
    with pytest.raises(C45RulesError, match=message):
        build()


@pytest.mark.parametrize(
    "text",
    [
        edited("1.1", "1.1000000000000003", HASHED),
        edited("at_most: 1.1", "below: 1.1", HASHED),
        edited("[0, 20]", "[0, 21]", HASHED),
        edited("[-999]", "[]", HASHED),
        edited("clinic, ", "", HASHED),
        edited("then: negative", "then: null", HASHED),
        edited(R2, "", HASHED),
        edited("      - id: R1", R2 + "      - id: R1", edited(R2, "", HASHED)),
    ],
    ids=["threshold", "test", "valid", "codes", "levels", "otherwise", "struck", "moved"],
)
def test_after_an_edit_the_rules_decide_and_the_counts_are_withheld(text):
    rules = from_text(text)
    assert rules.stale
    assert (rules.decide(ROW).label, rules.decide(ROW).probabilities) == ("sick", None)
    for shown in (str(rules), rules._repr_html_()):
        assert "recount" in shown
        assert not any(figure in shown for figure in ("159", "%", "3,409", "503"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("id: R1", "id: alarm"),
        ("nmol/L", "nM"),
        ("Threshold", "Limit"),
        ("above: 40, at_most: 85", "at_most: 85.0, above: 4e1"),
        ("[ward, other]", "[other, ward]"),
        ("inputs:\n", "inputs:\n  unused: {type: boolean}\n"),
        ("      - id: R2", "  - then: sick\n    rules:\n      - id: R2"),
    ],
)
def test_an_edit_that_changes_no_answer_keeps_the_counts(old, new):
    assert from_text(edited(old, new, HASHED)).decide(ROW).probabilities


def test_the_hash_is_that_of_the_documented_form():
    rules = listed("x: {type: number, valid: [0, null]}", ("a", "x: {at_most: 1.1}"))
    form = (
        '[["outcome","text",["a","b","c"]],[["x","number","false",[],"true",["0",null],[],null]],'
        '[["a",[["x","at_most","1.1000000000000001"]]]],"b"]'
    )
    assert logic_sha256(rules) == hashlib.sha256(form.encode()).hexdigest()


def test_a_rule_reads_aloud_with_its_figures():
    assert (
        "R1  if   T3 is at most 1.1 nmol/L\n"
        "    and  age is above 40 and at most 85\n"
        "    and  referral is ward or other\n"
        "    then sick\n"
        "         159 rows, 150 (94.3%) had the outcome (95% CI 89.5% to 97.4%)\n"
    ) in str(from_text(THYROID))


def test_text_stays_text_on_a_terminal_and_in_a_notebook():
    rules = listed('"<b>\\e[2J": {type: boolean}', ("a", '"<b>\\e[2J": {in: [true]}'))
    assert "<b>\\x1b[2J is true" in str(rules)
    assert "&lt;b&gt;\\x1b[2J is true" in rules._repr_html_()
