"""Figures for each rule: in its position, alone, and against the probability that it states."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from c45rules.audit.blocks import Grid, Paragraph
from c45rules.audit.figure_text import count, percent, rows_heading, share_text
from c45rules.audit.metrics.estimates import Estimate, Share
from c45rules.audit.metrics.figures import Figures
from c45rules.audit.metrics.outcomes import OutcomeCounts
from c45rules.batch.answers import place_probabilities
from c45rules.rules import Label, RuleSet


@dataclass(frozen=True)
class RuleFigures:
    """A rule, `otherwise`, or the rows that `otherwise` leaves undetermined, as in a rule file.

    By actual class, `cases` are the rows that it decides, and `cases_alone` all for which it is
    true. `stated` is the file's probability of the class `risk_of`, and `observed` its share.
    """

    id: str
    then: Label | None
    band: str | None
    cases: list[int]
    accuracy: Estimate
    cases_alone: list[int] | None
    risk_of: Label | None
    stated: float | None
    observed: Estimate


def rule_figures(
    rules: RuleSet, cells: OutcomeCounts, alone: np.ndarray, positive: int | None
) -> Iterable[RuleFigures]:
    """`alone[rule, class]` counts the rows for which each rule is true."""
    classes, steps, risks = rules.target.classes, rules.evaluator.steps, place_probabilities(rules)
    place = cells.outcome // 2 + (cells.outcome == 2 * len(steps) - 1)
    counts = np.zeros(risks.shape, np.int64)
    np.add.at(counts, (place, cells.actual), cells.count)
    for at, step in enumerate([*steps, steps[-1]._replace(id="(undetermined)", band=None)]):
        then = None if step.then is None else classes.index(step.then)
        risk_of = then if positive is None else positive
        yield RuleFigures(
            step.id,
            step.then,
            step.band,
            counts[at].tolist(),
            share(counts[at], then),
            alone[at].tolist() if at < rules.n_rules else None,
            None if risk_of is None else classes[risk_of],
            None if risk_of is None or np.isnan(risks[at, risk_of]) else float(risks[at, risk_of]),
            share(counts[at], risk_of),
        )


def share(cases: Any, at: int | None) -> Estimate:
    """Of one class among counts by class, if both are known."""
    if cases is None or at is None:
        return Estimate()
    return Share(int(cases[at]), int(sum(cases))).estimate


def describe_bands(rules: Sequence[RuleFigures], found: Figures) -> list[Grid]:
    """From the highest risk down."""
    if (at := found.positive_at) is None or not any(rule.band for rule in rules):
        return []
    bands: dict[str | None, Any] = {}
    for rule in rules:
        bands[rule.band] = np.add(bands.get(rule.band, 0), rule.cases)
    order = sorted(bands.items(), key=lambda of: (not of[0], -(share(of[1], at).value or 0)))
    rows = [
        (band or "(no band)", count(cases.sum()), count(cases[at]), share_text(share(cases, at)))
        for band, cases in order
    ]
    return [Grid(("Band", rows_heading(found), "Cases", "Risk (95% interval)"), rows)]


def describe_rules(rules: Sequence[RuleFigures], found: Figures) -> list[Paragraph | Grid]:
    """With a positive class a rule is judged by its risk, which it may raise and still say no."""

    def cells(rule: RuleFigures, cases: list[int] | None) -> tuple[str, str]:
        at = None if rule.risk_of is None else found.classes.index(rule.risk_of)
        return ("", "") if cases is None else (count(sum(cases)), share_text(share(cases, at)))

    rows = []
    for rule in rules:
        then = "(no answer)" if rule.then is None else str(rule.then)
        decided, alone = cells(rule, rule.cases), cells(rule, rule.cases_alone)
        rows.append((rule.id, then, *decided, percent(rule.stated), *alone))
    had = "Right" if found.positive is None else f"Had {found.outcome_name}"
    return [
        Paragraph("A rule decides only where it is true and no earlier rule is."),
        Grid(("Rule", "Answer", "Decides", had, "Predicted", "True for", had), rows, n_words=2),
    ]
