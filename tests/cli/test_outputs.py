"""No command destroys a file that it could not have written, or one that it reads."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import c45rules
from c45rules.cli.app import run
from tests.support import ROOT

LEARN = "learn t.csv -t disease --method c45"
VALIDATE = "validate t.csv -t disease --method c45 --folds 2 --repeats 1 --no-size-curve"
PLOT = "tree t.csv -t disease --max-depth 1 --plot"
WRITERS = [
    *(f"{LEARN} -o out.{suffix}" for suffix in ("yaml", "json", "csv")),
    f"{LEARN} --trace out.yaml",
    f"{VALIDATE} -o out.json",
    *(f"{PLOT} out.{suffix}" for suffix in ("svg", "png", "pdf")),
    *(f"predict r.yaml t.csv -o out.{it}" for it in ("csv", "tsv", "csv.gz", "jsonl", "parquet")),
    "predict r.yaml t.csv --carry-all -o out.csv",
    *(f"export r.yaml -o out.{suffix}" for suffix in ("sql", "py", "pmml", "dmn", "json")),
    "export r.yaml --to sql -o out.csv",
    "recount r.yaml t.csv -o out.yaml",
    "release r.yaml t.csv -o out.yaml",
    "report public.yaml t.csv -o out.html",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples" / "heart.csv", "t.csv")
    shutil.copy(ROOT / "examples" / "heart.yaml", "r.yaml")


@pytest.mark.parametrize("line", WRITERS)
def test_an_unrelated_file_survives_and_a_rerun_replaces_its_own(line):
    if "public" in line:
        c45rules.release("r.yaml", "t.csv").save("public.yaml")
    words = line.split()
    output = Path(words[-1])
    for content in (b"id,label,rule\n1,a,b\n", b'{"target": 1}', b"<?xml?><a/>", b"\x1f\x8b.."):
        output.write_bytes(content)
        assert run(words) == 2
        assert output.read_bytes() == content
    assert run([*words, "--force"]) == 0
    first = output.stat().st_ino
    assert run(words) == 0
    assert output.stat().st_ino != first


def test_the_output_of_another_command_and_an_annotated_table_survive():
    assert run(["export", "r.yaml", "-o", "out.sql"]) == 0
    assert run(["predict", "r.yaml", "t.csv", "-o", "out.csv"]) == 0
    c45rules.read_table("out.csv").assign(checked="yes").to_csv("notes.csv", index=False)
    c45rules.read_table("t.csv").to_parquet("site.parquet")
    shutil.copy("r.yaml", "other.yaml")
    for line in (
        "recount r.yaml t.csv -o out.sql",
        "export r.yaml --to sql -o out.csv",
        "export r.yaml --to json -o other.yaml",
        "predict r.yaml t.csv -o notes.csv",
        "predict r.yaml t.csv -o site.parquet",
    ):
        assert run(line.split()) == 2


@pytest.mark.parametrize(
    "line",
    [
        f"{LEARN} -o ./t.csv",
        f"{LEARN} -o soft",
        f"{LEARN} --trace hard",
        f"{LEARN} --config c.json -o c.json",
        f"{LEARN} --start-from r.yaml -o r.yaml",
        f"{VALIDATE} --start-from r.yaml -o r.yaml",
        "learn g.names -o g.data",
        "predict r.yaml g.test --format csv -o g.names",
        "release r.yaml t.csv -o r.yaml",
        "report r.yaml t.csv --validation c.json -o c.json",
        "report r.yaml t.csv --config c.json -o c.json",
    ],
)
def test_not_even_force_replaces_an_input(line, capsys):
    for name in ("c.json", "g.names", "g.data", "g.test"):
        Path(name).write_text("{}")
    Path("soft").symlink_to("t.csv")
    Path("hard").hardlink_to("t.csv")
    assert run([*line.split(), "--force"]) == 2
    assert "also an input" in capsys.readouterr().err


def test_functions_are_guarded_too():
    frame = c45rules.read_table("t.csv")
    tree = c45rules.TreeClassifier(max_depth=1).fit(frame[["age"]], frame["disease"])
    for write in (
        lambda **how: c45rules.load("r.yaml").save("mine.svg", **how),
        lambda **how: c45rules.export_rules("r.yaml", "sql", "mine.svg", **how),
        lambda **how: c45rules.learn(frame, "disease", method="c45", trace="mine.svg", **how),
        lambda **how: c45rules.plot_tree(tree, "mine.svg", **how),
    ):
        Path("mine.svg").write_text("<svg/>")
        with pytest.raises(c45rules.C45RulesError, match="force=True"):
            write()
        write(force=True)
        assert Path("mine.svg").read_text() != "<svg/>"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGHUP")
def test_a_hangup_leaves_no_partial_file():
    script = (
        "import signal; from c45rules.cli import app; from c45rules.data.io import writers\n"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        "writers._write_lines = lambda *_: signal.raise_signal(signal.SIGHUP)\n"
        "app.main()"
    )
    command = [sys.executable, "-c", script, *["predict", "r.yaml", "t.csv", "-o", "out.csv"]]
    assert subprocess.run(command, check=False).returncode == 128 + signal.SIGHUP
    assert sorted(each.name for each in Path().iterdir()) == ["r.yaml", "t.csv"]
