"""Check the single values that rule sets are built from, and make them plain Python."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from c45rules.errors import C45RulesError, suggestion
from c45rules.rules.evaluator import as_number, as_text

MAX_DEPTH = 50
# How deep a rule already lies in its file.
_DEEPEST_PART = 4
# The most that a double, and so any JSON reader, counts exactly.
MAX_COUNT = 2**53


def shown(value: Any) -> str:
    """A value for a message, cut short if it is long."""
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def native(value: Any) -> Any:
    """A numpy scalar as the Python value that it stands for."""
    return value.item() if getattr(value, "shape", None) == () else value


def text(value: Any, what: str) -> str:
    if not isinstance(value, str):
        raise C45RulesError(f"{what} must be text, not {shown(value)}.")
    return str(value)


def positive_integer(value: Any, what: str) -> int:
    if type(value) is not int or value < 1:
        raise C45RulesError(f"{what} must be a whole number, at least 1.")
    return value


def flag(value: Any, what: str) -> bool:
    if not isinstance(value := native(value), bool):
        raise C45RulesError(f"{what} must be true or false, not {shown(value)}.")
    return value


def choice(value: Any, choices: tuple[str, ...], what: str) -> str:
    if value not in choices:
        raise C45RulesError(
            f"{what} must be one of {', '.join(choices)}, not {shown(value)}."
            + suggestion(value, choices)
        )
    return str(value)


def number(value: Any, what: str) -> float:
    found = None if isinstance(value, bool) else as_number(value)
    if found is None or not math.isfinite(found):
        raise C45RulesError(
            f"{what} must be a finite number, such as 1.5 or 1e-05, not {shown(value)}."
        )
    return found + 0.0  # and never -0.0


def day(value: Any, what: str) -> date:
    with suppress(TypeError, ValueError):
        if isinstance(value, date):
            return date.fromordinal(value.toordinal())
        if (parsed := date.fromisoformat(value)).isoformat() == value:
            return parsed
    raise C45RulesError(f"{what} must be a date as YYYY-MM-DD, not {shown(value)}.")


def missing_codes(codes: Any, what: str) -> tuple[Any, ...]:
    def plain(code: Any) -> Any:
        if isinstance(code, date):
            return code.isoformat()[:10]
        return code if type(code) in (int, float) and abs(code) < math.inf else as_text(code)

    return tuple(dict.fromkeys(map(plain, several(codes, what))))


def codes(entries: Any, what: str) -> dict[str, str]:
    """The level that each code stands for."""
    if not isinstance(entries, Mapping):
        raise C45RulesError(f"{what} must give each code its level, as in {{1: male, 2: female}}.")
    return {
        as_text(code): "" if level is None else as_text(level) for code, level in entries.items()
    }


def fhir(entry: Any, what: str) -> dict[str, Any]:
    """Where a FHIR record holds an input. Several codes may stand for the same thing."""
    if not isinstance(entry, Mapping) or len(entry) > 1:
        raise C45RulesError(f"{what} must name one source, as in {{patient: age}}.")
    for source, given in entry.items():
        if choice(source, ("observation", "condition", "patient"), f"A key of {what}") == "patient":
            choice(given, ("age", "sex"), f"In {what}, patient")
            continue
        for code in given if isinstance(given, list) and given else [given]:
            if not re.fullmatch(r"\w+:[^\s|]+\|[^\s|]+( [^\s|]+)*", str(code)):
                example = "system|code, such as http://loinc.org|3053-6"
                raise C45RulesError(f"In {what}, {source} must be {example}, not {shown(code)}.")
    return free_mapping(entry, what)


def several(values: Any, what: str, kind: type = object) -> tuple[Any, ...]:
    """Any collection as a tuple. A set is sorted, so that it is saved the same way each time."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise C45RulesError(f"{what} must be a list, not {shown(values)}.")
    items = sorted(values, key=str) if isinstance(values, set | frozenset) else values
    return tuple(instance(native(item), kind, f"Each of {what}") for item in items)


def instance(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, kind):
        raise C45RulesError(f"{what} must be of type {kind.__name__}, not {shown(value)}.")
    return value


def distinct(values: Iterable[Any], what: str) -> None:
    seen = set()
    for value in values:
        if value in seen:
            raise C45RulesError(f"{what} {shown(value)} appears twice. Remove or rename one.")
        seen.add(value)


def counts(cases: Any, what: str) -> Any:
    """Rows by class, "withheld", or None."""
    if cases is None or (isinstance(cases, str) and cases == "withheld"):
        return cases
    if not isinstance(cases, Mapping):
        raise C45RulesError(f"{what} must be counts by class, or withheld, not {shown(cases)}.")
    plain = {native(label): native(count) for label, count in cases.items()}
    for count in plain.values():
        if type(count) not in (int, float) or not 0 <= count <= MAX_COUNT or count % 1:
            raise C45RulesError(f"{what} must be whole numbers of rows, not {shown(count)}.")
    return {label: int(count) for label, count in plain.items()}


def count_lists(entries: Any, what: str) -> dict[str, Any]:
    """Lists of counts by name, any of which may be "withheld"."""
    for each in (plain := free_mapping(entries, what)).values():
        counts({at: n for at, n in enumerate(several(each, what)) if n != "withheld"}, what)
    return plain


def free_mapping(entries: Any, what: str) -> dict[str, Any]:
    """A copy of free-form entries, in the types that YAML and JSON both hold."""
    return _free(instance(entries, Mapping, what), what, _DEEPEST_PART)


def _free(value: Any, what: str, depth: int) -> Any:
    value = native(value)
    if depth > MAX_DEPTH:
        raise C45RulesError(f"{what} is nested more than {MAX_DEPTH} deep.")
    if isinstance(value, Mapping):
        distinct(keys := [as_text(native(key)) for key in value], f"In {what}, the key")
        items = zip(keys, value.values(), strict=True)
        return {key: _free(item, what, depth + 1) for key, item in items}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_free(item, what, depth + 1) for item in several(value, what)]
    if value is None or type(value) in (bool, int):
        return value
    return value if type(value) is float and math.isfinite(value) else str(value)


def example(entry: Any) -> dict[str, Any]:
    """Only its shape is checked, so that no edit to the rules can stop their file from loading."""
    plain, answers = free_mapping(entry, "An example"), ("label", "rule", "band", "needs")
    for key in (key for key in plain if not key.startswith("x-")):
        choice(key, ("given", *answers, "note"), "An example's key")
    if not (isinstance(plain.get("given"), dict) and plain.keys() & answers):
        raise C45RulesError("An example needs given: {input: value}, and an answer such as label.")
    return plain


def extras(entries: Any, what: str) -> dict[str, Any]:
    plain = free_mapping(entries, what)
    for key in plain:
        if not key.startswith("x-"):
            raise C45RulesError(f"The keys of {what} must start with x-, unlike {shown(key)}.")
    return plain
