"""Rows as lines of CSV, TSV or JSON. Each distinct cell of a column is spelt once."""

import json
import math
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from c45rules.rules.evaluator import NUMBER

# What a spreadsheet would run, in full-width signs too, and what only looks like it: a number in
# any notation, or a grade such as "++".
_FORMULA = "^(?:\\s*[-+=@\uff0d\uff0b\uff1d\uff20]|[\t\r])"
_HARMLESS = rf"(?i)^ *(?:{NUMBER}|[-+][0-9][0-9.,]*(?:e[-+]?[0-9]+)?%?|[-+]+) *$"
# Any of these might be taken for a separator by some reader, or lost by one that trims.
_NEEDS_QUOTES = '[",;\t\r\n]|^ '


def delimited_lines(table: pa.Table, separator: str) -> tuple[pa.Array, int]:
    """A line for each row, and the number of cells that were escaped as formulas."""
    n_escaped, columns = 0, []
    for column in table.columns:
        distinct, positions = _distinct(column)
        texts = distinct.cast(pa.string())
        is_formula = pc.and_not(_matches(texts, _FORMULA), _matches(texts, _HARMLESS))
        if is_formula.true_count:
            n_escaped += is_formula.take(positions).true_count
            texts = pc.if_else(is_formula, _joined("'", texts), texts)
        if (needs_quotes := _matches(texts, _NEEDS_QUOTES)).true_count:
            quoted = _joined('"', pc.replace_substring(texts, '"', '""'), '"')
            texts = pc.if_else(needs_quotes, quoted, texts)
        columns.append(texts.take(positions).fill_null(""))
    return _joined(pc.binary_join_element_wise(*columns, separator), "\n"), n_escaped


def json_lines(table: pa.Table) -> pa.Array:
    """A line for each row, holding one object."""
    encode: Callable[[Any], str] = json.JSONEncoder(ensure_ascii=False, default=str).encode
    members = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        distinct, positions = _distinct(column)
        values = pa.array([encode(_finite(each)) for each in distinct.to_pylist()], pa.string())
        members.append(_joined(f"{encode(name)}: ", values.take(positions).fill_null("null")))
    return _joined("{", pc.binary_join_element_wise(*members, ", "), "}\n")


def _finite(value: Any) -> Any:
    """JSON has no infinite numbers, so they are written as text."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _distinct(column: pa.ChunkedArray) -> tuple[pa.Array, pa.Array]:
    encoded = column.combine_chunks().dictionary_encode()
    return encoded.dictionary, encoded.indices


def _matches(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(texts, pattern)


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
