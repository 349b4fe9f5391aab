"""Mapping files, and the figures that a second site asks for."""

import sqlite3
from contextlib import closing
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import logit
from scipy.stats import binomtest

import c45rules
from c45rules import C45RulesError, evaluate, recount
from tests.audit.patients import TYPED, patients, typed_rules

# Each threshold is a value that many of the patients have.
FRAMINGHAM = """
format: c45rules/1
target: {name: class, type: text, classes: ["no", "yes"], positive: "yes"}
inputs:
  male: {type: boolean}
  age: {type: number}
  sysBP: {type: number, valid: [83.5, 295]}
  totChol: {type: number}
  education: {type: category, levels: [1, 2, 3, 4], ordered: true}
groups:
  - then: "yes"
    rules:
      - {when: {sysBP: {above: 160}, age: {at_least: 55}}}
      - {when: {male: {in: [true]}, totChol: {at_least: 260}, education: {at_most: 2}}}
  - then: "no"
    rules:
      - {when: {sysBP: {at_most: 120}, totChol: {below: 240}}}
otherwise: {then: "no"}
"""
MAPPING = """
male: {column: SEX, codes: {M: true, F: false}}
age: {column: born, subtract: -7, divide_by: 12}
sysBP: {column: kpa, divide_by: 0.133322, unit: kPa}
totChol: {column: chol, multiply_by: 38.67, missing_codes: [-9]}
education: {column: school, codes: {4: 1, 3: 2, 2: 3, 1: 4}}
class: {column: chd, codes: {1: yes, 2: no}}
"""


@pytest.fixture(scope="module")
def sites(shared_data, tmp_path_factory):
    """The rules, the original table, its copy in another site's terms, and the mapping file."""
    folder = tmp_path_factory.mktemp("site")
    original = pd.read_csv(shared_data / "clinical/framingham.csv")
    copy = {
        "SEX": original.male.map({1: "M", 0: "F"}),
        "born": original.age * 12 - 7,
        "kpa": original.sysBP * 0.133322,
        "chol": (original.totChol / 38.67).fillna(-9),
        "school": 5 - original.education,
        "chd": original["class"].map({"yes": 1, "no": 2}),
    }
    pd.DataFrame(copy).to_csv(folder / "copy.csv", index=False)
    (folder / "site.yaml").write_text(MAPPING)
    rules = recount(typed_rules(FRAMINGHAM), original[::2])
    return rules, original, folder / "copy.csv", folder / "site.yaml"


@pytest.fixture(scope="module")
def rules():
    return recount(typed_rules(), patients())


def test_a_mapped_copy_gives_the_originals_figures(sites):
    rules, original, copy, mapping = sites
    on = [original.sysBP == 160, original.sysBP == 120, original.totChol == 260, original.age == 55]
    assert all(each.sum() > 20 for each in on)
    settings = {"by": ["age:50:60", "totChol", "education"], "prevalence": 0.02}
    expected = evaluate(rules, original, **settings).to_dict()
    found = evaluate(rules, copy, columns=mapping, **settings).to_dict()
    for figures in (expected, found):
        del figures["data_sha256"]
    quantiles = found["cohort"].pop("quantiles")
    for name, values in expected["cohort"].pop("quantiles").items():
        assert quantiles[name] == pytest.approx(values, rel=0.1)  # They have two digits.
    assert found == expected


def test_a_mapped_copy_gives_the_originals_answers_and_counts(sites):
    rules, original, copy, mapping = sites
    expected, found = rules.decide_table(original), rules.decide_table(copy, columns=mapping)
    pd.testing.assert_frame_equal(found.drop(columns="problems"), expected.drop(columns="problems"))
    assert recount(rules, copy, columns=mapping).counts == recount(rules, original).counts


def test_exports_read_the_sites_own_table(sites):
    rules, original, copy, mapping = sites
    expected, table = rules.decide_table(original).rule.tolist(), pd.read_csv(copy)
    with closing(sqlite3.connect(":memory:")) as database:
        table.to_sql("data", database)
        found = pd.read_sql(c45rules.export_rules(rules, "sql", columns=mapping), database)
    assert found.rule.tolist() == expected
    module = {"__name__": "exported"}
    exec(c45rules.export_rules(rules, "python", columns=mapping), module)
    assert [module["decide"](row).rule for row in table.to_dict("records")] == expected


def test_explain_shows_a_converted_threshold_plainly(sites):
    rules, _, copy, mapping = sites
    assert "above 21.33152 kPa" in str(c45rules.explain(rules, 1, copy, columns=mapping))


def test_an_absent_input_is_unknown_for_everyone(rules):
    rows = patients(seed=1)
    found = evaluate(rules, rows.drop(columns="age"), columns={"age": {"absent": True}})
    blanked = evaluate(rules, rows.assign(age=np.nan))
    assert (found.confusion, found.undetermined) == (blanked.confusion, blanked.undetermined)
    assert any("does not record age" in note for note in found.notes)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("tmp: t", "no such input.*temp"),
        ("t: temp", "Write temp=t"),
        ("temp: {factor: 2}", "factor"),
        ("temp: {multiply_by: 0}", "above 0"),
        ("temp: {divide_by: -2}", "above 0"),
        ("temp: {multiply_by: much}", "multiply_by"),
        ("temp: {multiply_by: .inf}", "multiply_by"),
        ("temp:", "absent: true"),
        ("temp: {absent: true, column: t}", "no other key"),
        ("temp: [a, b]", "no column"),
        ("temp: {column: nowhere}", "nowhere"),
        ("temp: a\ntemp: b", "temp"),
        ("ward: {multiply_by: 2}", "multiply_by"),
        ("ward: {codes: {icu: 1}}", "code first"),
        ("ward: {codes: [1, 2]}", "each code its level"),
        ("status: {absent: true}", "absent"),
        ("status: {codes: {1: dead}}", "dead"),
        ("- temp", "is not a mapping file"),
        ("temp: {", "site.yaml"),
    ],
)
def test_a_bad_mapping_file_gets_a_clear_error(rules, tmp_path, text, words):
    (tmp_path / "site.yaml").write_text(text)
    with pytest.raises(C45RulesError, match=words):
        evaluate(rules, patients(), columns=tmp_path / "site.yaml")


def test_calibration_equals_that_of_statsmodels(rules):
    rows = patients(900, seed=2, missing=0)
    rows.loc[::7, "status"] = "sick"
    found = evaluate(rules, rows).calibration
    y, risks = (rows.status == "sick").to_numpy(float), rules.decide_table(rows).p_sick
    x = logit(risks.to_numpy(float))
    models = {
        "intercept": sm.GLM(y, np.ones_like(x), sm.families.Binomial(), offset=x),
        "slope": sm.GLM(y, sm.add_constant(x), sm.families.Binomial()),
    }
    for name, model in models.items():
        fit = model.fit(tol=1e-12)
        assert astuple(found[name]) == pytest.approx((fit.params[-1], *fit.conf_int()[-1]), 1e-5)
    interval = binomtest(int(y.sum()), len(y)).proportion_ci()
    expected = np.array([y.mean(), *interval]) / risks.mean()
    assert astuple(found["observed_over_expected"]) == pytest.approx(expected)


def sample(flagged_cases, other_cases, flagged_controls, other_controls):
    counts = [flagged_cases, other_cases, flagged_controls, other_controls]
    temp, status = np.repeat([39, 37] * 2, counts), np.repeat(["sick"] * 2 + ["well"] * 2, counts)
    return pd.DataFrame({"temp": temp, "age": 50, "ward": "day", "status": status})


def test_one_risk_for_everyone_has_no_slope(rules):
    found = evaluate(rules, sample(0, 5, 0, 10), positive="sick").calibration
    assert found["slope"].value is None
    assert found["intercept"].low < found["intercept"].value < found["intercept"].high


def test_prevalence_restates_a_case_control_study(rules):
    # Of 10,000 people, 200 are cases and 160 of those are flagged, as are 980 of the other 9,800.
    found = evaluate(rules, sample(80, 20, 10, 90), positive="sick", prevalence=0.02).at_prevalence
    assert found.ppv.value == found.risks["R1"].value == pytest.approx(160 / (160 + 980))
    assert found.npv.value == pytest.approx(8820 / (8820 + 40))
    assert found.risks["otherwise"].value == pytest.approx(40 / (8820 + 40))
    assert "R2" not in found.risks
    assert all(each.low < each.value < each.high for each in (found.ppv, found.npv))


def test_prevalence_with_an_empty_cell_or_class(rules):
    found = evaluate(rules, sample(9, 0, 0, 20), positive="sick", prevalence=0.02).at_prevalence
    assert all(each.low < each.value == each.high == 1 for each in (found.ppv, found.npv))
    with pytest.raises(C45RulesError, match="with and without"):
        evaluate(rules, sample(9, 1, 0, 0), positive="sick", prevalence=0.02)
    with pytest.raises(C45RulesError, match="between 0 and 1"):
        evaluate(rules, patients(), prevalence=2)


def test_derivation_stands_beside_other_rows_only(rules):
    found = evaluate(rules, patients(seed=1))
    earlier = evaluate(rules, patients()).cohort
    assert found.derivation.rules == earlier.rules != found.cohort.rules
    assert found.derivation.class_counts == earlier.class_counts
    assert "Derivation" in str(found)
    assert "Derivation" not in str(evaluate(rules, patients()))


def test_by_puts_numbers_into_bands(rules):
    rows = patients(seed=1)
    found = evaluate(rules, rows, by="age:65:40").subgroups
    assert [each.level for each in found] == ["under 40", "40 to under 65", "65 or more", None]
    oldest = rows[rows.age >= 65]
    flagged = oldest[(rules.decide_table(oldest).best_guess == "sick").to_numpy()]
    assert found[2].rows == len(oldest)
    assert found[2].by_class[1].ppv.value == pytest.approx((flagged.status == "sick").mean())

    coded = typed_rules(TYPED.replace("{type: number}", "{type: number, missing_codes: [999]}"))
    assert evaluate(coded, rows.fillna({"age": 999}), by="age:65:40").subgroups == found

    rows = rows.assign(patient_age=rows.age, hospital_id=np.arange(len(rows)) % 30)
    assert len(evaluate(rules, rows, by="patient_age").subgroups) == 5
    assert len(evaluate(rules, rows, by="hospital_id").subgroups) == 30
