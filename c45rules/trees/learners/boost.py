"""C5.0's boosting: each tree is grown with more weight on the cases that the last got wrong."""

from dataclasses import dataclass

import numpy as np

from c45rules.data.table import Table
from c45rules.progress import listening, report
from c45rules.settings import BoostSettings, cost_matrix
from c45rules.trees.costs import cost_weighted
from c45rules.trees.grow.grower import Sample, grow, sample_of
from c45rules.trees.learners.c50 import c50_growth, prune_c50, winnowed
from c45rules.trees.nodes import LEAF, Nodes
from c45rules.trees.predictor import leaf_means
from c45rules.trees.tree import Ensemble, make_trees

LEAST_WEIGHT = 0.001
MOST_ERROR_RATE = 0.49


@dataclass(frozen=True, eq=False, repr=False)
class Boosted(Ensemble):
    """`factors` are what the classes' weights were multiplied by, for their costs."""

    factors: np.ndarray

    def probabilities_of(self, codes: np.ndarray) -> np.ndarray:
        """The trees' votes as shares, with the weighting for costs undone."""
        prior = self.trees[0].nodes.class_weights[0] * self.factors
        votes = np.zeros((codes.shape[1], len(prior)))
        for tree in self.trees:
            weights = tree.nodes.class_weights * self.factors + prior / prior.sum()
            votes += leaf_means(tree.nodes, codes, weights)
        votes /= self.factors
        return votes / votes.sum(axis=1, keepdims=True)


def fit_boosted(table: Table, settings: BoostSettings) -> Boosted:
    sample, settings, factors = cost_weighted(sample_of(table), settings)
    if settings.winnow:
        sample = winnowed(sample, settings)
    grown = [
        nodes._replace(class_weights=nodes.class_weights / factors)
        for nodes in _boost(sample, settings)
    ]
    costs = cost_matrix(table.target, settings.miss_cost)
    # Two trees cannot outvote one another.
    trees = make_trees(table, grown if len(grown) > 2 else grown[:1], costs)
    return Boosted(table.target, trees[0].encoding, costs, trees, factors)


def _boost(sample: Sample, settings: BoostSettings) -> list[Nodes]:
    n_trials, growth = settings.n_estimators, c50_growth(sample, settings)
    grown: list[Nodes] = []
    multipliers = np.ones(len(sample.y))  # what each row's own weight is multiplied by
    votes = np.zeros((len(sample.y), sample.table.n_classes))
    for trial in range(n_trials):
        report("Boosting", trial, n_trials)
        weighted = sample._replace(weights=sample.weights * multipliers)
        with listening(None):
            nodes = prune_c50(grow(weighted, growth, n_jobs=settings.n_jobs), weighted, settings)
        if not grown:
            n_leaves = np.count_nonzero(nodes.class_weights[nodes.column == LEAF].any(axis=1))
            growth = growth._replace(leaves_per_case=1.1 * n_leaves / sample.weights.sum())

        probabilities = leaf_means(nodes, sample.codes)
        rows, predicted = np.arange(len(sample.y)), probabilities.argmax(axis=1)
        votes[rows, predicted] += probabilities[rows, predicted]
        is_wrong = predicted != sample.y
        wrong = weighted.weights[is_wrong].sum()
        is_useless = len(nodes.column) == 1 or wrong >= MOST_ERROR_RATE * weighted.weights.sum()
        if not (is_useless and grown):
            grown.append(nodes)
        if is_useless or wrong < 0.1:
            break
        multipliers = _reweighted(multipliers, sample.weights, is_wrong)
        # A case that the remaining trials could not put right is given up.
        is_open = votes.max(axis=1) - votes[rows, sample.y] <= n_trials - trial - 1
        if not is_open.all():
            sample, multipliers, votes = sample.where(is_open), multipliers[is_open], votes[is_open]
        multipliers *= sample.weights.sum() / (sample.weights @ multipliers)
    return grown


def _reweighted(multipliers: np.ndarray, weights: np.ndarray, is_wrong: np.ndarray) -> np.ndarray:
    """Move a quarter of the lead of the right cases over the wrong, in equal parts to the wrong."""
    right, wrong = np.bincount(is_wrong, weights * multipliers, 2)
    moved = (right - wrong) / 4
    lighter = np.maximum(multipliers * (right - moved) / right, LEAST_WEIGHT)
    return np.where(is_wrong, multipliers + moved / weights[is_wrong].sum(), lighter)
