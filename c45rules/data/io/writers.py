"""Writing a table that arrives in pieces, as CSV, TSV, JSON Lines or Parquet."""

import gzip
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet

from c45rules.data.io.lines import delimited_lines, json_lines
from c45rules.errors import C45RulesError, Notice
from c45rules.outputs import replacing
from c45rules.rules.text.phrases import counted_noun

FORMATS = ("csv", "tsv", "jsonl", "parquet")
_BY_SUFFIX = {
    "": "csv",
    ".txt": "csv",
    ".ndjson": "jsonl",
    **{f".{name}": name for name in FORMATS},
}


def format_of(path: Path | None, chosen: str | None = None) -> str:
    """The chosen format, or else the one that the file's name shows. Standard output is CSV."""
    if chosen is not None and chosen not in FORMATS:
        raise C45RulesError(f"--format must be one of {', '.join(FORMATS)}, not {chosen!r}.")
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix if path else ""
    if chosen is None and suffix not in _BY_SUFFIX:
        raise C45RulesError(
            f"Cannot write a {suffix} file. End the name in .csv, .tsv, .jsonl or .parquet, "
            "or choose one of those with --format."
        )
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
        _write_parquet(pieces, first.schema, file)
        return
    _refuse_unspellable(first.schema)
    if format == "jsonl":
        for table in pieces:
            _write_lines(json_lines(table), file)
    else:
        header = pa.table({name: [name] for name in first.column_names})
        _write_delimited(chain([header], pieces), file, "\t" if format == "tsv" else ",")


def _write_parquet(tables: Iterable[pa.Table], schema: pa.Schema, file: Any) -> None:
    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        for table in tables:
            writer.write_table(table)


def _write_delimited(tables: Iterable[pa.Table], file: Any, separator: str) -> None:
    n_escaped = 0
    for table in tables:
        lines, n_more = delimited_lines(table, separator)
        _write_lines(lines, file)
        n_escaped += n_more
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
