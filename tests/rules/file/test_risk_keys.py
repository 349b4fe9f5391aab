"""`risk_keys.yaml` has every key that `released/d3a49e8` could not. It must go on opening whole.

Its answers were recorded when it was saved. Never write either file again.
"""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

import c45rules
from tests.support import ROOT

PATH = Path(__file__).with_name("risk_keys.yaml")
WRITTEN = yaml.safe_load(PATH.read_bytes())


def test_it_has_the_keys_and_fits_the_schema():
    jsonschema.validate(WRITTEN, json.loads((ROOT / "c45rules/rules/schema.json").read_bytes()))
    first, inputs = WRITTEN["groups"][0]["rules"][0], WRITTEN["inputs"].values()
    assert {"positive", "codes", "row_name", "outcome_name"} <= WRITTEN["target"].keys()
    assert {"absent", "description", "codes", "fhir"} <= set().union(*inputs)
    assert {"band", "locked"} <= first.keys()
    assert "band" in WRITTEN["otherwise"]
    assert {"mapped_from", "min_count", "input_counts", "quantiles"} <= WRITTEN["evidence"].keys()
    assert {"given", "label", "rule", "band", "needs", "note"} <= WRITTEN["examples"][0].keys()


def test_it_opens_whole_with_its_counts_and_passes_its_examples(tmp_path):
    rules = c45rules.load(PATH)
    rules.save(copy := tmp_path / "copy.yaml")
    assert yaml.safe_load(copy.read_bytes()) == WRITTEN
    assert not rules.stale
    assert c45rules.check(rules).passed


def test_it_gives_the_recorded_answers():
    rules = c45rules.load(PATH)
    recorded = list(map(json.loads, PATH.with_suffix(".answers.jsonl").read_bytes().splitlines()))
    rows = [answer.pop("row") for answer in recorded]
    assert {answer["band"] for answer in recorded} == {"low", "middle", "high", None}
    for row, answer in zip(rows, recorded, strict=True):
        decision = json.loads(json.dumps(rules.decide(row)._asdict()))
        for field, value in answer.items():
            assert decision[field] == pytest.approx(value), (row, field)
    table = rules.decide_table(rows)
    for field in ("label", "best_guess", "rule", "band"):
        assert table[field].fillna("").tolist() == [answer[field] or "" for answer in recorded]
