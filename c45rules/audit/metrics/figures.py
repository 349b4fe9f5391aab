"""The figures that `evaluate` and `validate` share, computed from the counts of outcomes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from c45rules.audit.metrics import risks
from c45rules.audit.metrics.estimates import Estimate, ratio
from c45rules.audit.metrics.outcomes import OutcomeCounts
from c45rules.audit.metrics.subgroups import By, levels_of
from c45rules.rules import Label, RuleSet, Target, positive_position
from c45rules.settings.costs import find_class


@dataclass(frozen=True)
class Rates:
    """One class against the rest. Rows and cases are means over any repeats."""

    rows: float
    cases: float
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    lr_positive: Estimate
    lr_negative: Estimate


@dataclass(frozen=True)
class ClassFigures(Rates):
    """The rates of the best guess, those of other ways to count undetermined rows, and risks.

    What rests on probabilities is None, or empty, where the rule file gives none.
    """

    label: Label
    undetermined_as_positive: Rates
    undetermined_as_negative: Rates
    undetermined_left_out: Rates
    auroc: Estimate
    brier: float | None
    calibration: list[risks.RiskBand]
    net_benefit: risks.NetBenefit


@dataclass(frozen=True)
class Subgroup:
    """The rows with one `level` of a column. A `level` of None holds those with no value."""

    column: str
    level: str | None
    rows: int
    accuracy: Estimate
    undetermined: Estimate
    by_class: list[Rates]


@dataclass(frozen=True)
class Figures:
    """Lists by class follow `classes`. `confusion[actual][best guess]` ends with no answer."""

    target: str
    classes: list[Label]
    positive: Label | None
    rows: int
    confusion: list[list[float]]
    accuracy: Estimate
    balanced_accuracy: float
    undetermined: Estimate
    undetermined_by_class: list[float]
    auroc: float | None
    brier: float | None
    by_class: list[ClassFigures]
    row_name: str = field(default=Target.row_name, kw_only=True)
    outcome_name: str = field(default=Target.outcome_name, kw_only=True)

    @property
    def spelt(self) -> Target:
        """The target as it is printed."""
        positive = None if self.positive is None else str(self.positive)
        names: Any = {"row_name": self.row_name, "outcome_name": self.outcome_name}
        return Target(self.target, "text", tuple(map(str, self.classes)), {}, positive, **names)

    @property
    def positive_at(self) -> int | None:
        return None if self.positive is None else self.classes.index(self.positive)

    def of(self, label: Any) -> ClassFigures:
        """The figures of one class."""
        return self.by_class[find_class(self.spelt, label, "of")]


def figures(counts: OutcomeCounts, target: Target, positive: int | None) -> Figures:
    n_classes = len(target.classes)
    by_class = [_class_figures(counts, at, label) for at, label in enumerate(target.classes)]
    # No answer is -1, which is the last column.
    confusion = np.zeros((n_classes, n_classes + 1))
    np.add.at(confusion, (counts.actual, counts.best_guess), counts.count)
    undetermined = np.bincount(counts.actual, counts.count * counts.undetermined, n_classes)
    areas = [each.auroc.value for each in by_class if each.auroc.value is not None]
    # As in scikit-learn, two classes give the familiar score of either one, not their sum.
    brier = sum(each.brier or 0 for each in by_class) / (2 if n_classes == 2 else 1)
    return Figures(
        target=target.name,
        classes=list(target.classes),
        positive=None if positive is None else target.classes[positive],
        rows=counts.n_rows,
        confusion=[_per_repeat(row, counts) for row in confusion],
        accuracy=_accuracy(counts),
        balanced_accuracy=fmean(each.sensitivity.value or 0 for each in by_class if each.cases),
        undetermined=counts.share(counts.undetermined).estimate,
        undetermined_by_class=_per_repeat(undetermined, counts),
        auroc=fmean(areas) if areas else None,
        brier=brier if counts.has_risks else None,
        by_class=by_class,
        row_name=target.row_name,
        outcome_name=target.outcome_name,
    )


def subgroups(by: By, counts: OutcomeCounts, spellings: np.ndarray) -> Iterator[Subgroup]:
    """The figures of each level or band, given the column's text in each cell."""
    codes, texts = pd.factorize(spellings)
    sizes = dict(zip(texts, np.bincount(codes, counts.count).tolist(), strict=True))
    classes = range(counts.outcomes.risks.shape[1])
    for level, alike in levels_of(sizes, by).items():
        part = counts.where(pd.Index(texts).isin(alike)[codes])
        by_class = [rates(part, at, part.best_guess == at) for at in classes]
        undetermined = part.share(part.undetermined).estimate
        yield Subgroup(by.title, level, part.n_rows, _accuracy(part), undetermined, by_class)


def rates(counts: OutcomeCounts, at: int, flagged: np.ndarray) -> Rates:
    """How well the `flagged` cells pick out the class at position `at`."""
    is_case = counts.actual == at
    sensitivity = counts.where(is_case).share(flagged[is_case])
    specificity = counts.where(~is_case).share(~flagged[~is_case])
    return Rates(
        counts.n_rows,
        round(counts.rows(is_case), 9),
        sensitivity.estimate,
        specificity.estimate,
        counts.where(flagged).share(is_case[flagged]).estimate,
        counts.where(~flagged).share(~is_case[~flagged]).estimate,
        ratio(sensitivity, specificity.rest),
        ratio(sensitivity.rest, specificity),
    )


def positive_class(rules: RuleSet, named: Any, class_counts: np.ndarray) -> int | None:
    """The class to lead with: the one named, the file's, or the one that learning would choose."""
    if named is None:
        return positive_position(rules, class_counts.tolist())
    return find_class(rules.target, named, "positive")


def _class_figures(counts: OutcomeCounts, at: int, label: Label) -> ClassFigures:
    flagged, undetermined = counts.best_guess == at, counts.undetermined
    plain = rates(counts, at, flagged)
    other_ways = [plain] * 3
    if undetermined.any():
        other_ways = [
            rates(counts, at, flagged | undetermined),
            rates(counts, at, flagged & ~undetermined),
            rates(counts.where(~undetermined), at, flagged[~undetermined]),
        ]
    has_risks = counts.has_risks
    return ClassFigures(
        **vars(plain),
        label=label,
        undetermined_as_positive=other_ways[0],
        undetermined_as_negative=other_ways[1],
        undetermined_left_out=other_ways[2],
        auroc=risks.auroc(counts, at) if has_risks else Estimate(),
        brier=risks.brier(counts, at) if has_risks else None,
        calibration=risks.calibration(counts, at) if has_risks else [],
        net_benefit=risks.net_benefit(counts, at),
    )


def _accuracy(counts: OutcomeCounts) -> Estimate:
    return counts.share(counts.best_guess == counts.actual).estimate


def _per_repeat(totals: np.ndarray, counts: OutcomeCounts) -> list[float]:
    return (totals.astype(int) if counts.repeats == 1 else totals / counts.repeats).tolist()
