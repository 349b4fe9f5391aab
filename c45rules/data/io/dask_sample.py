"""A stratified sample of a Dask frame."""

import operator
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
lazy from dask import compute, delayed

from c45rules.data.cells.reader import read_inputs
from c45rules.data.column import Column
from c45rules.data.io.frames import as_frame
from c45rules.data.io.map_reduce import map_and_merge
from c45rules.data.limits import MAX_CLASSES, check_levels, check_limit
from c45rules.data.resampling import random_stream
from c45rules.data.schema.declarations import whole_if_all
from c45rules.data.table import Table
from c45rules.rules import Input, as_text, folded


def stratified_sample(data: Any, target: str, size: int, seed: int) -> tuple[pd.DataFrame, int]:
    """About `size` rows in their order, with the classes in proportion, and the number of all rows.

    The sample does not depend on how the rows are partitioned.
    """
    parts = data.to_delayed()
    counts = compute(*[delayed(_count)(part, target) for part in parts])
    totals: Counter[str] = sum(counts, Counter())
    advice = "c45rules is a classifier: is this the right target?"
    check_limit(len(totals), MAX_CLASSES, f"The target {target!r}", "classes", advice)
    generator = random_stream(seed)
    picks: list[dict[str, np.ndarray]] = [{} for _ in parts]
    labels = sorted(totals)
    ends = np.cumsum([0, *(totals[label] for label in labels)])
    # The quotas add up to `size`, except that every class has at least one row.
    quotas = np.diff(np.round(ends * min(1, size / max(ends[-1], 1)))).astype(int).clip(min=1)
    for label, quota in zip(labels, quotas, strict=True):
        chosen = np.sort(generator.choice(totals[label], quota, replace=False))
        starts = np.cumsum([0, *(count[label] for count in counts)])
        for at, ordinals in enumerate(np.split(chosen, chosen.searchsorted(starts[1:-1]))):
            picks[at][label] = ordinals - starts[at]
    jobs = [delayed(_pick)(part, target, pick) for part, pick in zip(parts, picks, strict=True)]
    return pd.concat(compute(*jobs)), totals.total()


def with_every_level(table: Table, data: Any, declared: Collection[str]) -> Table:
    """The table of a sample, with the levels that only the other rows hold added at the end."""
    inputs = [
        each.input
        for each in table.columns
        if each.input.type == "category" and not each.input.ordered and each.name not in declared
    ]
    if not inputs:
        return table
    found: dict[str, list[str]] = {}
    for name, text in sorted(map_and_merge(data, partial(_unlisted, inputs), operator.or_)):
        found.setdefault(name, []).append(text)
    columns = (_widened(c, found[c.name]) if c.name in found else c for c in table.columns)
    return replace(table, columns=tuple(columns))


def _unlisted(inputs: list[Input], part: pd.DataFrame) -> set[tuple[str, str]]:
    frame = as_frame(part)
    return {
        (name, as_text(cell).strip())
        for name, cells in read_inputs(frame, inputs).items()
        for cell in frame[name].iloc[cells.faults.rows].unique()
    }


def _widened(column: Column, texts: list[str]) -> Column:
    old = column.input.levels
    new = {folded(text): text for text in texts}.values()
    levels = (*map(as_text, old), *new)
    check_levels(len(levels), column.name)
    if not all(isinstance(level, str) for level in old):
        levels = tuple(dict.fromkeys(whole_if_all(levels)))
    return Column(replace(column.input, levels=levels), np.array(levels, object))


def _rows_by_class(part: pd.DataFrame, target: str) -> dict[str, np.ndarray]:
    codes, labels = pd.factorize(as_frame(part)[target].astype("string").fillna(""))
    rows = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum())
    return dict(zip(labels, rows, strict=False))


def _count(part: pd.DataFrame, target: str) -> Counter[str]:
    return Counter({label: len(rows) for label, rows in _rows_by_class(part, target).items()})


def _pick(part: pd.DataFrame, target: str, ordinals: dict[str, np.ndarray]) -> pd.DataFrame:
    rows = [rows[ordinals[label]] for label, rows in _rows_by_class(part, target).items()]
    return as_frame(part).take(np.sort(np.concatenate([np.empty(0, int), *rows])))
