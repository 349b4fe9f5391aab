import json
from dataclasses import astuple, replace

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import binomtest, norm
from sklearn import metrics

from c45rules import C45RulesError, Otherwise, evaluate, recount
from c45rules.batch.decisions import answer, probabilities
from tests import generated
from tests.audit.patients import TYPED, patients, typed_rules


@pytest.fixture(scope="module")
def rules():
    return recount(typed_rules(), patients())


@pytest.fixture(scope="module")
def new_rows():
    return patients(500, seed=1)


def exact(hits):
    hits = np.asarray(hits, bool)
    interval = binomtest(int(hits.sum()), len(hits)).proportion_ci()
    return pytest.approx((hits.mean(), interval.low, interval.high), abs=1e-9)


def assert_rates(rates, is_case, flagged):
    assert astuple(rates.sensitivity) == exact(flagged[is_case])
    assert astuple(rates.specificity) == exact(~flagged[~is_case])
    assert astuple(rates.ppv) == exact(is_case[flagged])
    assert astuple(rates.npv) == exact(~is_case[~flagged])
    ratios = metrics.class_likelihood_ratios(is_case, flagged)
    assert (rates.lr_positive.value, rates.lr_negative.value) == pytest.approx(tuple(ratios))


def test_rates_equal_scipys_and_scikit_learns(rules, new_rows):
    found, answers = evaluate(rules, new_rows), rules.decide_table(new_rows)
    actual, guess = new_rows.status.to_numpy(str), answers.best_guess.to_numpy(str)
    assert found.positive == "sick"
    assert_rates(found.of("sick"), actual == "sick", guess == "sick")
    assert astuple(found.accuracy) == exact(actual == guess)
    assert found.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(actual, guess))
    matrix = metrics.confusion_matrix(actual, guess, labels=found.classes)
    assert found.confusion == [[*row, 0] for row in matrix.tolist()]


def test_undetermined_rows_are_counted_every_way(rules, new_rows):
    found, answers = evaluate(rules, new_rows), rules.decide_table(new_rows)
    is_case, unknown = (new_rows.status == "sick").to_numpy(), answers.label.isna().to_numpy()
    flagged = (answers.best_guess == "sick").to_numpy(bool)
    sick = found.of("sick")
    assert unknown.sum() > 20
    assert astuple(found.undetermined) == exact(unknown)
    assert_rates(sick.undetermined_as_positive, is_case, flagged | unknown)
    assert_rates(sick.undetermined_as_negative, is_case, flagged & ~unknown)
    assert_rates(sick.undetermined_left_out, is_case[~unknown], flagged[~unknown])
    assert found.missing == new_rows[["temp", "age"]].isna().sum().to_dict()


def test_risk_figures_equal_scikit_learns(rules, new_rows):
    found = evaluate(rules, new_rows)
    sick, is_case = found.of("sick"), (new_rows.status == "sick").to_numpy()
    risk = probabilities(rules, answer(rules, new_rows))[:, 1]
    assert sick.auroc.value == found.auroc == pytest.approx(metrics.roc_auc_score(is_case, risk))
    assert found.brier == pytest.approx(metrics.brier_score_loss(is_case, risk))
    assert sum(band.rows * band.stated for band in sick.calibration) == pytest.approx(risk.sum())

    flagged = (rules.decide_table(new_rows).best_guess == "sick").to_numpy(bool)
    for threshold, *benefits in zip(*astuple(sick.net_benefit), strict=True):
        worth = np.where(is_case, 1, -threshold / (1 - threshold))
        policies = (flagged, risk >= threshold, True)
        assert benefits == pytest.approx([np.mean(worth * acted) for acted in policies])


def test_auroc_interval_is_delongs(rules, new_rows):
    is_case = (new_rows.status == "sick").to_numpy()
    risk = probabilities(rules, answer(rules, new_rows))[:, 1]
    wins = (np.sign(risk[is_case, None] - risk[~is_case]) + 1) / 2
    area = wins.mean()
    variance = sum(wins.mean(axis).var(ddof=1) / len(wins.mean(axis)) for axis in (0, 1))
    reach = norm.ppf(0.975) * variance**0.5 / (area * (1 - area))
    expected = (area, expit(logit(area) - reach), expit(logit(area) + reach))
    assert astuple(evaluate(rules, new_rows).of("sick").auroc) == pytest.approx(expected)


def test_each_rule_in_position_and_alone(rules, new_rows):
    second = evaluate(rules, new_rows).rules[1]
    is_case = new_rows.status == "sick"
    alone = (new_rows.age >= 70) & (new_rows.ward == "icu")
    in_position = alone & ~(new_rows.temp > 38)
    assert second.cases == [(in_position & ~is_case).sum(), (in_position & is_case).sum()]
    assert second.cases_alone == [(alone & ~is_case).sum(), (alone & is_case).sum()]
    assert astuple(second.observed) == exact(is_case[in_position])
    assert (
        second.stated == rules.decide({"temp": 37, "age": 80, "ward": "icu"}).probabilities["sick"]
    )


@pytest.mark.parametrize("seed", range(25))
def test_any_classes_agree_with_deciding_row_by_row(seed):
    rules = generated.rule_set(seed)
    classes, rows = list(rules.target.classes), generated.rows(rules, seed, 80)
    y = np.random.default_rng(seed).integers(len(classes), size=len(rows))
    frame = pd.DataFrame(rows, dtype=object).assign(
        **{rules.target.name: [classes[at] for at in y]}
    )
    found = evaluate(rules, frame)

    guesses = [[*classes, None].index(rules.decide(row).best_guess) for row in rows]
    matrix = metrics.confusion_matrix(y, guesses, labels=range(len(classes) + 1))
    assert found.confusion == matrix[:-1].tolist()
    risks = probabilities(rules, answer(rules, frame))
    scores = risks[:, 1] if len(classes) == 2 else risks
    assert found.auroc == pytest.approx(metrics.roc_auc_score(y, scores, multi_class="ovr"))
    assert found.brier == pytest.approx(
        ((risks - np.eye(len(classes))[y]) ** 2).sum(axis=1).mean() / (1 + (len(classes) == 2))
    )
    assert json.loads(found.to_json())["classes"] == classes
    assert all(line.isprintable() for line in str(found).split("\n"))
    assert "<b>" not in found._repr_html_()


def test_subgroups_equal_evaluating_each_apart(rules, new_rows):
    rows = new_rows.assign(site=new_rows.site.mask(new_rows.index < 30))
    found = evaluate(rules, rows, by=["site", "ward"])
    levels = [each.level for each in found.subgroups]
    assert levels == ["north", "south", None, "day", "icu", "long"]
    apart = evaluate(rules, rows[rows.site == "south"])
    assert found.subgroups[1].accuracy == apart.accuracy
    assert found.subgroups[1].by_class[1].lr_negative == apart.of("sick").lr_negative
    assert found.subgroups[2].rows == 30


def test_a_column_named_twice_gets_two_tables(rules, new_rows):
    found = evaluate(rules, new_rows, by=["age:40", "age:65", "temp:38"])
    tables = found.sections()["subgroups"].blocks
    assert [each.header[0] for each in tables] == ["age:40", "age:65", "temp"]


def test_each_rule_has_the_rows_that_the_file_counts(rules):
    found = evaluate(rules, patients())
    assert [each.cases for each in found.rules] == [[*each.values()] for each in rules.counts]


def test_subgroups_merge_slips_of_spelling_but_not_genotypes(rules):
    rows = patients(60).assign(
        sex=["Male", "Male", "male ", "MALE", "NA", ""] * 10, gene=["AA", "Aa", "aa"] * 20
    )
    found = evaluate(rules, rows, by=["sex", "gene"])
    sizes = [(each.level, each.rows) for each in found.subgroups]
    assert sizes == [("Male", 40), (None, 20), ("AA", 20), ("Aa", 20), ("aa", 20)]


def test_a_sensitivity_target_leads_and_is_checked(rules, new_rows):
    def aiming(goals):
        evidence = replace(rules.evidence, learned_with={"min_sensitivity": goals})
        return evaluate(replace(rules, evidence=evidence), new_rows, new_patients=True)

    assert "aim was a sensitivity of 99.0% for sick" in aiming({"sick": 0.99}).notes[0]
    assert (aiming({"well": 0.5}).positive, aiming({"well": 0.5}).notes) == ("well", [])
    assert aiming({"renamed since": 0.99}).positive == "sick"


def test_a_file_and_dask_partitions_give_the_figures_of_the_frame(rules, new_rows, tmp_path):
    new_rows.to_csv(tmp_path / "rows.csv", index=False)
    expected = evaluate(rules, new_rows, by=["site", "age"]).to_dict()
    for data in (tmp_path / "rows.csv", dd.from_pandas(new_rows, npartitions=11)):
        assert evaluate(rules, data, by=["site", "age"]).to_dict() == expected


def test_another_sites_column_names(rules, new_rows):
    renamed = new_rows.rename(columns={"temp": "T", "status": "dx"})
    found = evaluate(rules, renamed, columns={"temp": "T", "status": "dx"})
    assert found == evaluate(rules, new_rows)


def test_the_training_table_is_recognised(rules, new_rows):
    shuffled = evaluate(rules, patients().sample(frac=1, random_state=0))
    assert shuffled.training_table == "yes"
    assert "optimistic" in str(shuffled)
    assert evaluate(rules, new_rows).training_table == "unknown"
    assert evaluate(rules, new_rows, new_patients=True).training_table == "no"
    assert "optimistic" not in str(evaluate(rules, new_rows, new_patients=True))
    assert evaluate(typed_rules(), new_rows).training_table == "unknown"

    first = replace(rules.groups[0], rules=rules.rules[:1])
    struck = replace(rules, groups=(first,), inputs=rules.inputs[:1])
    assert evaluate(struck, patients()).training_table == "probably"


def test_no_probabilities_come_from_absent_or_stale_counts(rules, new_rows):
    stale = replace(rules, groups=rules.groups[:1])
    for each, reason in ((typed_rules(), "not in the rule file"), (stale, "edited after")):
        found = evaluate(each, new_rows, new_patients=True)
        assert (found.auroc, found.brier, found.of("sick").net_benefit.risks) == (None, None, None)
        assert all(rule.stated is None for rule in found.rules)
        assert reason in found.notes[0]
        assert found.accuracy == evaluate(rules, new_rows).accuracy


def test_no_answer_is_an_error_and_flags_nothing(new_rows):
    found = evaluate(replace(typed_rules(), otherwise=Otherwise(None)), new_rows)
    unanswered = sum(sum(each.cases) for each in found.rules[-2:])
    assert sum(row[-1] for row in found.confusion) == unanswered > 0
    assert found.accuracy.value == (found.confusion[0][0] + found.confusion[1][1]) / 500
    assert "(no answer)" in str(found)


def test_a_class_without_rows_has_no_sensitivity(rules, new_rows):
    found = evaluate(rules, new_rows[new_rows.status == "well"])
    assert found.positive == "sick"
    assert found.of("sick").sensitivity.value is found.auroc is None
    assert found.balanced_accuracy == found.of("sick").specificity.value
    assert "No row is of class sick" in str(found)


def test_rows_without_a_target_and_unusable_values_are_told(rules, new_rows):
    rows = new_rows.assign(status=new_rows.status.mask(new_rows.index < 7))
    rows.loc[10:12, "temp"] = 99.5
    found = evaluate(rules, rows, new_patients=True)
    assert (found.rows, found.rows_without_target, found.unusable) == (493, 7, {"temp": 3})
    assert len(found.notes) == 2


def test_the_positive_class(new_rows):
    alarms = typed_rules(TYPED.replace("then: well\n", "then: sick\n"))
    mostly_sick = pd.concat([new_rows[new_rows.status == "sick"], new_rows.head(100)])
    assert evaluate(alarms, mostly_sick).positive == "sick"
    assert evaluate(alarms, new_rows, positive="WELL").positive == "well"


@pytest.mark.parametrize(
    ("change", "keywords", "message"),
    [
        ({"status": "unsure"}, {}, "unsure"),
        ({"status": None}, {}, "No row has a value of 'status'"),
        ({}, {"by": "sit"}, "'site'"),
        ({}, {"positive": "sik"}, "Did you mean 'sick'"),
        ({"patient": range(600)}, {"by": "patient"}, "over 500 values"),
    ],
)
def test_mistakes_are_named(rules, change, keywords, message):
    with pytest.raises(C45RulesError, match=message):
        evaluate(rules, patients().assign(**change), **keywords)
