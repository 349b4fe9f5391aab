"""One input column, from its raw cells to its codes, unless it is to be set aside."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from c45rules.data.cells.decimal_marks import with_censored
from c45rules.data.column import Column
from c45rules.data.ranks import MISSING, rank
from c45rules.data.schema import identifiers, inference
from c45rules.data.schema.categories import read_levels
from c45rules.data.schema.numbers import censored_columns
from c45rules.data.schema.raw_column import RawColumn, TypedColumn
from c45rules.data.summary import ColumnSummary


class Encoded(NamedTuple):
    """`cells` are typed for the evaluator. `more` has further columns of it, and their codes."""

    column: Column
    cells: Any
    summary: ColumnSummary
    notice: str | None
    more: Sequence[tuple[Column, np.ndarray]]


class SetAside(NamedTuple):
    reason: str
    notice: str | None = None


def typed_or_set_aside(
    raw: RawColumn, keep: bool, is_only_input: bool = False
) -> TypedColumn | SetAside:
    if not keep and (reason := identifiers.reason_by_name(raw)):
        return SetAside(reason)
    if typed := inference.typed_unless_category(raw):
        reason = None if keep else identifiers.reason_by_numbers(raw, typed, is_only_input)
        return SetAside(reason) if reason else inference.boolean_if_binary(raw, typed)
    doubt = inference.doubt_about_numbers(raw)
    if not keep and (reason := identifiers.reason_by_text(raw)):
        return SetAside(reason, doubt)
    typed = read_levels(raw)
    return replace(typed, notice=doubt or typed.notice)


def encode(raw: RawColumn, keep: bool, is_only_input: bool, out: np.ndarray) -> Encoded | SetAside:
    """Type a column, and put its codes in `out`."""
    typed = typed_or_set_aside(raw, keep, is_only_input)
    if isinstance(typed, SetAside):
        return typed
    more: list[tuple[Column, np.ndarray]] = []
    if typed.stand_ins:
        (column, out[:]), *more = censored_columns(typed)
    elif typed.input.type in ("number", "date"):
        column = Column(typed.input, rank(typed.usable, out))
    else:
        column, out[:] = Column(typed.input, np.array(typed.levels, object)), typed.positions
    is_missing = np.isnan(typed.positions) if column.is_numeric else out == MISSING
    cells = typed.as_pandas(typed.positions)
    if typed.stand_ins:
        cells = with_censored(pd.Series(cells), typed.stand_ins).to_numpy()
    remarks = typed.remarks + ("constant",) * (len(column.values) == 1 and not more)
    summary = ColumnSummary(typed.input, int(is_missing.sum()), remarks)
    return Encoded(column, cells, summary, typed.notice, more)
