from collections import Counter
from dataclasses import replace

import dask.dataframe as dd
import pandas as pd

from c45rules import Group, diff
from c45rules.rules.file.reader import from_text
from tests import generated
from tests.typed import R2, THYROID, edited, listed

BEFORE = from_text(THYROID)


def pairs(after):
    return [(p.status, p.before, p.after, *p.changes) for p in diff(BEFORE, from_text(after)).rules]


def test_layout_and_counts_are_no_change():
    after = edited("[ward, other]", "[other, ward]", edited("sick: 150", "sick: 1"))
    assert "The rules are the same" in str(diff(BEFORE, from_text(after)))


def test_a_rounded_threshold_and_a_struck_rule():
    assert pairs(edited(R2, "", edited("1.1", "1"))) == [
        ("changed", "R1", "R1", "T3 is at most 1.1 nmol/L -> T3 is at most 1 nmol/L"),
        ("removed", "R2", None, "if T3 is below 0.2 nmol/L then sick"),
    ]


def test_rules_are_paired_by_what_they_test_not_by_id():
    after = edited("id: R1", "id: R2", edited("id: R2", "id: R1"))
    assert pairs(edited("above: 40, ", "", after)) == [
        ("changed", "R1", "R2", "no longer asks that age is above 40"),
        ("same", "R2", "R1"),
    ]


def test_only_the_rule_that_moved_is_said_to_have_moved():
    rules = [("a", f"x: {{above: {n}}}") for n in range(4)]
    before, after = (listed("x: {type: number}", *each) for each in (rules, rules[3:] + rules[:3]))
    assert [pair.changes for pair in diff(before, after).rules] == [
        ("moved to the top",),
        (),
        (),
        (),
    ]


def test_changes_outside_the_rules():
    after = edited("then: negative", "then: null", edited("[0, 20]", "[0, 9]"))
    assert diff(BEFORE, from_text(after)).other_changes == (
        "otherwise changed: negative -> no answer.",
        "input T3 changed: valid [0, 20] -> [0, 9].",
    )


def test_a_list_that_only_gives_bands_is_not_said_to_answer_no():
    banded = edited("then: sick", "then: negative").replace(
        "  when:", "  band: high\n        when:"
    )
    after = from_text(edited("sick]}", "sick], positive: sick}", banded))
    after = replace(after, otherwise=replace(after.otherwise, band="low"))
    before = replace(after, groups=[], otherwise=replace(after.otherwise, band=None))
    found = diff(before, after)
    assert found.other_changes == ("otherwise changed: band none -> low.",)
    assert found.rules[1].changes == ("if T3 is below 0.2 nmol/L then band high",)


def test_changed_answers_are_those_of_decide():
    for seed in range(15):
        before = generated.rule_set(seed, n_rules=4)
        after = replace(before, groups=[Group(g.then, g.rules[1:]) for g in before.groups[::-1]])
        rows = generated.rows(before, seed)
        answers = [
            tuple(
                (found.best_guess, found.undetermined)
                for found in (before.decide(r), after.decide(r))
            )
            for r in rows
        ]
        changed = {at: each for at, each in enumerate(answers, 1) if each[0] != each[1]}
        found = diff(before, after, pd.DataFrame(rows, dtype=object)).answers
        assert [each.row for each in found.rows] == list(changed)
        assert {
            (tuple(vars(each.before).values()), tuple(vars(each.after).values())): each.n_rows
            for each in found.shifts
        } == Counter(changed.values())


def test_rows_keep_their_numbers_and_ids_across_partitions():
    frame = pd.DataFrame({"T3": [1.05, 5, 5, 1.05, 1.05], "age": 50, "referral": "ward"})
    frame = frame.assign(status=["sick"] * 4 + ["negative"], who=list("abcde"))
    after = from_text(edited("1.1", "1"))
    found = diff(BEFORE, after, dd.from_pandas(frame, 3), id_column="who", max_listed=2).answers
    assert [(each.row, each.id) for each in found.rows] == [(1, "a"), (4, "d")]
    assert [(each.actual, each.n_rows) for each in found.shifts] == [("sick", 2), ("negative", 1)]
    assert (found.n_rows, found.n_changed) == (5, 3)


def test_it_leads_with_cases_missed_and_rows_flagged():
    frame = pd.DataFrame({"T3": [1.05, 0.5, 5, 1.05, 1.05], "age": 50, "referral": "ward"})
    after = from_text(edited("1.1", "1"))
    found = diff(BEFORE, after, frame.assign(status=["sick"] * 4 + ["negative"]))
    assert str(found).split("\n")[2:5:2] == [
        "Cases missed: +2, from 1 to 3 of 4. Sensitivity was 75.0%, and is now 25.0%.",
        "Flagged: -3, from 4 to 1 of 5 rows.",
    ]
    unlabelled = diff(BEFORE, after, frame).answers
    assert (unlabelled.missed, unlabelled.flagged) == ((), (4, 1))


def test_a_changed_risk_or_band_is_seen_where_no_answer_changes():
    frame = pd.DataFrame({"T3": [1.05, 0.5, 5], "age": 50, "referral": "ward"})
    for change in (("sick: 150", "sick: 15"), ("id: R1", "id: R1\n        band: high")):
        sides = [
            from_text(edited("sick]}", "sick], positive: sick}", each))
            for each in (THYROID, edited(*change))
        ]
        found = diff(*sides, frame).answers
        (shift,) = found.risk_shifts
        assert (found.n_changed, shift.n_rows) == (0, 2)
        for risk, rules in zip((shift.before, shift.after), sides, strict=True):
            decision = rules.decide(frame.iloc[0].to_dict())
            assert risk == f"{decision.risk:.1%}" + (f" ({decision.band})" if decision.band else "")
