"""C4.5: gain ratio, Release 8's guards on cuts, and pruning by pessimistic error."""

from functools import partial

from c45rules.settings.trees import TreeSettings
from c45rules.trees.grow.grower import Growth, Sample, grow_sample
from c45rules.trees.nodes import Nodes
from c45rules.trees.pessimistic_error import make_bound
from c45rules.trees.prune.pessimistic import Pruning, pruned
from c45rules.trees.split.greedy import make_greedy
from c45rules.trees.split.subsets import SubsetParams, make_subset_criterion

R8_GAP = 1e-5


def learn_c45(sample: Sample, settings: TreeSettings) -> Nodes:
    growth = Growth(
        measure=settings.criterion,
        min_cases=settings.min_cases,
        max_depth=settings.max_depth,
        gap=R8_GAP if settings.bound == "r8" else 0.0,
    )
    with_subsets = partial(make_subset_criterion, SubsetParams(subsets=True, as_c50=False))
    criterion = with_subsets if settings.subsets else make_greedy
    nodes = grow_sample(sample, growth, n_jobs=settings.n_jobs, make_criterion=criterion)
    if not settings.prune:
        return nodes
    bound = make_bound(settings.bound, settings.confidence)
    return pruned(nodes, sample, Pruning(bound, as_c50=False, min_cases=0.0))
