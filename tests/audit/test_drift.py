"""What `monitor` alarms on, and what it lets pass."""

import json
from dataclasses import replace

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from c45rules import C45RulesError, Evidence, Notice, learn, load, monitor, recount, release
from c45rules.cli.app import run
from c45rules.rules.file.reader import from_text

pytestmark = pytest.mark.filterwarnings("ignore", category=Notice)
TYPED = from_text("""
format: c45rules/1
target: {name: y, classes: [well, sick], positive: sick}
inputs: {lab: {type: number}, score: {type: number}, ward: {type: category, levels: [b, a, c]}}
groups:
  - then: sick
    rules: [{when: {lab: {above: 2.5}}}, {when: {ward: {in: [c]}, score: {below: 15}}}]
otherwise: {then: well}
""")


def rows(n=4000, seed=1):
    random = np.random.default_rng(seed)
    lab = random.lognormal(0, 0.5, n).round(1)
    ward = random.choice(list("abc"), n, p=[0.6, 0.3, 0.1])
    score = random.choice([13, 14, 15], n, p=[0.05, 0.05, 0.9])
    y = np.where(random.random(n) < np.where(lab > 2.5, 0.8, 0.03), "sick", "well")
    lab[random.random(n) < 0.05] = np.nan
    return pd.DataFrame({"lab": lab, "score": score, "ward": ward, "y": y})


OLD, NEW = rows(seed=0), rows().drop(columns="y")
RULES = recount(TYPED, OLD)


def said(data, rules=RULES, **settings):
    return " ".join(monitor(rules, data, **settings).findings)


def test_the_file_counts_each_tested_input(tmp_path):
    counts, quantiles = RULES.evidence.input_counts, RULES.evidence.quantiles["lab"]
    assert counts["ward"] == [0, 0, 4000, *OLD.ward.value_counts()[["a", "b", "c"]]]
    assert counts["lab"][:3] == [OLD.lab.isna().sum(), 0, OLD.lab.count()]
    assert np.cumsum(counts["lab"][3:-1]).tolist() == [(OLD.lab <= at).sum() for at in quantiles]
    RULES.save(tmp_path / "r.yaml")
    assert load(tmp_path / "r.yaml") == RULES


def test_random_halves_seldom_alarm_even_with_labels_and_subgroups():
    alarms = 0
    for seed in range(20):
        rules = learn(rows(500, seed), "y", method="c45")
        alarms += monitor(rules, rows(500, 99 + seed).assign(site=[1, 2] * 250), by="site").drifted
    assert alarms <= 1


def test_a_trivial_shift_in_a_million_rows_is_no_alarm():
    many = rows(1_000_000)
    assert not said(many.assign(lab=many.lab - 0.01, score=many.score - 0.001 * (many.score < 15)))


@pytest.mark.parametrize("rules", [RULES, release(RULES, OLD)])
def test_faults_of_the_feed_are_named(rules):
    assert not said(NEW, rules)
    other_unit = monitor(rules, NEW.assign(lab=NEW.lab * 88.4))
    assert "another unit" in other_unit.findings[0]
    assert "lab is at most" in other_unit.findings[1]
    assert "ward is unlisted or unusable" in said(NEW.replace({"ward": {"b": "B2"}}), rules)
    assert "ward is" in said(NEW.replace({"ward": {"a": "b", "b": "a"}}), rules)
    for stopped in (NEW.assign(lab=None), NEW.drop(columns="lab")):
        assert "lab is missing in 100% (4,000 of 4,000)" in said(stopped, rules)


def test_a_doubled_flag_rate_is_found_from_the_rules_counts_alone():
    earlier = replace(RULES, evidence=replace(RULES.evidence, quantiles={}, input_counts={}))
    found = monitor(earlier, pd.concat([NEW, NEW[NEW.lab > 2.5], NEW[NEW.lab > 2.5][:50]]))
    assert "the rules flag sick" in " ".join(found.findings)
    assert "only its rules' counts" in found.notes[0]


def test_a_blank_lab_and_another_unit_alarm_where_no_count_shows_them():
    earlier = replace(RULES, evidence=replace(RULES.evidence, input_counts={}))
    earlier = earlier.with_counts(["withheld", "withheld", "withheld", RULES.counts[-1]])
    assert not said(NEW, earlier)
    assert "another unit" in said(NEW.assign(lab=NEW.lab * 88.4), earlier)
    assert "No row has a usable lab" in said(NEW.assign(lab=None), earlier)
    assert "No row" not in said(NEW[:5].assign(lab=None), earlier)


def test_labels_add_sensitivity_and_calibration():
    words = said(rows().assign(y=rows(seed=2).y))
    assert "(sensitivity)" in words
    assert "where R1 decides, the outcome is sick" in words


def test_the_month_that_moved_is_named_in_a_file_a_frame_and_dask(tmp_path):
    table = NEW.assign(day=pd.date_range("2026-01-01", "2026-12-31", len(NEW)))
    table.loc[table.day.dt.month == 11, "lab"] = np.nan
    table.to_csv(tmp_path / "t.csv", index=False)
    found = monitor(RULES, table, by="day")
    assert {at.subgroup for at in found.changes if at.moved} == {None, "Where day is 2026-11"}
    assert found.sections()["lead"].title == "Drift in 4,000 rows, 12 subgroups"
    for source in (tmp_path / "t.csv", dd.from_pandas(table, npartitions=3)):
        assert monitor(RULES, source, by="day").to_dict() == found.to_dict()


def test_a_mapping_undoes_a_sites_units_and_codes():
    local = NEW.assign(creat=NEW.lab * 88.4, ward=NEW.ward.map({"a": 3, "b": 2, "c": 1}))
    site = {"lab": {"column": "creat", "divide_by": 88.4}}
    site |= {"ward": {"codes": {3: "a", 2: "b", 1: "c"}}}
    found = monitor(RULES, local.drop(columns="lab"), columns=site)
    assert found.changes == monitor(RULES, NEW).changes


def test_a_tested_input_is_no_subgroup():
    with pytest.raises(C45RulesError, match="The rules test 'ward'"):
        monitor(RULES, NEW, by="ward")


def test_nothing_to_compare_is_an_error():
    edited = replace(RULES, otherwise=replace(RULES.otherwise, then="sick"))
    unfit = replace(RULES, evidence=Evidence(input_counts={"lab": [1]}))
    for rules, words in ((TYPED, "lack counts"), (edited, "edited"), (unfit, "do not fit")):
        with pytest.raises(C45RulesError, match=words):
            monitor(rules, NEW)
    with pytest.raises(C45RulesError, match="empty"):
        monitor(RULES, NEW[:0])


def test_the_exit_status_tells_drift_from_an_error(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    RULES.save("r.yaml")
    NEW.rename(columns={"lab": "creat"}).to_csv("t.csv", index=False)
    assert run(["monitor", "r.yaml", "t.csv", "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["drifted"]
    assert run(["monitor", "r.yaml", "t.csv", "--map", "lab=creat"]) == 0
    assert run(["monitor", "r.yaml", "absent.csv"]) == 2
