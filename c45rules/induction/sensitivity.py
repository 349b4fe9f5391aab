"""`min_sensitivity`: the most specific list that catches enough of a class on unseen rows.

Raising the cost of a miss gives a ladder of ever more sensitive lists. A list catches more of its
own training cases than of new ones, so cross-validation finds how much must be demanded on the
training rows for the target to hold on others. The lowest rung that meets that demand is taken.
"""

import math
import warnings
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import takewhile
from numbers import Real
from typing import NamedTuple

import numpy as np

from c45rules import progress
from c45rules.batch.decisions import answer
from c45rules.data.resampling import assign_folds, each_fold, random_stream
from c45rules.data.table import Table
from c45rules.errors import C45RulesError, Notice
from c45rules.induction.dispatch import Fitted, fit_rules
from c45rules.induction.draft import NO_SOURCE, Source
from c45rules.rules.intervals import exact_interval
from c45rules.settings.costs import cost_matrix, find_class
from c45rules.settings.rules import RuleSettings
from c45rules.threads import in_threads

N_FOLDS = 5
# What the cost of a miss is multiplied by. The last rung is dear enough to miss nothing.
RUNGS = (*(2 ** (step / 2) for step in range(-6, 24)), 1e9)
N_DEMANDS = 16
# In standard errors of the held-out sensitivity. The first demand to pass does so partly by luck,
# so it must pass by MARGIN. Further rungs lose much specificity, so they may fall short by as much.
MARGIN = 0.5
# If even the highest rungs with rules fall short by more than this, the top rung is taken.
LAST_MARGIN = 1.5
# Several targets pull against each other, so each is tuned again after the others.
ROUNDS = 2
SLACK = 1e-9


class Demand(NamedTuple):
    """A training sensitivity. Where even 1 is not enough, some rungs more are climbed."""

    sensitivity: float
    least: float  # what will do, if only a list with no rules meets the demand
    more_rungs: int = 0


class Ladder:
    """Lists learned from one table, each when it is first needed, by the cost of a miss."""

    def __init__(
        self, table: Table, settings: RuleSettings, label: int, source: Source = NO_SOURCE
    ) -> None:
        self.table, self.settings, self.label, self.source = table, settings, label, source
        self._rungs: dict[float, tuple[Fitted, float]] = {}

    def lowest_meeting(self, demand: Demand) -> float:
        """The factor of the lowest rung that meets a demand, found by bisection.

        Further rungs are climbed only while they have rules.
        """
        least, last = demand.sensitivity - SLACK, len(RUNGS) - 1
        at = bisect_left(RUNGS, least, hi=last, key=lambda factor: self._rung(factor)[1])
        if at and not self.fitted(RUNGS[at]).rules.n_rules:
            return RUNGS[at - 1 if self._rung(RUNGS[at - 1])[1] >= demand.least else at]
        higher = RUNGS[at + 2 : at + demand.more_rungs + 1 : 2]
        return [RUNGS[at], *takewhile(lambda each: self.fitted(each).rules.n_rules, higher)][-1]

    def fitted(self, factor: float) -> Fitted:
        return self._rung(factor)[0]

    def _rung(self, factor: float) -> tuple[Fitted, float]:
        if factor not in self._rungs:
            settings = _with_dearer_misses(self.table, self.settings, self.label, factor)
            with progress.listening(None):
                fitted = fit_rules(self.table, settings, self.source)
            self._rungs[factor] = fitted, _sensitivity(fitted, self.table, self.label)
        return self._rungs[factor]


def fit_for_sensitivity(table: Table, settings: RuleSettings, source: Source = NO_SOURCE) -> Fitted:
    targets = _targets(table, settings)
    for label in list(targets) * (ROUNDS if len(targets) > 1 else 1):
        demand = _demand_on_training_rows(table, settings, label, targets[label])
        ladder = Ladder(table, settings, label, source)
        factor = ladder.lowest_meeting(demand)
        fitted = ladder.fitted(factor)
        settings = _with_dearer_misses(table, settings, label, factor)
    for label, target in targets.items():
        for message in _doubts(fitted, table, label, target):
            warnings.warn(message, Notice, stacklevel=4)
    return fitted


def _demand_on_training_rows(
    table: Table, settings: RuleSettings, label: int, target: float
) -> Demand:
    """The least demand with which held-out rows met the target."""
    random = random_stream(settings.random_state)
    fold_of = assign_folds(table.y, table.groups, N_FOLDS, random)
    is_case, one_thread = table.y == label, replace(settings, n_jobs=1)
    folds = [
        (Ladder(table.take(~held_out), one_thread, label), table.take(held_out & is_case))
        for held_out in each_fold(fold_of)
        if (held_out & is_case).any() and (~held_out & is_case).any()
    ]
    error = math.sqrt(target * (1 - target) / is_case.sum())
    n_cases = sum(cases.weights.sum() for _, cases in folds)
    demands = [Demand(share, target) for share in np.linspace(target, 1, N_DEMANDS)[:-1]]
    demands += [Demand(1.0, target, more) for more in range(0, len(RUNGS), 2)]
    for done, demand in enumerate(demands):
        progress.report("Tuning for sensitivity", done, len(demands))
        caught = sum(in_threads(partial(_caught, demand), folds, settings.n_jobs))
        margin = MARGIN if demand.sensitivity < 1 else -MARGIN
        if caught >= (min(1.0, target + margin * error) - SLACK) * n_cases:
            return demand
    is_near = caught >= (target - LAST_MARGIN * error) * n_cases
    return demand if is_near else Demand(math.inf, math.inf)


def _caught(demand: Demand, fold: tuple[Ladder, Table]) -> float:
    ladder, cases = fold
    fitted = ladder.fitted(ladder.lowest_meeting(demand))
    return _sensitivity(fitted, cases, ladder.label) * cases.weights.sum()


def _sensitivity(fitted: Fitted, table: Table, label: int) -> float:
    """Scored on `best_guess`, so that a case lost to a missing value is a miss."""
    cases = np.flatnonzero(table.y == label)
    is_caught = answer(fitted.rules, table.frame.take(cases)).best_guess == label
    return float(np.average(is_caught, weights=table.weights[cases]))


def _with_dearer_misses(
    table: Table, settings: RuleSettings, label: int, factor: float
) -> RuleSettings:
    costs, classes = cost_matrix(table.target, settings.miss_cost), table.target.classes
    costs[label] *= factor
    miss_cost = {
        actual: {
            other: cost for other, cost in zip(classes, row, strict=True) if cost not in (0, 1)
        }
        for actual, row in zip(classes, costs.tolist(), strict=True)
    }
    return replace(settings, miss_cost=miss_cost)


def _targets(table: Table, settings: RuleSettings) -> dict[int, float]:
    targets: dict[int, float] = {}
    for name, share in (settings.min_sensitivity or {}).items():
        if isinstance(share, bool) or not isinstance(share, Real) or not 0 < float(share) <= 1:
            raise C45RulesError(
                f"min_sensitivity for {name!r} must be a share such as 0.95, not {share!r}."
            )
        label = find_class(table.target, name, "min_sensitivity")
        if not (table.y == label).any():
            raise C45RulesError(f"min_sensitivity names {name!r}, but no row is of that class.")
        targets[label] = float(share)
    return targets


def _doubts(fitted: Fitted, table: Table, label: int, target: float) -> Iterator[str]:
    name, is_case = table.target.classes[label], table.y == label
    if (reached := _sensitivity(fitted, table, label)) < target - SLACK:
        yield (
            f"No list was found that catches {target:.1%} of {name!r} within the other settings. "
            f"This one catches {reached:.1%}, even of its training cases."
        )
    elif not fitted.rules.n_rules and not is_case.all():
        yield (
            f"No rule was found that sets other rows apart and still catches {target:.1%} of "
            f"{name!r} on new data, so every row is called {name!r}. Try a lower target."
        )
    n_cases = int(is_case.sum()) if table.groups is None else len(np.unique(table.groups[is_case]))
    if (best_shown := exact_interval(n_cases, n_cases)[0]) < target:
        yield (
            f"{n_cases:,} cases of {name!r} are too few to show a sensitivity of {target:.1%}. "
            f"Missing none of them would show only {best_shown:.1%} (exact 95% limit)."
        )
