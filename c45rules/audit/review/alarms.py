"""Groups of alarms, in which a row that meets several gets the risk of the first."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from c45rules.rules.model import Group
from c45rules.rules.reachability import RuleBoxes, can_reach
from c45rules.rules.ruleset import RuleSet

# Two alarms of like risk can each seem the lower when it comes first, so a slight fall is let pass.
NOTABLE_ODDS_RATIO = 0.8


def _alarm_risks(rules: RuleSet, group: Group) -> dict[str, float]:
    """By id, if the group's risks are known and some are above that of `otherwise`.

    Without a positive class, the risk is that of the group's own.
    """
    positive = group.then if rules.target.positive is None else rules.target.positive
    steps, ids = rules.evaluator.steps, {rule.id for rule in group.rules}
    known = {step.id: step.probabilities[positive] for step in steps if step.probabilities}
    risks = {name: risk for name, risk in known.items() if name in ids}
    return risks if max(risks.values(), default=0) > known.get("otherwise", 1) else {}


def sorted_by_risk(rules: RuleSet) -> RuleSet:
    """With the highest risk first in each group of alarms."""

    def falling(group: Group) -> Group:
        risks = _alarm_risks(rules, group)
        return replace(group, rules=tuple(sorted(group.rules, key=lambda r: -risks.get(r.id, 0))))

    return replace(rules, groups=tuple(map(falling, rules.groups)))


def _is_notably_less(risk: float, other: float) -> bool:
    return risk * (1 - other) < NOTABLE_ODDS_RATIO * other * (1 - risk)


def lowered_risks(rules: RuleSet, rule_boxes: RuleBoxes) -> Iterator[tuple[str, str]]:
    """In each group, the alarm that most lowers a later one's risk, and words that say so."""
    boxes, ids = rule_boxes.boxes, [rule.id for rule in rules.rules]

    def overrules(first: int, later: int) -> bool | None:
        rows = rule_boxes.complete_rows
        both = {n: rows[n] & boxes[first].get(n, -1) & boxes[later].get(n, -1) for n in rows}
        return all(both.values()) and can_reach(both, [(box, False) for box in boxes[:first]], True)

    for group in rules.groups:
        risks = _alarm_risks(rules, group)
        pairs = [(a, b) for a, b in combinations(risks, 2) if _is_notably_less(risks[a], risks[b])]
        for first, later in sorted(pairs, key=lambda pair: risks[pair[0]] - risks[pair[1]]):
            if overrules(ids.index(first), ids.index(later)):
                words = (
                    f"{first} comes before {later}, so meeting it as well lowers the risk from "
                    f"{risks[later]:.1%} to {risks[first]:.1%}. To put the highest risk first, "
                    "which changes no label, recount with --sort-by-risk."
                )
                yield first, words
                break
