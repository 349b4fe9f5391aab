"""What the user has fixed about the list."""

from typing import NamedTuple

from c45rules.data.table import Table
from c45rules.settings.costs import find_class
from c45rules.settings.rules import RuleSettings


class Constraints(NamedTuple):
    """What the user has fixed about the list. Caps that they left open are UNLIMITED."""

    first_classes: tuple[int, ...]
    default: int | None
    max_rules: int
    max_conditions: int
    max_length: int


UNLIMITED = 2**31


def make_constraints(table: Table, settings: RuleSettings) -> Constraints:
    names = settings.class_order or ()
    first = [
        find_class(table.target, name, "class_order")
        for name in ([names] if isinstance(names, str) else names)
    ]
    default = settings.default_class
    caps = settings.max_rules, settings.max_total_conditions, settings.max_rule_length
    rules, conditions, length = (
        UNLIMITED if cap is None else min(int(cap), UNLIMITED) for cap in caps
    )
    return Constraints(
        first_classes=tuple(dict.fromkeys(first)),
        default=None if default is None else find_class(table.target, default, "default_class"),
        max_rules=rules,
        max_conditions=conditions,
        max_length=min(length, conditions),
    )
