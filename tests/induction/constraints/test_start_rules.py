import warnings

import pytest
import yaml

import c45rules
from tests.induction.tables import error_rate, planted_table, risk_table

PUBLISHED = """
format: c45rules/1
about: {name: Published rule}
target: {name: outcome, classes: [no, yes]}
inputs:
  age: {type: number, unit: years, valid: [0, 120]}
  pressure: {type: number}
  other: {type: number}
  ward: {type: category, levels: [a, b, c, d, e]}
groups:
  - then: yes
    rules:
      - {id: shock, locked: true, when: {pressure: {below: 83.25}}, note: From the guideline.}
      - {id: whim, when: {other: {above: 0.6}, ward: {in: [b]}}}
      - {id: R1, locked: true, when: {age: {at_least: 87}, ward: {not_in: [e]}}}
otherwise: {then: no}
"""


@pytest.fixture
def published(tmp_path):
    (path := tmp_path / "published.yaml").write_text(PUBLISHED)
    return path


@pytest.mark.parametrize(
    ("seed", "settings"),
    list(
        enumerate(
            [
                {},
                {"min_sensitivity": {"yes": 0.9}},
                {"max_rules": 2},
                {"max_inputs": 4, "round_to": {"marker": 0.5}},
                {"method": "c45", "missing_tests": True},
                {"directions": {"marker": "up"}, "miss_cost": {"yes": 8}},
            ]
        )
    ),
)
def test_locked_rules_stay_as_they_are_and_still_decide(published, tmp_path, seed, settings):
    frame, trace = risk_table(seed, 3000, -2)[0], tmp_path / "trace.yaml"
    rules = c45rules.learn(frame, "outcome", start_from=published, trace=trace, **settings)
    rules.save(tmp_path / "new.yaml")
    before, after = (
        [(rule.id, rule.when, rule.note) for rule in c45rules.load(path).rules if rule.locked]
        for path in (published, tmp_path / "new.yaml")
    )
    assert after == before
    flagged = frame[(frame.pressure < 83.25) | (frame.age >= 87)]
    assert (rules.decide_table(flagged).label == "yes").all()
    assert "whim" not in [rule.id for rule in rules.rules]
    assert rules.n_rules > 2 or {"max_rules", "max_inputs"} & settings.keys()
    assert (rules.about["name"], rules.inputs_by_name["age"].unit) == ("Published rule", "years")
    assert "start_from" in rules.evidence.learned_with
    assert len(yaml.safe_load(trace.read_text())["rules"]) == rules.n_rules


def test_a_list_from_another_site_is_mended():
    there = planted_table(0, 3000)
    there["x0"] += 0.1
    old = c45rules.learn(there, "outcome")
    new = c45rules.learn(planted_table(1, 3000), "outcome", start_from=old)
    test = planted_table(2, 5000, noise=0)
    assert error_rate(new, test) < 0.015 < error_rate(old, test)


def test_validate_and_the_estimator_start_from_it_too(published):
    frame = risk_table(0, 400, -1)[0]
    settings = {"start_from": str(published), "max_rules": 2}
    with warnings.catch_warnings(action="ignore", category=c45rules.Notice):
        found = c45rules.validate(frame, "outcome", folds=3, repeats=1, **settings)
    model = c45rules.RuleClassifier(**settings).fit(frame.drop(columns="outcome"), frame.outcome)
    assert found.mean_conditions == model.rules_.n_conditions == 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_rules": 1, "max_inputs": 2}, r"max_rules=1 \(they need 2\) and max_inputs=2"),
        ({"round_to": {"pressure": 5}}, "shock of start_from cuts 'pressure' at 83.25"),
        ({"directions": {"pressure": "up"}}, "conflict with directions.*shock: raising pressure"),
        ({"ignore": ["age"]}, "R1 of start_from tests 'age'"),
        ({"class_order": ["no", "yes"]}, "conflict with class_order"),
    ],
)
def test_conflicts_are_named(published, settings, message):
    with pytest.raises(c45rules.C45RulesError, match=message):
        c45rules.learn(risk_table(0, 500, -1)[0], "outcome", start_from=published, **settings)


def test_no_rule_of_another_class_goes_above_a_locked_one(published):
    first = "groups:\n  - {then: no, rules: [{id: calm, when: {other: {below: 0.1}}}]}\n"
    published.write_text(PUBLISHED.replace("groups:\n", first))
    frame = risk_table(0, 1000, -2)[0]
    rules = c45rules.learn(frame, "outcome", start_from=published)
    assert (rules.decide_table(frame[frame.age >= 87]).label == "yes").all()


def test_a_target_that_locked_rules_put_out_of_reach_names_them(published):
    published.write_text(PUBLISHED.replace("- then: yes", "- then: no"))
    frame = risk_table(0, 1000, -1)[0]
    with pytest.warns(c45rules.Notice, match="min_sensitivity.*within start_from"):
        c45rules.learn(frame, "outcome", start_from=published, min_sensitivity={"yes": 0.99})


def test_relearning_mentions_constraints_that_are_not_given_again():
    frame = risk_table(0, 500, -1)[0]
    old = c45rules.learn(frame, "outcome", directions={"age": "up"})
    with pytest.warns(c45rules.Notice, match="learned with directions"):
        c45rules.learn(frame, "outcome", start_from=old)
