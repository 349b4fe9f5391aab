import json
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import jsonschema
import pandas as pd
import pytest
import yaml

import c45rules
from c45rules import C45RulesError, Notice, check, load
from c45rules.cli.app import run
from c45rules.rules.document import logic_sha256
from c45rules.rules.file.reader import from_text
from tests.typed import R2, THYROID, edited

HEART = Path(__file__).parents[3] / "examples"
TYPED = """\
examples:  # agreed on the ward
  # the first
  - given: {T3: 0.9, age: 61, referral: ward}
    label: sick
    rule: R1
    note: The index case.
  - given: {T3: ~, age: 61, referral: ward}
    label: null
    needs: [T3]
  - given: {T3: 0.1, age: 30, referral: clinic}
    rule: R2  # very low
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def failures(rules):
    return [each.message for each in check(rules).faults if each.kind == "example"]


def test_typed_examples_load_pass_and_save_with_their_comments():
    rules = from_text(THYROID + TYPED)
    assert check(rules).passed
    assert rules.examples[1]["given"]["T3"] is None
    assert logic_sha256(rules) == logic_sha256(from_text(THYROID))
    for name in ("copy.yaml", "copy.json"):
        rules.save(name)
        assert load(name) == rules
    text = Path("copy.yaml").read_text()
    assert "examples:  # agreed on the ward\n  # the first\n  - given: {T3: 0.9," in text
    assert "rule: R2  # very low" in text
    schema = json.loads(files("c45rules.rules").joinpath("schema.json").read_text())
    jsonschema.validate(yaml.safe_load(text), schema)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("at_most: 1.1", "at_most: 0.8", "1 (T3=0.9 age=61 referral=ward) expects label sick, but"),
        (R2, "", "expects rule R2, but gets otherwise. There is no such rule."),
        ("label: sick", "label: sik", "There is no such label. Did you mean 'sick'?"),
        ("label: null", "label: sick", "expects label sick, but gets null."),
        ("{T3: 0.9, age", "{T3: 0.9, agee", "'agee', which is not among the inputs. Did you mean"),
        ("61, referral: ward}", "61, referral: wrad}", "'wrad' is not a listed level"),
        ("needs: [T3]", "needs: age", "expects needs age, but gets T3."),
        ("rule: R1\n", "band: high\n", "expects band high, but gets null."),
    ],
)
def test_an_example_that_no_longer_holds_fails_check(old, new, words):
    Path("rules.yaml").write_text(edited(old, new, THYROID + TYPED))
    assert words in failures("rules.yaml")[0]
    assert run(["check", "rules.yaml"]) == 1


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("{given: {T3: 1}, lable: sick}", "Did you mean 'label'"),
        ("{given: {T3: 1}, note: x}", "an answer such as label"),
        ("{given: [1], label: sick}", "needs given"),
        ("sick", "An example must be"),
    ],
)
def test_a_wrong_shape_is_refused_with_its_line(entry, words):
    with pytest.raises(C45RulesError, match=f"line {THYROID.count('\n') + 2}: .*{words}"):
        from_text(f"{THYROID}examples:\n  - {entry}\n")


def test_levels_and_classes_that_look_like_other_types_keep_their_spelling():
    rules = from_text(
        "format: c45rules/1\ntarget: {name: y, classes: [true, 1.10]}\n"
        "inputs: {icd: {type: category, levels: [250.1, 250.10]}}\n"
        "groups: [{then: true, rules: [{id: 1, when: {icd: {in: [250.1]}}}]}]\n"
        "otherwise: {then: 1.10}\n"
        "examples:\n- {given: {icd: 250.1}, label: true, rule: 1}\n"
        "- {given: {icd: 250.10}, label: 1.10}"
    )
    rules.save("copy.yaml")
    assert check(rules).passed
    assert check("copy.yaml").passed


def test_examples_outlive_recounting_and_learning_but_are_not_published():
    data = pd.read_csv(HEART / "heart.csv")
    typed = {"given": {"vessels": 2, "st_slope": "flat"}, "rule": "otherwise", "note": "bed 12"}
    rules = replace(load(HEART / "heart.yaml"), examples=[typed])
    site = data.rename(columns={"vessels": "ca"})
    recounted = c45rules.recount(rules, site[:150], {"vessels": "ca"})
    assert recounted.examples == rules.examples
    assert check(recounted).passed
    learned = c45rules.learn(data, "disease", start_from=rules, max_rules=2)
    assert learned.examples == rules.examples
    with pytest.warns(Notice, match="Examples are left out"):
        assert c45rules.release(rules, data).examples == ()
    for to in ("python", "sql", "pmml", "dmn"):
        assert "bed 12" not in c45rules.export_rules(rules, to)
    assert "bed 12" not in c45rules.export_rules(rules, "json", columns={"vessels": "ca"})
    assert "bed 12" not in c45rules.report(rules, data).html
