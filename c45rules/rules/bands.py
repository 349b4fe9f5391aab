"""Bands of risk: the one in which a counted risk lies, and the rules that have left theirs."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

from c45rules.rules.document import logic_sha256
from c45rules.rules.ruleset import RuleSet


def are_band_ends(ends: Any) -> bool:
    """Whether it maps names to different risks above 0, of which the greatest is 1."""
    risks = list(ends.values()) if isinstance(ends, Mapping) else []
    distinct = {float(end) for end in risks if isinstance(end, Real)}
    return 1 in distinct and sum(0 < end <= 1 for end in distinct) == len(risks)


def _counted_bands(rules: RuleSet) -> dict[str, str]:
    """By id, the band of each known risk, if the file records where the bands end."""
    ends = rules.evidence.learned_with.get("risk_bands", {})
    return {
        step.id: min((end, name) for name, end in ends.items() if step.risk <= end)[1]
        for step in (rules.evaluator.steps if are_band_ends(ends) else ())
        if step.risk is not None
    }


def banded(rules: RuleSet) -> RuleSet:
    """Freshly counted rules, each in the band of its risk. A locked rule keeps any that it has."""
    if not (bands := _counted_bands(rules)):
        return rules
    bands |= {rule.id: rule.band for rule in rules.rules if rule.locked and rule.band}
    groups = tuple(
        replace(group, rules=tuple(replace(rule, band=bands[rule.id]) for rule in group.rules))
        for group in rules.groups
    )
    otherwise = replace(rules.otherwise, band=bands["otherwise"])
    rules = replace(rules, groups=groups, otherwise=otherwise)
    return rules.with_counts(rules.counts, logic_sha256=logic_sha256(rules))


def out_of_band(rules: RuleSet) -> Iterator[tuple[str, str]]:
    """The id of each rule whose counted risk is outside its band, and words that say so."""
    bands = _counted_bands(rules)
    for step in rules.evaluator.steps:
        if (band := bands.get(step.id, step.band)) != step.band:
            has = f"is in the band {step.band!r}" if step.band else "has no band"
            yield step.id, f"{step.id} {has}, but its risk of {step.risk:.1%} belongs in {band!r}."
