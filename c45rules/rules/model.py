"""The immutable parts of a rule set. Each checks itself, and takes any collection for a tuple.

A part's fields are its keys in the rule file, in the order in which they are written. So a new key
needs only a field made by `optional`, and its entry in schema.json.
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, get_args

from c45rules.errors import C45RulesError, suggestion
from c45rules.rules import values
from c45rules.rules.evaluator import BOUNDS, as_text
from c45rules.rules.values import shown

Label = str | int | bool
Level = str | int | bool
TargetType = Literal["text", "integer", "boolean"]
InputType = Literal["number", "boolean", "category", "date"]
Test = Literal["above", "at_least", "below", "at_most", "in", "not_in", "missing"]
# Rows by actual class; None when they were never counted.
Cases = Mapping[Label, int] | Literal["withheld"] | None

TESTS: tuple[Test, ...] = get_args(Test)
SIDES = {"above": "lower", "at_least": "lower", "below": "upper", "at_most": "upper"}
_LABEL_TYPES = {"text": str, "integer": int, "boolean": bool}
PERCENTILES = (1, 5, 10, 25, 50, 75, 90, 95, 99)


def optional(check: Callable[[Any, str], Any], default: Any = None) -> Any:
    """A key that may be left out. `check(value, key)` gives any other value its checked form."""
    unset: Any = {"default_factory": dict} if default == {} else {"default": default}
    return field(**unset, hash=False, metadata={"check": check})


def set_fields(part: object, **checked: Any) -> None:
    """Give a frozen part, while it is being built, the checked form of its fields."""
    vars(part).update(checked)


@dataclass(frozen=True)
class Part:
    """A mapping of the rule file. Its `extras` are the user's own keys, which start with x-."""

    def __post_init__(self) -> None:
        for key in fields(self):
            if key.metadata and (value := getattr(self, key.name)) is not key.default:
                vars(self)[key.name] = key.metadata["check"](value, key.name)


@dataclass(frozen=True)
class Target(Part):
    """What a rule set predicts. `positive` is the class whose risk is meant, if any.

    `row_name` and `outcome_name` are the words for its rows, and for what that class had.
    """

    name: str
    type: TargetType
    classes: tuple[Label, ...]
    extras: Mapping[str, Any] = optional(values.extras, {})
    positive: Label | None = None
    codes: Mapping[str, Label] = optional(values.codes, {})
    row_name: str = optional(values.text, "rows")
    outcome_name: str = optional(values.text, "the outcome")
    column: str | None = None

    def __post_init__(self) -> None:
        values.choice(self.type, get_args(TargetType), "The target's type")
        classes = values.several(self.classes, "classes")
        for label in classes:
            if type(label) is not _LABEL_TYPES[self.type]:
                raise C45RulesError(f"The class {shown(label)} is not of type {self.type}.")
        if not classes:
            raise C45RulesError("The target needs at least one class.")
        values.distinct(classes, "The class")
        set_fields(self, name=values.text(self.name, "The target's name"), classes=classes)
        super().__post_init__()
        if self.positive is not None:
            set_fields(self, positive=self.label(self.positive))

    def label(self, value: Any) -> Label:
        """The class that equals `value`."""
        return _find(value, self._classes, f"a class of {shown(self.name)}")

    def position(self, name: Any) -> int | None:
        """Of a class that a user named, perhaps by its code, or as text where it is a number."""
        for spell in (lambda label: label, str, lambda label: str(label).strip().casefold()):
            found = [at for at, label in enumerate(self.classes) if spell(label) == spell(name)]
            if len(found) == 1:
                return found[0]
        places = {as_text(label): at for at, label in enumerate(self.classes)}
        return places.get(as_text(self.codes.get(as_text(name), "")))

    @cached_property
    def _classes(self) -> dict[Label, Label]:
        return {label: label for label in self.classes}


@dataclass(frozen=True)
class Input(Part):
    """A value that rules may test, and how to read it.

    Levels are all integers or all text. Either end of `valid` may be None, for no limit.
    """

    name: str
    type: InputType
    levels: tuple[Level, ...] = ()
    ordered: bool = optional(values.flag, False)
    unit: str | None = optional(values.text)
    valid: tuple[Any, Any] | None = None
    missing_codes: tuple[Any, ...] = optional(values.missing_codes, ())
    date_format: str | None = optional(values.text)
    description: str | None = optional(values.text)
    codes: Mapping[str, Level] = optional(values.codes, {})
    extras: Mapping[str, Any] = optional(values.extras, {})
    absent: bool = optional(values.flag, False)
    fhir: Mapping[str, Any] = optional(values.fhir, {})
    column: str | None = None  # No key of the file: a mapping sets it, as it does the target's.

    def __post_init__(self) -> None:
        values.choice(self.type, get_args(InputType), f"The type of {shown(self.name)}")
        name = values.text(self.name, "An input's name")
        set_fields(self, name=name, levels=self._checked_levels())
        super().__post_init__()
        if strangers := [each for each in self.codes.values() if each not in self.levels]:
            raise C45RulesError(f"In codes, {shown(strangers[0])} is not a level of {shown(name)}.")
        if self.ordered:
            self._require("ordered", "category")
        if self.valid is not None:
            set_fields(self, valid=self._checked_valid())
        if self.date_format is not None:
            self._require("date_format", "date")
            _check_date_format(self.date_format)

    def _require(self, key: str, *types: str) -> None:
        if self.type not in types:
            raise C45RulesError(
                f"{shown(self.name)} is a {self.type}, and only a {' or '.join(types)} takes {key}."
            )

    def _checked_levels(self) -> tuple[Level, ...]:
        levels = values.several(self.levels, "levels")
        if not levels or (self.type == "boolean" and set(map(type, levels)) == {bool}):
            return ()
        self._require("levels", "category")
        if not all(type(level) is int for level in levels):
            levels = tuple(map(as_text, levels))
        values.distinct(levels, f"In {shown(self.name)}, the level")
        return levels

    def _checked_valid(self) -> tuple[Any, Any] | None:
        self._require("valid", "number", "date")
        what = f"The valid range of {shown(self.name)}"
        ends = values.several(self.valid, what)
        if len(ends) != 2:
            raise C45RulesError(f"{what} must be [lowest, highest], with null for no limit.")
        low, high = (
            None if end in (None, no_limit) else self.point(end, what)
            for end, no_limit in zip(ends, (-math.inf, math.inf), strict=True)
        )
        if low is not None and high is not None and low > high:
            raise C45RulesError(f"{what} is empty. Put the lowest value first.")
        return None if low is None and high is None else (low, high)

    def point(self, value: Any, what: str) -> Any:
        """`value` as a number, date, boolean or level of this input."""
        if self.type == "number":
            return values.number(value, what)
        if self.type == "date":
            return values.day(value, what)
        if self.type == "boolean":
            return values.flag(value, what)
        return _find(value, self._levels, f"a level of {shown(self.name)}")

    @cached_property
    def _levels(self) -> dict[Level, Level]:
        return {spelling: level for level in self.levels for spelling in (str(level), level)}


def _find(value: Any, known: Mapping[Any, Any], what: str) -> Any:
    value = values.native(value)
    if isinstance(value, str | int | float):
        for spelling in (value, as_text(value)):
            if spelling in known:
                return known[spelling]
    choices = list(dict.fromkeys(known.values()))
    listed = ", ".join(map(shown, choices[:10])) + (", ..." if len(choices) > 10 else "")
    raise C45RulesError(
        f"{shown(value)} is not {what} ({listed or 'none is listed'}).{suggestion(value, choices)}"
    )


def _check_date_format(spelling: str) -> None:
    sample = datetime.fromisoformat("2001-11-23T00:00+00:00")
    try:
        understood = datetime.strptime(sample.strftime(spelling), spelling).year == sample.year
    except ValueError, re.error:
        understood = False
    if not understood:
        raise C45RulesError(
            f"date_format must be a strptime pattern, such as %d/%m/%Y, not {shown(spelling)}."
        )


@dataclass(frozen=True)
class Condition:
    """One test on one input.

    `value` is a number, a `datetime.date` or an ordered level for a bound, a tuple of levels (or
    of booleans) for `in` and `not_in`, and a boolean for `missing`.
    """

    input: str
    test: Test
    value: Any

    def __post_init__(self) -> None:
        name = values.text(self.input, "An input's name")
        values.choice(self.test, TESTS, "A test")
        value = values.native(self.value)
        if self.test == "missing":
            values.flag(value, f"The test missing on {shown(name)}")
        elif self.test not in BOUNDS:
            one_level = isinstance(value, str | int)
            value = (value,) if one_level else values.several(value, f"The test {self.test}")
            if not value:
                raise C45RulesError(f"The test {self.test} on {shown(name)} lists no level.")
        set_fields(self, input=name, value=value)


@dataclass(frozen=True)
class Rule(Part):
    """Conditions that must all hold. `cases` are the rows that the rule decided.

    The conditions on one input are put side by side, lower bounds first. Learning that starts from
    a `locked` rule leaves it as it is. `band` names the level of risk of the rows that it decides.
    """

    id: str
    when: tuple[Condition, ...]
    cases: Cases = optional(values.counts)
    note: str | None = optional(values.text)
    extras: Mapping[str, Any] = optional(values.extras, {})
    locked: bool = optional(values.flag, False)
    band: str | None = optional(values.text)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not values.text(self.id, "A rule's id").strip() or self.id == "otherwise":
            raise C45RulesError(f"A rule's id cannot be {shown(self.id)}. Use one such as R1.")
        when = values.several(self.when, "a rule's conditions", Condition)
        if not when:
            raise C45RulesError(
                f"Rule {self.id} has no conditions. Remove it, or give its class under otherwise."
            )
        values.distinct(((each.input, each.test) for each in when), f"In rule {self.id}, the test")
        places = {name: at for at, name in enumerate(dict.fromkeys(each.input for each in when))}
        ordered = sorted(when, key=lambda each: (places[each.input], TESTS.index(each.test)))
        set_fields(self, when=tuple(ordered))

    @property
    def is_empty(self) -> bool:
        """Whether it was counted, and decided no row."""
        return isinstance(self.cases, Mapping) and not any(self.cases.values())


@dataclass(frozen=True)
class Group(Part):
    """Neighbouring rules that give the same class."""

    then: Label
    rules: tuple[Rule, ...]
    extras: Mapping[str, Any] = optional(values.extras, {})

    def __post_init__(self) -> None:
        rules = values.several(self.rules, "a group's rules", Rule)
        set_fields(self, then=values.native(self.then), rules=rules)
        super().__post_init__()


@dataclass(frozen=True)
class Otherwise(Part):
    """The answer when no rule is true. `undetermined` rows fell here only as a value is missing."""

    then: Label | None
    cases: Cases = optional(values.counts)
    undetermined: Cases = optional(values.counts)
    note: str | None = optional(values.text)
    extras: Mapping[str, Any] = optional(values.extras, {})
    band: str | None = optional(values.text)

    def __post_init__(self) -> None:
        set_fields(self, then=values.native(self.then))
        super().__post_init__()


@dataclass(frozen=True)
class Evidence(Part):
    """Where the counts came from.

    `quantiles` has each numeric input's rounded values at `PERCENTILES`. `min_count` is the least
    count that a released file may show. `input_counts` has each tested input's missing, unusable
    and usable rows, and then those of each level, or of each range that its quantiles mark.
    """

    class_counts: Cases = optional(values.counts)
    logic_sha256: str | None = optional(values.text)
    data_sha256: str | None = optional(values.text)
    learned_with: Mapping[str, Any] = optional(values.free_mapping, {})
    extras: Mapping[str, Any] = optional(values.extras, {})
    min_count: int | None = optional(values.positive_integer)
    quantiles: Mapping[str, Any] = optional(values.free_mapping, {})
    input_counts: Mapping[str, Any] = optional(values.count_lists, {})
    mapped_from: str | None = optional(values.text)

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, quantiles={name: self._checked(name) for name in self.quantiles})

    def _checked(self, name: str) -> tuple[float, ...]:
        what = f"The quantiles of {name}"
        numbers = [values.number(each, what) for each in values.several(self.quantiles[name], what)]
        if len(numbers) != len(PERCENTILES) or numbers != sorted(numbers):
            raise C45RulesError(f"{what} must be {len(PERCENTILES)} rising numbers.")
        return tuple(numbers)
