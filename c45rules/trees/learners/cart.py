"""CART: Gini impurity, two branches, and cost-complexity pruning chosen by cross-validation."""

import numpy as np

from c45rules.data.resampling import assign_folds, each_fold, random_stream
from c45rules.progress import listening, report
from c45rules.settings.trees import GrowingSettings, TreeSettings
from c45rules.trees.grow.grower import Sample, grow
from c45rules.trees.grow.growth import Growth, growth_of
from c45rules.trees.nodes import Nodes, compacted, parents
from c45rules.trees.predictor import leaf_sums
from c45rules.trees.prune.cost_complexity import link_strengths, sum_upwards

# Once this many rows have been held out, further folds would tell little more.
ENOUGH_HELD_OUT = 9_000


def cart_growth(settings: GrowingSettings) -> Growth:
    return growth_of(
        settings, gini=True, by_ratio=False, binary=True, penalise=False, collapse=False
    )


def learn_cart(sample: Sample, settings: TreeSettings) -> Nodes:
    growth = cart_growth(settings)
    if not settings.prune:
        return grow(sample, growth, n_jobs=settings.n_jobs)
    alpha = _choose_alpha(sample, growth, settings)
    # A node lighter than alpha would only be pruned, so it is not split.
    nodes = grow(sample, growth._replace(min_split=alpha), n_jobs=settings.n_jobs)
    return compacted(nodes, link_strengths(nodes) <= alpha)


def _choose_alpha(sample: Sample, growth: Growth, settings: TreeSettings) -> float:
    """The highest complexity parameter whose trees are within one standard error of the best."""
    total = sample.weights.sum()
    random, n_folds = random_stream(settings.random_state), settings.pruning_folds
    fold_of = assign_folds(sample.y, sample.table.groups, min(n_folds, len(sample.y)), random)
    alphas, changes, held_out, n_held_out = [], [], 0.0, 0
    for fold, is_held_out in enumerate(each_fold(fold_of)):
        report("Cross-validating the pruning", fold, n_folds)
        training, testing = sample.where(~is_held_out), sample.where(is_held_out)
        with listening(None):
            nodes = grow(training, growth, n_jobs=settings.n_jobs)
        alphas.append(link_strengths(nodes) * total / training.weights.sum())
        changes.append(_error_changes(nodes, testing))
        held_out += testing.weights.sum()
        n_held_out += len(testing.y)
        if n_held_out >= ENOUGH_HELD_OUT:
            break
    if not alphas:
        return 0.0
    steps, step_of = np.unique(np.concatenate(alphas), return_inverse=True)
    error = np.bincount(step_of, np.concatenate(changes)).cumsum() / held_out
    least = error.min().clip(0, 1)
    chosen = np.flatnonzero(error <= least + np.sqrt(least * (1 - least) / total) + 1e-9)[-1]
    return np.sqrt(steps[chosen] * steps[chosen + 1]) if chosen + 1 < len(steps) else np.inf


def _error_changes(nodes: Nodes, testing: Sample) -> np.ndarray:
    """The held-out errors that each node adds when it takes the place of its children."""
    by_row = np.zeros((len(testing.y), testing.table.n_classes))
    by_row[np.arange(len(by_row)), testing.y] = testing.weights
    parent = parents(nodes)
    arrived = sum_upwards(parent, leaf_sums(nodes, testing.codes, by_row))
    errors = arrived.sum(axis=1) - arrived[np.arange(len(parent)), nodes.label]
    return errors - np.bincount(parent[1:], errors[1:], len(parent))
