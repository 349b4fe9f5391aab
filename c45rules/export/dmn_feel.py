"""Values and tests in FEEL, the language of a DMN table's cells.

A cell holds only what every engine takes: one range, or a list of values and comparisons. Where
that is not enough for a rule, its input gets more than one column.
"""

import json
import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from math import inf
from typing import Any

from c45rules.export import common
from c45rules.rules.evaluator import Reader, as_text, closed_range
from c45rules.rules.model import Condition, Input

_BRACKETS = {"above": "(", "at_least": "[", "below": ")", "at_most": "]"}
_OPPOSITES = {"at_least": "<", "at_most": ">"}
_is_reserved = re.compile(
    "and|between|date|else|every|external|false|for|function|if|in|instance|not|null|of|or|return"
    "|satisfies|some|then|true"
).fullmatch


def literal(value: Any) -> str:
    if isinstance(value, date):
        return f"date({value.year}, {value.month}, {value.day})"
    if isinstance(value, float):
        return format(Decimal(as_text(value)), "f")
    if isinstance(value, str):
        return '"' + "".join(map(_character, value)) + '"'
    return json.dumps(value)


def _character(each: str) -> str:
    if each in "\n\r\t" or each.isprintable():
        return json.dumps(each, ensure_ascii=False)[1:-1]
    return f"\\u{ord(each):04x}" if ord(each) <= 0xFFFF else f"\\U{ord(each):06x}"


def listed(values: Iterable[Any]) -> str:
    # pyDMNrules loses the quotes of a text that is part of an earlier item, so short ones go first.
    ordered = sorted(values, key=lambda each: (each is None, isinstance(each, str) and len(each)))
    return ", ".join(map(literal, ordered))


def name_for(name: str) -> str:
    """The name itself if every engine allows it, or else a like one. Camunda takes one word."""
    allowed = "_".join(re.findall(r"\w+", re.sub("[ª²³µ¹º¼½¾]", "", name)))
    needs_start = not allowed or allowed[0].isdigit() or _is_reserved(allowed)
    return f"input_{allowed}" if needs_start else allowed


def type_of(reader: Reader) -> str:
    if reader.type != "category":
        return reader.type
    return "number" if reader.levels and isinstance(reader.levels[0], int) else "string"


class Cells:
    """Writes a rule's tests on one input as cells that must all match."""

    def __init__(self, declared: Input, reader: Reader) -> None:
        self.reader = reader
        self.is_point = declared.type in ("number", "date")
        self.valid = common.valid_range(declared)
        self.levels = [level for level in reader.levels if reader.read(level) is not None]
        self.codes = _missing_codes(declared, reader)

    def if_true(self, conditions: list[Condition]) -> list[str] | None:
        """The cells that match where the tests are true, or None if they never are."""
        asks_missing, tests = _split_missing_test(conditions)
        if asks_missing:
            return None if tests else [listed([None, *self.codes])]
        if not self.is_point:
            levels = self._passing(tests)
            return [listed(levels)] if levels else None
        if not (bounds := [*tests, *self.valid]):
            return [_none_of([None, *self.codes])]
        position = self.reader.position
        ends = {bound: closed_range(bound.test, position(as_text(bound.value))) for bound in bounds}
        lower, upper = max(ends, key=lambda b: ends[b][0]), min(ends, key=lambda b: ends[b][1])
        low, high = ends[lower][0], ends[upper][1]
        opening, closing = _BRACKETS[lower.test], _BRACKETS[upper.test]
        span = f"{opening}{literal(lower.value)}..{literal(upper.value)}{closing}"
        if low == -inf or high == inf:
            span = _comparison(upper if low == -inf else lower)
        codes = [code for code in self.codes if low <= position(as_text(code)) <= high]
        return None if low > high else [span, *([_none_of(codes)] if codes else [])]

    def unless_false(self, conditions: list[Condition]) -> list[str]:
        """The cells that match where the tests are true or unknown."""
        asks_missing, tests = _split_missing_test(conditions)
        ruled_out = [None, *self.codes] if asks_missing is False else []
        if not self.is_point:
            passing = set() if asks_missing else set(self._passing(tests))
            ruled_out += (level for level in self.levels if level not in passing)
            return [_none_of(ruled_out)] if ruled_out else []
        # pyDMNrules misreads a comparison that comes after a value.
        unknown = [f"{_OPPOSITES[end.test]} {literal(end.value)}" for end in self.valid]
        unknown.append(listed([*self.codes, None]))
        if asks_missing:
            return [", ".join(unknown)]
        cells = [", ".join([_comparison(bound), *unknown]) for bound in tests]
        return [*cells, _none_of(ruled_out)] if ruled_out else cells

    def _passing(self, tests: list[Condition]) -> list[Any]:
        each_passes = [set(common.passing_levels(test, self.reader)) for test in tests]
        return [level for level in self.levels if all(level in passes for passes in each_passes)]


def _missing_codes(declared: Input, reader: Reader) -> list[Any]:
    """Those that a value of the input's FEEL type can equal."""
    if type_of(reader) != "string":
        return [] if declared.type == "boolean" else common.missing_points(reader)
    spellings = dict.fromkeys(map(as_text, declared.missing_codes))
    return [code for code in spellings if code.strip() and reader.read(code) is None]


def _split_missing_test(conditions: list[Condition]) -> tuple[bool | None, list[Condition]]:
    """The value of the `missing` test, if there is one, and the other tests."""
    asks_missing = next((each.value for each in conditions if each.test == "missing"), None)
    return asks_missing, [each for each in conditions if each.test != "missing"]


def _none_of(values: list[Any]) -> str:
    return f"not({listed(values)})"


def _comparison(bound: Condition) -> str:
    return f"{common.SIGNS[bound.test]} {literal(bound.value)}"
