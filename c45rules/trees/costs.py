"""How `miss_cost` reaches a tree: as weights while it grows, and in the labels of its leaves."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from c45rules.settings.classes import cost_matrix
from c45rules.settings.trees import GrowingSettings
from c45rules.trees.growing import Sample
from c45rules.trees.nodes import Nodes
from c45rules.trees.shaping import parents

Settings = TypeVar("Settings", bound=GrowingSettings)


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


def class_factors(sample: Sample, costs: np.ndarray) -> np.ndarray:
    """Each class's mean cost of a mistake, scaled so that the sample's total weight is kept."""
    factors = costs.sum(axis=1) if len(costs) > 1 else np.ones(1)
    class_weights = np.bincount(sample.y, sample.weights, len(costs))
    return factors * class_weights.sum() / (factors @ class_weights)


def with_costs(
    learn: Callable[[Sample, Settings], Nodes], sample: Sample, settings: Settings
) -> Nodes:
    """Learn with dear classes made heavier, then restore the real weights and label by cost."""
    if not settings.miss_cost:
        return learn(sample, settings)
    costs = cost_matrix(sample.table.target, settings.miss_cost)
    factors = class_factors(sample, costs)
    nodes = learn(
        sample._replace(weights=sample.weights * factors[sample.y]),
        replace(settings, min_cases=settings.min_cases * factors[sample.y].min()),
    )
    return labelled(nodes._replace(class_weights=nodes.class_weights / factors), costs)
