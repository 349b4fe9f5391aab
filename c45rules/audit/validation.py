"""Repeated cross-validation of the whole learning procedure."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from c45rules import progress
from c45rules.audit import comparator, figure_text
from c45rules.audit.blocks import Paragraph, Presented, Section
from c45rules.audit.comparison import Comparison, compare
from c45rules.audit.metrics.figures import Figures, Subgroup, figures, positive_class, subgroups
from c45rules.audit.metrics.outcomes import OutcomeCounts, Outcomes, outcome_of, outcomes
from c45rules.audit.metrics.subgroups import By, column_names, read_levels
from c45rules.audit.size_curve import SizePoint, describe_sizes, other_sizes, size_point
from c45rules.audit.stability import Stability, describe_stability, stability
from c45rules.batch.decisions import answer
from c45rules.data import Table, assign_folds, each_fold, load_table, random_stream
from c45rules.errors import C45RulesError, Notice
from c45rules.induction.learner import induce
from c45rules.outputs import StrPath, write_text
from c45rules.rules import RuleSet, Site, check_output, logic_sha256
from c45rules.settings import ValidateSettings, checked, cost_matrix


@dataclass(frozen=True, repr=False)
class Validation(Presented, Figures):
    """What `validate` found on held-out rows. Counts are means over the repeats.

    `learned_with` and the hashes are those of the rules that the procedure learns from all rows.
    """

    folds: int
    repeats: int
    group_by: str | None
    notes: list[str]
    mean_rules: float
    mean_conditions: float
    subgroups: list[Subgroup]
    stability: Stability
    size_curve: list[SizePoint]
    learned_with: dict[str, Any]
    logic_sha256: str
    data_sha256: str | None
    comparison: Comparison | None = None
    training: dict[str, float | None] | None = None

    def sections(self) -> dict[str, Section]:
        split = f"grouped by {self.group_by}" if self.group_by else "stratified by class"
        method = Paragraph(
            f"{self.repeats} x {self.folds}-fold cross-validation of {self.rows:,} rows, {split}. "
            "Each fold was decided by rules learned afresh, tuning included, from the other folds. "
            f"They averaged {self.mean_rules:.1f} rules and {self.mean_conditions:.1f} "
            "conditions. Counts are means over the repeats, and no row counts twice in an interval."
        )
        notes = [Paragraph(note, caution=True) for note in self.notes]
        shared = figure_text.describe(self, self.subgroups, self.training)
        return {
            "lead": shared.pop("lead"),
            "notes": Section("What was done", [method, *notes]),
            **({"comparison": self.comparison.section(self.spelt)} if self.comparison else {}),
            **shared,
            "stability": Section("Stability", list(describe_stability(self.stability))),
            "size_curve": Section("Error against size", list(describe_sizes(self.size_curve))),
        }

    def save(self, path: StrPath, force: bool = False) -> None:
        """Write the JSON file that `report` takes. Only `force` replaces any other file."""
        check_output(path, "a validation", force=force)
        write_text(path, self.to_json() + "\n")


def validate(data: Any, target: str | None = None, **settings: Any) -> Validation:
    """Measure on held-out rows what `learn` would do with this table and these settings.

    It takes the settings of `learn`, and `folds`, `repeats`, `size_curve`, `comparator` and `by`.
    Folds run in threads, or on the back end that `joblib.parallel_config` names.
    """
    chosen = checked(ValidateSettings, settings)
    return validate_table(load_table(data, target, chosen), chosen)


def validate_table(table: Table, chosen: ValidateSettings) -> Validation:
    columns = column_names(chosen.by, (each.input for each in table.columns))
    levels = {by: read_levels(table.frame, by, Site(), {}) for by in columns}
    folds = _repeated_folds(table, chosen)
    rules = induce(table, chosen)
    leading = positive_class(rules, chosen.positive, np.bincount(table.y, None, table.n_classes))

    name, said = comparator.held_out(table, chosen, folds)
    refits, counts = _cross_validate(table, chosen, folds, "Validating")
    found = figures(counts, rules.target, leading)
    steadiness = stability(rules, refits, table.frame, counts.best_guess.reshape(folds.shape))
    fitted = outcome_of(answer(rules, table.frame))
    training = OutcomeCounts(outcomes(rules), fitted, table.y, np.ones_like(fitted))
    curve, costs = [], cost_matrix(table.target, chosen.miss_cost)
    if chosen.size_curve:
        first = replace(counts.where(np.arange(folds.size) < table.n_rows), repeats=1)
        curve.append(size_point({}, refits[: folds.max() + 1], first, costs, leading))
        for number, change in enumerate(changes := other_sizes(rules, chosen), 1):
            stage = f"Trying other sizes ({number} of {len(changes)})"
            tried = _cross_validate(table, replace(chosen, **change), folds[:1], stage)
            curve.append(size_point(change, *tried, costs, leading))
    return Validation(
        **vars(found),
        folds=int(folds.max()) + 1,
        repeats=len(folds),
        group_by=table.summary.group_by,
        notes=[*_notes(table, chosen, steadiness), *figure_text.cautions(found, rules)],
        mean_rules=fmean(each.n_rules for each in refits),
        mean_conditions=fmean(each.n_conditions for each in refits),
        subgroups=list(_subgroups(counts, table, levels)),
        stability=steadiness,
        size_curve=sorted(curve, key=lambda each: each.n_conditions),
        learned_with=dict(rules.evidence.learned_with),
        logic_sha256=logic_sha256(rules),
        data_sha256=rules.evidence.data_sha256,
        comparison=compare(name, counts, said, leading),
        training=_main_figures(figures(training, table.target, leading)),
    )


def _main_figures(found: Figures) -> dict[str, float | None]:
    if found.positive is None:
        return {"Accuracy": found.accuracy.value, "AUROC": found.auroc}
    names, leading = ("Sensitivity", "Specificity", "PPV", "NPV", "AUROC"), found.of(found.positive)
    return {name: getattr(leading, name.lower()).value for name in names}


def _repeated_folds(table: Table, settings: ValidateSettings) -> np.ndarray:
    """The fold of each row in each repeat. With few sites, each is left out in turn, once."""
    y, groups, column = table.y, table.groups, table.summary.group_by
    n_groups = len(y) if groups is None else len(np.unique(groups))
    if n_groups < 2:
        unit = "rows" if column is None else f"values of {column!r}"
        raise C45RulesError(f"Validation needs at least two {unit}, so that one can be held out.")
    random = random_stream(settings.random_state)
    repeats = settings.repeats if n_groups > settings.folds else 1
    return np.array([assign_folds(y, groups, settings.folds, random) for _ in range(repeats)])


def _cross_validate(
    table: Table, settings: ValidateSettings, folds: np.ndarray, stage: str
) -> tuple[list[RuleSet], OutcomeCounts]:
    """Each fold's rules, and a cell for each row in each repeat."""
    tests = [(repeat, held) for repeat, fold_of in enumerate(folds) for held in each_fold(fold_of)]

    def refit(held: np.ndarray) -> tuple[RuleSet, np.ndarray]:
        with progress.listening(None):
            rules = induce(table.take(~held), replace(settings, n_jobs=1))
        return rules, outcome_of(answer(rules, table.frame[held]))

    jobs = (delayed(refit)(held) for _, held in tests)
    refits: list[RuleSet] = []
    by_fold: list[Outcomes] = []
    outcome, first_outcome = np.empty(folds.shape, np.intp), 0
    progress.report(stage, 0, len(tests))
    with warnings.catch_warnings():
        # Learning from all the rows has given each notice once already.
        warnings.simplefilter("ignore", Notice)
        results = Parallel(settings.n_jobs or -1, prefer="threads", return_as="generator")(jobs)
        for (repeat, held), (rules, in_fold) in zip(tests, results, strict=True):
            outcome[repeat, held] = first_outcome + in_fold
            by_fold.append(outcomes(rules, fold=len(refits)))
            refits.append(rules)
            first_outcome += len(by_fold[-1].fold)
            progress.report(stage, len(refits), len(tests))
    possible = Outcomes(*map(np.concatenate, zip(*by_fold, strict=True)))
    outcome, y, cluster = outcome.ravel(), np.tile(table.y, len(folds)), None
    if table.groups is not None:
        names, group = np.unique(table.groups, return_inverse=True)
        cluster = (np.arange(len(folds))[:, None] * len(names) + group).ravel()
    return refits, OutcomeCounts(possible, outcome, y, np.ones_like(outcome), cluster, len(folds))


def _subgroups(counts: OutcomeCounts, table: Table, levels: dict[By, Any]) -> Iterator[Subgroup]:
    for by, spellings in levels.items():
        # One site's figures are about that site, and its own rows are all that vary.
        own = replace(counts, cluster=None) if by.name == table.summary.group_by else counts
        yield from subgroups(by, own, np.tile(spellings, counts.repeats))


def _notes(table: Table, settings: ValidateSettings, found: Stability) -> Iterable[str]:
    if (column := table.summary.group_by) is not None and settings.group_by is None:
        yield (
            f"{column} looks like an identifier, and its values repeat, so rows that "
            "share one were kept in one fold." + figure_text.ADVICE["split"]
        )
    if (table.weights != 1).any():
        yield "The weights were used in learning. In the figures, each row counts once."
    seldom = sum(each.recurs < 0.5 for each in found.rules)
    if 2 * seldom > len(found.rules):
        yield (
            f"The rules seldom recur: {seldom} of {len(found.rules)} came back in under half of "
            "the folds. Other patients would give other rules, so do not read any one as a finding."
        )
    if settings.comparator is not None:
        yield "The comparator was taken as it is. If these rows shaped it, it has an unfair lead."
