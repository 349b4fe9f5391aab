from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest

from c45rules import (
    C45RulesError,
    Condition,
    Group,
    Input,
    Notice,
    Otherwise,
    Rule,
    RuleSet,
    Target,
)
from c45rules.batch import decisions
from c45rules.batch.counts import counted
from c45rules.batch.decisions import answer, probabilities, rule_truths
from tests.data.screen import patients, plain, screen

ROWS = pd.DataFrame(
    {
        "T3": [1.1, 1.2, None, None, None, 25, -999],
        "age": [41, 41, 41, 40, None, 41, 41],
        "referral": ["ward", "Clinic ", "ward", None, "clinic", "home", "ward"],
    },
    index=list("gfedcba"),
)


def one_rule(classes, kind, otherwise):
    group = Group(classes[1], (Rule("R1", (Condition("x", "above", 0),)),))
    return RuleSet(Target("y", kind, classes), (Input("x", "number"),), (group,), otherwise)


def test_answers_worked_out_by_hand():
    table = screen().decide_table(ROWS)
    assert table.index.equals(ROWS.index)
    assert plain(table) == {
        "label": ["sick", "well", None, "well", None, None, None],
        "best_guess": ["sick", *["well"] * 6],
        "rule": ["R1", "R2", "otherwise", "otherwise", "R2", "otherwise", "otherwise"],
        "needs": ["", "", "T3", "referral", "T3, age", "T3, referral", "T3"],
        "problems": [
            *[""] * 5,
            "T3: '25' is outside the valid range, 0 to 20; referral: 'home' is not a listed level",
            "",
        ],
        "p_well": pytest.approx([0.26, 0.98, None, None, None, None, None]),
        "p_sick": pytest.approx([0.74, 0.02, None, None, None, None, None]),
    }


def test_undetermined_rows_have_the_probabilities_of_where_they_were_counted():
    rules = screen()
    of_sick = probabilities(rules, answer(rules, ROWS))[:, 1]
    assert of_sick == pytest.approx([0.74, 0.02, 0.3, 0.14, 0.02, 0.3, 0.3])


def test_each_rule_taken_alone():
    true, unknown = rule_truths(screen(), ROWS)
    assert true.astype(int).tolist() == [[1, 0, 0, 0, 0, 0, 0], [0, 1, 0, 0, 1, 0, 0]]
    assert unknown.astype(int).tolist() == [[0, 0, 1, 0, 1, 1, 1], [0, 0, 0, 1, 0, 1, 0]]


def test_a_censored_value_settles_only_the_tests_beyond_its_bound():
    rows = pd.DataFrame({"T3": ["<0.5", "<2", ">1.1", ">=1.1"], "age": 50, "referral": "ward"})
    assert screen().decide_table(rows)["label"].tolist() == ["sick", None, "well", None]


@pytest.mark.parametrize(
    ("kind", "classes"),
    [("integer", (2**60 + 1, 0)), ("boolean", (False, True)), ("text", ("01", "1"))],
)
def test_labels_keep_their_type(kind, classes):
    table = one_rule(classes, kind, Otherwise(classes[0])).decide_table({"x": [0, 1, None]})
    labels = plain(table)["label"]
    assert labels == [*classes, None]
    assert type(labels[0]) is type(classes[0])


def test_a_list_may_end_in_no_answer():
    table = plain(one_rule(("a", "b"), "text", Otherwise(None)).decide_table({"x": [0, 1, None]}))
    assert table["label"] == table["best_guess"] == [None, "b", None]
    assert table["needs"] == ["", "", "x"]


def test_no_rules_and_no_rows():
    bare = replace(screen(), inputs=(), groups=())
    assert bare.decide_table(ROWS)["rule"].tolist() == ["otherwise"] * 7
    assert rule_truths(bare, ROWS)[0].shape == (0, 7)
    assert screen().decide_table(ROWS[:0]).dtypes.equals(screen().decide_table(ROWS).dtypes)


def test_more_rules_than_a_byte_can_number():
    rules = tuple(Rule(f"R{at}", (Condition("x", "at_most", at),)) for at in range(300))
    long = replace(one_rule(("a", "b"), "text", Otherwise("a")), groups=(Group("b", rules),))
    assert answer(long, pd.DataFrame({"x": range(302)})).rule.tolist() == [*range(301), 300]


def test_more_needs_than_an_integer_has_bits():
    names = [f"x{at}" for at in range(150)]
    rules = tuple(Rule(name, (Condition(name, "above", 0),)) for name in names)
    inputs = tuple(Input(name, "number") for name in names)
    wide = RuleSet(Target("y", "text", ("a", "b")), inputs, (Group("b", rules),), Otherwise("a"))
    cells = np.where(np.eye(150), np.nan, 0)
    assert wide.decide_table(cells)["needs"].tolist() == names


def test_every_kind_of_source_gives_the_same_answers(tmp_path):
    frame, rules = patients(300), screen()
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_csv(tmp_path / "b.csv", index=False, sep=";", decimal=",", encoding="utf-16")
    frame.to_parquet(tmp_path / "c.parquet")
    frame.to_json(tmp_path / "d.jsonl", orient="records", lines=True)
    frame.to_excel(tmp_path / "e.xlsx", index=False)
    others = [pl.from_pandas(frame), frame.to_dict("records"), frame[frame.columns[::-1]]]
    for source in [*tmp_path.iterdir(), *others]:
        pd.testing.assert_frame_equal(rules.decide_table(source), rules.decide_table(frame))


def test_threads_change_nothing(monkeypatch):
    alone = screen().decide_table(patients(500))
    monkeypatch.setattr(decisions, "_ROWS_FOR_THREADS", 1)
    pd.testing.assert_frame_equal(screen().decide_table(patients(500)), alone)


def test_the_frame_is_left_alone():
    frame = ROWS.copy()
    screen().decide_table(frame)
    pd.testing.assert_frame_equal(frame, ROWS)


def test_a_map_names_another_sites_columns():
    theirs = ROWS.rename(columns={"T3": "t3_nmol", "age": 7}).assign(T3=0.0)
    mapped = screen().decide_table(theirs, columns={"T3": "t3_nmol", "age": 7})
    pd.testing.assert_frame_equal(mapped, screen().decide_table(ROWS))


@pytest.mark.parametrize(
    ("frame", "columns", "message"),
    [
        (ROWS.rename(columns={"T3": "t3"}), None, "no column 'T3'. Did you mean 't3'"),
        (ROWS, {"T3": "t3_nmol"}, "no column 't3_nmol'"),
        (ROWS, {"refferal": "source"}, "Did you mean 'referral'"),
        (ROWS, {"t3_nmol": "T3"}, "Write T3=t3_nmol"),
        (ROWS, ["T3"], "must be a mapping"),
        (pd.concat([ROWS, ROWS["age"]], axis=1), None, "several columns named 'age'"),
    ],
)
def test_columns_that_cannot_be_found(frame, columns, message):
    with pytest.raises(C45RulesError, match=message):
        screen().decide_table(frame, columns)


def test_an_input_that_no_rule_tests_need_not_be_there():
    struck = replace(screen(), groups=screen().groups[:1])
    assert struck.decide_table(ROWS[["T3", "age"]])["rule"].iloc[0] == "R1"
    assert "referral" not in "".join(struck.decide_table(ROWS)["problems"])


def test_stale_counts_give_no_probabilities():
    rules = counted(screen(), patients(100))
    with pytest.warns(Notice, match="recount"):
        table = replace(rules, groups=rules.groups[:1]).decide_table(ROWS)
    assert table["label"].iloc[0] == "sick"
    assert table[["p_well", "p_sick"]].isna().all(axis=None)
