import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from numba import njit

import c45rules
from c45rules import progress
from c45rules.cli import terminal
from c45rules.cli.app import COMMANDS, run
from tests.support import ROOT
from tests.typed import R2, THYROID, edited

LEARN = "learn heart.csv --target disease --method c45"


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a line in a folder that holds heart.csv and r.yaml; gives status, output and errors."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples" / "heart.csv", tmp_path)
    Path("r.yaml").write_text(THYROID)
    return lambda line: (run(line.split()), *capsys.readouterr())


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(cli, name):
    status, out, _ = cli(f"{name} --help")
    assert status == 0
    assert out.startswith(f"Usage: c45rules {name}")


def test_version(cli):
    assert cli("--version") == (0, f"c45rules {c45rules.__version__}\n", "")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lern", "Did you mean 'learn'?"),
        ("show", "Missing argument"),
        ("show r.yaml --jsn", "--json"),
        ("show absent.yaml", "absent.yaml cannot be read"),
        ("show [bold]\x1b[2J", "[bold]\\x1b[2J cannot be read"),
        ("show heart.csv", "not a rule file"),
        ("explain r.yaml 61", "NAME=VALUE"),
        (f"{LEARN} --max-rules few", "whole number"),
        (f"{LEARN} -o absent/r.yaml", "no folder absent"),
        (f"{LEARN} -o heart.csv", "also an input"),
        (f"{LEARN} --trace heart.csv", "also an input"),
        (f"{LEARN} -o r.yaml", "--force"),
        ("recount r.yaml heart.csv -o r.yaml", "also an input"),
    ],
)
def test_a_mistake_gives_one_message_and_status_2(cli, line, message):
    status, out, err = cli(line)
    assert (status, out) == (2, "")
    assert err.startswith("Error: ")
    assert message in err


def test_learn_edit_recount_and_release(cli):
    status, out, err = cli(f"{LEARN} --miss-cost present=3 -o a.yaml --trace trace.txt")
    learned = c45rules.learn("heart.csv", "disease", method="c45", miss_cost={"present": 3})
    assert (status, out) == (0, f"{learned}\n")
    assert "303" in err
    assert c45rules.load("a.yaml") == learned
    assert "R1" in Path("trace.txt").read_text()

    Path("a.yaml").write_text(
        "# signed\n" + edited("inputs:", "x-a: 1\ninputs:", Path("a.yaml").read_text())
    )
    for _ in range(2):
        assert cli("recount a.yaml heart.csv -o b.yaml")[0] == 0
    assert Path("b.yaml").read_text().startswith("# signed\n")
    assert cli(f"{LEARN} -o b.yaml")[0] == 2
    assert "changes for 0 of 303 rows" in cli("diff a.yaml b.yaml --data heart.csv")[1]

    status, out, err = cli("release b.yaml heart.csv -o public.yaml")
    assert status == 0
    assert "counts withheld" in out
    assert "Note: Comments are left out" in err


def test_show_and_explain_as_json(cli):
    first = json.loads(cli("show r.yaml --json")[1])["rules"][0]
    assert (first["id"], first["cases"], first["correct"]) == ("R1", 159, 150)
    found = json.loads(cli("explain r.yaml T3= age=61 referral=ward --json")[1])
    assert (found["label"], found["needs"]) == (None, ["T3"])
    assert [test["truth"] for test in found["tried"][0]["tests"]] == [None, True, True, True]


def test_explain_shows_each_test_and_what_is_missing(cli):
    _, out, err = cli("explain r.yaml T3=0.9 agee=61 referral=ward")
    assert "true     T3 is at most 1.1 nmol/L (0.9)" in out
    assert out.startswith("Answer: undetermined. It could be sick or negative.\n")
    assert out.endswith("Collect, to settle the answer:\n  age: not given (is it 'agee'?)\n")
    assert "Did you mean 'age'?" in err


def test_the_status_of_check_suits_ci(cli):
    assert cli("check r.yaml")[0] == 0
    Path("r.yaml").write_text(edited(R2, R2 + R2.replace("R2", "R3")))
    status, out, _ = cli("check r.yaml --json")
    assert (status, json.loads(out)["faults"][0]["subject"]) == (1, "R3")


def test_commands_that_only_read_rules_import_nothing_heavy(cli):
    script = (
        "import sys; from c45rules.cli.app import run\n"
        "for line in ('show r.yaml', 'explain r.yaml', 'check r.yaml', 'diff r.yaml r.yaml'):\n"
        "    assert run(line.split()) == 0\n"
        "assert not {'numpy', 'pandas', 'scipy', 'numba', 'rich.console'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_a_closed_pipe_ends_quietly(cli):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "c45rules", "check", "r.yaml"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c_ends_quietly_and_writes_nothing(cli, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("c45rules.cli.learning.load_table", interrupt)
    assert cli(f"{LEARN} -o new.yaml") == (130, "", "")
    assert not Path("new.yaml").exists()


def test_a_narrow_terminal_breaks_lines_between_words(cli, monkeypatch):
    wide = cli("show r.yaml")[1]
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    narrow = cli("show r.yaml")[1]
    assert max(map(len, narrow.splitlines())) <= 30
    assert narrow.split() == wide.split()


def test_long_work_and_compiling_are_announced(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "_SECONDS_BETWEEN_LOG_LINES", 0)
    with terminal.working(compiles=True):
        progress.report("Growing", 1, 4)
        assert njit(lambda: 1)() + njit(lambda: 2)() == 3
    compiled = "" if os.environ.get("NUMBA_DISABLE_JIT") else f"{terminal.COMPILING}\n"
    assert capsys.readouterr().err == f"Growing: 25% ...\n{compiled}"
