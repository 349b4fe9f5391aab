import json

import pandas as pd
import pytest

from c45rules import TreeClassifier
from c45rules.cli.app import run
from tests.support import ROOT

HEART = ROOT / "examples" / "heart.csv"


def tree(*options, data=HEART, target="disease"):
    return run(["tree", str(data), "--target", target, *map(str, options)])


@pytest.mark.parametrize("algorithm", ["c45", "id3", "cart", "c50", "ctree", "cls"])
def test_it_prints_the_estimators_tree(algorithm, capsys):
    X = pd.read_csv(HEART)
    y = X.pop("disease")
    expected = TreeClassifier(algorithm=algorithm).fit(X, y).tree_
    assert tree("--algorithm", algorithm) == 0
    assert capsys.readouterr().out.startswith(f"{expected}\n\n{expected.n_nodes} nodes, ")


def test_json_holds_the_whole_tree(tmp_path, capsys):
    rows = [f"2020-01-{day:02},{'old' if day < 11 else 'new'}" for day in range(1, 31)]
    (tmp_path / "days.csv").write_text("\n".join(["seen,kit", *rows]))
    assert tree("--json", "--algorithm", "ctree", data=tmp_path / "days.csv", target="kit") == 0
    printed = json.loads(capsys.readouterr().out)
    root, *leaves = printed["nodes"]
    assert (printed["classes"], printed["n_leaves"], root["input"]) == (["new", "old"], 2, "seen")
    assert root["p_value"] < 0.001
    assert root["branches"] == [
        {"at_most": "2020-01-10", "node": 1},
        {"above": "2020-01-10", "node": 2},
    ]
    assert leaves == [
        {"id": 1, "label": "old", "cases": [0, 10]},
        {"id": 2, "label": "new", "cases": [20, 0]},
    ]


def test_it_draws(tmp_path):
    assert tree("--plot", tmp_path / "tree.svg", "--max-leaves", 5) == 0
    assert "leaves folded" in (tmp_path / "tree.svg").read_text(encoding="utf-8")


def test_a_bad_picture_name_is_refused_before_any_work(tmp_path, capsys):
    assert tree("--plot", tmp_path / "tree.docx") == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.startswith("Error: Cannot draw")) == ("", True)
    assert not list(tmp_path.iterdir())
