"""Cells that surveys, registries and spreadsheets write."""

import shlex
import warnings

import numpy as np
import pandas as pd
import pytest

import c45rules
from c45rules.cli.app import run
from c45rules.errors import C45RulesError, Notice
from tests.data.tables import column_file, decoded, load, with_classes, written

MEASURED = [f"{n / 10}" for n in range(60, 90)]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("symptoms", ["1", "2", "1,2", "3", "1,3", "2,3"]),
        ("q4", ["1,4,12", "4", "2,12", "7"]),
        ("icd9", ["250", "250.00", "428.0"]),
        ("reason", ["345.10", "345.1", "250.00", "428.0"]),
        ("reason", ["V57", "414", "410", "250.83", "E849", "38"]),
    ],
)
def test_codes_are_kept_as_typed(name, cells, tmp_path):
    with pytest.warns(Notice, match="read as a category"):
        assert decoded(load(column_file(tmp_path, cells * 5, name))) == cells * 5


@pytest.mark.parametrize(
    "cells",
    [
        ["0,5", "1", "1,5", "2", "2,5", "5"],
        ["0,7", "0,9", "1", "1,2", "1,4"],
        ["1,2", "2,1", "3", "2,3", "1"],
        ["140.5", "140.50", "141", "139.2"],
    ],
)
def test_measurements_stay_numbers(cells, tmp_path):
    table = load(column_file(tmp_path, cells * 5, "level_at_diagnosis"))
    assert decoded(table) == [float(cell.replace(",", ".")) for cell in cells] * 5


@pytest.mark.parametrize("marker", ["#NULL!", "#DIV/0!", "#VALUE!", "#NAME?", r"\N"])
def test_error_values_are_missing(marker, tmp_path):
    path = written(tmp_path, f"x,y\n1.5,a\n{marker},b\n2.5,{marker}\n3.5,b\n")
    with pytest.warns(Notice, match="Left out 1 row"):
        table = load(path)
    assert decoded(table) == [1.5, None, 3.5]
    assert table.target.classes == ("a", "b")


def test_one_line_of_flags_gets_past_every_fault(tmp_path, capsys):
    words = ["UNK", "it's $HOME; `x`", "low, repeat", *"abcdef"]
    frame = with_classes(**{"p h": words + MEASURED, "crp": MEASURED + ["NASK"] * 9})
    frame["seen, on"] = np.resize(["01/02/2020", "03/04/2020", "05/04/2020", "never"], len(frame))
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    command = ["learn", str(path), "--target", "y", "--method", "c45", "-o", f"{path}.yaml"]
    assert run(command) != 0
    flags = shlex.split(capsys.readouterr().err.splitlines()[-1])
    assert flags[:2] == ["--ignore", '"seen, on"']
    assert flags.count("--missing-codes") == 2
    assert run(command + flags) == 0
    with pytest.raises(C45RulesError, match=r"(?s)'p h'.*'crp'.*cannot be told apart"):
        c45rules.read_table(path)


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ([f"{n % 24}:{n + 10}" for n in range(30)], "times of day"),
        ([f"{n * 30:05}" for n in range(1, 5)] * 5, "leading zero"),
    ],
)
def test_a_notice_gives_the_true_reason(cells, reason, tmp_path):
    with pytest.warns(Notice, match=reason):
        load(column_file(tmp_path, cells, "given"))


def test_a_no_break_space_is_a_space():
    frame = with_classes(x=["very\u00a0ill", "well", "very ill", "well"] * 10)
    assert decoded(load(frame)) == ["very ill", "well"] * 20
    rules = c45rules.learn(frame, "y", method="c45")
    assert rules.decide({"x": "Very\u202fill"}).label == "a"


@pytest.mark.parametrize(("name", "is_kept"), [("level", True), ("subj_key2", False)])
def test_a_categorical_needs_a_sign_to_be_patients(name, is_kept):
    cells = pd.Categorical([str(100 + n % 20) for n in range(200)])
    with warnings.catch_warnings(action="ignore", category=Notice):
        table = load(with_classes(**{name: cells}))
    assert bool(table.columns) == is_kept
