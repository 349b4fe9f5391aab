import itertools
import math
from dataclasses import replace

import pandas as pd
import pytest

from c45rules import Group, check, recount
from c45rules.batch.decisions import rule_truths
from c45rules.rules import reachability
from c45rules.rules.file.reader import from_text
from tests import generated
from tests.typed import THYROID, edited, listed

X = "x: {type: number, valid: [0, 10]}"
XZ = X + ", z: {type: boolean}"


def faults(rules):
    return [(each.kind, each.subject) for each in check(rules).faults]


def test_a_sound_file_passes():
    review = check(from_text(THYROID))
    assert (review.passed, review.faults, review.remarks) == (True, (), ())


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ([("a", "x: {above: 1}"), ("a", "x: {above: 2}")], [("unreachable", "R2")]),
        ([("a", "x: {above: 1}"), ("c", "x: {above: 1}")], [("contradictory", "R2")]),
        ([("a", "x: {above: 2}"), ("a", "x: {above: 1}")], [("redundant", "R1")]),
        ([("a", "x: {above: 2}"), ("b", "x: {above: 1}")], [("redundant", "R2")]),
        ([("a", "x: {above: 10}")], [("contradictory", "R1"), ("one_answer", None)]),
        ([("a", "x: {above: 1, missing: true}")], [("contradictory", "R1"), ("one_answer", None)]),
        ([("b", "x: {above: 2}"), ("a", "x: {above: 1}")], []),
        ([("a", "x: {below: 5}"), ("a", "x: {above: 5}"), ("c", "x: {at_least: 0}")], []),
        (
            [("a", "x: {at_most: 5}"), ("c", "x: {above: 5}"), ("a", "x: {above: 4, below: 6}")],
            [("unreachable", "R3")],
        ),
        ([], [("one_answer", None)]),
    ],
)
def test_each_kind_of_fault(rules, expected):
    assert faults(listed(X, *rules)) == expected


def test_a_rule_that_helps_only_when_a_value_is_missing_is_no_fault():
    review = check(
        listed(
            XZ,
            ("a", "x: {above: 8}"),
            ("a", "x: {above: 5}, z: {in: [true]}"),
            ("a", "x: {above: 6}, z: {in: [false]}"),
        )
    )
    assert review.passed
    assert [each.subject for each in review.remarks] == ["R1"]


RISK_LISTS = {
    "falling": [("a", "x: {above: 8}"), ("b", "x: {above: 6}"), ("b", "x: {above: 2}")],
    "broader copy": [("a", "x: {above: 8}"), ("a", "x: {above: 6}")],
    "rising": [("b", "x: {below: 2}"), ("b", "x: {below: 6}"), ("a", "x: {below: 8}")],
}
TEN_ROWS = pd.DataFrame({"x": range(10), "outcome": list("bbbbabbaba")})


@pytest.mark.parametrize("name", RISK_LISTS)
def test_rules_that_only_separate_risks_are_not_mentioned(name):
    typed = listed(X, *RISK_LISTS[name])
    assert {kind for kind, _ in faults(typed)} == {"redundant"}
    named = replace(typed, target=replace(typed.target, positive="a"))
    for rules in (named, recount(typed, TEN_ROWS)):
        review = check(rules)
        assert (review.faults, review.remarks) == ((), ())


def test_an_edit_does_not_make_rules_that_separate_risks_redundant():
    rules = recount(listed(X, *RISK_LISTS["falling"]), TEN_ROWS)
    assert faults(without(rules, {"R2"})) == [("stale", None)]


def test_a_duplicate_is_a_fault_among_risks_too():
    rules = listed(X, ("a", "x: {above: 6}"), ("a", "x: {above: 6}"))
    assert faults(recount(rules, TEN_ROWS)) == [("unreachable", "R2")]


def test_stale_counts_fail_and_odd_ones_are_remarked_on():
    assert faults(from_text(THYROID + "  logic_sha256: other\n")) == [("stale", None)]
    assert "do not add up" in str(check(from_text(edited("sick: 150", "sick: 15"))))


def test_a_search_that_grows_too_long_says_so(monkeypatch):
    monkeypatch.setattr(reachability, "MAX_BOXES", 0)
    review = check(listed(X, ("a", "x: {above: 2}"), ("c", "x: {above: 1}")))
    assert review.passed
    assert {each.kind for each in review.remarks} == {"unsettled"}


def without(rules, ids):
    groups = [Group(g.then, [rule for rule in g.rules if rule.id not in ids]) for g in rules.groups]
    return replace(rules, groups=groups)


def complete_rows(rules):
    asked = {c.input for rule in rules.rules for c in rule.when if c.test == "missing"}
    choices = []
    for each in rules.inputs:
        reader = rules.evaluator.readers[each.name]
        edges = dict.fromkeys(generated.edge_values(rules, each))
        usable = [value for value in edges if isinstance(reader.read(value), int | float)]
        choices.append(usable + [None] * (each.name in asked))
    if math.prod(map(len, choices)) > 400:
        return []
    return [
        dict(zip(rules.inputs_by_name, row, strict=True)) for row in itertools.product(*choices)
    ]


def test_findings_equal_those_of_trying_every_row():
    n_faults = 0
    for seed in range(200):
        rules = generated.rule_set(seed, hostile=False)
        if not (rows := complete_rows(rules)):
            continue
        found = faults(rules)
        is_one_answer = ("one_answer", None) in found
        found = [each for each in found if each[0] != "one_answer"]
        # Not `Decision.rule`, which may name a rule that all values of a missing input agree with.
        true = rule_truths(rules, pd.DataFrame(rows, dtype=object))[0]
        first_true = {row.argmax() for row in true.T if row.any()}
        silent = {rule.id for at, rule in enumerate(rules.rules) if at not in first_true}
        assert {subject for kind, subject in found if kind != "redundant"} == silent

        def guesses(struck, rules=rules, rows=rows):
            return [each.best_guess for each in map(without(rules, struck).decide, rows)]

        struck = {subject for _, subject in found}
        assert guesses(struck) == guesses(set())
        thens = [step.then for step in rules.evaluator.steps]
        assert is_one_answer == (len({thens[[*row, True].index(True)] for row in true.T}) == 1)
        n_faults += len(found)
    assert n_faults > 200
