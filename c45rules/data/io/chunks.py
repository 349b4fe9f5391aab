"""Any file or frame as pandas frames, whole or in chunks. Text cells stay as they were typed."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from c45rules import progress
from c45rules.data.cells.decimal_marks import DECIMAL, MARKS, find_marks, needs_mark, with_decimal
from c45rules.data.cells.plain_values import CODES
from c45rules.data.formats.dispatch import is_file, opened
from c45rules.data.formats.header import unnamed
from c45rules.data.formats.source import Source
from c45rules.data.io.frames import as_frame, from_arrow, is_dask
from c45rules.errors import C45RulesError
from c45rules.settings.data import FileSettings

# A row of bare separators is a gap between cases, unless the table is so narrow that a case may
# well lack every value.
_NARROW = 3


def read_chunks(
    data: Any, columns: Collection[str] | None = None, settings: FileSettings | None = None
) -> Iterator[pd.DataFrame]:
    """The rows of any source, in order and in bounded memory. There is at least one chunk.

    A file that has all of `columns` gives only those. A row of bare separators is kept, so that
    answers line up with the file's rows. Take the cells of a number input with
    `decimal_marks.plain_numbers`.
    """
    if is_dask(data):
        yield from (as_frame(part.compute()) for part in data.to_delayed())
    elif is_file(data):
        with opened(data, settings or FileSettings(), columns or ()) as source:
            yield from _chunks(source, columns)
    else:
        yield as_frame(data)


@contextmanager
def read_whole(
    data: Any, settings: FileSettings, wanted: Collection[str] = ()
) -> Iterator[tuple[pd.DataFrame, Source]]:
    """All the rows, and their source, whose `place` takes a label of the frame's index."""
    if not is_file(data):
        frame = with_decimal(as_frame(data.compute() if is_dask(data) else data), settings.decimal)
        yield frame, Source(lambda: iter([pa.table(frame)]), place=lambda label: f"index {label}")
        return
    with opened(data, settings, wanted) as source:
        yield with_decimal(_joined(source), settings.decimal), source


def _chunks(source: Source, columns: Collection[str] | None) -> Iterator[pd.DataFrame]:
    marks: dict[str, str | None] = {}
    codes = {name: each.codes for name, each in source.declared.items() if each.codes}
    n_rows = 0
    for table in source.tables():
        if columns and set(columns) <= set(table.column_names):
            table = table.select(list(dict.fromkeys(columns)))
        source.check_readable(table.column_names)
        # The cell that settles a mark may lie in any chunk, so the file is read ahead, once.
        if source.untyped and not marks and any(map(needs_mark, table.columns)):
            marks |= find_marks(source.tables(), table.column_names, source.separator)
        chunk = from_arrow(table)
        chunk.index = pd.RangeIndex(n_rows, n_rows := n_rows + len(chunk))
        chunk.attrs = {DECIMAL: ".", MARKS: marks} if source.untyped else {CODES: codes}
        yield chunk


def _joined(source: Source) -> pd.DataFrame:
    tables = progress.reporting(source.tables(), "Reading rows")
    table = pa.concat_tables(tables, promote_options="default")
    nameless = [name for at, name in enumerate(table.column_names) if name == unnamed(at)]
    table = table.drop_columns([name for name in nameless if table[name].null_count == len(table)])
    _refuse_second_header(table, source)
    frame = from_arrow(table)
    may_have_gaps = source.separator and table.num_columns > _NARROW
    if may_have_gaps and all(cells.null_count for cells in table.columns):
        frame = frame.dropna(how="all")
    if source.untyped:
        names = [name for name in table.column_names if needs_mark(table[name])]
        frame.attrs = {DECIMAL: ".", MARKS: find_marks([table], names, source.separator)}
    return frame


def _refuse_second_header(table: pa.Table, source: Source) -> None:
    """Files that were joined end to end would else gain a class and a level in every column."""
    names = [name for at, name in enumerate(table.column_names) if name != unnamed(at)]
    if not source.untyped or len(names) < 2:
        return
    repeats = pa.scalar(True)
    for name in names:
        repeats = pc.and_(repeats, pc.equal(table[name], name))
        if not pc.any(repeats).as_py():
            return
    place = source.place(pc.index(repeats, True).as_py())
    raise C45RulesError(f"The column names are repeated on {place}. Remove that row.")
