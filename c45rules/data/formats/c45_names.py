"""C4.5 and C5.0 data: a .names file declares the columns of the .data, .test and .cases files."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from c45rules.data.formats import source
from c45rules.data.formats.source import GIVE_NAMES, Record, Source, check_names, unequal_row
from c45rules.data.schema.declarations import Declared
from c45rules.errors import C45RulesError, suggestion

CLASS = "class"
WEIGHT = "case weight"
SUFFIXES = (".names", ".data", ".test", ".cases")

_TYPES = {"continuous": Declared("number"), "date": Declared("date")}
_SELECTIONS = ("attributes included", "attributes excluded")
_NO_DECLARATION = "expected `name: continuous.` or `name: value, value.` for a column"
_IF_PROSE = f"If that file is prose about the data, {GIVE_NAMES}"
# An item, and what ends it. A period is part of the item unless a space or a comment follows.
_ITEM = r"((?:\\.?|\.(?![\s|]|$)|[^\\.|{0}])*+)([.{0}]|\|.*|$)"
_NAMES_ITEM = re.compile(_ITEM.format(",:"))
_CASE_ITEM = re.compile(_ITEM.format(","))


class _Entry(NamedTuple):
    """`name: item, item.` The list of classes has no name."""

    line: int
    name: str | None
    items: list[str]


def open_names(names_path: Path, names_file: str, cases_path: Path, cases_file: str) -> Source:
    entries = list(_entries(names_path, names_file))
    if len(entries) < 2:
        raise C45RulesError(f"{names_file} declares no attributes. {_IF_PROSE}")
    first, *entries = entries
    selections = [entry for entry in entries if entry.name in _SELECTIONS]
    attributes = [entry for entry in entries if entry.name not in _SELECTIONS]
    declared = {str(entry.name): _declare(entry, names_file) for entry in attributes}
    names = [str(entry.name) for entry in attributes]
    if first.name is not None:
        problem = "the classes must come first. Bands of a numeric target are not supported"
        raise _refusal(names_file, first, problem)
    if len(first.items) == 1 and first.items[0] in declared:
        target = first.items[0]
    else:
        target = CLASS
        names.append(target)
        declared[target] = Declared("category", tuple(first.items))
    check_names(names, names_file)
    ignored = {name for name, kind in declared.items() if kind is None}
    for selection in selections:
        for name in sorted((listed := set(selection.items)).difference(names)):
            problem = f"there is no attribute {name!r}.{suggestion(name, names)}"
            raise C45RulesError(f"{names_file}, line {selection.line}: {problem}")
        left_out = listed if selection.name == "attributes excluded" else set(names) - listed
        ignored |= left_out - {target, WEIGHT}
    return source.from_records(
        names,
        partial(_cases, cases_path, cases_file, len(names)),
        declared={name: kind for name, kind in declared.items() if kind},
        ignored=tuple(name for name in names if name in ignored),
        target=target,
        weight=WEIGHT if WEIGHT in declared and WEIGHT not in ignored else None,
    )


def _declare(entry: _Entry, file: str) -> Declared | None:
    """What an attribute holds, or None if it is never to be tested."""
    if not entry.name or not entry.items:
        raise _refusal(file, entry, _NO_DECLARATION)
    first, *rest = entry.items
    if first.startswith("[ordered]"):
        return Declared("category", (first.removeprefix("[ordered]").strip(), *rest), ordered=True)
    if rest:
        return Declared("category", (first, *rest))
    if re.fullmatch(r"discrete( \d+)?", first):
        return Declared("category")
    if first in ("ignore", "label"):
        return None
    if first not in _TYPES:
        raise _refusal(
            file,
            entry,
            f"the type {first!r} of {entry.name!r} is not supported. Write continuous, date, "
            "discrete N, label, ignore, or a list of two or more values",
        )
    return _TYPES[first]


def _refusal(file: str, entry: _Entry, problem: str) -> C45RulesError:
    return C45RulesError(f"{file}, line {entry.line}: {problem}. {_IF_PROSE}")


def _entries(path: Path, file: str) -> Iterator[_Entry]:
    entry = None
    for line, text, item, end in _items(path, _NAMES_ITEM):
        entry = entry or _Entry(line, None, [])
        if end == ":" and (entry.name is not None or entry.items):
            raise _refusal(file, entry, f"{_NO_DECLARATION}, with one colon")
        if end == ":":
            entry = entry._replace(name=item)
            continue
        if entry.name and not entry.items and re.match(r"[^|]*:=", text):
            problem = f"{entry.name!r} is defined by a formula, which is not supported"
            raise _refusal(file, entry, f"{problem}. Add it to the data as a column")
        entry.items.append(item)
        if end != ",":
            yield entry
            entry = None
    if entry:
        yield entry


def _cases(path: Path, file: str, width: int) -> Iterator[Record]:
    cells: list[str | None] = []
    start = 0
    for line, _, item, end in _items(path, _CASE_ITEM):
        start = start if cells else line
        cells.append(None if item == "?" else item)
        # After a comma, a row may go on to the next line.
        if end != ",":
            if len(cells) != width:
                raise unequal_row(f"{file}, line {start}", len(cells), width)
            yield start, cells
            cells = []
    if cells:
        raise unequal_row(f"{file}, line {start}", len(cells), width)


def _items(path: Path, pattern: re.Pattern[str]) -> Iterator[tuple[int, str, str, str]]:
    """Each item, after the number and text of its line, and before the mark that ends it."""
    with path.open(encoding="utf-8") as file:
        for line, text in enumerate(file, 1):
            for item, end in pattern.findall(text.rstrip("\n")):
                if (item := " ".join(item.split())) or end in (",", ":"):
                    yield line, text, re.sub(r"\\(.)", r"\1", item) if "\\" in item else item, end
