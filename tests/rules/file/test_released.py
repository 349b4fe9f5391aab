"""Rule files that released versions wrote must go on opening, and deciding as they did.

Each folder of `released/` is named for the commit that wrote its files. NAME.answers.jsonl holds
that version's answers for some rows. Never write these files again with a later version.
"""

import json
from pathlib import Path

import pytest
import yaml

import c45rules

RELEASED = Path(__file__).with_name("released")
FILES = sorted([*RELEASED.glob("*/*.yaml"), *RELEASED.glob("*/*.json")])

pytestmark = pytest.mark.parametrize(
    "path", FILES, ids=lambda path: f"{path.parent.name}/{path.name}"
)


def test_saving_again_loses_nothing(path, tmp_path):
    rules, copy = c45rules.load(path), tmp_path / path.name
    rules.save(copy)
    parse = json.loads if path.suffix == ".json" else yaml.safe_load
    assert parse(copy.read_bytes()) == parse(path.read_bytes())
    assert c45rules.load(copy) == rules


def test_the_recorded_hash_still_matches_the_logic(path):
    rules = c45rules.load(path)
    assert rules.evidence.logic_sha256
    assert not rules.stale


def test_rows_that_had_a_label_keep_it(path):
    lines = path.with_suffix(".answers.jsonl").read_text(encoding="utf-8").splitlines()
    firm = [answer for answer in map(json.loads, lines) if answer["label"] is not None]
    rows, labels = [answer["row"] for answer in firm], [answer["label"] for answer in firm]
    assert len(set(labels)) > 1
    rules = c45rules.load(path)
    assert [rules.decide(row).label for row in rows] == labels
    assert rules.decide_table(rows)["label"].tolist() == labels
