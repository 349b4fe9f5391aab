from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import c45rules
from c45rules.batch import counts
from c45rules.cli.app import run
from c45rules.data.formats import delimited
from c45rules.rules.model import PERCENTILES

RULES = """format: c45rules/1
target: {name: ill, classes: [well, sick]}
inputs: {glucose: {type: number}, age: {type: number}, pH: {type: number}}
groups:
  - {then: sick, rules: [{when: {glucose: {above: 100}, age: {above: 50}}}]}
otherwise: {then: well}
"""
random = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "glucose": random.lognormal(4.6, 0.3, 3000),
        "age": random.normal(55, 12, 3000).round(),
        "pH": random.normal(7.4, 0.05, 3000),
        "ill": random.choice(["well", "sick"], 3000),
        "site": ["small"] * 13 + ["large"] * 2987,
    }
)
MMOL = ROWS.assign(glucose=ROWS.glucose / 18)


@pytest.fixture
def rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("typed.yaml").write_text(RULES)
    counted = c45rules.recount("typed.yaml", ROWS)
    counted.save("r.yaml")
    return counted


def test_quantiles_are_rounded_saved_and_the_same_in_any_pieces(rules, monkeypatch):
    for name, error in (("glucose", 0.05), ("age", 0.04), ("pH", 0.001)):
        found = rules.evidence.quantiles[name]
        assert found == pytest.approx(np.percentile(ROWS[name], PERCENTILES), rel=error)
    assert not set(rules.evidence.quantiles["glucose"]) & set(ROWS.glucose)
    assert c45rules.load("r.yaml") == rules
    assert not rules.stale
    monkeypatch.setattr("c45rules.data.io.map_reduce._MOST_ROWS", 700)
    assert counts.counted(rules, ROWS[::-1]) == rules


@pytest.mark.parametrize(
    "line",
    [
        "predict r.yaml t.csv",
        "predict r.yaml t.csv -o out.csv",
        "evaluate r.yaml t.csv",
        "recount r.yaml t.csv -o out.yaml",
        "release r.yaml t.csv -o out.yaml",
        "report r.yaml t.csv -o out.html",
        "diff typed.yaml r.yaml --data t.csv",
    ],
)
def test_other_units_stop_a_command_before_it_writes(rules, line, capsys, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 5000)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES_A_COLUMN", 1)
    MMOL[:300].to_csv("t.csv", index=False)
    assert run(line.split()) == 2
    printed = capsys.readouterr()
    assert "'glucose' is usually" in printed.err
    assert not printed.out
    assert not list(Path().glob("*out*"))
    assert run([*line.split(), "--no-check-ranges"]) == 0


def test_subgroups_and_a_few_rows_pass(rules):
    for rows in (ROWS.nlargest(25, "age"), ROWS.nsmallest(25, "glucose"), MMOL[:5]):
        assert len(rules.decide_table(rows)) == len(rows)
    months = ROWS.assign(age=ROWS.age * 12)
    with pytest.raises(c45rules.C45RulesError, match="'age' is usually"):
        rules.decide_table(months)
    assert len(rules.decide_table(months, check_ranges=False)) == len(ROWS)


def test_a_release_keeps_its_least_count_in_its_quantiles_and_its_report(rules):
    c45rules.release(rules, ROWS, min_count=100).save("public.yaml")
    public = c45rules.load("public.yaml")
    assert "withheld" not in public.counts
    assert public.evidence.quantiles["glucose"][-1] < rules.evidence.quantiles["glucose"][-1]
    page = c45rules.report(public, ROWS, by="site")
    assert ">small<" not in page.html
    assert "at worst" in page.headlines[0].title
    with pytest.warns(c45rules.Notice, match="Run release"):
        assert c45rules.recount(public, ROWS).evidence.min_count is None


def test_part_of_the_training_table_is_not_taken_for_new_patients():
    rows, how = ROWS[:300], {"method": "c45"}
    rules = c45rules.learn(rows, "ill", **how)
    checked = c45rules.validate(rows, "ill", folds=2, repeats=1, size_curve=False, **how)
    page = c45rules.report(rules, rows[12:], validation=checked)
    assert page.headlines[0].title == "Cross-validation"
    page = c45rules.report(rules, ROWS[300:], validation=checked, new_patients=True)
    assert page.headlines[0].title == "These rules on new patients"
    assert c45rules.evaluate(rules, rows, new_patients=True).training_table == "yes"
