"""C4.5, and ID3 from which it grew."""

from functools import partial

from c45rules.settings.trees import TreeSettings
from c45rules.trees.grow.grower import Sample, grow_sample, growth_of
from c45rules.trees.nodes import Nodes
from c45rules.trees.prune.pessimistic import pruned
from c45rules.trees.split.greedy import make_greedy
from c45rules.trees.split.subsets import SubsetParams, make_subset_criterion

R8_GAP = 1e-5


def learn_id3(sample: Sample, settings: TreeSettings) -> Nodes:
    """Information gain, a branch for each level, and no pruning."""
    growth = growth_of(settings, measure="gain", penalise=False, collapse=False)
    return grow_sample(sample, growth, n_jobs=settings.n_jobs)


def learn_c45(sample: Sample, settings: TreeSettings) -> Nodes:
    """Gain ratio, Release 8's guards on cuts, and pruning by pessimistic error."""
    gap = R8_GAP if settings.bound == "r8" else 0.0
    growth = growth_of(settings, measure=settings.criterion, gap=gap)
    with_subsets = partial(make_subset_criterion, SubsetParams(subsets=True, as_c50=False))
    criterion = with_subsets if settings.subsets else make_greedy
    nodes = grow_sample(sample, growth, n_jobs=settings.n_jobs, make_criterion=criterion)
    return pruned(nodes, sample, settings, as_c50=False) if settings.prune else nodes
