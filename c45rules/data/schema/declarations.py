"""What the user, or a file's own header, says about a column."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, get_args

from c45rules.errors import C45RulesError, suggestion
from c45rules.rules import as_ruleset, values
from c45rules.rules.evaluator import as_number, as_text
from c45rules.rules.model import Input, InputType
from c45rules.settings.data import ReadSettings

EVERY_COLUMN = "*"


@dataclass(frozen=True)
class Declared:
    """Whatever is left unsaid here is guessed from the cells."""

    type: InputType | None = None
    levels: tuple[Any, ...] = ()
    ordered: bool = False
    unit: str | None = None
    valid: tuple[Any, Any] | None = None
    missing_codes: tuple[Any, ...] = ()
    date_format: str | None = None
    description: str | None = None
    codes: Mapping[str, Any] = frozendict()

    def input(self, name: str, **found: Any) -> Input:
        """The input that these declarations and what was `found` in the cells describe."""
        levels = found.get("levels", self.levels)
        found["codes"] = {code: level for code, level in self.codes.items() if level in levels}
        return Input(name, **vars(self) | found)


def declarations(
    own: Mapping[str, Declared], settings: ReadSettings, columns: Collection[str]
) -> dict[str, Declared]:
    """For every column: the file's own declaration, then that of `start_from`, then the user's."""
    declared = dict.fromkeys(columns, Declared()) | dict(own)
    if (start := getattr(settings, "start_from", None)) is not None:
        for each in as_ruleset(start).inputs:
            if each.name in columns:
                declared[each.name] = Declared(*(getattr(each, f.name) for f in fields(Declared)))
    for setting, understand in _OVERRIDES.items():
        given = dict(getattr(settings, setting) or {})
        if setting == "missing_codes" and EVERY_COLUMN in given:
            shared = items_of(given.pop(EVERY_COLUMN))
            given = dict.fromkeys(columns, shared) | {
                name: [*shared, *items_of(codes)] for name, codes in given.items()
            }
        for name, value in given.items():
            name = named_column(name, columns, setting)
            said = understand(value, f"{setting} for {name!r}")
            if said.get("type", "category") != "category":
                said |= {"levels": (), "ordered": False}
            if codes := said.get("missing_codes"):  # A code that has a label is read as that label.
                labels = filter(None, map(declared[name].codes.get, map(as_text, codes)))
                said["missing_codes"] = (*codes, *labels)
            declared[name] = replace(declared[name], **said)
    return declared


def named_column(name: Any, columns: Collection[str], setting: str) -> str:
    if str(name) in columns:
        return str(name)
    listed = ", ".join(map(values.shown, list(columns)[:20])) + (", ..." * (len(columns) > 20))
    raise C45RulesError(
        f"{setting} names {values.shown(name)}, which is not a column of the table."
        f"{suggestion(name, columns)} The columns are {listed}."
    )


def named_columns(names: Any, columns: Collection[str], setting: str) -> set[str]:
    names = [names] if isinstance(names, str) else names or ()
    return {named_column(name, columns, setting) for name in names}


def whole_if_all(levels: Iterable[Any]) -> tuple[Any, ...]:
    """The levels as integers if each is one, with no leading zero that would be lost."""
    levels = tuple(levels)
    texts = [as_text(level) for level in levels]
    if all(re.fullmatch(r"(0|-?[1-9][0-9]{0,99})(\.0*)?", text) for text in texts):
        return tuple(int(text.partition(".")[0]) for text in texts)
    return levels


def items_of(value: Any) -> list[Any]:
    """A list, which a flag gives as text with commas. A backslash keeps one in its item."""
    if isinstance(value, str):
        return [item.replace(r"\,", ",").strip() for item in re.split(r"(?<!\\),", value)]
    return list(values.several(value, "A setting")) if isinstance(value, Iterable) else [value]


def _levels(value: Any, what: str) -> dict[str, Any]:
    if not (levels := whole_if_all(items_of(value))):
        raise C45RulesError(f"{what} lists no level.")
    return {"type": "category", "levels": levels}


def _code(code: Any) -> Any:
    """A missing code typed as text is a number if nothing of its spelling is lost."""
    number = as_number(code) if isinstance(code, str) else None
    if number is None or as_text(number) != code:
        return code
    return int(number) if number.is_integer() else number


def _valid(value: Any, what: str) -> dict[str, Any]:
    return {"valid": tuple(None if end in ("", "null") else end for end in items_of(value))}


_OVERRIDES = {
    "levels": _levels,
    "order": lambda value, what: _levels(value, what) | {"ordered": True},
    "date_format": lambda value, what: {"type": "date", "date_format": value},
    "types": lambda value, what: {"type": values.choice(value, get_args(InputType), what)},
    "units": lambda value, what: {"unit": as_text(value)},
    "descriptions": lambda value, what: {"description": as_text(value)},
    "valid": _valid,
    "missing_codes": lambda value, what: {"missing_codes": tuple(map(_code, items_of(value)))},
}
