from dataclasses import replace

import pandas as pd
import pytest

import c45rules
from c45rules import Condition, Input
from c45rules.rules.document import logic_sha256
from c45rules.rules.text.phrases import predicate_words
from c45rules.rules.text.summary import STALE
from tests.support import ROOT

ALARMS = """\
format: c45rules/1
target: {name: injury, classes: [no, yes], row_name: child/children, outcome_name: an injury}
inputs:
  GCS: {type: number, description: Glasgow Coma Scale}
  belt: {type: category, levels: [absent, present]}
groups:
  - then: yes
    rules:
      - {when: {GCS: {below: 14}}, cases: {no: 15, yes: 5}}
      - {when: {belt: {not_in: [absent]}}, cases: {no: 27, yes: 3}}
otherwise: {then: no, cases: {no: 139, yes: 1}, undetermined: {no: 9, yes: 1}}
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "r.yaml").write_text(text)
        return c45rules.load(tmp_path / "r.yaml")

    return load


def test_alarms_read_in_the_files_own_words(load):
    rules = load(ALARMS)
    lead = "The rules catch 8 of 10 cases (80.0%) and miss 2. They flag 50 of 200 children (25.0%)."
    assert str(rules).startswith(f"{lead} Cases had an injury: injury is yes.")
    for shown in (str(rules), rules._repr_html_()):
        assert lead in shown
        assert "If any of these is true, then yes:" in shown
        assert "Glasgow Coma Scale (GCS) is below 14" in shown
        assert "belt is present" in shown
        assert "20 children, 5 (25.0%) had an injury" in shown


def test_the_words_are_no_part_of_the_logic(load):
    plain = ALARMS.replace(", row_name: child/children, outcome_name: an injury", "")
    assert logic_sha256(load(plain)) == logic_sha256(load(ALARMS))
    assert "20 rows, 5 (25.0%) had the outcome" in str(load(plain))


@pytest.mark.parametrize(
    ("old", "new", "opening"),
    [
        ("{no: 15, yes: 5}", "withheld", "Some counts are withheld"),
        (", cases: {no: 15, yes: 5}", "", "The rules have not all been counted"),
        ("otherwise:", "evidence: {logic_sha256: old}\notherwise:", STALE),
        ("then: yes", "then: no", "The rules flag none of the 200 children"),
    ],
)
def test_the_opening_says_why_nothing_is_caught(load, old, new, opening):
    assert str(load(ALARMS.replace(old, new))).startswith(opening)


def test_a_list_that_flags_nobody_gives_its_risks(load):
    shown = str(load(ALARMS.replace("then: yes", "then: no")))
    assert "They only give a risk: 0.7% to 25.0%." in shown
    assert "any of" not in shown


def test_bands_are_totalled_and_keep_their_rules_apart(load):
    text = ALARMS.replace("{when: {GCS", "{band: high, when: {GCS")
    text = text.replace("{when: {belt", "{band: low, when: {belt")
    shown = str(load(text.replace("{then: no,", "{then: no, band: low,")))
    assert "Band low: 170 children, 4 (2.4%) had an injury" in shown
    assert "then yes, band high" in shown
    assert "any of" not in shown


def test_among_many_classes_a_rule_counts_its_own(load):
    shown = str(load(ALARMS.replace("[no, yes]", "[no, yes, unsure]")))
    assert shown.startswith("The rules are right for 156 of 200 children (78.0%).")
    assert "20 children, 5 (25.0%) were yes" in shown


@pytest.mark.parametrize(
    ("refused", "words"), [("a", "not a"), ("ab", "c or d"), ("abc", "d"), ("d", "not d")]
)
def test_accepted_levels_are_named_where_that_is_as_short(refused, words):
    declared = Input("x", "category", tuple("abcd"))
    assert predicate_words(Condition("x", "not_in", tuple(refused)), declared) == words


def test_learn_takes_the_words_and_leads_as_evaluate_does():
    frame = pd.read_csv(ROOT / "examples/heart.csv")
    words = {"row_name": "patients", "outcome_name": "disease"}
    rules = c45rules.learn(frame, "disease", descriptions={"vessels": "Vessels seen"}, **words)
    flagged = rules.decide_table(frame).best_guess == "present"
    caught = (flagged & (frame.disease == "present")).sum()
    lead = str(rules).splitlines()[0]
    assert f"catch {caught} of 139 cases" in lead
    assert f"flag {flagged.sum()} of 303 patients" in lead
    assert "Vessels seen (vessels) is" in str(rules)
    assert next(iter(c45rules.evaluate(rules, frame).sections().values())).blocks[0].words == lead
    assert not words.keys() & rules.evidence.learned_with.keys()
    again = c45rules.learn(frame, "disease", start_from=replace(rules, groups=()))
    assert again.target == rules.target
