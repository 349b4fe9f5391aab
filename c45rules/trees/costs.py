"""How `miss_cost` reaches a tree: as weights while it grows, and in the labels of its leaves."""

from dataclasses import replace

import numpy as np

from c45rules.settings import GrowingSettings, cost_matrix
from c45rules.trees.grow.grower import Sample
from c45rules.trees.nodes import Nodes, parents


def cheapest(class_weights: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """For each row of weights, the first class of least expected cost."""
    expected = class_weights @ costs
    slack = 1e-10 * expected.max(axis=1, keepdims=True)
    return np.argmax(expected <= expected.min(axis=1, keepdims=True) + slack, axis=1)


def labelled(nodes: Nodes, costs: np.ndarray) -> Nodes:
    """Each node with its cheapest class. An empty leaf has its parent's."""
    label = cheapest(nodes.class_weights, costs).astype(np.int32)
    is_empty = ~nodes.class_weights.any(axis=1)
    return nodes._replace(label=np.where(is_empty, label[parents(nodes)], label))


def cost_weighted[Settings: GrowingSettings](
    sample: Sample, settings: Settings
) -> tuple[Sample, Settings, np.ndarray]:
    """The sample with costly classes made heavier, settings to suit, and each class's factor.

    A factor is the class's mean cost of a mistake, scaled so that the total weight is kept.
    """
    n_classes = sample.table.n_classes
    costs = cost_matrix(sample.table.target, settings.miss_cost)
    if not settings.miss_cost or n_classes < 2:
        return sample, settings, np.ones(n_classes)
    factors, class_weights = costs.sum(axis=1), np.bincount(sample.y, sample.weights, n_classes)
    factors *= class_weights.sum() / (factors @ class_weights)
    return (
        sample._replace(weights=sample.weights * factors[sample.y]),
        replace(settings, min_cases=settings.min_cases * factors[class_weights > 0].min()),
        factors,
    )
