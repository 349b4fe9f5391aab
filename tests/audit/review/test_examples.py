import json
from dataclasses import replace
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path

import jsonschema
import pandas as pd
import pytest
import yaml

import c45rules
from c45rules import C45RulesError, Notice, check, examples, load
from c45rules.cli.app import run
from c45rules.rules.document import logic_sha256
from c45rules.rules.file.reader import from_text
from tests import generated
from tests.typed import R2, THYROID, edited, listed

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
FLIPPED = {"above": "at_least", "at_least": "above", "below": "at_most", "at_most": "below"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def failures(rules):
    return [each.message for each in check(rules).faults if each.kind == "example"]


def with_condition(rules, old, new, rule_id):
    def changed(rule):
        when = [new if each is old else each for each in rule.when]
        return replace(rule, when=when) if rule.id == rule_id else rule

    groups = [replace(group, rules=list(map(changed, group.rules))) for group in rules.groups]
    return replace(rules, groups=groups)


def mutants(rules):
    """Each threshold moved near and far, or made strict or not; each level added or struck."""
    for rule in rules.rules:
        for old in rule.when:
            declared = rules.inputs_by_name[old.input]
            if old.test == "missing":
                changes = [{"value": not old.value}]
            elif old.test not in FLIPPED:
                levels = declared.levels or (False, True)
                changes = [{"value": set(old.value) ^ {level}} for level in levels]
            else:
                unit = timedelta(1) if isinstance(old.value, date) else 0.1
                moved = declared.levels or [old.value + by * unit for by in (-900, -1, 1, 900)]
                changes = [{"test": FLIPPED[old.test]}, *({"value": each} for each in moved)]
            for change in changes:
                try:
                    yield with_condition(rules, old, replace(old, **change), rule.id)
                except C45RulesError:  # no level or value is left
                    continue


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


def test_the_proposed_values_are_on_and_beside_each_threshold():
    rules = listed("x: {type: number}", ("a", "x: {above: 1.5, at_most: 40}"))
    found = {each["given"]["x"]: each["label"] for each in examples(rules).examples}
    assert found == {1.5: "b", 1.51: "a", 40: "a", 40.01: "b", None: None}


def test_a_threshold_that_an_earlier_rule_hides_is_tested_further_out():
    rules = examples(
        listed("x: {type: number}", ("a", "x: {above: 3, at_most: 5}"), ("c", "x: {above: 5}"))
    )
    old = rules.rules[1].when[0]
    assert failures(with_condition(rules, old, replace(old, value=2), "R2"))


@pytest.mark.parametrize("source", [THYROID, (HEART / "heart.yaml").read_text()])
def test_every_mutation_of_a_sound_file_fails_check(source):
    rules = examples(from_text(source))
    assert check(rules).passed
    ids = {rule.id for rule in rules.rules}
    assert {each["rule"] for each in rules.examples} == {*ids, "otherwise"}
    assert examples(rules) == rules
    changed = list(mutants(rules))
    assert len(changed) > 15
    assert all(map(failures, changed))


@pytest.mark.parametrize("seed", range(25))
def test_a_mutation_that_moves_a_complete_row_to_another_rule_fails_check(seed):
    rules = examples(generated.rule_set(seed, missing_tests=False, n_rules=seed % 5))
    rules.save("copy.yaml")
    assert not failures("copy.yaml")
    for mutant in mutants(rules):
        if not failures(mutant):
            rows = generated.rows(mutant, seed, missing=0, faulty=0)
            rows = [row for row in rows if not rules.decide(row).problems]
            assert [rules.decide(row).rule for row in rows] == [
                mutant.decide(row).rule for row in rows
            ]


@pytest.mark.parametrize("seed", range(12))
def test_predict_reproduces_the_table(seed):
    name = ["t.csv", "t.parquet", "t.jsonl"][seed % 3]
    generated.rule_set(seed, hostile=name != "t.csv").save("rules.yaml")
    assert run(["examples", "rules.yaml", "-o", name]) == 0
    assert run(["predict", "rules.yaml", name, "--carry-all", "-o", "out.csv"]) == 0
    table = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    for key in ("label", "rule", "needs"):
        assert table[key].tolist() == table[f"expected_{key}"].tolist()


def test_the_table_has_no_typed_example_and_no_output_replaces_other_work():
    Path("rules.yaml").write_text(THYROID + TYPED)
    Path("mine.csv").write_text("a,b\n1,2\n")
    statuses = [
        run(["examples", "rules.yaml", "-o", name])
        for name in ("t.csv", "t.csv", "more.yaml", "more.yaml", "rules.yaml", "mine.csv", "t.doc")
    ]
    assert statuses == [0, 0, 0, 0, 2, 2, 2]
    assert 61 not in pd.read_csv("t.csv")["age"].tolist()
    assert load("more.yaml").examples[:3] == load("rules.yaml").examples
    assert "# very low" in Path("more.yaml").read_text()


def test_examples_outlive_recounting_and_learning_but_are_not_published():
    data = pd.read_csv(HEART / "heart.csv")
    typed = {"given": {"vessels": 0, "thallium_scan": "normal"}, "rule": "R1", "note": "bed 12"}
    rules = examples(replace(load(HEART / "heart.yaml"), examples=[typed]))
    site = data.rename(columns={"vessels": "ca"})
    recounted = c45rules.recount(rules, site[:150], {"vessels": "ca"})
    assert recounted.examples == rules.examples
    assert check(recounted).passed
    with pytest.warns(Notice, match="give it again"):
        learned = c45rules.learn(data, "disease", start_from=rules, max_rules=2)
    assert learned.examples == rules.examples
    with pytest.warns(Notice, match="Examples are left out"):
        assert c45rules.release(rules, data).examples == ()
    for to in ("python", "sql", "pmml", "dmn"):
        assert "bed 12" not in c45rules.export_rules(rules, to)
    assert "bed 12" not in c45rules.export_rules(rules, "json", columns={"vessels": "ca"})
    assert "bed 12" not in c45rules.report(rules, data).html
