import pandas as pd
import pytest

import c45rules
from c45rules import C45RulesError, Notice
from c45rules.data.io import map_reduce
from tests.data.io.test_chunks import workbook
from tests.data.tables import decoded, load, written

AGES = [71, 35, 64, 28, 80, 41, 66, 30]
ROWS = [[age, age / 4, "ill" if age > 50 else "well"] for age in AGES]
BODY = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
NAMES, QUESTIONS = ["age", "dose", "y"], ["Your age?", "Dose in mg", "Were you ill?"]


@pytest.mark.parametrize(
    "text",
    [
        'age,dose,y\nAge?,Dose?,Ill?\n"{""ImportId"":""1""}",{},{}\n' + BODY,
        "age,dose,y\n---,----,-\n" + BODY + "\n(8 rows affected)\n",
    ],
)
def test_known_extra_rows_are_skipped_with_a_notice(text, tmp_path):
    with pytest.warns(Notice, match="header_rows"):
        assert decoded(load(written(tmp_path, text))) == AGES


@pytest.mark.parametrize(
    ("name", "text", "message", "settings"),
    [
        ("t.csv", BODY, "seems to be missing", {"names": NAMES}),
        ("t.data", BODY, "--names", {"names": "age,dose,y"}),
        ("t.xlsx", workbook(S=ROWS), "seems to be missing", {"names": NAMES}),
        ("t.csv", "age,dose,y\n-,mg,\n" + BODY, "header_rows", {"header_rows": 2}),
        ("t.xlsx", workbook(S=[NAMES, QUESTIONS, *ROWS]), "header_rows", {"header_rows": 2}),
    ],
    ids=range(5),
)
def test_a_doubtful_header_is_settled_everywhere(name, text, message, settings, tmp_path):
    path = written(tmp_path, text, name)
    with pytest.raises(C45RulesError, match=message):
        load(path)
    assert decoded(load(path, **settings)) == AGES
    rules = c45rules.learn(path, "y", method="c45", **settings)
    assert list(rules.decide_table(path, **settings)["label"]) == [row[2] for row in ROWS]
    assert c45rules.recount(rules, path, **settings).counts == rules.counts


def test_a_described_file_is_streamed(tmp_path):
    path = written(tmp_path, BODY * 200_000)
    described = map_reduce.Described(path, map_reduce.FileSettings(names=NAMES, decimal="."))
    sizes = map_reduce.map_and_merge(described, lambda frame: [len(frame)])
    assert sum(sizes) == 1_600_000
    assert max(sizes) < 200_000


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,y"])
def test_numbers_can_be_names(header, tmp_path):
    assert list(c45rules.read_table(written(tmp_path, f"{header}\n{BODY}"))) == header.split(",")


def test_names_must_fit_and_may_replace_a_header(tmp_path):
    path = written(tmp_path, "a,b,c\n" + BODY)
    assert decoded(load(path, names=NAMES, header_rows=1)) == AGES
    with pytest.raises(C45RulesError, match="has 3 cells, but names lists 2"):
        load(path, names=["age", "y"])


def test_repeats_are_numbered_unless_they_are_wanted(tmp_path):
    path = written(tmp_path, "x,x,y\n" + BODY)
    with pytest.warns(Notice, match="numbered"):
        assert list(c45rules.read_table(path)) == ["x (1)", "x (2)", "y"]
    rules = c45rules.learn(
        pd.DataFrame(ROWS, columns=["x", "z", "y"])[["x", "y"]], "y", method="c45"
    )
    for use in (lambda: load(path, "x"), lambda: rules.decide_table(path)):
        with pytest.raises(C45RulesError, match="'x' is repeated"):
            use()


@pytest.mark.parametrize(
    "prose", ["Title: A study\n1. Source: a ward: east", "; Notes\n; 1990.\nSee us."]
)
def test_a_names_file_of_prose(prose, tmp_path):
    written(tmp_path, prose, "t.names")
    path = written(tmp_path, BODY, "t.data")
    with pytest.raises(C45RulesError, match=r"prose.*--names"):
        load(path)
    assert decoded(load(path, names=NAMES)) == AGES
