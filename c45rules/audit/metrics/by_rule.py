"""Figures for each rule: in its position, alone, and against the probability that it states."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from c45rules.audit.blocks import Grid, Paragraph
from c45rules.audit.figure_text import number_text, percent, rows_heading, share_text
from c45rules.audit.metrics.estimates import Estimate, Share
from c45rules.audit.metrics.figures import Figures
from c45rules.audit.metrics.outcomes import OutcomeCounts
from c45rules.data.cells.reader import NO_CLASS
from c45rules.rules.model import Label
from c45rules.rules.ruleset import RuleSet

_FITS = {
    "observed_over_expected": ("Observed / expected", "cases: above 1, the risks are too low"),
    "intercept": ("Intercept", "above 0, the risks are too low"),
    "slope": ("Slope", "below 1, the risks are too extreme"),
}


@dataclass(frozen=True)
class RuleFigures:
    """One rule, or `otherwise`. Counts are by actual class.

    `cases` are the rows that it decides in its position, and `cases_alone` all those for which it
    is true. `stated` is the file's probability of the class `risk_of`, and `observed` that class's
    share of the rows that the rule decides with nothing undetermined. `undetermined` are those
    of its `cases` for which it gives only the best guess.
    """

    id: str
    then: Label | None
    cases: list[int]
    accuracy: Estimate
    cases_alone: list[int] | None
    accuracy_alone: Estimate
    risk_of: Label | None
    stated: float | None
    observed: Estimate
    band: str | None
    undetermined: list[int]


def rule_figures(
    rules: RuleSet, outcome_counts: OutcomeCounts, alone: np.ndarray, positive: int | None
) -> Iterable[RuleFigures]:
    """`alone[rule, class]` counts the rows for which each rule is true."""
    classes, possible = rules.target.classes, outcome_counts.outcomes
    counts = np.zeros((len(possible.best_guess), len(classes)), np.int64)
    counts[outcome_counts.outcome, outcome_counts.actual] = outcome_counts.count
    for at, step in enumerate(rules.evaluator.steps):
        determined, undetermined = counts[2 * at : 2 * at + 2]
        then = possible.best_guess[2 * at]
        risk_of = then if positive is None else positive
        stated = np.nan if risk_of == NO_CLASS else possible.risks[2 * at, risk_of]
        is_rule = at < rules.n_rules
        yield RuleFigures(
            step.id,
            step.then,
            (determined + undetermined).tolist(),
            share(determined + undetermined, then),
            alone[at].tolist() if is_rule else None,
            share(alone[at], then) if is_rule else Estimate(),
            None if risk_of == NO_CLASS else classes[risk_of],
            None if np.isnan(stated) else float(stated),
            share(determined, risk_of),
            step.band,
            undetermined.tolist(),
        )


def share(cases: Any, at: int | None) -> Estimate:
    """Of one class among counts by class, if both are known."""
    if cases is None or at is None or at == NO_CLASS:
        return Estimate()
    return Share(int(cases[at]), int(sum(cases))).estimate


def _as_counted(rules: Sequence[RuleFigures]) -> list[RuleFigures]:
    """With the undetermined rows of `otherwise` apart, as they are in a rule file."""
    *listed, last = rules
    if not any(last.undetermined):
        return list(rules)
    firm = replace(last, cases=np.subtract(last.cases, last.undetermined).tolist())
    return [*listed, firm, replace(last, id="undetermined", band=None, cases=last.undetermined)]


def describe_bands(rules: Sequence[RuleFigures], found: Figures) -> Iterable[Paragraph | Grid]:
    """From the highest risk down."""
    if (at := found.positive_at) is None or not any(rule.band for rule in rules):
        return
    bands: dict[str | None, Any] = {}
    for rule in _as_counted(rules):
        bands[rule.band] = np.add(bands.get(rule.band, 0), rule.cases)
    risks = {band: share(cases, at) for band, cases in bands.items()}
    rows = [
        (
            band or "(none)",
            f"{bands[band].sum():,}",
            f"{bands[band][at]:,}",
            share_text(risks[band]),
        )
        for band in sorted(bands, key=lambda band: (not band, -(risks[band].value or 0)))
    ]
    yield Grid(("Band", rows_heading(found), "Cases", "Risk (95% interval)"), rows)


def describe_rules(rules: Sequence[RuleFigures], found: Figures) -> Iterable[Paragraph | Grid]:
    """Between two classes a rule is judged by its risk, which it may raise and still say no."""
    positive = found.positive_at if len(found.classes) == 2 else None

    def cells(cases: list[int] | None, then: Label | None) -> tuple[str, str]:
        own = None if then is None else found.classes.index(then)
        figure = share(cases, own if positive is None else positive)
        return ("", "") if cases is None else (f"{sum(cases):,}", share_text(figure))

    rows = [
        (
            rule.id,
            "(no answer)" if rule.then is None else str(rule.then),
            *cells(rule.cases, rule.then),
            *cells(rule.cases_alone, rule.then),
        )
        for rule in _as_counted(rules)
    ]
    had = "Right" if positive is None else f"Had {found.outcome_name}"
    yield Paragraph("A rule decides only where it is true and no earlier rule is.")
    yield Grid(("Rule", "Answer", "Decides", had, "True for", had), rows, n_words=2)


def describe_calibration(rules: Sequence[RuleFigures], fit: dict[str, Estimate]) -> Iterable[Grid]:
    if fit:
        yield Grid(("",) * 3, [(*_FITS[name], number_text(each)) for name, each in fit.items()], 2)
    rows = [
        (rule.id, str(rule.risk_of), percent(rule.stated), share_text(rule.observed))
        for rule in rules
        if rule.stated is not None
    ]
    if rows:
        yield Grid(("Rule", "Risk of", "Predicted", "Observed"), rows, n_words=2)
