"""Decimal commas and thousands marks, which are rewritten before a cell is read as a number."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from c45rules.data.formats.source import holds_any
from c45rules.errors import C45RulesError
from c45rules.rules.evaluator import as_text

# Keys of `DataFrame.attrs`. The first holds a file's decimal mark, which is None if it cannot be
# told, and the second any columns that have points all the same. The third holds, by column, the
# number that stands in for each censored cell.
DECIMAL = "c45rules.decimal"
POINTED = "c45rules.pointed"
STAND_INS = "c45rules.stand_ins"

_SPACERS = " '\u2019\u00a0\u202f"
_OTHER = {".": ",", ",": "."}
_FORM = r"^\s*(?:[<>≤≥]=?\s*)?[-+]?(?:{})(?:[eE][-+]?[0-9]+)?\s*$"
_NUMBER = {
    mark: _FORM.format(
        rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}{_SPACERS}][0-9]{{3}})+)(?:[{mark}][0-9]+)?"
        rf"|[{mark}][0-9]+"
    )
    for mark, other in _OTHER.items()
}
_AMBIGUOUS = r"^\s*(?:[<>≤≥]=?\s*)?[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}\s*$"


def find_notation(first_rows: pa.Table, separator: str | None) -> dict[str, Any]:
    """The attrs that say how a file of text cells writes its numbers."""
    columns = dict(zip(first_rows.column_names, first_rows.columns, strict=True))
    if separator == "," and not any(holds_any(cells, ",") for cells in columns.values()):
        return {DECIMAL: "."}
    marks = {name: _mark_shown(cells.drop_null()) for name, cells in columns.items()}
    pointed = [name for name, mark in marks.items() if mark == "."]
    # Semicolons separate cells where commas are taken, so then the commas outweigh any points.
    if "," in marks.values() and (separator == ";" or not pointed):
        return {DECIMAL: ",", POINTED: pointed}
    has_points = separator != ";" and any(holds_any(cells, ".") for cells in columns.values())
    return {DECIMAL: "." if pointed or has_points or separator == "," else None}


def with_decimal(frame: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    """The frame, with the user's word on its decimal mark in place of any guess."""
    if decimal is None:
        return frame
    if decimal not in (".", ","):
        raise C45RulesError(f"decimal must be '.' or ',', not {decimal!r}.")
    marked = frame.copy(deep=False)
    marked.attrs = {**frame.attrs, DECIMAL: decimal, POINTED: []}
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
    mark = "." if name in notation.get(POINTED, ()) else notation[DECIMAL]
    if mark is None and len(unclear := texts.filter(pc.match_substring_regex(texts, _AMBIGUOUS))):
        raise C45RulesError(
            f"Column {name!r} holds {unclear[0].as_py()!r}, and nothing in the file tells whether "
            "that mark is for decimals or for thousands. Save the numbers with decimal points, "
            "commas between cells and no thousands marks, or give learn or predict --decimal ',' "
            "or --decimal '.'."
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


def _mark_shown(texts: pa.ChunkedArray) -> str | None:
    """The decimal mark with which more cells are numbers, in a column that is mostly numbers."""
    texts = texts.unique()
    with_point, with_comma = (int(matching(texts, _NUMBER[mark]).sum()) for mark in ".,")
    if with_point == with_comma or 2 * max(with_point, with_comma) < len(texts):
        return None
    return "." if with_point > with_comma else ","
