"""C4.5: gain ratio, Release 8's guards on cuts, and pruning by pessimistic error."""

from c45rules.settings.trees import TreeSettings
from c45rules.trees.growing import Growth, Sample, grow_sample
from c45rules.trees.nodes import Nodes

R8_GAP = 1e-5


def learn_c45(sample: Sample, settings: TreeSettings) -> Nodes:
    growth = Growth(
        measure=settings.criterion,
        min_cases=settings.min_cases,
        max_depth=settings.max_depth,
        gap=R8_GAP if settings.bound == "r8" else 0.0,
    )
    return grow_sample(sample, growth, n_jobs=settings.n_jobs)
