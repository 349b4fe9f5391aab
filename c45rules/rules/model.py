"""The immutable parts of a rule set."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Label = str | int | bool
Level = str | int | bool
InputType = Literal["number", "boolean", "category", "date"]
Test = Literal["above", "at_least", "below", "at_most", "in", "not_in", "missing"]
# Rows by actual class; None when they were never counted.
Cases = Mapping[Label, int] | Literal["withheld"] | None


@dataclass(frozen=True)
class Target:
    """What a rule set predicts."""

    name: str
    type: Literal["text", "integer", "boolean"]
    classes: tuple[Label, ...]
    extras: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Input:
    """A value that rules may test, and how to read it."""

    name: str
    type: InputType
    levels: tuple[Level, ...] = ()
    ordered: bool = False
    unit: str | None = None
    valid: tuple[Any, Any] | None = None
    missing_codes: tuple[Any, ...] = ()
    date_format: str | None = None
    extras: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Condition:
    """One test on one input.

    `value` is a number, a `datetime.date` or an ordered level for a bound, a tuple of levels (or
    of booleans) for `in` and `not_in`, and a boolean for `missing`.
    """

    input: str
    test: Test
    value: Any


@dataclass(frozen=True)
class Rule:
    """Conditions that must all hold. `cases` are the rows that the rule decided."""

    id: str
    when: tuple[Condition, ...]
    cases: Cases = None
    note: str | None = None
    extras: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Group:
    """Neighbouring rules that give the same class."""

    then: Label
    rules: tuple[Rule, ...]
    extras: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Otherwise:
    """The answer when no rule is true. `undetermined` rows fell here only for want of a value."""

    then: Label | None
    cases: Cases = None
    undetermined: Cases = None
    note: str | None = None
    extras: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Evidence:
    """Where the counts came from."""

    class_counts: Cases = None
    logic_sha256: str | None = None
    data_sha256: str | None = None
    learned_with: Mapping[str, Any] = field(default_factory=dict)
    extras: Mapping[str, Any] = field(default_factory=dict)
