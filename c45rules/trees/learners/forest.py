"""Random forests and bagging: unpruned CART trees, each grown on a bootstrap sample."""

import math
from dataclasses import dataclass

import numpy as np

from c45rules.data.table import Table
from c45rules.progress import listening, report
from c45rules.settings.costs import cost_matrix
from c45rules.settings.trees import ForestSettings
from c45rules.threads import count_threads, in_threads
from c45rules.trees.costs import cheapest
from c45rules.trees.grow.grower import Sample, grow, sample_of
from c45rules.trees.grow.growth import Growth
from c45rules.trees.learners.cart import cart_growth
from c45rules.trees.nodes import Nodes
from c45rules.trees.predictor import leaf_means
from c45rules.trees.tree import Ensemble, make_trees

TREES_PER_THREAD = 4  # between reports of progress


@dataclass(frozen=True, eq=False, repr=False)
class Forest(Ensemble):
    """`oob_error` judges each row by the trees that did not draw it. It is NaN if all drew all."""

    oob_error: float

    def probabilities_of(self, codes: np.ndarray) -> np.ndarray:
        return np.divide(sum(tree.probabilities_of(codes) for tree in self.trees), len(self.trees))


def fit_forest(table: Table, settings: ForestSettings) -> Forest:
    costs = cost_matrix(table.target, settings.miss_cost)
    sample, n_columns = sample_of(table), max(len(table.columns), 1)
    share = settings.column_share or math.isqrt(n_columns) / n_columns
    growth = cart_growth(settings)._replace(column_share=float(share), shares_unknown=False)
    seeds = np.random.SeedSequence(settings.random_state).spawn(settings.n_estimators)

    grown, votes = [], np.zeros((table.n_rows, table.n_classes))
    batch = TREES_PER_THREAD * count_threads(settings.n_jobs)
    for first in range(0, len(seeds), batch):
        report("Growing the forest", first, len(seeds))
        with listening(None):
            results = in_threads(
                lambda seed: _grow_one(sample, growth, np.random.default_rng(seed)),
                seeds[first : first + batch],
                settings.n_jobs,
            )
        for nodes, is_out, probabilities in results:
            grown.append(nodes)
            votes[is_out] += probabilities

    judged = table.weights * votes.any(axis=1)
    wrong = judged[cheapest(votes, costs) != table.y].sum()
    trees = make_trees(table, grown, costs)
    oob_error = float(wrong / judged.sum()) if judged.any() else math.nan
    return Forest(table.target, trees[0].encoding, costs, trees, oob_error)


def _grow_one(
    sample: Sample, growth: Growth, random: np.random.Generator
) -> tuple[Nodes, np.ndarray, np.ndarray]:
    """A tree, the rows that it did not draw, and its probabilities for them."""
    groups = sample.table.groups
    unit = np.arange(len(sample.y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    n_units = unit.max() + 1
    draws = np.bincount(random.integers(n_units, size=n_units), minlength=n_units)[unit]
    nodes = grow(sample.resampled(draws), growth, seed=int(random.integers(1 << 32)))
    is_out = draws == 0
    return nodes, is_out, leaf_means(nodes, sample.codes.compress(is_out, axis=1))
