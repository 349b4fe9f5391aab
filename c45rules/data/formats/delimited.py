"""CSV and TSV, with any of the usual separators."""

import csv
import re
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from c45rules.data.formats.header import ROWS_TO_JUDGE, Row, find_header, reach, usual_length
from c45rules.data.formats.local_file import not_text
from c45rules.data.formats.source import Source, from_records, holds_any, text_tables, unequal_row
from c45rules.errors import C45RulesError
from c45rules.settings.data import FileSettings

# The first of several that fit equally wins. Commas come last, as they may be decimal commas.
_SEPARATORS = "\t;|,"
_CHARACTERS_TO_JUDGE, _LINES_TO_JUDGE = 2 << 20, 1000
_BLOCK_BYTES, _PARTS_OF_BLOCK = 8 << 20, 4
_BLOCK_BYTES_A_COLUMN = 8192
_is_sqlcmd_footer = re.compile(r"\(\d+ rows? affected\)|Completion time: \d{4}-\S+").fullmatch


def open_delimited(
    path: Path, name: str, settings: FileSettings, wanted: Collection[str]
) -> Source:
    with path.open(encoding="utf-8", newline="") as file:
        lines = file.readlines(_CHARACTERS_TO_JUDGE)[:_LINES_TO_JUDGE]
    samples = {separator: _sample(lines, separator) for separator in _SEPARATORS}
    best = max(samples, key=lambda each: _fit(samples[each]))
    separator = best if _fit(samples[best]) else ","
    rows = samples[separator]
    if not rows and lines:
        # Not even the first row could be split, and the strict reader says why.
        list(_rows(lines, separator, name))
    n_rows, names, notes = find_header(rows, name, "line", settings, wanted)
    if any("\0" in column for column in names):
        raise not_text(name)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    list(islice(reader, n_rows))
    records = partial(_records, path, name, separator, reader.line_num, len(names))
    source = from_records(names, records, separator=separator, notes=notes)
    # Arrow would drop the blank lines of one column, and keep a quote that follows a space.
    if len(names) == 1 or any(re.search(f'[{separator}] +"', line) for line in lines):
        return source
    start = len("".join(lines[: reader.line_num]).encode())
    length = max(len(names), usual_length([cells for _, cells in rows[n_rows:]])[1])

    def tables() -> Iterator[pa.Table]:
        """Arrow reads what is regular. Python's reader, which knows its lines, takes any rest."""
        done = yield from _regular_tables(path, start, separator, names, length)
        if done is not None:
            yield from text_tables(names, islice(records(), done, None))

    return replace(source, tables=tables)


def _sample(lines: list[str], separator: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(C45RulesError):
        rows.extend(islice(_rows(lines, separator, "", strict=False), ROWS_TO_JUDGE))
    return rows


def _fit(rows: list[Row]) -> int:
    """How many rows a separator splits alike, or 0 if it is in too few rows to be one."""
    count = usual_length([cells for _, cells in rows])[0]
    return count if 4 * count > sum(1 for _, cells in rows if cells) else 0


def _rows(lines: Iterable[str], separator: str, name: str, strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise C45RulesError(
            f"{name}, line {line}: the row cannot be split into cells ({error}). "
            "Look for a quotation mark that is not closed."
        ) from None


def _records(path: Path, name: str, separator: str, header_lines: int, width: int) -> Iterator[Row]:
    blank_lines = []
    with path.open(encoding="utf-8", newline="") as file:
        for line, cells in _rows(file, separator, name):
            if line <= header_lines or (len(cells) == 1 and _is_sqlcmd_footer(cells[0])):
                continue
            if width == 1 and not cells:
                # With one column, a blank line between two rows is a missing value.
                blank_lines.append(line)
            elif len(cells) == width or reach(cells) <= width < len(cells):
                yield from ((blank, [""]) for blank in blank_lines)
                blank_lines.clear()
                yield line, cells[:width]
            elif reach(cells):
                raise unequal_row(f"{name}, line {line}", len(cells), width)


def _regular_tables(
    path: Path, start: int, separator: str, names: list[str], length: int
) -> Generator[pa.Table, None, int | None]:
    """From the byte `start`, rows of `length` cells, of which any beyond the `names` are empty.

    Returns the number of rows given, or None if they were all.
    """
    keys, width, done = [str(at) for at in range(length)], len(names), 0
    block_size = max(_BLOCK_BYTES, _BLOCK_BYTES_A_COLUMN * width)
    types = dict.fromkeys(keys, pa.string())
    options = (
        pyarrow.csv.ReadOptions(column_names=keys, block_size=block_size // _PARTS_OF_BLOCK),
        pyarrow.csv.ParseOptions(delimiter=separator),
        pyarrow.csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True),
    )
    with path.open("rb") as file, suppress(pa.ArrowInvalid):
        file.seek(start)
        # Arrow's own streaming reader parses on one core, and its reader of whole files on all.
        while block := file.read(block_size) + file.readline():
            table = pyarrow.csv.read_csv(pa.BufferReader(block), *options)
            cells = table.columns
            # Arrow would let an unclosed quote swallow rows, so it is not trusted with line breaks.
            if (b'"' in block and any(holds_any(each, "\r\n") for each in cells)) or any(
                extra.null_count < len(extra) for extra in cells[width:]
            ):
                return done
            yield pa.table(cells[:width], names=names)
            done += len(table)
        return None if done else 0
    return done
