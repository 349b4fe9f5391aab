"""One input column, from its raw cells to its codes, unless it is to be set aside."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from c45rules.data.cells.decimal_marks import with_censored
from c45rules.data.column import Column
from c45rules.data.ranks import MISSING, rank
from c45rules.data.schema import identifiers, inference
from c45rules.data.schema.categories import read_levels
from c45rules.data.schema.inference import kind_of_codes
from c45rules.data.schema.numbers import censored_columns
from c45rules.data.schema.raw_column import BadCells, RawColumn, TypedColumn
from c45rules.data.summary import ColumnSummary
from c45rules.errors import C45RulesError
from c45rules.threads import in_threads


class Encoded(NamedTuple):
    """`cells` are typed for the evaluator. `more` has further columns of it, and their codes."""

    column: Column
    codes: np.ndarray
    cells: Any
    summary: ColumnSummary
    notice: str | None
    more: Sequence[tuple[Column, np.ndarray]]


class SetAside(NamedTuple):
    reason: str
    notice: str | None = None


def for_each_column[Result](
    work: Callable[[RawColumn], Result], raws: list[RawColumn], n_jobs: int | None
) -> list[Result]:
    """The result for each column, or one error with the faults of them all."""

    def attempt(raw: RawColumn) -> Any:
        try:
            return work(replace(raw))  # A copy, so that what it caches is freed at once.
        except BadCells as error:
            codes, said = tuple(error.args[1][raw.name]), raw.declared
            if codes in ((), said.missing_codes):
                return BadCells(error.args[0], {raw.name: []})
            # Bad words may hide a further fault, such as dates in doubt.
            again = attempt(replace(raw, declared=replace(said, missing_codes=codes)))
            return _joined([error, again]) if isinstance(again, BadCells) else error
        except C45RulesError as error:
            return BadCells(str(error), {raw.name: []})

    results = in_threads(attempt, raws, n_jobs)
    if faults := [each for each in results if isinstance(each, BadCells)]:
        raise _joined(faults)
    return results


def _joined(faults: list[BadCells]) -> BadCells:
    needs = {name: codes for each in faults for name, codes in each.args[1].items()}
    return BadCells("\n".join(each.args[0] for each in faults), needs)


def typed_or_set_aside(
    raw: RawColumn, keep: bool, is_only_input: bool = False
) -> TypedColumn | SetAside:
    if not keep and (reason := identifiers.reason_by_name(raw)):
        return SetAside(reason)
    if codes := kind_of_codes(raw):
        raw = replace(raw, untyped=False)  # Its levels stay as they were typed.
        doubt: str | None = (
            f"Column {raw.name!r} seems to hold {codes}, so it is read as a category. If they are "
            f"numbers, use --types {raw.name + '=number'!r} (in Python, types=)."
        )
    elif typed := inference.typed_unless_category(raw):
        reason = None if keep else identifiers.reason_by_numbers(raw, typed, is_only_input)
        return SetAside(reason) if reason else inference.boolean_if_binary(raw, typed)
    else:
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
    return Encoded(column, out, cells, summary, typed.notice, more)
