import sqlite3
from contextlib import closing
from datetime import date
from types import SimpleNamespace
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import c45rules
from c45rules.cli.app import run
from c45rules.data.formats import labelled
from c45rules.errors import C45RulesError

LABELS = {"pain": {1: "none", 2: "mild", 3: "severe"}, "ill": {0: "sick", 1: "well"}}
random = np.random.default_rng(0)
CODED = pd.DataFrame({"pain": random.integers(1, 4, 300), "age": random.integers(20, 80, 300)})
CODED = CODED.assign(ill=(CODED.pain < 3) & (CODED.age < 60)).astype(float)
CODED.loc[:9, "age"] = np.nan
CODED["seen"] = (pd.Timestamp("2020-01-01") + pd.to_timedelta(CODED.index % 7, "D")).date
WORDS = CODED.assign(**{name: CODED[name].map(labels) for name, labels in LABELS.items()})


def logic(rules):
    """Each rule's tests, whatever the order of the levels in them."""
    return [
        (group.then, {(c.input, c.test, _unordered(c.value)) for c in rule.when})
        for group in rules.groups
        for rule in group.rules
    ]


def _unordered(value):
    return frozenset(value) if isinstance(value, tuple) else value


def saved(path):
    more = {"variable_value_labels": LABELS | {"age": {20: "20 or less"}}}
    more["column_labels"] = {"pain": "Pain at rest"}
    match path.suffix:
        case ".sav" | ".zsav":
            more |= {"missing_ranges": {"age": [999]}, "compress": path.suffix == ".zsav"}
            pyreadstat.write_sav(CODED.fillna({"age": 999}), path, **more)
        case ".dta":
            pyreadstat.write_dta(CODED, path, **more)
        case ".xpt":
            pyreadstat.write_xport(WORDS, path)
        case ".csv":
            WORDS.to_csv(path, index=False)
        case ".jsonl":
            WORDS.astype({"seen": str}).to_json(path, orient="records", lines=True)
        case ".xlsx":
            with pd.ExcelWriter(path) as book:
                pd.DataFrame({"variable": ["ill"], "meaning": ["Outcome"]}).to_excel(book)
                WORDS.to_excel(book, sheet_name="Data", index=False)
        case _:
            WORDS.assign(part=WORDS.index // 100).to_parquet(path, partition_cols=["part"])
    return path


@pytest.mark.parametrize(
    "name", ["t.sav", "t.zsav", "t.dta", "t.xpt", "t.xlsx", "t.csv", "t.jsonl", "folder"]
)
def test_every_format_gives_the_same_answers(tmp_path, monkeypatch, name):
    monkeypatch.setattr(labelled, "_CELLS_IN_CHUNK", 400)
    path, expected = saved(tmp_path / name), c45rules.learn(WORDS, "ill")
    answers = expected.decide_table(WORDS).label.tolist()
    assert c45rules.learn(path, "ill").decide_table(WORDS).label.tolist() == answers
    assert logic(c45rules.learn(path, "ill")) == logic(expected)
    assert expected.decide_table(path).label.tolist() == answers


def test_labels_and_codes_decide_alike(tmp_path):
    c45rules.learn(path := saved(tmp_path / "t.sav"), "ill").save(tmp_path / "r.yaml")
    rules = c45rules.load(tmp_path / "r.yaml")
    assert {each.name: each.description for each in rules.inputs}["pain"] == "Pain at rest"
    assert rules.decide({"pain": 3, "age": 30}).label == "sick"
    assert rules.decide_table(CODED).equals(rules.decide_table(path))
    on_codes = c45rules.learn(CODED, "ill")
    assert on_codes.decide_table(path).equals(on_codes.decide_table(CODED))
    assert c45rules.read_table(path, types={"pain": "number"}).pain.tolist() == list(CODED.pain)


@pytest.mark.parametrize("name", ["t.sav", "t.zsav", "t.dta", "t.xpt"])
def test_a_truncated_file_is_refused(tmp_path, name):
    path = saved(tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    with pytest.raises(C45RulesError, match="cannot be read"):
        c45rules.read_table(path)


def test_an_ods_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    row = f"<table:table-row>{cell * 2}</table:table-row>"
    sheet = f'<table:table table:name="a">{row * 3}</table:table>'.format("x", "y", 3, "a", 5, "b")
    with ZipFile(path := tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<m/>")
        book.writestr("content.xml", sheet)
    assert c45rules.read_table(path).to_dict("list") == {"x": [3, 5], "y": ["a", "b"]}


def with_x(tmp_path, values, **more):
    """An SPSS file in which the first of the values, and only that, is ill."""
    frame = pd.DataFrame({"x": values * 20, "ill": [v == values[0] for v in values] * 20})
    pyreadstat.write_sav(frame.astype({"ill": float}), path := tmp_path / "x.sav", **more)
    return path


@pytest.mark.parametrize("labels", [{99: "Refused"}, {0: "No missing teeth", 99: "Don't know"}])
def test_no_answer_is_not_a_measurement(tmp_path, labels):
    path = with_x(tmp_path, [2, 1, 0, 99], variable_value_labels={"x": labels})
    assert set(c45rules.read_table(path).x.dropna()) == {0, 1, 2}
    assert c45rules.learn(path, "ill").decide({"x": 99}).label is None


def test_the_codes_of_a_missing_range_stay_missing(tmp_path):
    path = with_x(tmp_path, [1, 2, 3, -8], missing_ranges={"x": [{"lo": -np.inf, "hi": -1}]})
    assert set(c45rules.learn(path, "ill").inputs[0].missing_codes) == {-8, -1}


def test_a_date_with_a_labelled_missing_value(tmp_path):
    more = {"missing_ranges": {"x": [0]}, "variable_value_labels": {"x": {0: "never"}}}
    seconds = (date(2020, 1, 31) - date(1582, 10, 14)).days * 86400
    path = with_x(tmp_path, [seconds, 0], variable_format={"x": "DATE11"}, **more)
    assert c45rules.read_table(path).x.dropna().tolist() == [pd.Timestamp("2020-01-31")] * 20


def test_labels_that_spell_other_codes(tmp_path):
    path = with_x(tmp_path, [2, 1, 3], variable_value_labels={"x": {1: "0", 2: "1", 3: "2+"}})
    rules = c45rules.learn(path, "ill")
    assert [rules.decide({"x": code}).label for code in (1, 2, 3)] == [False, True, False]


def test_a_missing_code_may_be_one_that_has_a_label(tmp_path):
    table = c45rules.read_table(saved(tmp_path / "t.sav"), missing_codes={"pain": [2]})
    assert table.pain.isna().tolist() == (CODED.pain == 2).tolist()


def test_ordinal_labels_keep_their_coded_order(tmp_path):
    labels = {"x": {2: "mild", 10: "bad", 1: "none"}}
    more = {"variable_value_labels": labels, "variable_measure": {"x": "ordinal"}}
    x = c45rules.learn(with_x(tmp_path, [10, 2, 1], **more), "ill").inputs[0]
    assert (x.levels, x.ordered) == (("none", "mild", "bad"), True)


def test_lettered_missing_values(tmp_path):
    more = {"missing_user_values": {"x": ["a"]}, "variable_value_labels": {"x": {1: "y", "a": "?"}}}
    pyreadstat.write_dta(pd.DataFrame({"x": [1, "a", 1]}), path := tmp_path / "t.dta", **more)
    assert c45rules.read_table(path).x.isna().tolist() == [False, True, False]


@pytest.mark.parametrize("codes", [[3, 1, 2], ["C", "A", "B"]])
def test_sql_decides_a_table_of_codes(tmp_path, codes):
    labels = {"x": dict(zip(codes, ["severe", "none", "mild"], strict=True))}
    c45rules.learn(with_x(tmp_path, codes, variable_value_labels=labels), "ill").save(
        rules := tmp_path / "r.yaml"
    )
    assert run(["export", str(rules), "-o", str(query := tmp_path / "r.sql")]) == 0
    with closing(sqlite3.connect(":memory:")) as database:
        pd.DataFrame({"x": codes}).to_sql("data", database)
        assert pd.read_sql(query.read_text(), database).label.tolist() == [1, 0, 0]


def test_labels_come_from_a_sas_catalogue(tmp_path, monkeypatch):
    # No library writes a catalogue, so only the reading of its bytes is replaced.
    catalogue = SimpleNamespace(value_labels={"PAINF": LABELS["pain"] | {"A": "not asked"}})
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda *_, **__: (None, catalogue))
    (tmp_path / "formats.sas7bcat").touch()
    pyreadstat.write_xport(CODED, path := tmp_path / "t.xpt", variable_format={"pain": "PAINF8."})
    assert c45rules.read_table(path).pain.tolist() == WORDS.pain.tolist()
