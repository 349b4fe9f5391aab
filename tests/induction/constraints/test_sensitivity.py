import pytest

import c45rules
from tests.induction.tables import mixed_table, risk_table


def share_caught(rules, frame, label):
    cases = frame[frame.outcome == label]
    return (rules.decide_table(cases)["best_guess"] == label).mean()


@pytest.mark.parametrize("method", ["compact", "c45"])
def test_the_target_holds_on_new_rows_with_missing_values(method):
    frame, new = mixed_table(0, 1500, noise=0.04), mixed_table(1, 8000, noise=0.04)
    rules = c45rules.learn(frame, "outcome", method=method, min_sensitivity={"c1": 0.95})
    assert 0.93 < share_caught(rules, new, "c1") < 0.99
    assert share_caught(rules, new, "c0") > 0.4


def test_two_targets_are_held_together():
    frame, new = mixed_table(0, 900, 3, missing=0), mixed_table(1, 6000, 3, missing=0)
    rules = c45rules.learn(frame, "outcome", min_sensitivity={"c0": 0.88, "c2": 0.88}, effort=0.3)
    assert min(share_caught(rules, new, label) for label in ("c0", "c2")) > 0.84


def test_says_when_the_cases_are_too_few():
    with pytest.warns(c45rules.Notice, match=r"too few to show a sensitivity of 98\.0%"):
        c45rules.learn(mixed_table(0, 100), "outcome", min_sensitivity={"c1": 0.98}, effort=0.2)


def test_says_when_other_settings_rule_the_target_out():
    settings = {"min_sensitivity": {"c1": 0.9}, "max_rules": 0, "default_class": "c0"}
    with pytest.warns(c45rules.Notice, match="No list was found"):
        c45rules.learn(mixed_table(0), "outcome", effort=0.1, **settings)


@pytest.mark.parametrize("share", [98, 0, "high"])
def test_a_target_must_be_a_share(share):
    with pytest.raises(c45rules.C45RulesError, match="min_sensitivity"):
        c45rules.learn(mixed_table(0), "outcome", min_sensitivity={"c1": share})


def test_a_screen_for_a_rare_outcome_is_short_and_nearly_as_specific_as_the_true_risk():
    rules = c45rules.learn(risk_table(0, 5000)[0], "outcome", min_sensitivity={"yes": 0.9})
    new, risk = risk_table(1, 60_000)
    caught, is_case = share_caught(rules, new, "yes"), new.outcome == "yes"
    best = (risk[~is_case] < risk[is_case].quantile(1 - caught)).mean()
    assert 0.86 < caught < 0.94
    assert share_caught(rules, new, "no") > best - 0.12
    assert rules.n_conditions <= 12


@pytest.mark.parametrize("seed", range(4))
def test_rules_that_flag_everyone_are_never_given_as_a_screen(seed):
    frame = mixed_table(seed, 400, noise=1)
    frame.loc[frame.age.isna(), "outcome"] = "c0"
    with pytest.warns(c45rules.Notice) as notices:
        rules = c45rules.learn(frame[["age", "outcome"]], "outcome", min_sensitivity={"c1": 1})
    assert rules.n_rules == 0 or share_caught(rules, frame.dropna(), "c0") > 0
    assert rules.n_rules or any("every row is called" in str(each.message) for each in notices)
