"""Risks, their ranges and bands: deciding, learning, checking and recounting."""

import random
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import c45rules
from c45rules import C45RulesError, Notice
from c45rules.rules.document import logic_sha256
from c45rules.rules.file.reader import from_text
from tests import generated
from tests.data.screen import plain

BANDS = {"low": 0.1, "middle": 0.4, "high": 1}
ALARMS = """
format: c45rules/1
target: {name: ill, classes: [no, yes], positive: yes}
inputs: {bruise: {type: boolean}, coma: {type: boolean}}
groups:
  - then: yes
    rules:
      - {when: {bruise: {in: [true]}}, band: middle}
      - {when: {coma: {in: [true]}}, band: high}
otherwise: {then: no, band: low}
"""
CHILDREN = pd.DataFrame(
    [
        (bruise, coma, "yes" if at < cases else "no")
        for bruise, coma, n_rows, cases in [
            (1, 0, 90, 9),
            (1, 1, 10, 6),
            (0, 1, 50, 30),
            (0, 0, 200, 2),
        ]
        for at in range(n_rows)
    ],
    columns=["bruise", "coma", "ill"],
)


def with_bands(rules, seed):
    rng = random.Random(seed)
    groups = [
        replace(group, rules=[replace(rule, band=rng.choice("aab")) for rule in group.rules])
        for group in rules.groups
    ]
    target = replace(rules.target, positive=rng.choice(rules.target.classes))
    otherwise = replace(rules.otherwise, band=rng.choice(["a", "b", None]))
    rules = replace(rules, target=target, groups=groups, otherwise=otherwise)
    # Some rules lose their counts or share them, so that answers are absent or tie.
    first = rules.counts[0]
    return rules.with_counts(
        rng.choice([*[each] * 12, first, first, None]) for each in rules.counts
    )


def patients(seed, n_rows):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.normal(size=(n_rows, 3)).round(2), columns=list("xyz"))
    risk = 1 / (1 + np.exp(1.8 - 1.2 * rows["x"] - 0.8 * rows["y"]))
    return rows.assign(ill=rng.random(n_rows) < risk)


@pytest.fixture(scope="module")
def learned():
    return c45rules.learn(patients(0, 1500), "ill", risk_bands=BANDS)


def remarks(rules):
    return [(each.kind, each.subject) for each in c45rules.check(rules).remarks]


def test_blanking_values_gives_a_range_that_holds_the_true_risk_and_nothing_else_firm():
    n_ranges = n_firm_bands = 0
    for seed in range(100):
        rules, rng = (
            with_bands(generated.rule_set(seed, missing_tests=False), seed),
            random.Random(seed),
        )
        for row in generated.rows(rules, seed, 15, missing=0, faulty=0):
            if (true := rules.decide(row)).problems:
                continue
            for blanks in [*([name] for name in row), [name for name in row if rng.random() < 0.6]]:
                blanked = row | dict.fromkeys(blanks)
                found = rules.decide(blanked)
                assert found.risk in (None, true.risk)
                assert found.band in (None, true.band)
                assert found.probabilities in (None, true.probabilities)
                if found.risk_range:
                    assert found.risk_range[0] <= true.risk <= found.risk_range[1]
                    assert found.risk is None or found.risk_range == (true.risk, true.risk)
                # What `needs` names is enough to settle everything.
                settled = rules.decide(blanked | {name: row[name] for name in found.needs})
                assert (settled.label, settled.needs, *settled[-3:]) == (true.label, (), *true[-3:])
                n_ranges += bool(found.needs and found.risk_range)
                n_firm_bands += bool(found.needs and found.band)
    assert min(n_ranges, n_firm_bands) > 200


@pytest.mark.parametrize("seed", range(40))
def test_the_table_and_the_python_export_agree_with_decide(seed):
    rules = with_bands(
        generated.rule_set(seed, n_rules=20 if seed % 8 == 0 else 1 + seed % 7), seed
    )
    rows = generated.rows(rules, seed, as_text=0.2)
    decisions, module = list(map(rules.decide, rows)), {}
    exec(c45rules.export_rules(rules, "python"), module)
    assert list(map(module["decide"], rows)) == decisions
    table = plain(rules.decide_table(pd.DataFrame(rows, dtype=object), check_ranges=False))
    assert list(
        zip(*map(table.get, ["risk", "risk_low", "risk_high", "band", "needs"]), strict=True)
    ) == [
        (each.risk, *(each.risk_range or (None, None)), each.band, ", ".join(each.needs))
        for each in decisions
    ]


def test_a_firm_label_can_have_an_open_risk():
    decision = c45rules.recount(from_text(ALARMS), CHILDREN).decide({"bruise": None, "coma": True})
    assert (decision.label, decision.needs, decision.undetermined) == ("yes", ("bruise",), False)
    assert (decision.risk, decision.probabilities, decision.band) == (None, None, None)
    prior = 2 * 47 / 350
    assert decision.risk_range == pytest.approx(((15 + prior) / 102, (30 + prior) / 52))


def test_a_column_appears_only_where_the_file_gives_it_a_meaning():
    def added(text, recounted):
        rules = c45rules.recount(from_text(text), CHILDREN) if recounted else from_text(text)
        return list(rules.decide_table(CHILDREN).columns[7:])

    assert added(ALARMS, True) == ["risk", "risk_low", "risk_high", "band"]
    assert added(ALARMS, False) == added(ALARMS.replace(", positive: yes", ""), True) == ["band"]
    assert added(ALARMS.replace("band:", "note:"), False) == []


def test_bands_are_logic_and_are_saved(tmp_path):
    texts = ALARMS, ALARMS.replace("low", "least"), ALARMS.replace("band:", "note:")
    assert len({logic_sha256(from_text(text)) for text in texts}) == 3
    from_text(ALARMS).save(tmp_path / "rules.yaml")
    assert c45rules.load(tmp_path / "rules.yaml") == from_text(ALARMS)
    assert "otherwise changed: band low -> least." in str(c45rules.diff(*map(from_text, texts[:2])))


def test_learned_bands_hold_on_new_patients(learned):
    new = patients(1, 1500)
    found = learned.decide_table(new)["band"]
    for (band, end), start in zip(BANDS.items(), (0, 0.1, 0.4), strict=True):
        ill = new["ill"][found == band]
        low, high = binomtest(int(ill.sum()), len(ill)).proportion_ci()
        assert len(ill) > 100
        assert start <= high
        assert low <= end


def test_every_learned_rule_changes_a_label_or_a_band(learned):
    assert c45rules.check(learned).passed
    uncounted = replace(learned, target=replace(learned.target, positive=None))
    assert c45rules.check(uncounted.with_counts([None] * (learned.n_rules + 2))).passed


def test_recount_and_check_say_when_a_risk_has_left_its_band(learned):
    with warnings.catch_warnings(action="error"):
        assert c45rules.recount(learned, patients(0, 1500)) == learned
    rows = patients(1, 1500)
    with pytest.warns(Notice, match="is in the band '(low|middle)', but .* belongs in 'high'"):
        fresh = c45rules.recount(learned, rows.assign(ill=rows["ill"] | (rows["z"] > 0)))
    assert "band" in dict(remarks(fresh))
    assert logic_sha256(fresh) == logic_sha256(learned)


def test_an_estimator_gives_numbers_where_the_risk_is_open():
    rows = patients(0, 300)
    model = c45rules.RuleClassifier(risk_bands=BANDS).fit(rows[["x", "y"]], rows["ill"])
    blanked = rows[["x", "y"]].assign(x=np.nan)
    assert model.rules_.decide_table(blanked)["risk"].isna().any()
    assert np.isfinite(model.predict_proba(blanked)).all()


@pytest.mark.parametrize(
    "ends", [{}, {"a": 0.1}, {"a": 10, "b": 100}, {"a": 1, "b": 1}, {"a": "x"}]
)
def test_bands_that_do_not_cover_every_risk_once_are_refused(ends):
    with pytest.raises(C45RulesError, match="risk_bands must be"):
        c45rules.learn(CHILDREN, "ill", risk_bands=ends)


def test_bands_need_a_positive_class():
    with pytest.raises(C45RulesError, match="risk_bands needs the class"):
        c45rules.learn(CHILDREN.assign(ill=[*"abcde"] * 70), "ill", risk_bands=BANDS)


@pytest.mark.parametrize("text", [ALARMS, ALARMS.replace(", positive: yes", "")])
def test_an_alarm_that_lowers_the_risk_is_remarked_on_and_sorted(text):
    typed = c45rules.recount(from_text(text), CHILDREN)
    assert c45rules.check(typed).passed
    assert remarks(typed) == [("order", "R1")]
    mended = c45rules.recount(typed, CHILDREN, sort_by_risk=True, positive="yes")
    assert [(rule.id, rule.cases["yes"]) for rule in mended.rules] == [("R2", 36), ("R1", 9)]
    assert (remarks(mended), mended.target.positive) == ([], "yes")
    assert mended.decide_table(CHILDREN)["label"].equals(typed.decide_table(CHILDREN)["label"])


def test_an_unused_input_is_only_a_remark():
    rules = from_text(ALARMS.replace("inputs: {", "inputs: {age: {type: number}, "))
    assert c45rules.check(rules).passed
    assert remarks(rules) == [("unused_input", "age")]


def test_one_label_fails_unless_bands_or_risks_tell_rows_apart():
    def passes(text, recounted=True):
        rules = from_text(text)
        return c45rules.check(c45rules.recount(rules, CHILDREN) if recounted else rules).passed

    all_clear, unbanded = ALARMS.replace("then: yes", "then: no"), ALARMS.replace("band:", "note:")
    assert passes(all_clear, recounted=False)
    assert passes(unbanded.replace("then: yes", "then: no"))
    assert not passes(unbanded.replace("then: yes", "then: no"), recounted=False)
    assert not passes(unbanded.replace("then: no", "then: yes"))


def test_a_list_learned_from_noise_fails():
    rules = c45rules.learn(patients(0, 300)[["z", "ill"]], "ill", risk_bands=BANDS)
    (fault,) = c45rules.check(rules).faults
    assert "no rule that beats chance" in fault.message
