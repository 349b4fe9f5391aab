"""ID3: information gain, a branch for each level, and no pruning."""

from c45rules.settings.trees import TreeSettings
from c45rules.trees.grow.grower import Growth, Sample, grow_sample
from c45rules.trees.nodes import Nodes


def learn_id3(sample: Sample, settings: TreeSettings) -> Nodes:
    growth = Growth(
        measure="gain",
        penalise=False,
        collapse=False,
        min_cases=settings.min_cases,
        max_depth=settings.max_depth,
    )
    return grow_sample(sample, growth, n_jobs=settings.n_jobs)
