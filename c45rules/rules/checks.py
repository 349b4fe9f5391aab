"""Fit conditions and counts to the inputs and classes that a rule set declares."""

import math
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from c45rules.errors import C45RulesError, suggestion
from c45rules.rules.evaluator import BOUNDS, as_text, closed_range
from c45rules.rules.model import Cases, Condition, Input, Target
from c45rules.rules.values import distinct, shown


def find_input(name: str, inputs: Mapping[str, Input]) -> Input:
    if name not in inputs:
        raise C45RulesError(
            f"{shown(name)} is not declared under inputs.{suggestion(name, inputs)}"
        )
    return inputs[name]


def fitted_condition(condition: Condition, declared: Input) -> Condition:
    """The condition with its value in the input's own type."""
    name, test = declared.name, condition.test
    if test == "missing":
        return condition
    what = f"{test} on {shown(name)}"
    is_numeric = declared.type in ("number", "date")
    cannot = f"{shown(name)} is a {declared.type}, which {test} cannot test."
    if test in BOUNDS:
        if not (is_numeric or declared.ordered):
            hint = ", or declare it with ordered: true" if declared.type == "category" else ""
            raise C45RulesError(f"{cannot} Use in or not_in{hint}.")
        return Condition(name, test, declared.point(condition.value, what))
    if is_numeric:
        raise C45RulesError(f"{cannot} Use {', '.join(BOUNDS)}, or declare it as a category.")
    levels = (declared.point(level, what) for level in condition.value)
    return Condition(name, test, tuple(dict.fromkeys(levels)))


def refuse_empty_range(conditions: Iterable[Condition], declared: Input) -> None:
    """Refuse fitted bounds on one input that leave no value between them."""
    bounds = [condition for condition in conditions if condition.test in BOUNDS]
    if len(bounds) < 2:
        return
    ranges = [closed_range(each.test, _position(each.value, declared)) for each in bounds]
    low, high = max(low for low, _ in ranges), min(high for _, high in ranges)
    if declared.type != "number" and math.isfinite(low):
        low = math.ceil(low)
    if low > high:
        tests = " and ".join(f"{each.test} {as_text(each.value)}" for each in bounds)
        raise C45RulesError(
            f"No value of {shown(declared.name)} is {tests}. Did you mean to swap the bounds? "
            "To match values on either side, write two rules."
        )


def _position(value: Any, declared: Input) -> float:
    if isinstance(value, date):
        return value.toordinal()
    return declared.levels.index(value) if declared.ordered else value


def fitted_cases(cases: Cases, target: Target) -> Cases:
    """Counts for every class, in the target's order."""
    if not isinstance(cases, Mapping):
        return cases
    distinct(labels := [target.label(label) for label in cases], "Among the counts, the class")
    return dict.fromkeys(target.classes, 0) | dict(zip(labels, cases.values(), strict=True))
