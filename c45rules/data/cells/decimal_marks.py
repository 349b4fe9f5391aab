"""Decimal commas and thousands marks, which are rewritten before a cell is read as a number."""

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from c45rules.data.formats.source import holds_any
from c45rules.errors import C45RulesError
from c45rules.rules.evaluator import as_text

# Keys of `DataFrame.attrs`: the decimal mark of text cells; by column, the mark that its own
# cells show (None if it cannot be told); the columns that held percentages; and by column, the
# number that stands in for each censored cell.
DECIMAL = "c45rules.decimal"
MARKS = "c45rules.marks"
PERCENTAGES = "c45rules.percentages"
STAND_INS = "c45rules.stand_ins"

LEADING_ZERO = "^0[0-9]"
_SPACERS = " '\u2019\u00a0\u202f"
_OTHER = {".": ",", ",": "."}
_FORM = r"^\s*(?:[<>≤≥]=?\s*)?[-+]?(?:{})(?:[eE][-+]?[0-9]+)?\s*%?\s*$"
_NUMBER = {
    mark: _FORM.format(
        rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}{_SPACERS}][0-9]{{3}})+)(?:[{mark}][0-9]+)?"
        rf"|[{mark}][0-9]+"
    )
    for mark, other in _OTHER.items()
}
_AMBIGUOUS = r"^\s*(?:[<>≤≥]=?\s*)?[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}\s*%?\s*$"
_shows_point = re.compile(r"-?(?:0\.[0-9]+|[0-9]+\.(?:[0-9]{1,2}|[0-9]{4,}))").fullmatch
_ROWS_TO_TRY = 50


def needs_mark(texts: pa.ChunkedArray) -> bool:
    """Whether the cells may be anything but numbers with decimal points. Most columns are not."""
    first = texts[:_ROWS_TO_TRY]
    if holds_any(texts, ",") and any(_holds(part, ",[0-9]") for part in (first, texts)):
        return True
    is_settled = any(map(_shows_point, filter(None, first.to_pylist())))
    return not is_settled and holds_any(texts, ".") and _holds(texts, _AMBIGUOUS)


def find_marks(
    tables: Iterable[pa.Table], names: list[str], separator: str | None
) -> dict[str, str | None]:
    """The decimal mark of each named column, from all its own cells and from no others."""
    counts = sum(np.array([_evidence(table[name]) for name in names]) for table in tables)
    return {name: _mark(separator, *row) for name, row in zip(names, np.array(counts), strict=True)}


def mark_of(name: str, notation: Mapping[Any, Any]) -> str | None:
    return notation.get(MARKS, {}).get(name, notation.get(DECIMAL))


def with_decimal(frame: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    """The frame, with the user's word on its decimal mark in place of any guess."""
    if decimal is None:
        return frame
    marked = frame.copy(deep=False)
    marked.attrs = {**frame.attrs, DECIMAL: decimal, MARKS: {}}
    return marked


def plain_numbers(frame: pd.DataFrame, name: str) -> pd.Series:
    """A column that is to be read as numbers, with its cells spelt as the evaluator reads them."""
    cells = frame[name]
    if name in frame.attrs.get(STAND_INS, ()):
        return with_censored(cells, frame.attrs[STAND_INS][name])
    if DECIMAL not in frame.attrs or cells.dtype.kind not in "OU":
        return cells
    texts = pa.array(cells if cells.dtype.kind == "U" else _as_texts(cells, frame.attrs))
    if (plain := rewritten(texts, name, frame.attrs)) is texts:
        return cells
    return pd.Series(pd.arrays.ArrowExtensionArray(plain), index=cells.index, name=name)


def spelt(cell: Any, notation: Mapping[Any, Any]) -> str:
    """A real number among text gets the text's mark, or its point could pass for thousands."""
    if isinstance(cell, float | np.floating | Decimal):
        return as_text(cell).replace(".", notation.get(DECIMAL) or ".")
    return as_text(cell)


def _as_texts(cells: pd.Series, notation: Mapping[Any, Any]) -> pd.Series:
    if pd.api.types.infer_dtype(cells) != "string":
        cells = cells.astype(object).map(lambda cell: spelt(cell, notation), na_action="ignore")
    return cells.astype("string").astype(pd.ArrowDtype(pa.string()))


def with_censored(numbers: pd.Series, stand_ins: Mapping[str, float]) -> pd.Series:
    """The column with `<0.01` back in place of the number that stood in for it."""
    cells = numbers.to_numpy(object, copy=True)
    texts = numbers.map({stand_in: text for text, stand_in in stand_ins.items()})
    cells[texts.notna()] = texts.dropna()
    return pd.Series(cells, index=numbers.index, name=numbers.name, dtype=object)


def rewritten(texts: Any, name: str, notation: Mapping[Any, Any]) -> Any:
    """Arrow text, in which `1.234,5` and the like have become `1234.5`."""
    if DECIMAL not in notation:
        return texts
    mark = mark_of(name, notation)
    if mark is None and len(unclear := texts.filter(pc.match_substring_regex(texts, _AMBIGUOUS))):
        raise C45RulesError(
            f"Column {name!r} holds {unclear[0].as_py()!r}, and its other cells do not tell "
            "whether that mark is for decimals or for thousands. Name the decimal mark with "
            "--decimal ',' or --decimal '.' (in Python, decimal=)."
        )
    for each in mark or ".,":
        if holds_any(texts, "," + _SPACERS + _OTHER[each]):
            plain = pc.replace_substring_regex(texts, f"[{_OTHER[each]}{_SPACERS}]", "")
            plain = pc.replace_substring(plain, ",", ".")
            texts = pc.if_else(pc.match_substring_regex(texts, _NUMBER[each]), plain, texts)
    return texts


def looks_numeric(texts: pa.Array) -> np.ndarray:
    """Which texts would be numbers with one decimal mark or the other."""
    return matching(texts, "|".join(_NUMBER.values()))


def matching(texts: Any, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def _holds(texts: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())


def _evidence(cells: pa.ChunkedArray) -> list[int]:
    """How many cells are like 2.5, like 2,5, like 1.250, like 1,250, like 7, and like 300."""
    texts, counts = pc.value_counts(cells.drop_null()).flatten()
    point, comma, either = (matching(texts, each) for each in (*_NUMBER.values(), _AMBIGUOUS))
    has_comma, whole = matching(texts, ","), point & comma & ~either
    kinds = (point & ~comma, comma & ~point, either & ~has_comma, either & has_comma, whole)
    return [counts.to_numpy()[kind].sum() for kind in (*kinds, whole & matching(texts, r"\d{3}"))]


def _mark(separator: str | None, *evidence: int) -> str | None:
    points, commas, unclear_points, unclear_commas, whole, hundreds = evidence
    if commas > points:
        # A stray 1,2 must not outweigh many like 1,250. A workbook's own numbers have points.
        is_stray = separator != ";" and unclear_commas > commas
        return None if is_stray or (unclear_points and (points or not separator)) else ","
    if points or separator == ";":
        return "." if points else None
    if unclear_commas:
        # A column written to three decimal places would hold no bare whole number.
        return "." if whole and separator == "," else None
    return None if hundreds and separator in ("\t", "|") else "."
