import csv
import gzip
import io
import json
import sys
from datetime import date
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from c45rules import load
from c45rules.batch import predictions
from c45rules.cli.app import run
from c45rules.data.formats import delimited
from c45rules.rules.document import logic_sha256
from tests.data.screen import SCREEN, patients, plain, screen

ANSWERS = ["label", "best_guess", "rule", "needs", "problems", "p_well", "p_sick"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Small blocks, so that a few hundred rows come in many pieces.
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1000)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES_A_COLUMN", 1)
    Path("rules.yaml").write_text(SCREEN)
    patients(400).to_csv("in.csv", index_label="id")


def predict(*arguments, data="in.csv"):
    return run(["predict", "rules.yaml", data, *arguments])


def rows_of(text, **options):
    return list(csv.reader(io.StringIO(text, newline=""), **options))


def write_notes(notes, name="note"):
    table = pd.DataFrame({name: notes, "T3": 1, "age": 50, "referral": "ward"})
    table.to_csv("in.csv", index=False, quoting=csv.QUOTE_ALL)


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("out.csv", pd.read_csv),
        ("out.CSV.gz", pd.read_csv),
        ("out.tsv", lambda path: pd.read_csv(path, sep="\t")),
        (
            "out.jsonl",
            lambda path: pd.DataFrame(map(json.loads, Path(path).read_text().splitlines())),
        ),
        ("out.parquet", pd.read_parquet),
    ],
)
def test_every_format_holds_the_answers_in_order(name, read):
    assert predict("-o", name, "--carry", "id") == 0
    written = read(name).fillna({"needs": "", "problems": ""})
    assert list(written) == ["id", *ANSWERS]
    assert written["id"].astype(int).tolist() == list(range(400))
    assert plain(written[ANSWERS].round(9)) == plain(screen().decide_table(patients(400)).round(9))


def test_standard_input_to_standard_output(capsys, monkeypatch):
    text = "t3_nmol,age,referral\n1,50,ward\n,50,ward\nlost,50,ward\nlost,30,ward\n"
    monkeypatch.setattr(sys, "stdin", io.StringIO(text))
    assert predict("--map", "T3=t3_nmol", data="-") == 0
    out, err = capsys.readouterr()
    assert out.splitlines()[:3] == [
        ",".join(ANSWERS),
        "sick,sick,R1,,,0.26,0.74",
        ",well,otherwise,T3,,,",
    ]
    assert err == (
        "4 rows: well (1), sick (1).\n"
        "2 undetermined.\n"
        "To settle them, collect T3 (2).\n"
        "2 values could not be used:\n"
        "  T3: 'lost' is not a number (row 3), and 1 more\n"
    )


def test_a_row_with_no_values_keeps_its_place(capsys):
    Path("in.csv").write_text("id,T3,age,referral\n1,1,50,ward\n,,,\n3,2,50,clinic\n")
    assert predict() == 0
    assert [row[2] for row in rows_of(capsys.readouterr().out)] == ["rule", "R1", "otherwise", "R2"]


def test_carried_text_is_unchanged(capsys):
    notes = ["007", "NA", "1.50", " x ", 'a,"b"', "a;b", "two\nlines", "größe", "", "1e3"]
    write_notes(notes, name="note, first")
    assert predict("--carry", "note, first") == 0
    assert [row[0] for row in rows_of(capsys.readouterr().out)] == ["note, first", *notes]


def test_carried_parquet_columns_keep_their_types(capsys):
    carried = {
        "big": pa.array([2**60 + 1, None]),
        "day": pa.array([date(2020, 2, 29), None]),
        "price": pa.array([Decimal("1.10"), None]),
        "flag": pa.array([True, None]),
        "ratio": pa.array([float("inf"), None]),
        "site": pa.array(["=north", None]).dictionary_encode(),
        "nothing": pa.nulls(2),
    }
    table = pa.table({**carried, "T3": [1, 2], "age": [50, 50], "referral": ["ward", "ward"]})
    pq.write_table(table, "in.parquet")
    assert predict("--carry-all", "-o", "out.parquet", data="in.parquet") == 0
    assert pq.read_table("out.parquet").select(table.column_names).equals(table)

    assert predict("--carry-all", data="in.parquet") == 0
    spelt = [str(2**60 + 1), "2020-02-29", "1.10", "true", "inf", "'=north", ""]
    assert [row[:7] for row in rows_of(capsys.readouterr().out)[1:]] == [spelt, [""] * 7]

    assert predict("--carry-all", "--format", "jsonl", data="in.parquet") == 0
    first = json.loads(capsys.readouterr().out.splitlines()[0])
    assert list(first.values())[:7] == [
        2**60 + 1,
        "2020-02-29",
        "1.10",
        True,
        "inf",
        "=north",
        None,
    ]


def test_a_nested_column_needs_parquet(capsys):
    patients(2).assign(codes=[[1], [2, 3]]).to_parquet("in.parquet")
    assert predict("--carry", "codes", data="in.parquet") == 2
    assert "only Parquet can hold" in capsys.readouterr().err
    assert predict("--carry", "codes", "-o", "out.parquet", data="in.parquet") == 0
    assert pq.read_table("out.parquet")["codes"].to_pylist() == [[1], [2, 3]]


def test_a_carried_column_never_takes_the_name_of_an_answer(capsys):
    patients(3).assign(label="theirs", input_label="too").to_csv("in.csv", index=False)
    assert predict("--carry", "label,input_label") == 0
    out, err = capsys.readouterr()
    assert rows_of(out)[0] == ["input_input_label", "input_label", *ANSWERS]
    assert rows_of(out)[1][:2] == ["theirs", "too"]
    assert "written as 'input_input_label'" in err


@pytest.mark.parametrize(("format", "separator"), [("csv", ","), ("tsv", "\t")])
def test_formulas_are_escaped_and_numbers_are_not(capsys, format, separator):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", " =A1", '=HYPERLINK("a","b")', "-1\n=A1"]
    harmless = ["-5", "+1.5e-3", "-1.234,5", "-inf", "-", "++", "a=b", "-5%"]
    write_notes(formulas + harmless, name="=note")
    assert predict("--carry", "=note", "--format", format) == 0
    out, err = capsys.readouterr()
    cells = [row[0] for row in rows_of(out, delimiter=separator)]
    assert cells == ["'" + text for text in ["=note", *formulas]] + harmless
    assert "would run 9 cells as a formula" in err


def test_answers_are_escaped_too_but_only_for_spreadsheets(capsys):
    Path("rules.yaml").write_text(SCREEN.replace("sick", "'=sick'"))
    write_notes(["x"])
    assert predict() == 0
    assert rows_of(capsys.readouterr().out)[1][0] == "'=sick"
    assert predict("--format", "jsonl") == 0
    assert json.loads(capsys.readouterr().out)["label"] == "=sick"


def test_a_terminal_is_sent_no_control_characters(capsys, monkeypatch):
    write_notes(["\x1b[2J"])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert predict("--carry", "note") == 0
    assert capsys.readouterr().out.splitlines()[1].startswith("\\x1b[2J,sick")
    assert predict("--format", "parquet") == 2


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet"])
def test_a_table_with_no_rows(name):
    Path("in.csv").write_text("id,T3,age,referral\n")
    assert predict("-o", name, "--carry", "id") == 0
    if name == "out.parquet":
        assert pq.read_table(name).column_names == ["id", *ANSWERS]
    else:
        assert rows_of(Path(name).read_text()) == ([["id", *ANSWERS]] if name == "out.csv" else [])


def test_a_late_failure_leaves_the_old_output_whole(capsys):
    Path("out.csv").write_text("old")
    with Path("in.csv").open("a") as file:
        file.write("1,2\n")
    assert predict("-o", "out.csv", "--force") == 2
    assert "line 402" in capsys.readouterr().err
    assert Path("out.csv").read_text() == "old"
    assert {path.name for path in Path().iterdir()} == {"in.csv", "out.csv", "rules.yaml"}


def test_rows_are_written_as_they_are_read_and_an_interruption_loses_nothing(monkeypatch):
    read_chunks, drafted = predictions.read_chunks, []

    def interrupted(*arguments):
        yield from read_chunks(*arguments)
        drafted.extend(path.read_bytes().count(b"\n") for path in Path().glob(".*out.csv"))
        raise KeyboardInterrupt

    monkeypatch.setattr(predictions, "read_chunks", interrupted)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 20_000)
    # The answers must be several times the write buffer, or none would reach the disk in time.
    n_rows = io.DEFAULT_BUFFER_SIZE // 4
    patients(n_rows).to_csv("in.csv", index_label="id")
    Path("out.csv").write_text("old")
    assert predict("-o", "out.csv", "--force") == 130
    assert drafted[0] > n_rows / 2
    assert Path("out.csv").read_text() == "old"
    assert not list(Path().glob(".*"))


def test_gzipped_output_has_the_same_bytes_each_time():
    assert predict("-o", "a.csv.gz") == predict("-o", "b.csv.gz") == predict("-o", "c.csv") == 0
    assert Path("a.csv.gz").read_bytes() == Path("b.csv.gz").read_bytes()
    assert gzip.decompress(Path("a.csv.gz").read_bytes()) == Path("c.csv").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--carry", "ID"], "no column 'ID' to carry. Did you mean 'id'?"),
        (["--map", "T3=t3_nmol"], "no column 't3_nmol'"),
        (["--map", "T3"], "NAME=VALUE"),
        (["-o", "out.xlsx"], "Cannot write a .xlsx file"),
        (["--format", "xml"], "--format must be one of"),
        (["-o", "nowhere/out.csv"], "no folder nowhere"),
    ],
)
def test_mistakes(capsys, arguments, message):
    assert predict(*arguments) == 2
    out, err = capsys.readouterr()
    assert not out
    assert message in err


def test_decimal_settles_an_ambiguous_file(capsys):
    Path("in.csv").write_text("T3;age;referral\n1,050;50;ward\n2,500;50;ward\n")
    assert predict() == 2
    assert "--decimal" in capsys.readouterr().err
    assert predict("--decimal", ",") == 0
    found = capsys.readouterr().out
    Path("in.csv").write_text("T3,age,referral\n1.05,50,ward\n2.5,50,ward\n")
    assert predict() == 0
    assert capsys.readouterr().out == found


def test_each_row_can_name_the_logic_whatever_the_mapping():
    rules = load("rules.yaml")
    name = rules.inputs[0].name
    patients(400).rename(columns={name: "other"}).to_csv("site.csv", index=False)
    command = ["predict", "rules.yaml", "site.csv", "--map", f"{name}=other", "--with-hash"]
    assert [run([*command, "-o", "out.csv"]) for _ in range(2)] == [0, 0]
    table = pd.read_csv("out.csv")
    assert list(table) == [*ANSWERS, "logic_sha256"]
    assert table["logic_sha256"].tolist() == [logic_sha256(rules)] * 400
