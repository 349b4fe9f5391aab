"""Writing a table that arrives in pieces, as CSV, TSV, JSON Lines or Parquet."""

import gzip
import json
import math
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet

from c45rules.errors import C45RulesError, Notice
from c45rules.outputs import replacing
from c45rules.rules import NUMBER, counted_noun

FORMATS = ("csv", "tsv", "jsonl", "parquet")
_BY_SUFFIX = {"": "csv", ".txt": "csv", ".ndjson": "jsonl"} | {f".{each}": each for each in FORMATS}
# What a spreadsheet would run, in full-width signs too, and what only looks like it: a number in
# any notation, or a grade such as "++".
_FORMULA = "^(?:\\s*[-+=@\uff0d\uff0b\uff1d\uff20]|[\t\r])"
_HARMLESS = rf"(?i)^ *(?:{NUMBER}|[-+][0-9][0-9.,]*(?:e[-+]?[0-9]+)?%?|[-+]+) *$"
# Any of these might be taken for a separator by some reader, or lost by one that trims.
_NEEDS_QUOTES = '[",;\t\r\n]|^ '


def format_of(path: Path | None, chosen: str | None = None) -> str:
    """The chosen format, or else the one that the file's name shows. Standard output is CSV."""
    if chosen is not None and chosen not in FORMATS:
        raise C45RulesError(f"--format must be one of {', '.join(FORMATS)}, not {chosen!r}.")
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix if path else ""
    if chosen is None and suffix not in _BY_SUFFIX:
        raise C45RulesError(f"Cannot write a {suffix} file. Use .csv, .tsv, .jsonl or .parquet.")
    return chosen or _BY_SUFFIX[suffix]


@contextmanager
def output_file(path: Path) -> Iterator[Any]:
    """A binary file that takes the place of `path` when it is whole, gzipped if so named."""
    with replacing(path) as draft, draft.open("wb") as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        # With no name or time inside, the same rows give the same bytes.
        with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
            yield packed


def write_tables(tables: Iterator[pa.Table], file: Any, format: str) -> None:
    """Write one or more pieces with the same columns to an open binary file."""
    first = next(tables)
    pieces = chain([first], tables)
    if format == "parquet":
        with pyarrow.parquet.ParquetWriter(file, first.schema) as writer:
            for table in pieces:
                writer.write_table(table)
        return
    _refuse_unspellable(first.schema)
    if format == "jsonl":
        for table in pieces:
            _write_lines(_json_lines(table), file)
    else:
        header = pa.table({name: [name] for name in first.column_names})
        _write_delimited(chain([header], pieces), file, "\t" if format == "tsv" else ",")


def _write_delimited(tables: Iterable[pa.Table], file: Any, separator: str) -> None:
    n_escaped = 0
    for table in tables:
        columns = []
        for distinct, positions in map(_distinct, table.columns):
            texts = distinct.cast(pa.string())
            is_harmless = pc.match_substring_regex(texts, _HARMLESS)
            is_formula = pc.and_not(pc.match_substring_regex(texts, _FORMULA), is_harmless)
            if is_formula.true_count:
                n_escaped += is_formula.take(positions).true_count
                texts = pc.if_else(is_formula, _joined("'", texts), texts)
            if (needs_quotes := pc.match_substring_regex(texts, _NEEDS_QUOTES)).true_count:
                quoted = _joined('"', pc.replace_substring(texts, '"', '""'), '"')
                texts = pc.if_else(needs_quotes, quoted, texts)
            columns.append(texts.take(positions).fill_null(""))
        _write_lines(_joined(pc.binary_join_element_wise(*columns, separator), "\n"), file)
    if n_escaped:
        warnings.warn(
            f"A spreadsheet would run {counted_noun(n_escaped, 'cell')} as a formula, so a ' was "
            "put in front. Parquet and JSON Lines keep such text as it is.",
            Notice,
            stacklevel=2,
        )


def _write_lines(lines: pa.Array, file: Any) -> None:
    as_one = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")
    file.write(as_one[0].as_buffer().to_pybytes())


def _refuse_unspellable(schema: pa.Schema) -> None:
    for column in schema:
        if pa.types.is_nested(column.type) or "binary" in str(column.type):
            raise C45RulesError(
                f"The column {column.name!r} is of type {column.type}, which only Parquet can "
                "hold. Write a .parquet file, or do not carry that column."
            )


def _json_lines(table: pa.Table) -> pa.Array:
    """A line for each row, holding one object."""
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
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


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
