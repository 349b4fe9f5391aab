"""Which class is the positive one, where nobody has named it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

from c45rules.rules.model import Target
lazy from c45rules.rules.ruleset import RuleSet


def numbers_by_class(target: Target, given: Any) -> dict[int, float]:
    """By position. Settings in a rule file may name a class that a person has since renamed."""
    return {
        at: float(number)
        for name, number in (given.items() if isinstance(given, Mapping) else ())
        if (at := target.position(name)) is not None and isinstance(number, Real)
    }


def default_positive(target: Target, settings: Mapping[str, Any], counts: Any) -> int | None:
    """The class that the learner's settings favour, or else the rarer of two."""
    if goals := numbers_by_class(target, settings.get("min_sensitivity")):
        return max(goals, key=goals.__getitem__)
    if isinstance(miss_cost := settings.get("miss_cost"), Mapping):
        given = {target.position(name): cost for name, cost in miss_cost.items()}
        costs = [_highest_cost(target, at, given.get(at, 1)) for at in range(len(target.classes))]
        if costs.count(max(costs)) == 1:
            return costs.index(max(costs))
    return int(counts[1] <= counts[0]) if len(target.classes) == 2 else None


def _highest_cost(target: Target, actual: int, cost: Any) -> float:
    """Of missing a class. `cost` is one number, or has one for some of the wrong answers."""
    if isinstance(cost, Real):
        return float(cost)
    costs = numbers_by_class(target, cost)
    return max((costs.get(at, 1) for at in range(len(target.classes)) if at != actual), default=1)


def positive_position(rules: RuleSet, table_counts: Sequence[float] = ()) -> int | None:
    """Of the class that results lead with. A table's counts matter only if the file has none."""
    target, evidence = rules.target, rules.evidence
    if target.positive is not None:
        return target.classes.index(target.positive)
    parts = [evidence.class_counts] if isinstance(evidence.class_counts, Mapping) else rules.counts
    shown = [each.values() for each in parts if isinstance(each, Mapping)]
    if not (counts := list(map(sum, zip(*shown, strict=True))) or table_counts):
        return None
    # Where neither class is rare, a typed list with rules for one alone is taken for its alarms.
    is_alarms = not evidence.learned_with and len({each.then for each in rules.groups}) == 1
    if is_alarms and len(target.classes) == 2 and not 0 < 3 * min(counts) < sum(counts):
        return target.classes.index(rules.groups[0].then)
    return default_positive(target, evidence.learned_with, counts)


def leading_target(rules: RuleSet) -> Target:
    """With that class, since "5.9% right" makes a rule that finds a raised risk look poor."""
    target = rules.target
    at = positive_position(rules) if target.positive is None else None
    return target if at is None else replace(target, positive=target.classes[at])
