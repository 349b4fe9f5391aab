import json
from pathlib import Path

import pytest

from c45rules import evaluate
from c45rules.cli.running import run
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
        ("validate rows.csv --target status -o rows.csv", "also an input"),
        ("report typed.yaml rows.csv -o page.html --validation typed.yaml", "not a result of"),
    ],
)
def test_mistakes_exit_with_2(capsys, command, message):
    assert run(command.split()) == 2
    assert message in capsys.readouterr().err
    assert not Path("page.html").exists()
