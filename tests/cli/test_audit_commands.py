import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from c45rules import evaluate, load
from c45rules.cli.app import run
from tests.audit.patients import TYPED, patients


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients(200).to_csv("rows.csv", index=False)
    Path("typed.yaml").write_text(TYPED)


def test_evaluate_prints_what_the_function_returns(capsys):
    command = "evaluate typed.yaml rows.csv --by site,ward --positive well"
    expected = evaluate("typed.yaml", "rows.csv", by=["site", "ward"], positive="well")
    assert run(command.split()) == 0
    assert capsys.readouterr().out == f"{expected}\n"
    assert run([*command.split(), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == expected.to_dict()


def test_a_saved_validation_feeds_the_report(capsys):
    learning = "rows.csv --target status --miss-cost sick=3"
    assert run(f"validate {learning} --folds 3 --repeats 1 -o v.json --json".split()) == 0
    assert json.loads(capsys.readouterr().out) == json.loads(Path("v.json").read_text())
    assert run(f"learn {learning} -o rules.yaml".split()) == 0
    capsys.readouterr()
    reporting = "report rules.yaml rows.csv --validation v.json -o page.html --json"
    assert run(reporting.split()) == 0
    assert json.loads(capsys.readouterr().out)["headlines"][0]["title"] == "Cross-validation"
    assert "1 x 3-fold" in Path("page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate typed.yaml rows.csv --map tmp=T", "Did you mean 'temp'"),
        ("recount typed.yaml rows.csv -o -", "cannot go to standard output"),
        ("report typed.yaml rows.csv --decimal . -o rows.csv", "also an input"),
        ("validate rows.csv --target status -o rows.csv", "also an input"),
        ("report typed.yaml rows.csv -o page.html --validation typed.yaml", "not a result of"),
    ],
)
def test_mistakes_exit_with_2(capsys, command, message):
    assert run(command.split()) == 2
    assert message in capsys.readouterr().err
    assert not Path("page.html").exists()


@pytest.mark.filterwarnings("ignore::c45rules.Notice")
@pytest.mark.parametrize(
    "command",
    [
        "evaluate typed.yaml {}",
        "recount typed.yaml {} -o out.yaml",
        "release typed.yaml {} -o out.yaml",
        "diff typed.yaml other.yaml --data {}",
        "report typed.yaml {} -o page.html",
    ],
)
def test_every_command_reads_the_sheet_that_fits_or_the_one_named(capsys, command):
    def printed(data):
        assert run(command.format(data).split()) == 0
        return capsys.readouterr().out

    typed = load("typed.yaml")
    replace(typed, groups=typed.groups[1:]).save("other.yaml")
    rows = pd.read_csv("rows.csv")
    rows[:80].to_csv("first.csv", index=False)
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"about": ["A study"]}).to_excel(book, sheet_name="cover", index=False)
        rows[:80].to_excel(book, sheet_name="first", index=False)
        rows.to_excel(book, sheet_name="all", index=False)
    assert printed("book.xlsx") == printed("first.csv")
    assert printed("book.xlsx --sheet all") == printed("rows.csv") != printed("first.csv")


def test_the_decimal_mark_can_be_named(capsys):
    rows = pd.read_csv("rows.csv")
    rows.to_csv("marks.csv", sep=";", decimal=",", float_format="%.3f", index=False)
    assert run(["evaluate", "typed.yaml", "marks.csv", "--decimal", ",", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["confusion"] == evaluate("typed.yaml", rows.round(3)).confusion


def test_figures_fit_a_narrow_terminal_and_none_is_lost(monkeypatch):
    found = evaluate("typed.yaml", "rows.csv", by="site")
    wide = str(found).split()
    monkeypatch.setenv("COLUMNS", "60")
    assert max(map(len, str(found).splitlines())) <= 60
    words = {word for word in wide if word.strip("-")}
    assert words <= set(str(found).split())
