"""One input column, from its raw cells to its codes, unless it is to be set aside."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from c45rules.data.cells.decimal_marks import with_censored
from c45rules.data.column import Column
from c45rules.data.ranks import MISSING, rank
from c45rules.data.schema import identifiers
from c45rules.data.schema.inference import (
    doubt_about_numbers,
    typed_category,
    typed_unless_category,
)
from c45rules.data.schema.numbers import censored_ends
from c45rules.data.schema.raw_column import RawColumn, TypedColumn
from c45rules.data.summary import ColumnSummary


class Encoded(NamedTuple):
    """`cells` are typed for the evaluator."""

    column: Column
    cells: Any
    summary: ColumnSummary
    notice: str | None


class SetAside(NamedTuple):
    reason: str
    has_repeats: bool = False
    notice: str | None = None


def typed_or_set_aside(
    raw: RawColumn, keep: bool, is_only_input: bool = False
) -> TypedColumn | SetAside:
    if not keep and (reason := identifiers.reason_by_name(raw)):
        return SetAside(reason, has_repeats=bool((raw.counts > 1).any()))
    if typed := typed_unless_category(raw):
        reason = None if keep else identifiers.reason_by_numbers(raw, typed, is_only_input)
        return SetAside(reason) if reason else typed
    reason = None if keep else identifiers.reason_by_text(raw)
    return SetAside(reason, notice=doubt_about_numbers(raw)) if reason else typed_category(raw)


def encode(raw: RawColumn, keep: bool, is_only_input: bool, out: np.ndarray) -> Encoded | SetAside:
    """Type a column, and put its codes in `out`."""
    typed = typed_or_set_aside(raw, keep, is_only_input)
    if isinstance(typed, SetAside):
        return typed
    if typed.input.type in ("number", "date"):
        column = _ranked(typed, out)
    else:
        column, out[:] = Column(typed.input, np.array(typed.levels, object)), typed.positions
    n_outside = 0 if typed.outside is None else typed.outside.sum()
    n_missing = int(np.count_nonzero(out == MISSING) - n_outside)
    cells = typed.as_pandas(typed.positions)
    if typed.stand_ins:
        cells = with_censored(pd.Series(cells), typed.stand_ins).to_numpy()
    remarks = typed.remarks + ("constant",) * (len(column.values) == 1)
    return Encoded(column, cells, ColumnSummary(typed.input, n_missing, remarks), typed.notice)


def _ranked(typed: TypedColumn, out: np.ndarray) -> Column:
    numbers = typed.usable
    floor, ceiling = censored_ends(typed.stand_ins)
    if floor:
        numbers = np.maximum(numbers, floor.last_low)
    if ceiling:
        numbers = np.minimum(numbers, math.nextafter(ceiling.last_low, math.inf))
    return Column(typed.input, rank(numbers, out), floor, ceiling)
