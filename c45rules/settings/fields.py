"""Declaring a setting, and checking the values that users give."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import Field, dataclass, field, fields, replace
from numbers import Integral, Real
from os import PathLike
from typing import Any, NamedTuple, dataclass_transform

from c45rules.errors import C45RulesError, Notice, suggestion


class Kind(NamedTuple):
    """The values that a setting takes. `form` tells the command line how they are typed."""

    form: str
    description: str
    accepts: Callable[[Any], bool]


def whole(least: int) -> Kind:
    return Kind(
        "integer",
        f"a whole number of at least {least}",
        lambda value: isinstance(value, Integral) and _is_number(value) and int(value) >= least,
    )


def number(description: str, accepts: Callable[[float], bool]) -> Kind:
    return Kind("number", description, lambda value: _is_number(value) and accepts(value))


def one_of(*choices: str) -> Kind:
    return Kind("text", "one of " + ", ".join(choices), lambda value: value in choices)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


FLAG = Kind("flag", "true or false", lambda value: value in (True, False))
POSITIVE = number("a number above 0", lambda value: 0 < value < float("inf"))
NAME = Kind("text", "a name", lambda value: isinstance(value, str | Integral))
NAMES = Kind("list", "a list of names", lambda value: isinstance(value, str | list | tuple))
MAPPING = Kind("mapping", "a mapping", lambda value: isinstance(value, Mapping))
SITE = Kind("site", "a mapping or its file", lambda at: isinstance(at, Mapping | str | PathLike))
NUMBERS = Kind("numbers", "a mapping of names to numbers", MAPPING.accepts)


@dataclass_transform(kw_only_default=True, eq_default=False)
class Declared:
    """Makes each class of settings a dataclass."""

    def __init_subclass__(cls) -> None:
        dataclass(cls, kw_only=True, eq=False, repr=False)


def setting(default: Any, kind: Kind, help: str) -> Any:
    """A field of a settings dataclass. Only a setting whose default is None may be None."""
    return field(default=default, metadata={"kind": kind, "help": help})


def find_setting(settings_class: type, name: str) -> Field[Any]:
    declared = {each.name: each for each in fields(settings_class)}
    if name not in declared:
        raise C45RulesError(f"There is no setting {name!r}.{suggestion(name, declared)}")
    return declared[name]


def checked[Settings](settings_class: type[Settings], given: Mapping[str, Any]) -> Settings:
    """Settings from keywords, refusing unknown names and unfit values."""
    for name, value in given.items():
        declared = find_setting(settings_class, name)
        kind = declared.metadata["kind"]
        if not (value is None and declared.default is None) and not kind.accepts(value):
            raise C45RulesError(f"{name} must be {kind.description}, not {value!r}.")
    return settings_class(**given)


def without_idle[Settings](settings: Settings, reasons: Mapping[str, str]) -> Settings:
    """With the settings that `reasons` names at their defaults, and a notice of any that is not."""
    kept: Any = settings
    for name, reason in reasons.items():
        if getattr(kept, name) != (default := getattr(type(kept), name)):
            warnings.warn(f"{name} has no effect {reason}.", Notice, stacklevel=3)
            kept = replace(kept, **{name: default})
    return kept
