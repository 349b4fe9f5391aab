"""The curve of error against size: the lists to try, and what each achieves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from c45rules.audit.blocks import Grid, Paragraph
from c45rules.audit.figure_text import decimal, percent, share_text
from c45rules.audit.metrics.estimates import Estimate
from c45rules.audit.metrics.figures import rates
from c45rules.audit.metrics.outcomes import OutcomeCounts
from c45rules.rules.ruleset import RuleSet
from c45rules.settings.rules import RuleSettings

_CAPS = (1 / 8, 1 / 4, 1 / 2, 3 / 4)


@dataclass(frozen=True)
class SizePoint:
    """What `settings`, added to those validated, give on held-out rows. Sizes are means."""

    settings: dict[str, int | float]
    n_rules: float
    n_conditions: float
    error: Estimate
    cost: float
    sensitivity: Estimate
    specificity: Estimate


def other_sizes(rules: RuleSet, settings: RuleSettings) -> list[dict[str, Any]]:
    """Changes of settings that give shorter lists than `rules`, and a longer one."""
    caps = {max(1, round(share * rules.n_conditions)) for share in _CAPS}
    n_locked = sum(len(rule.when) for rule in rules.rules if rule.locked)
    shorter = sorted(cap for cap in caps if n_locked <= cap < rules.n_conditions)
    return [*({"max_total_conditions": cap} for cap in shorter), {"brevity": settings.brevity / 2}]


def size_point(
    change: dict[str, int | float],
    refits: Sequence[RuleSet],
    counts: OutcomeCounts,
    costs: np.ndarray,
    positive: int | None,
) -> SizePoint:
    leading = None if positive is None else rates(counts, positive, counts.best_guess == positive)
    return SizePoint(
        change,
        fmean(each.n_rules for each in refits),
        fmean(each.n_conditions for each in refits),
        counts.share(counts.best_guess != counts.actual).estimate,
        counts.mean(costs[counts.actual, counts.best_guess]),
        leading.sensitivity if leading else Estimate(),
        leading.specificity if leading else Estimate(),
    )


def describe_sizes(curve: Sequence[SizePoint]) -> Iterable[Paragraph | Grid]:
    if not curve:
        return
    yield Paragraph(
        "Held-out error of shorter and longer lists, in the first repeat. To pick one, add its "
        "setting to learn. The best of several tries looks a little better than it is."
    )
    settings = (" ".join(f"{key}={to}" for key, to in at.settings.items()) for at in curve)
    columns = {
        "Setting": [each or "as validated" for each in settings],
        "Rules": [f"{point.n_rules:.1f}" for point in curve],
        "Conditions": [f"{point.n_conditions:.1f}" for point in curve],
        "Error": [share_text(point.error) for point in curve],
    }
    if any(abs(point.cost - (point.error.value or 0)) > 1e-9 for point in curve):
        columns["Cost a row"] = [decimal(point.cost) for point in curve]
    if curve[0].sensitivity.value is not None:
        columns["Sensitivity"] = [percent(point.sensitivity.value) for point in curve]
        columns["Specificity"] = [percent(point.specificity.value) for point in curve]
    yield Grid(list(columns), list(zip(*columns.values(), strict=True)))
