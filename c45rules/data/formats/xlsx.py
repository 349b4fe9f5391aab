"""A sheet of an xlsx workbook. Its cells become text, and are then read like those of a CSV."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime, time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

lazy import openpyxl

from c45rules.data.formats.header import ROWS_TO_JUDGE, Row, find_header, reach
from c45rules.data.formats.source import Source, source_of_records, unequal_row
from c45rules.errors import C45RulesError, Notice, suggestion


def open_workbook(
    path: Path, name: str, stack: ExitStack, sheet: str | None, wanted: Collection[str]
) -> Source:
    """The named sheet, or else the first visible one that has the most of the wanted columns."""
    with _refusing_damage(name), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They concern styles, which are not read.
        file = stack.enter_context(path.open("rb"))
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    sheets = {each.title: each for each in book.worksheets}
    if sheet is None:
        sheet = _likeliest(sheets, name, set(wanted))
    elif (sheet := str(sheet)) not in sheets:
        raise C45RulesError(
            f"{name} has no sheet {sheet!r}, only {', '.join(map(repr, sheets))}."
            + suggestion(sheet, sheets)
        )
    name = f"{name}, sheet {sheet!r}"
    rows = _sample(sheets[sheet], name)
    header = find_header(rows, name, "row")
    records = partial(_records, sheets[sheet], name, rows[header.at][0], len(header.names))
    return replace(source_of_records(header.names, records, "row"), notes=header.notes)


def _likeliest(sheets: dict[str, Any], name: str, wanted: set[str]) -> str:
    visible = {
        t: _sample(each, name) for t, each in sheets.items() if each.sheet_state == "visible"
    }
    # A sheet of notes has a single column.
    found = {
        title: (len(wanted & texts), len(rows[0][1]) > 1)
        for title, rows in visible.items()
        if (texts := {cell.strip() for _, cells in rows for cell in cells} - {""})
    }
    if not found:
        raise C45RulesError(f"{name} is empty: none of its visible sheets holds anything.")
    best = [title for title, fit in found.items() if fit == max(found.values())]
    if len(best) > 1:
        others = ", ".join(map(repr, best[1:]))
        message = f"Only sheet {best[0]!r} of {name} is read, and not {others}."
        warnings.warn(message, Notice, stacklevel=2)
    return best[0]


def _sample(sheet: Any, name: str) -> list[Row]:
    rows = list(islice(_rows(sheet, name), ROWS_TO_JUDGE))
    width = max((reach(cells) for _, cells in rows), default=0)
    return [(number, _resized(cells, width)) for number, cells in rows]


def _records(sheet: Any, name: str, header_row: int, width: int) -> Iterator[Row]:
    for number, cells in islice(_rows(sheet, name), header_row, None):
        if reach(cells) > width:
            raise unequal_row(f"{name}, row {number}", reach(cells), width)
        if reach(cells):
            yield number, _resized(cells, width)


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
    with _refusing_damage(name):
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            yield number, [_text(value) for value in values]


def _resized(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def _text(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(value)


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise.
        raise C45RulesError(
            f"{name} cannot be read as an xlsx workbook ({error}). Save it again as xlsx or CSV."
        ) from None
