"""C4.5, and ID3 from which it grew."""

from c45rules.settings.trees import TreeSettings
from c45rules.trees.grow.grower import Sample, grow
from c45rules.trees.grow.growth import growth_of
from c45rules.trees.nodes import Nodes
from c45rules.trees.prune.pessimistic import pruned

R8_GAP = 1e-5


def learn_id3(sample: Sample, settings: TreeSettings) -> Nodes:
    """Information gain, a branch for each level, and no pruning."""
    growth = growth_of(settings, by_ratio=False, penalise=False, collapse=False)
    return grow(sample, growth, n_jobs=settings.n_jobs)


def learn_c45(sample: Sample, settings: TreeSettings) -> Nodes:
    """Gain ratio, Release 8's guards on cuts, and pruning by pessimistic error."""
    gap = R8_GAP if settings.bound == "r8" else 0.0
    by_ratio = settings.criterion == "gain_ratio"
    growth = growth_of(settings, by_ratio=by_ratio, subsets=settings.subsets, gap=gap)
    nodes = grow(sample, growth, n_jobs=settings.n_jobs)
    return pruned(nodes, sample, settings, as_c50=False) if settings.prune else nodes
