"""C5.0: its own splits, C4.5's pruning followed by a global stage, and winnowing."""

from dataclasses import replace

import numpy as np

from c45rules.data.ranks import MISSING
from c45rules.progress import report
from c45rules.settings.trees import QuinlanSettings, TreeSettings
from c45rules.trees.grow.grower import Sample, grow
from c45rules.trees.grow.growth import Growth, growth_of
from c45rules.trees.nodes import LEAF, Nodes, compacted
from c45rules.trees.predictor import leaf_means
from c45rules.trees.prune.cost_complexity import link_strengths
from c45rules.trees.prune.pessimistic import pruned


def learn_c50(sample: Sample, settings: TreeSettings) -> Nodes:
    if settings.winnow:
        sample = winnowed(sample, settings)
    nodes = grow(sample, c50_growth(sample, settings), n_jobs=settings.n_jobs)
    return prune_c50(nodes, sample, settings) if settings.prune else nodes


def c50_growth(sample: Sample, settings: QuinlanSettings) -> Growth:
    """With many cases to a class, a test needs only its MDL cost in gain, not the average."""
    cases_per_class = sample.weights.sum() / sample.table.n_classes
    of_average = float(np.interp(cases_per_class, (500, 1000), (1, 0)))
    least_gain = {"of_average": of_average, "of_naming": 0.9 * (1 - of_average)}
    subsets = settings.subsets is None or settings.subsets
    return growth_of(settings, as_c50=True, subsets=subsets, **least_gain)


def prune_c50(nodes: Nodes, sample: Sample, settings: QuinlanSettings) -> Nodes:
    nodes = pruned(nodes, sample, settings, as_c50=True)
    if not settings.global_pruning or settings.miss_cost:
        return nodes
    leaves = nodes.class_weights[nodes.column == LEAF]
    errors = max(leaves.sum() - leaves.max(axis=1).sum(), 0)
    standard_error = np.sqrt(errors * (1 - errors / leaves.sum()))
    return compacted(nodes, link_strengths(nodes, standard_error) < np.inf)


def winnowed(sample: Sample, settings: QuinlanSettings) -> Sample:
    """The sample with every value missing in the columns that do not help on a held-out half."""
    in_training = np.zeros(len(sample.y), bool)
    in_training[sample.y.argsort(kind="stable")[::2]] = True
    training, testing = sample.where(in_training), sample.where(~in_training)
    settings = replace(settings, min_cases=max(settings.min_cases / 2, 2), global_pruning=False)
    growth = c50_growth(training, settings)._replace(of_average=0.0, of_naming=0.0)

    unpruned = grow(training, growth, n_jobs=settings.n_jobs)
    nodes = prune_c50(unpruned, training, settings)
    errors = _errors(nodes, testing)
    is_unused = ~np.isin(np.arange(len(sample.codes)), unpruned.column)
    is_dropped = is_unused.copy()
    tested = np.unique(nodes.column[nodes.column != LEAF])
    for done, column in enumerate(tested):
        report("Winnowing", done, len(tested))
        known = testing.codes[column].copy()
        testing.codes[column] = MISSING
        is_dropped[column] = _errors(nodes, testing) < errors
        testing.codes[column] = known

    if (is_dropped != is_unused).any():
        training = _without(training, is_dropped)
        regrown = prune_c50(grow(training, growth, n_jobs=settings.n_jobs), training, settings)
        if _errors(regrown, testing) > errors:
            is_dropped = is_unused
    return _without(sample, is_dropped)


def _errors(nodes: Nodes, testing: Sample) -> float:
    return testing.weights[leaf_means(nodes, testing.codes).argmax(axis=1) != testing.y].sum()


def _without(sample: Sample, is_dropped: np.ndarray) -> Sample:
    return sample._replace(codes=np.where(is_dropped[:, None], MISSING, sample.codes))
