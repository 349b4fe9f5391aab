"""An open file of any format, and the pieces that the formats share."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa

from c45rules.data.limits import MAX_COLUMNS, check_limit
from c45rules.data.schema.declarations import Declared
from c45rules.errors import C45RulesError

# A row of text cells, after the number of the line on which it starts.
Record = tuple[int, Sequence[str | None]]

GIVE_NAMES = "name the columns with --names a,b,c (in Python, names=)."
_CELLS_IN_BATCH = 500_000
# With fewer rows than this, the cost of each column would outweigh that of its cells.
_LEAST_ROWS_IN_BATCH = 500


@dataclass(frozen=True)
class Source:
    """A table waiting to be read.

    `tables` gives its rows in pieces, and at least one. `place` says where a row, counted from 0,
    is to be found. If the source is `untyped`, every cell is text as it was typed, or null. The
    fields after `notes` hold what the file itself declares.
    """

    tables: Callable[[], Iterator[pa.Table]]
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    untyped: bool = False
    separator: str | None = None
    notes: tuple[str, ...] = ()
    declared: Mapping[str, Declared] = frozendict()
    ignored: tuple[str, ...] = ()
    target: str | None = None
    weight: str | None = None
    unreadable: Mapping[str, str] = frozendict()

    def check_readable(self, names: Iterable[str]) -> None:
        """Refuse a column that the file does not really hold, but only once it is used."""
        for name in filter(self.unreadable.__contains__, names):
            raise C45RulesError(self.unreadable[name])


def from_records(
    names: Sequence[str], records: Callable[[], Iterator[Record]], unit: str = "line", **more: Any
) -> Source:
    """A source whose rows come from Python one at a time. They are read again to find a place."""
    return Source(
        tables=lambda: text_tables(names, records()),
        place=lambda row: f"{unit} {next(islice(records(), row, None))[0]}",
        untyped=True,
        **more,
    )


def rows_in_batch(n_columns: int) -> int:
    return max(_LEAST_ROWS_IN_BATCH, _CELLS_IN_BATCH // max(n_columns, 1))


def text_tables(names: Sequence[str], records: Iterator[Record]) -> Iterator[pa.Table]:
    """Rows of text in batches, with null for an empty cell."""
    size = rows_in_batch(len(names))
    while True:
        batch = [cells for _, cells in islice(records, size)]
        columns = zip(*batch, strict=True) if batch else [()] * len(names)
        arrays = [pa.array([cell or None for cell in cells], pa.string()) for cells in columns]
        yield pa.table(arrays, names=list(names))
        if len(batch) < size:
            return


def holds_any(texts: pa.Array | pa.ChunkedArray, characters: str) -> bool:
    """Whether text cells may hold any of the characters. It scans their bytes, for speed."""
    for chunk in texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]:
        stored = bytes(chunk.buffers()[2] or b"")
        if any(character.encode()[:1] in stored for character in characters):
            return True
    return False


def check_names(names: Sequence[str], where: str, only: Collection[str] | None = None) -> None:
    """Refuse too many column names, and repeats of any, or of `only` some."""
    check_limit(len(names), MAX_COLUMNS, where, "columns", "Are rows and columns swapped?")
    for name, count in Counter(names).items():
        if count > 1 and (only is None or name in only):
            places = " and ".join([str(at + 1) for at, n in enumerate(names) if n == name][:5])
            raise C45RulesError(
                f"{where}: the column name {name!r} is repeated, in columns {places}. "
                "Give each column a name of its own."
            )


@contextmanager
def refusing_damage(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # A library lets through whatever its zip and XML readers raise.
        why = " ".join(str(error).split())
        raise C45RulesError(f"{name} cannot be read as {kind} ({why}). Save it again.") from None


def unequal_row(where: str, n_cells: int, n_names: int) -> C45RulesError:
    return C45RulesError(
        f"{where}: the row has {n_cells} cell{'s' * (n_cells != 1)}, but the table has {n_names} "
        "columns. Look for a separator too many or too few, or remove the row."
    )
