"""Find the row of column names among titles and blank rows, in a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from c45rules.data.formats.source import check_names
from c45rules.errors import C45RulesError

ROWS_TO_JUDGE = 100

Row = tuple[int, list[str]]


class Header(NamedTuple):
    """`at` counts among the rows that were judged, and `notes` are for the summary."""

    at: int
    names: list[str]
    notes: tuple[str, ...]


def find_header(rows: Sequence[Row], name: str, unit: str) -> Header:
    """The header among the first rows of a file, each given with its number."""
    filled = [at for at, (_, cells) in enumerate(rows) if reach(cells)]
    if not filled:
        raise C45RulesError(f"{name} is empty. A table needs a row of column names, then its rows.")
    length = usual_length([rows[at][1] for at in filled])[1]
    width = max(_n_filled(rows[at][1]) for at in filled if len(rows[at][1]) == length)
    n_titles = next((n for n, at in enumerate(filled) if not _is_title(rows, at, width)), 0)
    if n_titles and _is_data(rows[filled[n_titles]][1]):
        n_titles -= 1
    at = filled[n_titles]
    number, cells = rows[at]
    used = max(reach(cells) for _, cells in rows[at:])
    names = [cell.strip() or unnamed(n) for n, cell in enumerate(cells[:used])]
    check_names(names, f"{name}, {unit} {number}")
    note = f"The column names are on {unit} {number}; what is above them was skipped."
    return Header(at, names, (note,) if n_titles else ())


def unnamed(position: int) -> str:
    """The name for a column that has none."""
    return f"column {position + 1}"


def reach(cells: Sequence[str]) -> int:
    """The length of a row without the blank cells at its end."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def usual_length(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """How many rows have the commonest length above 1, and that length."""
    counts = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max(((count, length) for length, count in counts.items()), default=(0, 1))


def _n_filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _is_title(rows: Sequence[Row], at: int, width: int) -> bool:
    cells = rows[at][1]
    if cells[0].startswith("#") and len(cells[0]) > 1 and len(cells) != width:
        return True
    if reach(cells) < width and at + 1 < len(rows) and not reach(rows[at + 1][1]):
        return True
    # The header of two columns may lack its first name, as pandas writes it.
    return 2 * _n_filled(cells) <= width and reach(cells) != width


def _is_data(cells: Sequence[str]) -> bool:
    numbers = sum(1 for cell in cells if re.fullmatch(r"\s*-?[\d.,]+\s*", cell))
    return 2 * numbers > _n_filled(cells)
