"""Find the row of column names among titles and blank rows, in a text file or a sheet."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from c45rules.data.formats.source import GIVE_NAMES, check_names
from c45rules.errors import C45RulesError, Notice
from c45rules.rules.evaluator import MISSING_MARKERS, folded
from c45rules.settings.data import FileSettings

ROWS_TO_JUDGE = 100
_is_number = re.compile(r"\s*-?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?\s*").fullmatch

Row = tuple[int, list[str]]


class Header(NamedTuple):
    """The cases follow the first `n_rows` rows, and `notes` are for the summary."""

    n_rows: int
    names: list[str]
    notes: tuple[str, ...]


def find_header(
    rows: Sequence[Row], name: str, unit: str, settings: FileSettings, wanted: Collection[str]
) -> Header:
    """The header among a file's first rows, each with its number. No `wanted` name may repeat."""
    filled = [at for at, (_, cells) in enumerate(rows) if reach(cells)]
    if not filled:
        raise C45RulesError(f"{name} is empty. A table needs a row of column names, then its rows.")
    given, height = settings.names, settings.header_rows
    given = given.split(",") if isinstance(given, str) else list(map(str, given or ()))
    if given and height is None:
        height = int(given == [cell.strip() for cell in rows[filled[0]][1]])
    at = filled[0] if height == 0 else _below_titles(rows, filled)
    (number, cells), below = rows[at], [cells for _, cells in rows[at + 1 :]]
    where, used = f"{name}, {unit} {number}", max(map(reach, [cells, *below]))
    if height is None:
        height = _height(cells, below, where)
    if given and not reach(cells) <= len(given) <= len(cells):
        raise C45RulesError(f"{where} has {len(cells)} cells, but names lists {len(given)}.")
    own = given or [cell if height else "" for cell in cells[:used]]
    names = _numbered([cell.strip() or unnamed(n) for n, cell in enumerate(own)], where, wanted)
    note = f"The column names are on {unit} {number}; what is above them was skipped."
    return Header(at + height, names, (note,) if at > filled[0] else ())


def _below_titles(rows: Sequence[Row], filled: list[int]) -> int:
    length = usual_length([rows[at][1] for at in filled])[1]
    width = max(_n_filled(rows[at][1]) for at in filled if len(rows[at][1]) == length)
    n_titles = next((n for n, at in enumerate(filled) if not _is_title(rows, at, width)), 0)
    cells = rows[filled[n_titles]][1]
    is_data = 2 * sum(map(bool, map(_is_number, cells))) > _n_filled(cells)
    return filled[n_titles - 1 if n_titles and is_data else n_titles]


def _height(header: list[str], below: list[list[str]], where: str) -> int:
    """How many rows the header takes. Where that is in doubt, the user must say."""
    for at, cells in enumerate(below[:2]):
        # Qualtrics ends its header with a row of JSON, and sqlcmd underlines each name.
        is_line = not at and re.fullmatch(r"[- ]*--[- ]*", " ".join(cells))
        if is_line or "".join(cells).startswith('{"ImportId"'):
            message = f"{where}: the header takes {at + 2} rows, and all but the first are skipped."
            warnings.warn(f"{message} Set header_rows if that is wrong.", Notice, stacklevel=2)
            return at + 2
    advice = "--header-rows 1 (in Python, header_rows=)."
    if _is_case(header, below):
        raise C45RulesError(
            f"{where}: the header seems to be missing, as this row looks like the others. "
            f"Please {GIVE_NAMES} If it does hold the names, give {advice}"
        )
    if below and _is_caption(below[0], below[1:]):
        raise C45RulesError(
            f"{where}: the row after the header has words above numbers, like a row of questions "
            f"or units. Skip it with --header-rows 2, or read it as a case with {advice}"
        )
    return 1


def _is_case(cells: list[str], below: list[list[str]]) -> bool:
    columns = _columns(cells, below)
    numbers = [cell for cell, column in columns if all(map(_is_number, column))]
    recur = [column.count(cell) > 1 for cell, column in columns]
    if not numbers or not all(map(_is_number, numbers)):
        return not numbers and len(recur) > 1 and all(recur)
    # Columns may be named by their positions, or by rising years or wavelengths.
    if len(numbers) > 1 and numbers == list(map(str, range(len(numbers)))):
        return False
    rising = sorted(set(numbers), key=lambda text: (len(text.partition(".")[0]), text))
    return any(recur) or numbers != rising


def _is_caption(cells: list[str], below: list[list[str]]) -> bool:
    columns = _columns(cells, below)
    if len(columns) < 2 or any(_is_number(cell) or cell in column for cell, column in columns):
        return False
    return any(re.search(r"[^\W\d]", c) and all(map(_is_number, rest)) for c, rest in columns)


def _columns(cells: list[str], below: list[list[str]]) -> list[tuple[str, list[str]]]:
    """Each known cell of a row, with the known cells below it if they are enough to judge by."""
    alike = [row for row in below if len(row) == len(cells)]
    known = (
        (column[0], [cell for cell in column[1:] if folded(cell) not in MISSING_MARKERS])
        for column in zip(cells, *alike, strict=True)
    )
    return [(c, rest) for c, rest in known if rest[3:] and folded(c) not in MISSING_MARKERS]


def _numbered(names: list[str], where: str, wanted: Collection[str]) -> list[str]:
    """Every repeat gets a number, the first too, so that no rule reads the wrong one unawares."""
    check_names(names, where, wanted)
    counts, seen, unique = Counter(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        unique.append(f"{name} ({seen[name]})" if counts[name] > 1 else name)
    if new := [repr(name) for name in unique if name not in counts][:10]:
        message = f"{where}: repeated column names are numbered, as in {', '.join(new)}."
        warnings.warn(message, Notice, stacklevel=2)
    check_names(unique, where)
    return unique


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
