from dataclasses import astuple
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from statsmodels.stats.contingency_tables import mcnemar

from c45rules import C45RulesError, evaluate, learn, recount, validate
from c45rules.audit.page.saved_validation import as_validation
from c45rules.data.resampling import assign_folds, random_stream
from c45rules.rules.file.reader import from_text
from tests.audit.patients import TYPED, patients, typed_rules

HEART = Path(__file__).parents[2] / "examples" / "heart.csv"
QUICK = {"folds": 3, "repeats": 2, "size_curve": False}
VESSELS = """
format: c45rules/1
target: {name: disease, classes: [absent, present]}
inputs: {vessels: {type: number}}
groups:
  - then: present
    rules:
      - when: {vessels: {above: 2}}
      - when: {vessels: {above: 1}}
      - when: {vessels: {above: 0}}
otherwise: {then: absent}
"""


def flags(rules, rows):
    return (rules.decide_table(rows).best_guess == "sick").to_numpy()


def test_delong_equals_proc():
    # From pROC 1.19.1: roc.test(roc(y, vessels), roc(y, st_depression), method = "delong").
    rows = pd.read_csv(HEART).dropna(subset="vessels")
    rules = recount(from_text(VESSELS), rows)
    found = evaluate(rules, rows, comparator="st_depression", positive="present").comparison.auroc
    assert (found.rules, found.comparator, *astuple(found.difference)[1:], found.p_value) == (
        pytest.approx((0.7504275812, 0.7349221352, -0.0575381788, 0.0885490709, 0.6773702538))
    )


def test_mcnemar_equals_statsmodels(tmp_path):
    rows, rules = patients(), typed_rules()
    other = typed_rules(TYPED.replace("above: 38", "above: 37.8").replace("[icu]", "[day]"))
    other.save(tmp_path / "other.yaml")
    found = evaluate(rules, rows, comparator=str(tmp_path / "other.yaml")).comparison
    is_case, ours, theirs = (
        (rows.status == "sick").to_numpy(),
        flags(rules, rows),
        flags(other, rows),
    )
    assert found.missed == ((is_case & ~ours).sum(), (is_case & ~theirs).sum())
    assert found.flagged == (ours.sum(), theirs.sum())
    for pair, side in ((found.sensitivity, is_case), (found.specificity, ~is_case)):
        table = pd.crosstab((ours == is_case)[side], (theirs == is_case)[side]).to_numpy()
        assert pair.p_value == pytest.approx(mcnemar(table, exact=True).pvalue)
        # Bonett and Price (2012), equation 2.
        n = side.sum()
        wins, losses = (table[1, 0] + 1) / (n + 2), (table[0, 1] + 1) / (n + 2)
        reach = 1.959964 * np.sqrt((wins + losses - (wins - losses) ** 2) / (n + 2))
        assert astuple(pair.difference) == pytest.approx(
            ((table[1, 0] - table[0, 1]) / n, wins - losses - reach, wins - losses + reach),
            abs=1e-7,
        )


def test_a_score_is_cut_at_the_rules_sensitivity_in_any_source(tmp_path):
    rows, rules = patients(), typed_rules()
    rows["score"] = rows.temp + np.random.default_rng(0).normal(0, 0.3, len(rows)).round(4)
    known = rows.dropna(subset="score")
    caught = (flags(rules, known) & (known.status == "sick")).sum()
    cut_off = known.score[known.status == "sick"].nlargest(caught).min()
    rows.to_csv(tmp_path / "rows.csv", index=False)
    for source in (rows, tmp_path / "rows.csv", dd.from_pandas(rows, 3)):
        found = evaluate(rules, source, comparator="score").comparison
        assert found.cut_off == pytest.approx(cut_off)
        assert found.missed[0] == found.missed[1]
        assert found.flagged[1] == (known.score >= cut_off).sum()
        assert found.rows_without_score == len(rows) - len(known)


def test_a_missing_code_is_no_score(tmp_path):
    rows = patients(300, missing=0)
    rows["score"] = (rows.temp + 0.5).mask(rows.index < 30, -999)
    rows.to_csv(path := tmp_path / "rows.csv", index=False, sep=";", decimal=",")
    mapping = {"score": {"missing_codes": [-999]}}
    for found in (
        evaluate(typed_rules(), path, comparator="score", columns=mapping),
        validate(path, "status", comparator="score", missing_codes={"*": -999}, **QUICK),
    ):
        assert found.comparison.rows_without_score == 30
        assert "catches as many cases" in " ".join(str(found).split())


def test_a_pipeline_gets_the_columns_that_it_was_fitted_to():
    rows = pd.read_csv(HEART)
    inputs = make_column_transformer(
        (OneHotEncoder(), ["thallium_scan", "sex"]), ("passthrough", ["st_depression"])
    )
    model = make_pipeline(inputs, LogisticRegression()).fit(rows.iloc[:, :-1], rows.disease)
    scores = rows.assign(p=model.predict_proba(rows.iloc[:, :-1])[:, 1])
    settings = QUICK | {"repeats": 1, "positive": "present", "ignore": ["st_depression"]}
    expected = validate(scores, "disease", comparator="p", **settings).comparison.auroc
    for source in (rows, HEART):
        found = validate(source, "disease", comparator=model, **settings).comparison.auroc
        assert found.comparator == pytest.approx(expected.comparator)
    found = evaluate(recount(from_text(VESSELS), rows), HEART, comparator=model).comparison.auroc
    assert found.comparator == pytest.approx(roc_auc_score(rows.disease, scores.p))


def test_a_score_that_falls_with_the_risk_is_noticed_without_counts():
    rows = patients(missing=0)
    for sign in (1, -1):
        found = evaluate(typed_rules(), rows.assign(score=sign * rows.temp), comparator="score")
        assert ("negate" in str(found)) == (sign < 0)


def test_a_score_that_says_nothing_is_not_called_more_sensitive():
    found = evaluate(typed_rules(), patients().assign(score=-np.inf), comparator="score")
    assert found.to_dict()["comparison"]["missed"][1] == 0
    words, grid = found.sections()["comparison"].blocks
    assert ("Tied scores" in words.words, grid.rows[0][-1]) == (True, "matched")


def test_a_column_of_two_values_is_a_flag_already():
    rows = patients(missing=0)
    for no, yes in ((0, 1), ("no", "yes")):
        old = np.where(rows.temp > 39, yes, no)
        found = evaluate(typed_rules(), rows.assign(old=old), comparator="old").comparison
        assert found.flagged[1] == (rows.temp > 39).sum()


def test_a_model_is_compared_as_its_scores_are(tmp_path):
    rows = patients(missing=0)
    rules = recount(typed_rules(), rows)
    model = LogisticRegression().fit(rows[["age", "temp"]], rows.status)
    scores = model.predict_proba(rows[["age", "temp"]])[:, 0]
    rows.to_csv(tmp_path / "rows.csv", index=False)
    found = evaluate(rules, tmp_path / "rows.csv", comparator=model).comparison
    assert found.auroc.comparator == pytest.approx(roc_auc_score(rows.status == "sick", scores))
    assert found.missed == evaluate(rules, rows.assign(p=scores), comparator="p").comparison.missed


@pytest.mark.parametrize(
    ("comparator", "words"),
    [
        ("ward", "must hold numbers"),
        ("tmep", "Did you mean 'temp'"),
        ("absent.yaml", "absent.yaml"),
        ("blank", "has no score"),
        (3, "must be a rule file"),
        (LogisticRegression(), "First fit it"),
        (from_text(VESSELS), "not a class|no column"),
    ],
)
def test_an_unfit_comparator_is_refused(comparator, words):
    with pytest.raises(C45RulesError, match=words):
        evaluate(typed_rules(), patients().assign(blank=np.nan), comparator=comparator)


def test_the_default_is_a_regression_on_the_same_folds_and_is_saved():
    rows = patients(missing=0)[["temp", "age", "status"]]
    found = validate(rows, "status", **QUICK)
    is_case, inputs, random = (rows.status == "sick").to_numpy(), rows.iloc[:, :2], random_stream(0)
    areas = []
    for _ in range(2):
        fold_of = assign_folds(is_case.astype(int), None, 3, random)
        for held in (fold_of == fold for fold in range(3)):
            model = LogisticRegression().fit(inputs[~held], is_case[~held])
            areas.append(roc_auc_score(is_case[held], model.decision_function(inputs[held])))
    assert found.comparison.auroc.comparator == pytest.approx(np.mean(areas), abs=0.02)
    assert found.comparison.auroc.rules == pytest.approx(found.of("sick").auroc.value)
    training = evaluate(learn(rows, "status"), rows).of("sick")
    assert found.training["Sensitivity"] == training.sensitivity.value
    assert found.training["AUROC"] == pytest.approx(training.auroc.value)
    assert str(as_validation(found.to_dict())) == str(found)


def test_the_regression_does_not_see_the_held_out_rows():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.random((200, 30)).round(2)).add_prefix("x")
    found = validate(rows.assign(status=random.choice(["sick", "well"], 200)), "status", **QUICK)
    assert found.comparison.auroc.comparator == pytest.approx(0.5, abs=0.12)


def test_neither_repeats_nor_copies_count_a_patient_twice():
    def width(rows, **settings):
        found = validate(rows, "status", comparator="score", **QUICK | settings)
        assert "score" not in found.stability.inputs
        gap = found.comparison.auroc.difference
        return gap.high - gap.low

    rows = patients(300, missing=0)
    rows["score"] = (rows.status == "sick") + np.random.default_rng(1).normal(0, 0.7, len(rows))
    once = width(rows, repeats=1)
    assert width(rows, repeats=4) == pytest.approx(once, rel=0.2)
    copies = pd.concat([rows.assign(who=rows.index)] * 4, ignore_index=True)
    assert width(copies, repeats=1, group_by="who") == pytest.approx(once, rel=0.2)


def test_with_no_positive_class_accuracy_is_compared():
    found = validate(patients(300), "ward", **QUICK)
    assert found.comparison.accuracy.rules == pytest.approx(found.accuracy.value)
    with pytest.raises(C45RulesError, match="--positive"):
        validate(patients(300), "ward", comparator="age", **QUICK)
