"""Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from c45rules.data.formats.source import Record, Source, check_names, from_records, unequal_row
from c45rules.data.schema.declarations import Declared
from c45rules.errors import C45RulesError

_QUOTED = r"""'(?:\\.|[^\\'])*+'|"(?:\\.|[^\\"])*+\""""
_CONTENT = re.compile(rf"""(?:{_QUOTED}|[^%])*+""")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)\s*+((?:\d+\s+)?(?:{_QUOTED})(?=\s*+(?:,|$))|[^,]*)")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_DATE_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"}
_DATE_FIELDS |= {"dd": "%d", "d": "%d", "HH": "%H", "mm": "%M", "ss": "%S", "'T'": "T"}


def open_arff(path: Path, name: str) -> Source:
    names: list[str] = []
    declared: dict[str, Declared] = {}
    for line, text in _lines(path):
        if text.lower() == "@data" and names:
            check_names(names, name)
            records = partial(_records, path, name, line, list(declared.values()))
            return from_records(names, records, declared=declared, target=names[-1])
        if attribute := _ATTRIBUTE.fullmatch(text):
            names.append(_unquoted(attribute[1]))
            declared[names[-1]] = _declare(attribute[2], f"{name}, line {line}")
        elif not text.lower().startswith("@relation"):
            raise C45RulesError(
                f"{name}, line {line}: expected @relation, @attribute or, after those, @data, "
                f"but found {text[:40]!r}."
            )
    raise C45RulesError(f"{name} has no @data line, so it is empty or cut short.")


def _declare(kind: str, where: str) -> Declared:
    if kind.startswith("{") and kind.endswith("}"):
        levels = (
            _cells(kind[1:-1]) if "," in re.sub(_QUOTED, "", kind) else _TOKEN.findall(kind[1:-1])
        )
        return Declared("category", tuple(map(_unquoted, filter(None, levels))))
    word, detail = [*kind.split(maxsplit=1), "", ""][:2]
    match word.lower():
        case "numeric" | "real" | "integer":
            return Declared("number")
        case "string":
            return Declared()
        case "date":
            fields = "|".join(_DATE_FIELDS)
            spelling = re.sub(fields, lambda found: _DATE_FIELDS[found[0]], _unquoted(detail))
            is_iso = spelling.startswith("%Y-%m-%d") or not spelling
            return Declared("date", date_format=None if is_iso else spelling)
    raise C45RulesError(
        f"{where}: the type {kind[:40]!r} is not supported. "
        "Use numeric, string, date or a list of values in braces."
    )


def _records(path: Path, name: str, data_line: int, kinds: Sequence[Declared]) -> Iterator[Record]:
    zeros = [kind.levels[0] if kind.levels else "0" for kind in kinds]
    for line, text in _lines(path):
        if line <= data_line:
            continue
        where = f"{name}, line {line}"
        if re.search(r",\s*\{[^{},]*\}$", text):
            raise C45RulesError(
                f"{where}: row weights in braces are not supported. Put them in a column."
            )
        if text.startswith("{") and text.endswith("}"):
            yield line, _expanded(text[1:-1], zeros, where)
        # Weka splits at any run of commas and spaces. Other programs leave spaces unquoted.
        elif len(cells := _cells(text)) == len(kinds):
            yield line, [_value(cell) for cell in cells]
        elif len(tokens := _TOKEN.findall(text)) == len(kinds):
            yield line, [_value(token) for token in tokens]
        else:
            raise unequal_row(where, len(cells), len(kinds))


def _expanded(text: str, zeros: Sequence[str], where: str) -> list[str | None]:
    """A sparse row lists `position value`, and leaves out zeros and first levels."""
    cells: list[str | None] = list(zeros)
    for cell in filter(None, _cells(text)):
        entry = re.fullmatch(r"([0-9]{1,9})\s+(.+)", cell)
        if not entry or int(entry[1]) >= len(cells):
            raise C45RulesError(
                f"{where}: {cell[:40]!r} should be a position from 0 to {len(cells) - 1}, "
                "a space and a value."
            )
        cells[int(entry[1])] = _value(entry[2])
    return cells


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that hold more than a comment, without it."""
    with path.open(encoding="utf-8") as file:
        for line, text in enumerate(file, 1):
            if content := (_CONTENT.findall(text)[0] if "%" in text else text).strip():
                yield line, content


def _cells(text: str) -> list[str]:
    # The space keeps an empty first cell from being passed over.
    return [cell.rstrip() for cell in _CELL.findall(" " + text)]


def _value(cell: str) -> str | None:
    return None if cell == "?" else _unquoted(cell)


def _unquoted(text: str) -> str:
    if len(text) < 2 or text[0] not in "'\"" or text[-1] != text[0]:
        return text
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text[1:-1])
