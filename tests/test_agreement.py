"""Every way of running a rule set gives the answers of `decide`."""

import csv
import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from c45rules import load
from c45rules.cli.app import run
from tests import generated
from tests.data.screen import plain

TYPINGS = {
    "inferred": lambda frame: frame.infer_objects(),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow": lambda frame: pa.table(frame.infer_objects()).to_pandas(types_mapper=pd.ArrowDtype),
    "categorical": lambda frame: frame.astype("category"),
    "text": lambda frame: frame.astype("string"),
    "polars": lambda frame: pl.from_pandas(frame.infer_objects()),
}


def one_by_one(rules, rows):
    decisions = [rules.decide(row) for row in rows]
    return {
        "label": [each.label for each in decisions],
        "best_guess": [each.best_guess for each in decisions],
        "rule": [each.rule for each in decisions],
        "needs": [", ".join(each.needs) for each in decisions],
        "problems": ["; ".join(each.problems) for each in decisions],
        **{
            f"p_{label}": [(each.probabilities or {}).get(label) for each in decisions]
            for label in rules.target.classes
        },
    }


def numbered(rows):
    """With a column of its own, a table has rows even if the rules have no inputs."""
    return [{"number": at, **row} for at, row in enumerate(rows)]


@pytest.mark.parametrize("seed", range(150))
def test_a_table_of_messy_cells(seed):
    rules = generated.rule_set(seed, n_rules=30 if seed % 10 == 0 else None)
    rows = numbered(generated.rows(rules, seed, 67, as_text=0.25))
    assert plain(rules.decide_table(pd.DataFrame(rows, dtype=object))) == one_by_one(rules, rows)


@pytest.mark.parametrize("typing", TYPINGS)
@pytest.mark.parametrize("seed", range(25))
def test_every_dtype(seed, typing):
    rules = generated.rule_set(seed)
    rows = numbered(generated.rows(rules, seed, missing=0.15 * (seed % 2)))
    frame = TYPINGS[typing](pd.DataFrame(rows, dtype=object))
    as_held = frame.to_dicts() if typing == "polars" else frame.to_dict("records")
    assert plain(rules.decide_table(frame)) == one_by_one(rules, as_held)


def write_csv(rows, path):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def write_json_lines(rows, path):
    path.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))


def write_parquet(rows, path):
    pq.write_table(pa.Table.from_pylist(rows), path)


@pytest.mark.parametrize("write", [write_csv, write_json_lines, write_parquet])
@pytest.mark.parametrize("seed", range(25))
def test_a_saved_file_and_the_predict_command(seed, write, tmp_path):
    rules = generated.rule_set(seed)
    rows = numbered(generated.rows(rules, seed, as_text=0 if write is write_parquet else 0.25))
    rule_file, data, out = tmp_path / "rules.yaml", tmp_path / "rows", tmp_path / "out.parquet"
    rules.save(rule_file)
    write(rows, data)
    assert run(["predict", str(rule_file), str(data), "-o", str(out)]) == 0

    expected = one_by_one(rules, rows)
    assert one_by_one(load(rule_file), rows) == expected
    written = pq.read_table(out).to_pydict()
    assert plain(load(rule_file).decide_table(data)) == written
    # A problem quotes its cell, which a file may spell in another way.
    assert list(map(bool, written.pop("problems"))) == list(map(bool, expected.pop("problems")))
    assert written == expected
