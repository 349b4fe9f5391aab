"""Read a column as numbers, some of which may be censored (`<0.01`)."""

import math
import re
import sys
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from c45rules.data.cells.decimal_marks import looks_numeric, mark_of, matching, rewritten
from c45rules.data.cells.reader import reader_of
from c45rules.data.column import Column, Cut
from c45rules.data.formats.source import holds_any
from c45rules.data.ranks import CODE, MISSING, rank
from c45rules.data.schema.raw_column import RawColumn, TypedColumn
from c45rules.errors import C45RulesError
from c45rules.rules import Input, counted_noun
from c45rules.rules.evaluator import CENSORED, MISSING_MARKERS, SIGNS, closed_range

_ROWS_TO_TRY = 256
_MARKERS = pa.array([marker.upper() for marker in MISSING_MARKERS])
# Each bound of censored cells may add a column, so only the commonest do.
_MOST_BOUNDS = 6


def clean_numbers(raw: RawColumn) -> np.ndarray | None:
    """The numbers of a text column that holds nothing else. Most columns take this short way."""
    texts = raw.arrow_text()
    # A cast that fails is slow, so most text is turned away by its first rows.
    for cells in (texts[:_ROWS_TO_TRY], texts):
        if holds_any(cells := rewritten(cells, raw.name, raw.notation), "?N#"):
            cells = pc.if_else(pc.is_in(cells, _MARKERS), None, cells)
        try:
            numbers = cells.cast(pa.float64())
        except pa.ArrowInvalid:
            return None
    # In the order of text, these are the cells that match LEADING_ZERO, and far quicker to find.
    with_zero = pc.and_(pc.greater_equal(texts, "00"), pc.less(texts, "0:"))
    return None if pc.any(with_zero).as_py() else numbers.to_numpy()


def read_numbers(raw: RawColumn) -> TypedColumn:
    if raw.kind in ("number", "boolean"):
        return as_numbers(raw, _own_numbers(raw))
    numbers = np.full(len(raw.texts) + 1, np.nan)
    numbers[:-1][raw.is_number] = pc.filter(raw.plain_texts, raw.is_number).cast(pa.float64())
    other = ~raw.is_number & ~raw.is_missing(~raw.is_number)
    stand_ins: dict[str, float] = {}
    for at in np.flatnonzero(other & is_censored(raw)):
        text = "".join(raw.plain_texts[at].as_py().split())
        numbers[at], other[at] = stand_ins.setdefault(text, _stand_in(text)), False
    if other.any():
        odd = pc.filter(raw.texts, other)
        cure = "If it has a decimal comma, use --decimal ','."
        if matching(odd, "%").all():
            cure = f"If all the numbers are percentages, use --units {raw.name + '=%'!r}."
        raise raw.unreadable(other, "a number", cure * bool(looks_numeric(odd).all()))
    typed = as_numbers(raw, numbers.take(raw.codes), raw.unit)
    return _noting_censored(typed, stand_ins) if stand_ins else typed


def _own_numbers(raw: RawColumn) -> np.ndarray:
    try:
        return raw.cells.to_numpy(np.float64, na_value=np.nan)
    except OverflowError:
        huge = [isinstance(cell, int) and abs(cell) > sys.float_info.max for cell in raw.cells]
        raise C45RulesError(
            f"{raw.where(np.array(huge))}: the number is too large for a float. "
            "Correct it, or rescale the column."
        ) from None


def as_numbers(raw: RawColumn, numbers: np.ndarray, unit: str | None = None) -> TypedColumn:
    input = raw.declared.input(raw.name, type="number", unit=unit or raw.declared.unit)
    typed = with_declared_limits(input, numbers)
    # Where the column shows no mark, any commas that are left can only be decimal ones.
    if raw.kind == "text" and raw.untyped and mark_of(raw.name, raw.notation) != ".":
        remarks = ("commas read as decimal marks",) * holds_any(raw.arrow_text(), ",")
        return replace(typed, remarks=(*typed.remarks, *remarks))
    return typed


def with_declared_limits(input: Input, positions: np.ndarray) -> TypedColumn:
    """Numbers or dates, with missing codes made NaN, and those outside the valid range marked."""
    if input.missing_codes:
        codes = np.array(list(reader_of(input).missing_numbers), np.float64)
        positions = np.where(np.isin(positions, codes), np.nan, positions)
    if input.valid:
        reader = reader_of(input)
        outside = (positions < reader.low) | (positions > reader.high)
        if count := int(outside.sum()):
            remark = f"{counted_noun(count, 'value')} outside the valid range, not used"
            notice = f"Column {input.name!r} has {remark}."
            return TypedColumn(input, positions, outside=outside, remarks=(remark,), notice=notice)
    return TypedColumn(input, positions)


def are_whole(numbers: np.ndarray) -> bool:
    """Whether all are whole, and small enough for a float to hold exactly."""
    return bool(((np.abs(numbers) < 2**53) & (np.trunc(numbers) == numbers)).all())


def is_censored(raw: RawColumn) -> np.ndarray:
    return matching(raw.plain_texts, f"(?i)^{CENSORED}$") & ~matching(raw.plain_texts, "(?i)inf")


def censored_columns(typed: TypedColumn) -> list[tuple[Column, np.ndarray]]:
    """A column and its codes for each stretch between bounds, the best known first.

    Each offers the cuts in its stretch, and a cell is missing only where its range reaches in.
    """
    numbers = typed.usable
    low, high, rows_by_bound = numbers.copy(), numbers.copy(), Counter[Cut]()
    for text, stand_in in typed.stand_ins.items():
        (test, bound), rows = _parsed(text), numbers == stand_in
        low[rows], high[rows] = closed_range(test, bound)
        rows_by_bound[Cut(bound, strict=test in ("below", "at_least"))] += rows.sum()
    bounds = sorted(dict(rows_by_bound.most_common(_MOST_BOUNDS)), key=lambda cut: cut.last_low)
    found = []
    for floor, ceiling in pairwise([None, *bounds, None]):
        # NaN stands for an open end, since no comparison with it holds.
        start, end = (each.last_low if each else np.nan for each in (floor, ceiling))
        is_under, is_over = high <= start, low > end
        is_inside = (low == high) & ~is_under & ~is_over
        places: list[Any] = [start, math.nextafter(end, math.inf), numbers]
        codes = np.empty(len(numbers), CODE)
        values = rank(np.select([is_under, is_over, is_inside], places, np.nan), codes)
        ends = floor if is_under.any() else None, ceiling if is_over.any() else None
        found.append((Column(typed.input, values, *ends), codes, is_inside.any()))
    found.sort(key=lambda each: (np.count_nonzero(each[1] == MISSING), not each[2]))
    return [(column, codes) for at, (column, codes, cuts) in enumerate(found) if cuts or not at]


def _noting_censored(typed: TypedColumn, stand_ins: dict[str, float]) -> TypedColumn:
    rows = np.isin(typed.usable, list(stand_ins.values()))
    usable = set(np.unique(typed.positions[rows]))
    if not (stand_ins := {text: at for text, at in stand_ins.items() if at in usable}):
        return typed
    examples = ", ".join(sorted(stand_ins)[:4])
    remark = f"{rows.sum():,} censored ({examples}): known only to lie beyond the bound"
    return replace(typed, stand_ins=stand_ins, remarks=(*typed.remarks, remark))


def _parsed(text: str) -> tuple[str, float]:
    sign, bound = re.findall(CENSORED, text.lower())[0]
    return SIGNS[sign], min(max(float(bound), -1e308), 1e308)


def _stand_in(text: str) -> float:
    """A number just inside the range, and one that no measurement or other range would share."""
    test, bound = _parsed(text)
    inward = -math.inf if test in ("below", "at_most") else math.inf
    nearest = next(filter(math.isfinite, closed_range(test, bound)))
    return math.nextafter(math.nextafter(bound, inward), inward) if nearest == bound else nearest
