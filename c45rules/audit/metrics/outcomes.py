"""The counts that every figure is computed from, for one rule set or for all the folds' sets."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from c45rules.audit.metrics.estimates import TAIL, Share
from c45rules.batch.answers import Answers, place_probabilities
from c45rules.data.cells.reader import NO_CLASS
from c45rules.rules.ruleset import RuleSet


class Outcomes(NamedTuple):
    """The answers that a row can get, one entry for each.

    `risks[outcome, class]` is NaN where the rule file gives no probabilities. `fold` numbers the
    rule set that the outcome belongs to.
    """

    best_guess: np.ndarray
    undetermined: np.ndarray
    risks: np.ndarray
    fold: np.ndarray


def outcomes(rules: RuleSet, fold: int = 0) -> Outcomes:
    """Two for each rule, and for `otherwise`: it decided the row, or left it undetermined."""
    classes = rules.target.classes
    thens = [step.then for step in rules.evaluator.steps]
    best_guess = np.repeat([NO_CLASS if then is None else classes.index(then) for then in thens], 2)
    rule, undetermined = np.divmod(np.arange(len(best_guess)), 2)
    # The undetermined rows of `otherwise` have counts of their own.
    risks = place_probabilities(rules)[[*rule[:-1], -1]]
    return Outcomes(best_guess, undetermined == 1, risks, np.full(len(rule), fold))


def outcome_of(answers: Answers) -> np.ndarray:
    """Each row's position among the `outcomes`."""
    return 2 * answers.rule.astype(np.intp) + answers.undetermined


def distinct(*keys: np.ndarray) -> Counter[Any]:
    """The rows with each combination of some keys."""
    return Counter(pd.DataFrame(dict(enumerate(keys))).value_counts().to_dict())


@dataclass(frozen=True, eq=False)
class OutcomeCounts:
    """`count[cell]` rows were of class `actual[cell]`, and got the answer `outcome[cell]`.

    Cross-validation counts every row `repeats` times. With grouped rows, `cluster` numbers the
    patient or site of each cell, afresh in each repeat.
    """

    outcomes: Outcomes
    outcome: np.ndarray
    actual: np.ndarray
    count: np.ndarray
    cluster: np.ndarray | None = None
    repeats: int = 1

    @property
    def best_guess(self) -> np.ndarray:
        return self.outcomes.best_guess[self.outcome]

    @property
    def undetermined(self) -> np.ndarray:
        return self.outcomes.undetermined[self.outcome]

    @property
    def has_risks(self) -> bool:
        return not np.isnan(self.outcomes.risks[self.outcome, 0]).any()

    @property
    def n_rows(self) -> int:
        return round(self.rows(True))

    def rows(self, cells: np.ndarray | bool) -> float:
        """The rows in some cells, as a mean over the repeats."""
        return float(self.count.sum(where=cells)) / self.repeats

    def mean(self, values: np.ndarray) -> float:
        return float(np.average(values, weights=self.count))

    def where(self, cells: np.ndarray) -> OutcomeCounts:
        return replace(
            self,
            outcome=self.outcome[cells],
            actual=self.actual[cells],
            count=self.count[cells],
            cluster=None if self.cluster is None else self.cluster[cells],
        )

    def share(self, cells: np.ndarray) -> Share:
        """The share of the rows that lie in some cells, and its effective sample size."""
        if not len(cells):
            return Share(0, 0)
        share = self.mean(cells)
        effective_rows = self.rows(True) / self.design_effect(cells - share)
        return Share(share * effective_rows, effective_rows)

    def design_effect(self, deviations: np.ndarray) -> float:
        """How many times wider a variance is than it would be with independent rows.

        This is the cluster-robust variance over the plain one, widened by Student's t where the
        clusters are few. Rows that never deviate cannot show how alike a cluster's rows are, so
        they are taken to be copies of each other.
        """
        if self.cluster is None:
            return 1.0
        sizes = np.bincount(self.cluster, self.count)
        n_clusters, n_rows = np.count_nonzero(sizes) / self.repeats, self.rows(True)
        if n_clusters < 2 or not deviations.any():
            return float((sizes**2).sum() / sizes.sum())
        robust = (np.bincount(self.cluster, self.count * deviations) ** 2).sum()
        plain = (self.count * deviations**2).sum()
        widening = (stdtrit(n_clusters - 1, TAIL) / stdtrit(n_rows - 1, TAIL)) ** 2
        return float(min(max(robust / plain, 1) * widening, n_rows))
