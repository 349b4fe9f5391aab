"""Groups of alarms, in which a row that meets several gets the risk of the first."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from c45rules.rules import Group, Label, RuleBoxes, RuleSet, leading_target

# Two alarms of like risk can each seem the lower when it comes first, so a slight fall is let pass.
NOTABLE_ODDS_RATIO = 0.8


def _meant(rules: RuleSet, group: Group) -> Label:
    """The class whose risk is meant: the positive one, or else the group's."""
    return group.then if (positive := leading_target(rules).positive) is None else positive


def _alarm_risks(rules: RuleSet, group: Group) -> dict[str, float]:
    """By id, if any is above that of `otherwise`."""
    positive = _meant(rules, group)
    steps, ids = rules.evaluator.steps, {rule.id for rule in group.rules}
    known = {step.id: step.probabilities[positive] for step in steps if step.probabilities}
    risks = {name: risk for name, risk in known.items() if name in ids}
    return risks if max(risks.values(), default=0) > known.get("otherwise", 1) else {}


def sorted_by_risk(rules: RuleSet) -> RuleSet:
    """With the highest risk first in each group of alarms."""
    risks = dict(each for group in rules.groups for each in _alarm_risks(rules, group).items())
    groups = tuple(
        replace(group, rules=tuple(sorted(group.rules, key=lambda rule: -risks.get(rule.id, 0))))
        for group in rules.groups
    )
    return replace(rules, groups=groups)


def lowered_risks(rules: RuleSet, boxes: RuleBoxes) -> Iterator[tuple[str, str]]:
    """In each group, the alarm that most lowers a later one's risk, and words that say so."""
    places = {rule.id: at for at, rule in enumerate(rules.rules)}
    for group in rules.groups:
        if rules.evidence.learned_with and group.then != _meant(rules, group):
            continue  # Learning puts a rule of low risk first on purpose, and these flag nobody.
        what = "risk" if rules.target.positive is not None else f"risk of {_meant(rules, group)!r}"
        pairs = combinations(_alarm_risks(rules, group).items(), 2)
        for (first, low), (later, high) in sorted(pairs, key=lambda two: two[0][1] - two[1][1]):
            is_notable = low * (1 - high) < NOTABLE_ODDS_RATIO * high * (1 - low)
            if is_notable and boxes.is_reached(places[first], places[later]):
                fall = f"meeting it as well lowers the {what} from {high:.1%} to {low:.1%}"
                yield first, f"{first} comes before {later}, so {fall}. Try recount --sort-by-risk."
                break
