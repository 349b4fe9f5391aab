"""The rules beside a comparator, on the same rows."""

from dataclasses import astuple, dataclass, replace

import numpy as np
from scipy.special import betainc, ndtr, ndtri

from c45rules.audit.blocks import Grid, Paragraph, Section
from c45rules.audit.figure_text import decimal, percent
from c45rules.audit.metrics.estimates import TAIL, Estimate
from c45rules.audit.metrics.outcomes import OutcomeCounts
from c45rules.audit.metrics.risks import area_and_influence, auroc, delong_variance
from c45rules.errors import C45RulesError
from c45rules.rules import Target, counted_noun, row_count


@dataclass(frozen=True)
class Comparison:
    """`missed` and `flagged` count rows for the rules and then the comparator, in one repeat.

    A score flags those who reach `cut_off`. A figure that these rows cannot give is None.
    """

    comparator: str
    rows: int
    rows_without_score: int
    accuracy: Paired | None = None
    cases: int = 0
    missed: tuple[int, int] | None = None
    flagged: tuple[int, int] | None = None
    cut_off: float | None = None
    sensitivity: Paired | None = None
    specificity: Paired | None = None
    auroc: Paired | None = None
    is_matched: bool = False
    is_reversed: bool = False

    def section(self, target: Target) -> Section:
        words = []
        if self.missed and self.flagged:
            digits = 3 if abs(self.cut_off or 0) < 1 else 6  # A fitted risk, or a score.
            cut = "" if self.cut_off is None else f", cut at {self.cut_off:.{digits}g} or more,"
            words.append(
                f"The rules miss {self.missed[0]:,} of {counted_noun(self.cases, 'case')} and flag "
                f"{self.flagged[0]:,} of {row_count(self.rows, target)}. The comparator{cut} "
                f"misses {self.missed[1]:,} and flags {self.flagged[1]:,}."
            )
        elif self.cases:
            words.append("The rules catch no case, so there is no sensitivity to match.")
        if self.is_matched and self.sensitivity:
            words.append("That is the highest cut-off that catches as many cases as the rules.")
            if _is_clear(self.sensitivity):
                words.append("Tied scores make it catch clearly more, at a cost in specificity.")
        if self.rows_without_score:
            words.append(f"Left out, with no score: {row_count(self.rows_without_score, target)}.")
        if self.is_reversed:
            words.append("Cases tend to score lower. If a low score means a high risk, negate it.")
        names = ("Sensitivity", "Specificity", "Accuracy", "AUROC")
        rows = [self._row(each, pair) for each in names if (pair := getattr(self, each.lower()))]
        header = ("", "Rules", "Comparator", "Difference (95% interval)", "p", "Better")
        blocks = [Paragraph(" ".join(words))] * bool(words) + [Grid(header, rows)] * bool(rows)
        return Section(f"Compared with {self.comparator}", blocks)

    def _row(self, name: str, pair: Paired) -> tuple[str, ...]:
        words, scale, form = (decimal, 1, "+z.3f") if name == "AUROC" else (percent, 100, "+z.1f")
        gap, *limits = (f"{scale * at:{form}}" for at in astuple(pair.difference) if at is not None)
        gap += " points" * (scale > 1) + f" ({' to '.join(limits)})" * bool(limits)
        p_value = "<0.001" if _is_clear(pair, 0.001) else decimal(pair.p_value)
        better = "rules" if pair.rules > pair.comparator else "comparator"
        if self.is_matched and name == "Sensitivity":
            better = "matched"
        elif not _is_clear(pair):
            better = "not clear"
        return name, words(pair.rules), words(pair.comparator), gap, p_value, better


def _is_clear(pair: Paired, level: float = 0.05) -> bool:
    return pair.p_value is not None and pair.p_value < level


def compare(name: str, counts: OutcomeCounts, said: np.ndarray, at: int | None) -> Comparison:
    """`said` is the comparator's array for the cells of `counts`, and `at` the positive class."""
    is_score = np.isnan(said[:, 0]).all()
    is_known = ~np.isnan(said).all(axis=1)
    ours, guess, scores = counts.where(is_known), said[is_known, 0], said[is_known, 1:]
    if not ours.n_rows:
        raise C45RulesError(f"The comparator {name!r} has no score for any row with an outcome.")
    found = Comparison(name, ours.n_rows, counts.n_rows - ours.n_rows)
    if at is None:
        if is_score and (scores == scores[:, :1]).all() and len(np.unique(scores)) > 1:
            raise C45RulesError(f"Name the class whose risk {name!r} scores, with --positive.")
        right = (scores.argmax(axis=1) if is_score else guess) == ours.actual
        return replace(found, accuracy=mcnemar(ours, ours.best_guess == ours.actual, right))
    is_case, flags = ours.actual == at, ours.best_guess == at
    if is_case.all() or not is_case.any():
        return found
    own = ours.outcomes._replace(risks=scores, fold=ours.outcomes.fold[ours.outcome])
    theirs = replace(ours, outcomes=own, outcome=np.arange(len(scores)))
    area = auroc(theirs, at).value if is_score else None
    found = replace(
        found,
        cases=round(ours.rows(is_case)),
        auroc=delong(ours, theirs, at)
        if ours.has_risks and not np.isnan(scores[:, at]).any()
        else None,
        is_reversed=area is not None and area < 0.5,
    )
    values, step = np.unique(-scores[:, at], return_inverse=True)
    # A score with two values is a flag already.
    is_matched, cases = bool(is_score) and len(values) != 2, ours.count * is_case
    if is_matched and not cases @ flags:
        return found
    lowest = np.bincount(step, cases).cumsum().searchsorted(cases @ flags) if is_matched else 0
    cut_off = float(-values[lowest]) if is_score else None
    other = guess == at if cut_off is None else scores[:, at] >= cut_off
    caught = [round(ours.rows(is_case & each)) for each in (flags, other)]
    return replace(
        found,
        missed=(found.cases - caught[0], found.cases - caught[1]),
        flagged=(round(ours.rows(flags)), round(ours.rows(other))),
        cut_off=cut_off,
        is_matched=is_matched,
        sensitivity=mcnemar(ours.where(is_case), flags[is_case], other[is_case]),
        specificity=mcnemar(ours.where(~is_case), ~flags[~is_case], ~other[~is_case]),
    )


@dataclass(frozen=True)
class Paired:
    """A figure of each, and the rules' less the comparator's."""

    rules: float
    comparator: float
    difference: Estimate
    p_value: float | None


def mcnemar(counts: OutcomeCounts, ours: np.ndarray, theirs: np.ndarray) -> Paired:
    """Two shares of the rows, with McNemar's exact test and Bonett and Price's interval."""
    gain = ours.astype(float) - theirs
    difference = counts.mean(gain)
    n_rows = counts.rows(True) / counts.design_effect(gain - difference)
    wins, losses = n_rows * counts.mean(gain > 0), n_rows * counts.mean(gain < 0)
    p_value = min(1.0, 2 * float(betainc(max(wins, losses), min(wins, losses) + 1, 0.5)))
    centre = (wins - losses) / (n_rows + 2)
    variance = ((wins + losses + 2) / (n_rows + 2) - centre**2) / (n_rows + 2)
    estimate = Estimate(difference, *_limits(centre, variance))
    return Paired(counts.mean(ours), counts.mean(theirs), estimate, p_value)


def delong(ours: OutcomeCounts, theirs: OutcomeCounts, at: int) -> Paired | None:
    """Two AUROCs with DeLong's test. The two counts have the same cells."""
    first, second = area_and_influence(ours, at), area_and_influence(theirs, at)
    if first is None or second is None:
        return None
    gap, variance = first[0] - second[0], delong_variance(ours, at, first[1] - second[1])
    p_value = 2 * float(ndtr(-abs(gap) / np.sqrt(variance))) if variance else None
    limits = _limits(gap, variance) if variance else []
    return Paired(first[0], second[0], Estimate(gap, *limits), p_value)


def _limits(centre: float, variance: float) -> list[float]:
    return (centre + ndtri([TAIL, 1 - TAIL]) * np.sqrt(variance)).clip(-1, 1).tolist()
