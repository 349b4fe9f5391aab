import itertools
import math
import operator
import shutil
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml

from c45rules import C45RulesError, Condition
from c45rules.rules.document import to_document
from c45rules.rules.evaluator import Censored, Evaluator, Reader, Unusable
from c45rules.rules.file.reader import from_text
from tests import generated
from tests.support import ROOT
from tests.typed import THYROID, edited, listed

UNUSABLE = sentinel("UNUSABLE")
NUMBER = {"type": "number", "valid": [0, 20], "missing_codes": [-999, "Haemolysed"]}
TEXT = {"type": "category", "levels": ["None", "Mild", "NA", "010", "1"], "missing_codes": [9]}
GENES = {"type": "category", "levels": ["AA", "Aa", "b"]}
CODED = {"type": "category", "levels": [0, 1, 2**53 + 1], "missing_codes": [-9]}
DAY = {"type": "date", "date_format": "%d/%m/%Y", "missing_codes": ["1900-01-01"]}
FLAG = {"type": "boolean"}
NULLS = [None, math.nan, np.float32("nan"), pd.NA, pd.NaT, Decimal("sNaN"), "", " ", "?", "#N/A"]
READINGS = [
    (NUMBER, [1, 1.0, "1", " 1e0 ", "+1.", np.int8(1), np.float32(1), Decimal(1)], 1),
    (NUMBER, [*NULLS, "NA", "n/a", "NULL", ".", -999, "-999.0", "haemolysed "], None),
    (NUMBER, [21, "-1", math.inf, "12..5", "1,5", "1_0", "None", [1], 10**400, ">20"], UNUSABLE),
    (NUMBER, ["<=0.01", "≤ 0.01"], Censored(0, 0.01)),
    (NUMBER, [">19"], Censored(math.nextafter(19, 20), 20)),
    (TEXT, ["None", "none "], 0),
    (TEXT, ["NA", "na"], 2),
    (TEXT, ["1", 1, 1.0], 4),
    (TEXT, [*NULLS, 9, "9", 9.0], None),
    (TEXT, ["10", 10, "1.0", "Mil"], UNUSABLE),
    (GENES, ["Aa", " Aa "], 1),
    (GENES, ["aa"], UNUSABLE),
    ({"type": "category", "levels": ["sévère"]}, ["Se\u0301ve\u0300re"], 0),
    ({"type": "category", "levels": ["0.5", "1.0"]}, ["1.0", 1.0], 1),
    (CODED, [1, 1.0, "1", "1.0", " 1", np.int64(1)], 1),
    (CODED, [2**53 + 1, str(2**53 + 1)], 2),
    (CODED, [1.5, 3, "one", 2**53], UNUSABLE),
    (CODED, [-9, "-9.0"], None),
    (DAY, ["02/01/1970", "1970-01-02", "1970-01-02T23:30-08:00", date(1970, 1, 2)], 1),
    (DAY, [pd.Timestamp("1970-01-02 23:00", tz="Asia/Tokyo"), np.datetime64("1970-01-02")], 1),
    (DAY, [*NULLS, "01/01/1900", datetime(1900, 1, 1)], None),
    (DAY, ["30/02/2020", 19700102, "1970-W01-5"], UNUSABLE),
    (FLAG, [True, np.True_, 1, 1.0, "1", "Yes", "TRUE", "t"], 1),
    (FLAG, [False, 0, "no", "0.0"], 0),
    (FLAG, [2, "maybe"], UNUSABLE),
]
COMPARISONS = {
    "above": operator.gt,
    "at_least": operator.ge,
    "below": operator.lt,
    "at_most": operator.le,
    "in": lambda value, levels: value in levels,
    "not_in": lambda value, levels: value not in levels,
}


@pytest.mark.parametrize(("declared", "values", "expected"), READINGS)
def test_values_are_read_by_their_declared_type(declared, values, expected):
    for value in values:
        reading = Reader("x", declared).read(value)
        assert (UNUSABLE if isinstance(reading, Unusable) else reading) == expected, value


def naive_truth(condition, declared, value):
    missing = value is None or value != value or value == "" or value in declared.missing_codes
    if not missing:
        low, high = declared.valid or (None, None)
        outside = (low is not None and value < low) or (high is not None and value > high)
        if outside or (declared.levels and value not in declared.levels):
            return None
    if condition.test == "missing":
        return missing == condition.value
    if missing:
        return None
    place = declared.levels.index if declared.ordered and "in" not in condition.test else None
    operands = (value, condition.value)
    return COMPARISONS[condition.test](*(map(place, operands) if place else operands))


def naive_decision(rules, row):
    def truths(rule, row):
        return [naive_truth(c, rules.inputs_by_name[c.input], row[c.input]) for c in rule.when]

    def is_reached(rule, earlier, declared):
        """Whether some value of an unknown input passes this rule, but no earlier one."""
        name = declared.name
        if naive_truth(Condition(name, "missing", False), declared, row[name]):
            return True

        def supposing(rule, value):
            pairs = zip(
                rule.when, truths(rule, row), truths(rule, row | {name: value}), strict=True
            )
            return [before if c.test == "missing" else after for c, before, after in pairs]

        usable = Condition(name, "missing", False)
        values = [
            v for v in generated.edge_values(rules, declared) if naive_truth(usable, declared, v)
        ]
        asked = Condition(name, "missing", True)
        if any(asked in each.when for each in rules.rules) and all(
            c.input != name or c.test == "missing" for c in rule.when
        ):
            return True
        return any(
            False not in supposing(rule, value)
            and not any(all(supposing(e, value)) for e in earlier)
            for value in values
        )

    listed = [(group.then, rule) for group in rules.groups for rule in group.rules]
    listed.append((rules.otherwise.then, SimpleNamespace(id="otherwise", when=())))
    possible = []
    for at, (then, rule) in enumerate(listed):
        found = truths(rule, row)
        if False not in found and all(is_reached(rule, rules.rules[:at], e) for e in rules.inputs):
            unknown = {c.input for c, truth in zip(rule.when, found, strict=True) if truth is None}
            possible.append((then, rule, unknown))
        if all(found):
            break
    could_be = {each[0] for each in possible}
    guess, rule = (then, rule) if then in could_be else possible[-1][:2]
    answers = [(then, getattr(rule, "cases", rules.otherwise.cases)) for then, rule, _ in possible]
    # An unknown rule matters if some later one would answer differently.
    needs = {
        name
        for at, (_, _, names) in enumerate(possible)
        if any(later != answers[at] for later in answers[at:])
        for name in names
    }
    return guess if len(could_be) == 1 else None, guess, rule.id, could_be, needs


def test_decisions_equal_those_of_a_naive_twin():
    for seed in range(200):
        rules = generated.rule_set(seed)
        for row in generated.rows(rules, seed):
            found = rules.decide(row)
            assert (*found[:3], set(found.could_be), set(found.needs)) == naive_decision(rules, row)


def test_no_filling_in_of_missing_values_overturns_a_label():
    n_fillings = 0
    for seed in range(150):
        rules = generated.rule_set(seed)
        asked = {c.input for rule in rules.rules for c in rule.when if c.test == "missing"}
        edges = {each.name: generated.edge_values(rules, each) for each in rules.inputs}
        for row in generated.rows(rules, seed, 10, missing=0.35):
            decision = rules.decide(row)
            gaps = [name for name, value in row.items() if value is None and name not in asked]
            for values in itertools.islice(itertools.product(*map(edges.get, gaps)), 200):
                filled = rules.decide(row | dict(zip(gaps, values, strict=True)))
                assert filled.best_guess in decision.could_be
                assert decision.undetermined or filled.label == decision.label
                n_fillings += bool(gaps)
    assert n_fillings > 5000


def test_a_missing_value_names_what_to_collect():
    decision = from_text(THYROID).decide({"age": 61, "T3": None, "referral": "ward"})
    assert decision[:7] == (None, "negative", "otherwise", ("sick", "negative"), ("T3",), None, ())


def test_an_unknown_rule_of_the_same_class_leaves_the_label():
    decision = from_text(THYROID).decide({"age": None, "T3": 0.1, "referral": "ward"})
    assert (decision.label, decision.rule, decision.needs) == ("sick", "R2", ("age",))
    assert decision.probabilities is None


def test_probabilities_lean_toward_the_shares_of_the_classes():
    decision = from_text(THYROID).decide({"age": 20, "T3": 0.1, "referral": "ward"})
    assert decision.probabilities["sick"] == pytest.approx((20 + 2 * 182 / 3591) / 22)


def test_problems_name_the_input_and_a_near_key():
    problems = from_text(THYROID).decide({"t3_nmol": 1, "Age": 61, "referral": "home"}).problems
    assert problems == (
        "T3: not given (is it 't3_nmol'?)",
        "age: not given (is it 'Age'?)",
        "referral: 'home' is not a listed level",
    )


@pytest.mark.parametrize(
    ("test", "value", "label"),
    [
        ("below: 0.01", "<0.01", "a"),
        ("below: 0.01", "<=0.01", None),
        ("at_least: 0.01", "<0.01", "b"),
        ("at_most: 0.005", "<0.01", None),
        ("above: 90", ">90", "a"),
        ("above: 90", ">=90", None),
        ("missing: true", ">90", "b"),
        ("missing: true", None, "a"),
        ("missing: true", "garbled", None),
    ],
)
def test_a_test_that_the_value_cannot_settle_is_unknown(test, value, label):
    assert listed("x: {type: number}", ("a", f"x: {{{test}}}")).decide({"x": value}).label == label


def test_shares_come_from_the_other_counts_unless_some_are_withheld():
    row = {"age": 61, "T3": 1, "referral": "ward"}
    bare = THYROID[: THYROID.index("evidence")]
    assert from_text(bare).decide(row) == from_text(THYROID).decide(row)
    hidden = edited("{negative: 0, sick: 20}", "withheld", bare)
    assert from_text(hidden).decide(row).probabilities is None


def test_an_input_that_no_rule_tests_is_not_needed():
    rules = listed("x: {type: number}, z: {type: number}", ("a", "x: {above: 1}"))
    assert rules.decide(pd.Series({"x": 2})).problems == ()


@pytest.mark.parametrize("row", [[1, 2], None, pd.DataFrame({"T3": [1]})])
def test_what_is_not_a_row_is_refused(row):
    with pytest.raises(C45RulesError, match="decide_table"):
        from_text(THYROID).decide(row)


def test_pyyaml_alone_is_enough(tmp_path):
    site = tmp_path / "site"
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", site, ROOT], check=True
    )
    shutil.copytree(Path(yaml.__file__).parent, site / "yaml")
    (tmp_path / "rules.yaml").write_text(THYROID)
    script = (
        "import sys; sys.path.append('site'); import c45rules\n"
        "rules = c45rules.load('rules.yaml'); rules.save('copy.yaml'); str(rules)\n"
        "print(rules.decide({'T3': 0.1}).label)"
    )
    command = [sys.executable, "-I", "-S", "-c", script]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "sick\n"


def test_an_earlier_row_does_not_change_an_answer():
    rules = from_text(THYROID)
    values = itertools.product([None, "", "x", "<0.5", "<5", 0.1, 3], [None, 50, ">80"])
    for t3, age in [*values] * 2:
        row = {"T3": t3, "age": age, "referral": "ward"}
        answer = rules.decide(row)
        assert answer == from_text(THYROID).decide(row)
        (answer.probabilities or {}).clear()


def test_an_answer_does_not_depend_on_the_rows_decided_before():
    for seed in range(100):
        rules = generated.rule_set(seed)
        for row in generated.rows(rules, seed, 20, missing=0.3, as_text=0.3):
            decision = rules.decide(row)
            assert decision == Evaluator(to_document(rules)).decide(row)
            (decision.probabilities or {}).clear()
