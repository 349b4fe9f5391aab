"""The rules in other cohorts: that of their derivation, and one of a stated prevalence."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass

from c45rules.audit.blocks import Grid, Paragraph
from c45rules.audit.figure_text import UNDEFINED, percent, rows_heading, share_text
from c45rules.audit.metrics.by_rule import RuleFigures, share
from c45rules.audit.metrics.estimates import Estimate, Share, ratio
from c45rules.audit.metrics.figures import Figures
from c45rules.errors import C45RulesError
from c45rules.rules.model import PERCENTILES
from c45rules.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Cohort:
    """Counts by class, in all and for each rule, and each number's values at `PERCENTILES`."""

    class_counts: list[int] | None
    rules: Mapping[str, list[int] | None]
    quantiles: Mapping[str, Sequence[float]]


def derivation(rules: RuleSet, ids: Iterable[str]) -> Cohort:
    """As the rule file records it. Counts that are absent, withheld or stale are None."""
    totals, *counts = (
        [cases[label] for label in rules.target.classes] if isinstance(cases, Mapping) else None
        for cases in (rules.evidence.class_counts, *rules.counts)
    )
    by_rule = {at: None if rules.stale else cases for at, cases in zip(ids, counts, strict=True)}
    return Cohort(totals, by_rule, rules.evidence.quantiles)


def side_by_side(found: Figures, earlier: Cohort, here: Cohort) -> list[Grid]:
    at, had = found.positive_at, f"had {found.outcome_name}"

    def lines(of: Cohort) -> Iterator[tuple[str, str]]:
        n_rows = sum(of.class_counts or ())
        yield rows_heading(found), f"{n_rows:,}" if n_rows else UNDEFINED
        yield f"  who {had}", share_text(share(of.class_counts, at))
        for name in (name for name in earlier.quantiles if name in here.quantiles):
            x = dict(zip(PERCENTILES, of.quantiles[name], strict=True))
            yield f"{name}: median (middle half)", f"{x[50]:g} ({x[25]:g} to {x[75]:g})"
        for rule, cases in of.rules.items():
            yield f"{rule}: share", percent(sum(cases) / n_rows if cases and n_rows else None)
            yield f"  of whom {had}", share_text(share(cases, at))

    pairs = zip(lines(earlier), lines(here), strict=True)
    known = [(name, was, now) for (name, was), (_, now) in pairs if was != UNDEFINED]
    return [Grid(("", "Derivation", "This table"), known)] if known else []


@dataclass(frozen=True)
class AtPrevalence:
    """Predictive values and each rule's risk, if this share of all rows were cases."""

    prevalence: float
    ppv: Estimate
    npv: Estimate
    risks: dict[str, Estimate]

    def blocks(self) -> list[Paragraph | Grid]:
        rows = [("PPV", share_text(self.ppv)), ("NPV", share_text(self.npv))]
        rows += [(f"Risk under {rule}", share_text(risk)) for rule, risk in self.risks.items()]
        words = f"If {percent(self.prevalence)} were cases. Other figures are not restated."
        return [Paragraph(words), Grid(("", ""), rows)]


def at_prevalence(
    prevalence: float | None, found: Figures, rules: Sequence[RuleFigures]
) -> AtPrevalence | None:
    """By Bayes' theorem from likelihood ratios, which the way of sampling cases does not alter."""
    if prevalence is None:
        return None
    at = found.positive_at
    if at is None or not 0 < (rates := found.by_class[at]).cases < found.rows:
        raise C45RulesError(
            "prevalence needs a positive class (--positive), and rows with and without it."
        )

    def risk(likelihood: Estimate) -> Estimate:
        if likelihood.low is None:
            return likelihood
        # Where a ratio has a lower limit, None stands for infinity.
        odds, ratios = (1 - prevalence) / prevalence, astuple(likelihood)
        return Estimate(*(1.0 if each is None else each / (each + odds) for each in ratios))

    risks = {}
    for rule in (rule for rule in rules if any(rule.cases)):
        others = Share(sum(rule.cases) - rule.cases[at], found.rows - rates.cases)
        risks[rule.id] = risk(ratio(Share(rule.cases[at], rates.cases), others))
    value, high, low = (None if x is None else 1 - x for x in astuple(risk(rates.lr_negative)))
    return AtPrevalence(prevalence, risk(rates.lr_positive), Estimate(value, low, high), risks)
