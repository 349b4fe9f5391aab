"""Every ordinary way of saving a table gives the same table, and the same answers."""

import csv
import gzip
import io
import re
import sys
from contextlib import nullcontext

import openpyxl
import pandas as pd
import polars as pl
import pytest

import c45rules
from c45rules import C45RulesError, Notice
from c45rules.batch.counts import counted
from c45rules.data.cells.decimal_marks import plain_numbers
from c45rules.data.formats import delimited, source
from c45rules.data.io.chunks import read_chunks
from tests.data.tables import HEART, assert_same_table, decoded, load, written

FRAME = pd.read_csv(HEART).rename(columns={"age": "âge, années"})
FRAME["sex"] = FRAME["sex"].replace({"male": "männlich"})
CLEAN = FRAME.to_csv(index=False)
GERMAN = FRAME.to_csv(index=False, sep=";", decimal=",")
HEADER, BODY = CLEAN.split("\n", 1)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([None if cell != cell else cell for cell in row])
    book.save(file := io.BytesIO())
    return file.getvalue()


def arff():
    kinds = {
        name: "numeric" if cells.dtype.kind in "if" else str(sorted(set(cells.dropna())))
        for name, cells in FRAME.items()
    }
    header = "".join(f"@attribute '{name}' {kind}\n" for name, kind in kinds.items())
    rows = FRAME.to_csv(index=False, header=False, na_rep="?")
    return "% Heart\n@RELATION heart\n" + header.translate({91: "{", 93: "}"}) + "@data\n" + rows


SHEET = [["Heart study"], [], list(FRAME), *FRAME.to_numpy().tolist()]
SAVINGS = {
    "decimal commas.csv": GERMAN,
    "quoted decimal commas.csv": FRAME.to_csv(index=False, decimal=","),
    "tabs.tsv": FRAME.to_csv(index=False, sep="\t"),
    "bars.txt": FRAME.to_csv(index=False, sep="|"),
    "all quoted.csv": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "spaces and quotes.csv": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL).replace(
        '","', '", "'
    ),
    "spaces.csv": HEADER + "\n" + BODY.replace(",", " , "),
    "from R.csv": FRAME.to_csv(index=False, na_rep="NA"),
    "byte-order mark.csv": CLEAN.encode("utf-8-sig"),
    "utf-16.csv": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "windows.csv": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac.csv": CLEAN.replace("\n", "\r"),
    "title.csv": "Heart study, 1988\nExported today\n\n" + CLEAN,
    "padded title.csv": "Heart study" + ";" * 13 + "\n" + ";" * 13 + "\n" + GERMAN,
    "sep line.csv": "sep=;\n" + GERMAN,
    "blank lines.csv": CLEAN.replace("absent\n", "absent\n\n", 3) + "  \n\n",
    "empty columns.csv": CLEAN.replace("\n", ",,\n"),
    "commas after rows only.csv": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "commas after header only.csv": HEADER + ",\n" + BODY,
    "gzipped.csv.gz": gzip.compress(GERMAN.encode("utf-16")),
    "sheet.xlsx": workbook(Notes=[["About this study"]], Data=SHEET),
    "typed.parquet": FRAME.to_parquet(),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True),
    "weka.arff": arff(),
}


@pytest.fixture(scope="module")
def rules():
    return c45rules.learn(FRAME, "disease", method="c45")


@pytest.mark.filterwarnings("error", "ignore:.* is read as cp1252")
@pytest.mark.parametrize("name", SAVINGS)
def test_a_resaved_table_is_learned_from_and_decided_alike(name, rules, tmp_path):
    path = written(tmp_path, SAVINGS[name], name)
    assert_same_table(load(path, "disease"), load(FRAME, "disease"))
    learned = c45rules.learn(path, "disease", method="c45")
    assert learned == rules
    pd.testing.assert_frame_equal(rules.decide_table(path), rules.decide_table(FRAME))


@pytest.mark.parametrize("name", ["gzipped.csv.gz", "sheet.xlsx", "typed.parquet", "weka.arff"])
def test_standard_input_needs_no_file_name(name, monkeypatch, tmp_path):
    stream = io.BytesIO(written(tmp_path, SAVINGS[name]).read_bytes())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    assert_same_table(load("-", "disease"), load(FRAME, "disease"))


@pytest.mark.parametrize(
    "data", [io.StringIO(GERMAN), pl.read_csv(CLEAN.encode()), pl.read_csv(CLEAN.encode()).lazy()]
)
def test_open_files_and_polars_frames(data):
    assert_same_table(load(data, "disease"), load(FRAME, "disease"))


def test_rows_of_bare_separators_are_no_cases_but_keep_their_place_in_chunks(tmp_path):
    path = written(tmp_path, CLEAN.replace("absent\n", "absent\n" + "," * 13 + "\n", 2))
    assert len(c45rules.read_table(path)) == len(FRAME)
    assert sum(map(len, read_chunks(path))) == len(FRAME) + 2


def test_in_a_narrow_table_a_case_may_lack_every_value(tmp_path):
    assert len(c45rules.read_table(written(tmp_path, "a,b\n1,2\n,\n"))) == 2
    one_column = c45rules.read_table(written(tmp_path, "a\n1\n\n2\n\n"))
    assert one_column["a"].isna().tolist() == [False, True, False]


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 64)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES_A_COLUMN", 1)
    monkeypatch.setattr(source, "rows_in_batch", lambda n_columns: 7)


def test_chunks_keep_cells_as_typed_and_one_reading_of_numbers(tmp_path, small_chunks):
    rows = ["00123;2,5;NA"] + ["00124;1.234;1,5"] * 40
    path = written(tmp_path, "patient;x;note\n" + "\n".join(rows))
    chunks = list(read_chunks(path))
    assert len(chunks) > 3
    whole = pd.concat(chunks)
    assert [";".join(row) for row in whole.to_numpy()] == rows
    assert whole.index.tolist() == list(range(41))
    numbers = [float(cell) for chunk in chunks for cell in plain_numbers(chunk, "x")]
    assert numbers == [2.5] + [1234] * 40


@pytest.mark.parametrize("oddity", ['"two\nlines",b', "   \n7,b", "7,b,,"])
def test_no_row_is_lost_or_repeated_where_the_slower_reader_takes_over(
    oddity, tmp_path, small_chunks
):
    rows = [f"{at},a" for at in range(150)]
    text = "\n".join(["x,y", *rows[:120], "", oddity, *rows[120:]])
    cells = pd.concat(read_chunks(written(tmp_path, text)))["x"].tolist()
    assert cells[:120] + cells[121:] == [str(at) for at in range(150)]


def test_chunks_give_the_wanted_columns_and_at_least_one_comes(tmp_path):
    path = written(tmp_path, "a,b,c\n")
    assert [list(chunk) for chunk in read_chunks(path, ["c", "a"])] == [["c", "a"]]
    assert [list(chunk) for chunk in read_chunks(path, ["d"])] == [["a", "b", "c"]]


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("größe€", "utf-16"),
        ("größe€", "cp1252"),
        ("fièvre", "cp1252"),
        ("año", "cp1252"),
        ("£5", "cp1252"),
        ("Ærø", "cp1252"),
        ("µg", "cp1252"),
        ("não", "cp1252"),
        ("Genève", "cp1252"),
        ("37°C ±2 µg", "cp1252"),
        ("platelets in 10³/µL cost £5", "cp1252"),
        ("高血圧の患者です", "cp932"),
    ],
)
def test_the_encoding_is_found_and_named(word, encoding, tmp_path):
    path = written(tmp_path, ("x,y\n" + "plain,a\n" * 5000 + f"{word},b\n" * 50).encode(encoding))
    with pytest.warns(Notice, match=encoding) if encoding != "utf-16" else nullcontext():
        table = load(path)
    assert set(decoded(table)) == {"plain", word}
    assert f"read as {encoding}" in str(table.summary)


def test_a_first_accent_far_into_the_file(tmp_path):
    path = written(tmp_path, ("x,y\n" + f"{'p' * 999},a\n" * 17_000 + "café,b\n").encode("cp1252"))
    with pytest.warns(Notice, match="cp1252"):
        assert pd.concat(read_chunks(path))["x"].iloc[-1] == "café"


def test_the_encoding_can_be_given(tmp_path):
    path = written(tmp_path, ("x,y\n" + "čaj,a\n" * 5).encode("cp1250"))
    assert set(decoded(load(path, encoding="cp1250"))) == {"čaj"}
    for wrong, message in (("utf8", "not text"), ("klingon", "no encoding")):
        with pytest.raises(C45RulesError, match=message):
            load(path, encoding=wrong)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('x,y\n"1,234.5",a\n"2,000",b', [1234.5, 2000]),
        ("x;y\n1.234,5;a\n2.000;b", [1234.5, 2000]),
        ("x;y\n1\u00a0234,5;a\n-0,5;b", [1234.5, -0.5]),
        ("x;z;y\n1,234;2.5;a\n0,7;1;b", [1.234, 0.7]),
        ("x;z;y\n1.234;0,5;a\n2.5;1;b", [1.234, 2.5]),
        ("x\ty\n1.234\ta\n7\tb", [1.234, 7]),
    ],
)
def test_decimal_and_thousands_marks(text, expected, tmp_path):
    assert decoded(load(written(tmp_path, text))) == expected


def test_whole_levels_and_classes_with_decimal_commas(tmp_path):
    frame = pd.DataFrame({"x": [1, 2, None, 1] * 9, "y": [0, 1, 1, None] * 9})
    path = written(tmp_path, frame.to_csv(index=False, sep=";", decimal=","))
    settings = {"method": "c45", "types": {"x": "category"}}
    rules = c45rules.learn(path, "y", **settings)
    assert rules == c45rules.learn(frame, "y", **settings)
    pd.testing.assert_frame_equal(rules.decide_table(path), rules.decide_table(frame))
    assert counted(rules, path) == rules


def test_a_mark_that_could_be_either_is_asked_about(tmp_path):
    path = written(tmp_path, "x;y\n1,234;a\n7;b")
    with pytest.raises(C45RulesError, match=r"'1,234'.*--decimal"):
        load(path)
    assert decoded(load(path, decimal=",")) == [1.234, 7]
    assert decoded(load(path, decimal=".")) == [1234, 7]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "t.csv is empty"),
        ("t.csv", "x,y\n", "t.csv has no rows"),
        ("t.csv", "y,x,y\n1,a,2\n", "line 1: the column name 'y' is repeated, in columns 1 and 3"),
        ("t.csv", "x,z,y\n1,2,a\n\n3,b\n4,5,a\n", "line 4: the row has 2 cells"),
        ("t.csv", "x,y\n1,a\n2,5,b\n3,a\n", "line 3: the row has 3 cells"),
        ("t.csv", "x,y\n1,2,3,a\n4,5,6,b\n", "line 2: the row has 4 cells"),
        ("t.csv", 'x,y\n1,a\n2,"b\n3,a\n4,b\n', "line 3: the row cannot be split"),
        ("t.csv", 'x,y\n"p,a\nq,b\n"r,a\n', "line 2: the row cannot be split"),
        ("t.csv", b"\x00\x81\x8d\xff\x00" * 9, "not text"),
        ("t.csv.gz", gzip.compress(b"x,y\n1,a\n" * 99)[:-12], "damaged gzip"),
        ("t.xlsx", b"PK\x03\x04 and no more", "cannot be read as a workbook"),
        ("t.xls", b"\xd0\xcf\x11\xe0", "cannot be read as a workbook"),
        ("t.parquet", b"PAR1 and no more", "cannot be read as Parquet"),
        ("t.jsonl", '{"x": 1, "y": "a"}\n{"x": 1,\n', "line 2"),
        ("t.jsonl", '{"x": 1, "x": 2}', "the key 'x' is repeated"),
        ("t.json", '[{"x": 1, "y": "a"}]', "one whole object"),
        ("t.data", "1,a", "t.names beside it"),
    ],
)
def test_a_faulty_file_gets_a_message_that_names_the_place(name, content, message, tmp_path):
    with pytest.raises(C45RulesError, match=re.escape(message)):
        load(written(tmp_path, content, name))


def test_a_misspelt_file_name_gets_a_suggestion(tmp_path):
    written(tmp_path, CLEAN, "heart.csv")
    with pytest.raises(C45RulesError, match=r"Did you mean 'heart\.csv'"):
        load(tmp_path / "haert.csv")
    with pytest.raises(C45RulesError, match="cannot be read as Parquet"):
        load(tmp_path)


def test_json_keys_may_come_late_and_mix_their_types(tmp_path):
    text = '{"y": true}\n\n{"y": false, "x": 1e2}\n{"x": "3", "y": true}\n'
    table = load(written(tmp_path, text, "t.jsonl"))
    assert (decoded(table), table.target.classes) == ([None, 100, 3], (False, True))


def test_among_like_sheets_the_choice_is_told_and_can_be_made(tmp_path):
    path = written(tmp_path, workbook(A=[["x", "y"], [1, "a"]], B=[["x", "y"], [2, "a"]]), "t.xlsx")
    with pytest.warns(Notice, match="Only sheet 'A'"):
        assert decoded(load(path)) == [1]
    assert decoded(load(path, sheet="B")) == [2]
    with pytest.raises(C45RulesError, match="no sheet 'C'"):
        load(path, sheet="C")


def test_a_sheet_keeps_its_dates_and_names_the_row_of_a_bad_cell(tmp_path):
    rows = [["x", "z", "y"], [pd.Timestamp("1970-01-03"), 1.5, "a"], [], [None, "clotted", "b"]]
    path = written(tmp_path, workbook(A=rows), "t.xlsx")
    assert decoded(load(path, ignore=["z"])) == [2, None]
    with pytest.raises(C45RulesError, match="'z', row 4: 'clotted'"):
        load(path)
