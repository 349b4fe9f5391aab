"""What the user has fixed about the list, in the terms of a table's classes and columns."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from c45rules.data.table import Table
from c45rules.errors import C45RulesError
from c45rules.induction.constraints.sensitivity import sensitivity_targets
from c45rules.induction.draft import Draft, DraftRule
from c45rules.induction.problem import Problem
from c45rules.rules.directions import SIGNS, sign_of
from c45rules.rules.text.phrases import listed
from c45rules.settings import RuleSettings, find_class, find_input

UNLIMITED = 2**31
CAPS = ("max_rules", "max_total_conditions", "max_rule_length", "max_inputs")


class Constraints(NamedTuple):
    """Caps that were left open are UNLIMITED."""

    first_classes: tuple[int, ...]
    default: int | None
    max_rules: int
    max_conditions: int
    max_length: int
    max_inputs: int
    positive: int | None
    min_sensitivity: Mapping[int, float]
    signs: Mapping[str, int]  # by input: 1 where higher codes are worse, -1 where lower ones are
    has_input_costs: bool
    start: Sequence[DraftRule]

    @property
    def needs_annealing(self) -> bool:
        """Whether there is any that the greedy search and the classic method cannot keep."""
        wanted = self.min_sensitivity or self.signs or self.has_input_costs or self.start
        return bool(wanted) or self.max_inputs != UNLIMITED

    @property
    def locked(self) -> list[DraftRule]:
        return [rule for rule in self.start if rule.is_locked]

    def bare_list(self, problem: Problem) -> Draft:
        """Where no rule can be learned: the locked ones, and a default that meets any target."""
        targets = self.min_sensitivity
        default = max(targets, key=targets.__getitem__, default=problem.cheapest_class)
        return Draft(self.locked, default if self.default is None else self.default)


def make_constraints(
    table: Table, settings: RuleSettings, start: Sequence[DraftRule] = ()
) -> Constraints:
    names = settings.class_order or ()
    first = [
        find_class(table.target, name, "class_order")
        for name in ([names] if isinstance(names, str) else names)
    ]
    caps = [getattr(settings, name) for name in CAPS]
    rules, conditions, length, inputs = (
        UNLIMITED if cap is None else min(int(cap), UNLIMITED) for cap in caps
    )
    _check_locked([rule for rule in start if rule.is_locked], first, caps)
    default, positive = settings.default_class, table.target.positive
    for name in ("directions", "risk_bands"):
        if getattr(settings, name) and positive is None:
            raise C45RulesError(
                f"{name} needs the class whose risk is meant. Name it with positive."
            )
    return Constraints(
        first_classes=tuple(dict.fromkeys(first)),
        default=None if default is None else find_class(table.target, default, "default_class"),
        max_rules=rules,
        max_conditions=conditions,
        max_length=min(length, conditions),
        max_inputs=inputs,
        positive=None if positive is None else table.target.classes.index(positive),
        min_sensitivity=sensitivity_targets(table, settings),
        signs=_signs(table, settings),
        has_input_costs=any((settings.input_cost or {}).values()),
        start=start,
    )


def _signs(table: Table, settings: RuleSettings) -> dict[str, int]:
    inputs, signs = {each.name: each.input for each in reversed(table.columns)}, {}
    for given, direction in (settings.directions or {}).items():
        name = find_input(list(inputs), given, "directions")
        if str(direction) not in SIGNS:
            raise C45RulesError(f"directions for {name!r} must be up or down, not {direction!r}.")
        signs[name] = sign_of(inputs[name], direction)
        if not signs[name] and len(inputs[name].levels) > 1:
            raise C45RulesError(
                f"directions names {name!r}, whose levels have no order. Give one with order."
            )
    return signs


def _check_locked(locked: list[DraftRule], first: list[int], caps: list[int | None]) -> None:
    whens = [rule.given.when for rule in locked if rule.given]
    lengths, inputs = list(map(len, whens)), {each.input for when in whens for each in when}
    sizes = len(whens), sum(lengths), max(lengths, default=0), len(inputs)
    broken = [
        f"{name}={cap} (they need {size})"
        for name, cap, size in zip(CAPS, caps, sizes, strict=True)
        if cap is not None and size > cap
    ]
    places = [first.index(rule.label) if rule.label in first else UNLIMITED for rule in locked]
    is_overruled = bool(locked and first) and first[0] != locked[0].label
    if broken := broken + ["class_order"] * (is_overruled or places != sorted(places)):
        raise C45RulesError(
            f"The locked rules of start_from conflict with {listed(broken, 'and')}. "
            "Unlock some, or relax the setting."
        )
