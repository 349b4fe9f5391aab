"""Measuring a rule set on labelled rows, in one pass and in bounded memory."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from c45rules.audit import figure_text
from c45rules.audit.blocks import Grid, Paragraph, Presented, Section
from c45rules.audit.comparator import Comparator
from c45rules.audit.comparison import Comparison
from c45rules.audit.figure_text import ADVICE
from c45rules.audit.metrics import by_rule, cohorts
from c45rules.audit.metrics.estimates import Estimate
from c45rules.audit.metrics.figures import Figures, Subgroup, figures, positive_class, subgroups
from c45rules.audit.metrics.outcomes import OutcomeCounts, Outcomes, distinct, outcome_of, outcomes
from c45rules.audit.metrics.risks import calibration_fit
from c45rules.audit.metrics.subgroups import By, check_levels, column_names, read_levels
from c45rules.batch.decisions import answer
from c45rules.batch.fingerprint import Fingerprint, fingerprint
from c45rules.batch.ranges import Histograms, histograms
from c45rules.data import Described, columns_of, map_and_merge, read_classes
from c45rules.errors import C45RulesError
from c45rules.outputs import StrPath
from c45rules.rules import RuleSet, Site, as_ruleset, logic_sha256, read_site
from c45rules.settings.audit import EvaluateSettings
from c45rules.settings.fields import checked

Training = Literal["yes", "probably", "no", "unknown"]

_SEEN_BEFORE = (
    "the rows that the rules were learned from or last counted on. Figures on training rows are "
    "optimistic: expect worse on new ones."
)
OPTIMISTIC = {
    "yes": f"The table holds {_SEEN_BEFORE}",
    "probably": f"Going by its class counts, the table holds {_SEEN_BEFORE}",
    "unknown": "If any of these patients helped to shape the rules, the figures are optimistic."
    + ADVICE["new"],
}
_FITS = {
    "observed_over_expected": ("Observed / expected", "cases: above 1, the risks are too low"),
    "intercept": ("Intercept", "above 0, the risks are too low"),
    "slope": ("Slope", "below 1, the risks are too extreme"),
}


@dataclass(frozen=True, repr=False)
class Evaluation(Presented, Figures):
    """What `evaluate` found. `missing` and `unusable` count rows by input."""

    training_table: Training
    notes: list[str]
    rows_without_target: int
    missing: dict[str, int]
    unusable: dict[str, int]
    rules: list[by_rule.RuleFigures]
    subgroups: list[Subgroup]
    logic_sha256: str
    data_sha256: str
    comparison: Comparison | None
    calibration: dict[str, Estimate]
    derivation: cohorts.Cohort
    cohort: cohorts.Cohort
    at_prevalence: cohorts.AtPrevalence | None

    def sections(self) -> dict[str, Section]:
        notes = [Paragraph(note, caution=True) for note in self.notes]
        shared = figure_text.describe(self, self.subgroups)
        decided = self.rules if any(self.rules[-1].cases) else self.rules[:-1]
        fit = [(*_FITS[name], figure_text.number_text(at)) for name, at in self.calibration.items()]
        is_new = self.training_table != "yes"
        both = cohorts.side_by_side(self, self.derivation, self.cohort) if is_new else []
        restated = self.at_prevalence.blocks() if self.at_prevalence else []
        gaps = [
            (name, f"{self.missing.get(name, 0):,}", f"{self.unusable.get(name, 0):,}")
            for name in self.missing | self.unusable
        ]
        missing = Grid(("Input", "Missing", "Unusable"), gaps)
        lead, bands = shared.pop("lead"), by_rule.describe_bands(decided, self)
        if bands and not any(rule.then == self.positive for rule in self.rules):
            words = f"The rules flag nobody, but give a band of risk for {self.outcome_name}."
            lead = replace(lead, blocks=[Paragraph(words)])
        return {
            "lead": lead,
            "bands": Section("Bands of risk", bands),
            "notes": Section("Before you read the figures", notes),
            **({"comparison": self.comparison.section(self.spelt)} if self.comparison else {}),
            "prevalence": Section("At the stated prevalence", restated),
            "overall": shared.pop("overall"),
            "confusion": shared.pop("confusion"),
            "rules": Section("Each rule", by_rule.describe_rules(decided, self)),
            "derivation": Section("Derivation beside this table", both),
            "calibration": Section("Calibration", [Grid(("",) * 3, fit, n_words=2)] if fit else []),
            "missing": Section("Inputs without a usable value", [missing] if gaps else []),
            **shared,
        }


@dataclass(frozen=True, eq=False)
class _Counts:
    """All that is kept of a piece of the table.

    `cells` is keyed by outcome and actual class, and `subgroups` by column and level before those.
    """

    cells: Counter[tuple[int, int]]
    subgroups: Counter[tuple[By, str, int, int]]
    alone: np.ndarray
    missing: Counter[str]
    unusable: Counter[str]
    without_target: int
    fingerprint: Fingerprint
    histograms: Histograms
    paired: list[np.ndarray]

    def __add__(self, other: _Counts) -> _Counts:
        merged = _Counts(*(getattr(self, at.name) + getattr(other, at.name) for at in fields(self)))
        check_levels({key[:2] for key in merged.subgroups})
        return merged


def evaluate(rules: RuleSet | StrPath, data: Any, **settings: Any) -> Evaluation:
    """Measure a RuleSet or rule file on a labelled file, frame or Dask frame.

    `positive` is the class to lead with, `by` the columns to give subgroup figures for, and
    `columns` a mapping file, or its dict, with the site's own names, units and codes.
    `new_patients` says that none of them helped to shape the rules, which no table can show.
    `check_ranges` is as in `RuleSet.decide_table`, and `frequency`, `sheet` and `decimal` as in
    `learn`.
    """
    chosen = checked(EvaluateSettings, settings)
    rules, data = as_ruleset(rules), Described(data, chosen)
    other = None if chosen.comparator is None else Comparator(chosen, rules.target, rules)
    site = other.site if other else read_site(chosen.columns, rules)
    by, local = list(column_names(chosen.by, rules.inputs)), site.restate(rules)
    wanted = [*columns_of(local), *(site[each.name].column or each.name for each in by)]
    wanted += other.wanted if other else []
    work = partial(_count, local, by, site, other)
    counts = map_and_merge(data, work, wanted=wanted, frequency=chosen.frequency)
    if not counts.cells:
        raise C45RulesError(f"No row has a value of {rules.target.name!r} to measure against.")
    if chosen.check_ranges:
        counts.histograms.check(local)
    possible = outcomes(rules)
    cells = _outcome_counts(possible, counts.cells)
    class_counts = np.bincount(cells.actual, cells.count, len(rules.target.classes))
    leading = positive_class(rules, chosen.positive, class_counts)
    found = figures(cells, rules.target, leading)
    training = _recognise(rules, counts.fingerprint, class_counts, chosen.new_patients)
    each_rule = list(by_rule.rule_figures(rules, cells, counts.alone, leading))
    decided = {rule.id: rule.cases for rule in each_rule}
    quantiles = counts.histograms.in_rule_units(site).quantiles()
    return Evaluation(
        **vars(found),
        training_table=training,
        notes=[*_notes(local, found, training, counts), *figure_text.cautions(found, rules)],
        rows_without_target=counts.without_target,
        missing=dict(counts.missing.most_common()),
        unusable=dict(counts.unusable.most_common()),
        rules=each_rule,
        subgroups=list(_subgroups(possible, by, counts)),
        logic_sha256=logic_sha256(rules),
        data_sha256=counts.fingerprint.sha256,
        comparison=other.compare(possible, counts.paired, leading) if other else None,
        calibration={} if leading is None else calibration_fit(cells, leading),
        derivation=cohorts.derivation(rules, decided),
        cohort=cohorts.Cohort(class_counts.astype(int).tolist(), decided, quantiles),
        at_prevalence=cohorts.at_prevalence(chosen.prevalence, found, each_rule),
    )


def _count(
    rules: RuleSet, by: list[By], site: Site, other: Comparator | None, frame: pd.DataFrame
) -> _Counts:
    y = read_classes(frame, rules.target)
    frame, y, without_target = frame[y >= 0], y[y >= 0], int((y < 0).sum())
    answers = answer(rules, frame)
    outcome = outcome_of(answers)
    by_level: Counter[tuple[By, str, int, int]] = Counter()
    for column in by:
        codes, levels = pd.factorize(read_levels(frame, column, site, rules.inputs_by_name))
        for (code, *cell), n_rows in distinct(codes, outcome, y).items():
            by_level[column, levels[code], cell[0], cell[1]] = n_rows
    n_classes = len(rules.target.classes)
    truths = (answers.truths.of_all(step.checks) for step in rules.evaluator.steps[:-1])
    alone = [np.bincount(y[answers.truths.unpack(each.true)], None, n_classes) for each in truths]
    return _Counts(
        distinct(outcome, y),
        by_level,
        np.array(alone, np.int64),
        +Counter({name: int(cells.missing.sum()) for name, cells in answers.cells.items()}),
        +Counter({name: int(cells.unusable.sum()) for name, cells in answers.cells.items()}),
        without_target,
        fingerprint(rules, answers.cells, y),
        histograms(rules, answers.cells, slice(None)),
        [other.cells(frame, outcome, y)] if other else [],
    )


def _outcome_counts(possible: Outcomes, cells: Mapping[Any, int]) -> OutcomeCounts:
    # Sorted, so that sums of floats do not depend on how the table was cut into pieces.
    outcome, actual, n_rows = np.array([(*cell[-2:], cells[cell]) for cell in sorted(cells)]).T
    return OutcomeCounts(possible, outcome, actual, n_rows)


def _subgroups(possible: Outcomes, by: list[By], counts: _Counts) -> Iterable[Subgroup]:
    for column in by:
        cells = {cell: n_rows for cell, n_rows in counts.subgroups.items() if cell[0] == column}
        spellings = np.array([cell[1] for cell in sorted(cells)], object)
        yield from subgroups(column, _outcome_counts(possible, cells), spellings)


def _recognise(
    rules: RuleSet, table: Fingerprint, class_counts: np.ndarray, is_new: bool
) -> Training:
    evidence = rules.evidence
    if evidence.data_sha256 == table.sha256:
        return "yes"
    if is_new:
        return "no"
    # The hash covers the declared inputs, so striking one from the file changes it.
    in_file, found = evidence.class_counts, zip(rules.target.classes, class_counts, strict=True)
    is_alike = isinstance(in_file, Mapping) and all(in_file.get(at, 0) == n for at, n in found)
    return "probably" if is_alike else "unknown"


def _notes(rules: RuleSet, found: Figures, training: Training, counts: _Counts) -> Iterable[str]:
    if training in OPTIMISTIC:
        yield OPTIMISTIC[training]
    if found.brier is None:
        why = "The rules were edited after they were counted" if rules.stale else ""
        yield (
            f"{why or 'Some or all of the counts are not in the rule file'}, so there are no "
            "probabilities, and no AUROC, Brier score or calibration." + ADVICE["recount"]
        )
    if counts.without_target:
        yield f"Rows left out because {found.target} is missing: {counts.without_target:,}."
    if absent := rules.evaluator.absent:
        yield f"This site does not record {', '.join(absent)}, so every test on it is unknown."
    if faults := [each for each in counts.unusable.most_common() if each[0] not in absent]:
        listed = ", ".join(f"{name} ({n_rows:,})" for name, n_rows in faults)
        yield (
            f"Some values are unreadable, out of range or unlisted, and count as unknown: "
            f"{listed}." + ADVICE["problems"]
        )
