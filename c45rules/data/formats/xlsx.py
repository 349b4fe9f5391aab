"""A sheet of a workbook. Its cells become text, and are then read like those of a CSV."""

import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from datetime import datetime, time
from decimal import Decimal
from functools import partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any
lazy from xml.etree.ElementTree import iterparse

lazy import openpyxl
lazy import python_calamine as calamine
lazy from openpyxl.worksheet.cell_range import CellRange

from c45rules.data.formats.header import ROWS_TO_JUDGE, Row, find_header, reach
from c45rules.data.formats.local_file import first_bytes
from c45rules.data.formats.source import Source, from_records, refusing_damage, unequal_row
from c45rules.errors import C45RulesError, Notice, suggestion
from c45rules.rules.evaluator import as_text
from c45rules.settings.data import FileSettings

XLS_START = b"\xd0\xcf\x11\xe0"
_KIND = "a workbook"
_may_have_layout = re.compile(rb"mergeCell|hidden=.[1t]|[<:]f[\s>/]").search
# A number format with a % that is not quoted, escaped or mere padding shows 0.47 as 47%.
_is_percentage = re.compile(r'(?:"[^"]*"|[\\_*].|[^"\\_*%])*%').match


def open_workbook(
    path: Path, name: str, stack: ExitStack, settings: FileSettings, wanted: Collection[str]
) -> Source:
    """The named sheet, or else the first visible one that has the most of the wanted columns."""
    with refusing_damage(name, _KIND), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They concern looks, and not values.
        file = stack.enter_context(path.open("rb"))
        # calamine is quicker, but knows nothing of number formats, formulas and hidden rows.
        start = first_bytes(path, 100)
        if start.startswith(XLS_START) or b"opendocument" in start or name.endswith(".ods"):
            book = calamine.load_workbook(file)
            sheets = {title: book.get_sheet_by_name(title) for title in book.sheet_names}
            shown = calamine.SheetVisibleEnum.Visible
            visible = [each.name for each in book.sheets_metadata if each.visible == shown]
        else:
            worksheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            sheets = {each.title: each for each in worksheets}
            visible = [each.title for each in worksheets if each.sheet_state == "visible"]
    if (sheet := settings.sheet) is None:
        sheet = _likeliest({title: sheets[title] for title in visible}, name, set(wanted))
    elif (sheet := str(sheet)) not in sheets:
        raise C45RulesError(
            f"{name} has no sheet {sheet!r}, only {', '.join(map(repr, sheets))}."
            + suggestion(sheet, sheets)
        )
    name = f"{name}, sheet {sheet!r}"
    rows = _sample(sheets[sheet], name)
    header_row, names, notes = find_header(rows, name, "row", settings, wanted)
    with refusing_damage(name, _KIND):
        merged, unsaved, n_hidden = _layout(sheets[sheet], header_row)
    if n_hidden:
        message = f"{name}: hidden rows ({n_hidden:,}) are read too. Delete any that are not cases."
        warnings.warn(message, Notice, stacklevel=2)
    unreadable = {
        names[at]: f"{name}, row {row}: the formula in column {names[at]!r} has no saved value. "
        "Open the workbook in a spreadsheet program, recalculate it, and save it."
        for at, row in unsaved.items()
        if at < len(names)
    }
    records = partial(_records, sheets[sheet], name, header_row, len(names), merged)
    return from_records(names, records, "row", notes=notes, unreadable=unreadable)


def _layout(sheet: Any, header_row: int) -> tuple[dict[int, list[Any]], dict[int, int], int]:
    """What openpyxl's streaming reader omits, from below the header.

    That is the merged ranges by their first row, for each column the first row whose formula has
    no saved value, and the number of hidden rows.
    """
    merged: dict[int, list[Any]] = {}
    unsaved: dict[int, int] = {}
    row = n_hidden = 0
    if isinstance(sheet, calamine.CalamineSheet):
        with suppress(calamine.MergedCellsNotSupported):  # It cannot tell those of an ods file.
            for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
                cells = CellRange(None, left + 1, top + 1, right + 1, bottom + 1)
                merged.setdefault(cells.min_row, []).append(cells)
        return merged, unsaved, n_hidden
    # XlsxWriter saves 0 for every formula, and asks whoever opens the file to calculate them.
    archive = sheet.parent._archive
    books = [archive.read(part) for part in archive.namelist() if part.endswith("workbook.xml")]
    placeholders = (None, "0") if b'fullCalcOnLoad="1"' in b"".join(books) else (None,)
    with sheet._get_source() as xml:
        # Most sheets have none of these, and a search is far quicker than parsing.
        blocks = chain([b""], iter(partial(xml.read, 1 << 20), b""))
        if not any(_may_have_layout(last[-20:] + block) for last, block in pairwise(blocks)):
            return merged, unsaved, n_hidden
        xml.seek(0)
        for _, element in iterparse(xml):
            if element.tag.endswith("}mergeCell"):
                cells = CellRange(element.get("ref"))
                merged.setdefault(cells.min_row, []).append(cells)
            elif element.tag.endswith("}row"):
                if (row := int(float(element.get("r", row + 1)))) > header_row:
                    n_hidden += element.get("hidden") in ("1", "true")
                    for at in _unsaved_formulas(element, placeholders):
                        unsaved.setdefault(at, row)
                element.clear()
    return merged, unsaved, n_hidden


def _unsaved_formulas(row: Any, placeholders: Collection[str | None]) -> Iterator[int]:
    for at, cell in enumerate(row):
        if len(cell) and cell[0].tag.endswith("}f"):
            value = cell.findtext("{*}v")
            # Only a formula that gives text can have an empty result.
            if value in placeholders or not (value or cell.get("t") == "str"):
                place = cell.get("r")
                yield openpyxl.utils.coordinate_to_tuple(place)[1] - 1 if place else at


def _likeliest(sheets: dict[str, Any], name: str, wanted: set[str]) -> str:
    found = {}
    for title, sheet in sheets.items():
        rows = [[cell.strip() for cell in cells] for _, cells in _sample(sheet, name)]
        # A codebook has the same names, but down a column. A sheet of notes has a single column.
        header = next((cells for cells in rows if 2 * sum(map(bool, cells)) > len(cells)), [])
        if texts := set(chain(*rows)) - {""}:
            found[title] = len(wanted & set(header)), len(wanted & texts), len(rows[0]) > 1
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


def _records(
    sheet: Any, name: str, header_row: int, width: int, merged: dict[int, list[Any]]
) -> Iterator[Row]:
    fills: dict[int, tuple[int, str]] = {}  # By column, the last row and text of a merged range.
    for number, cells in islice(_rows(sheet, name), header_row, None):
        if (length := reach(cells)) > width:
            raise unequal_row(f"{name}, row {number}", length, width)
        cells = _resized(cells, width)
        for each in merged.get(number, ()):
            columns = range(each.min_col - 1, min(each.max_col, width))
            fills |= dict.fromkeys(columns, (each.max_row, cells[columns[0]]))
        for at, (last_row, text) in fills.items():
            cells[at] = text if number <= last_row else cells[at]
        if length:
            yield number, cells


def _rows(sheet: Any, name: str) -> Iterator[Row]:
    if isinstance(sheet, calamine.CalamineSheet):
        margin = [""] * (sheet.start or (0, 0))[1]
        for number, values in enumerate(sheet.iter_rows() if sheet.height else (), 1):
            yield number, margin + list(map(as_text, values))
        return
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
    with refusing_damage(name, _KIND):
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield number, [_text(cell) for cell in cells]


def _resized(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def _text(cell: Any) -> str:
    with suppress(IndexError):  # Some programs refer to styles that they never wrote.
        if type(value := cell.value) in (int, float) and _is_percentage(cell.number_format):
            return f"{Decimal(str(value)).scaleb(2):f}%"
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(value)
