"""What the errors cost that are left after one test, when each branch takes its cheapest class."""

from typing import NamedTuple

import numpy as np

from c45rules.jit import step
from c45rules.trees.grow.node_data import HALF, POSITION, SLACK, Entries, code_of


class CostWorkspace(NamedTuple):
    """The misclassification costs, and scratch for expected costs by predicted class."""

    costs: np.ndarray  # (n_classes, n_classes): by actual and predicted class
    min_cases: float
    passed: np.ndarray  # (n_classes,): of the entries scanned so far
    known: np.ndarray  # (n_classes,): of all the known values
    unknown: np.ndarray  # (n_classes,): of the unknown values


def make_cost_workspace(costs: np.ndarray, min_cases: float) -> CostWorkspace:
    return CostWorkspace(costs, float(min_cases), *np.empty((3, len(costs))))


@step
def leaf_cost(workspace: CostWorkspace, class_weights: np.ndarray) -> float:
    """The least expected cost of `class_weights` (n_classes,). Overwrites `workspace.known`."""
    _expected_costs(workspace.costs, class_weights, workspace.known)
    return min(workspace.known)


@step
def cost_after_test(
    workspace: CostWorkspace,
    entries: Entries,
    class_weights: np.ndarray,
    is_ordered: bool,
    quantile: float,
) -> tuple[float, int, int]:
    """The cost, infinite if no test is allowed, and the codes on either side of its cut.

    The cut is the first that passes `quantile` of the weight or, if that is 0, the cheapest.
    `class_weights` (n_classes,) include unknown values. Overwrites the workspace's scratch.
    """
    costs, _, passed, known, unknown = workspace
    _expected_costs(costs, entries.class_weights, known)
    _expected_costs(costs, class_weights, unknown)
    for predicted in range(len(costs)):
        unknown[predicted] -= known[predicted]
        passed[predicted] = 0.0
    if is_ordered:
        return _cut_cost(workspace, entries, quantile)
    return _levels_cost(workspace, entries), 0, 0


@step
def _cut_cost(
    workspace: CostWorkspace, entries: Entries, quantile: float
) -> tuple[float, int, int]:
    """`cost_after_test` for an ordered column. Overwrites `workspace.passed`."""
    keys, label, weight, _, total = entries
    least = workspace.min_cases - SLACK
    best, low_code, high_code, low, last_code = np.inf, 0, 0, 0.0, 0
    for at in range(len(keys)):
        position, code = keys[at] & POSITION, code_of(keys[at])
        if weight[position] == 0:
            continue
        if code != last_code and low >= max(least, quantile * total) and total - low >= least:
            on_low, on_high = _cheapest_sides(workspace, low / total)
            if on_low + on_high < best - SLACK:
                best, low_code, high_code = on_low + on_high, last_code, code
            if quantile:
                break
        _add_case(workspace.costs[label[position]], weight[position], workspace.passed)
        low, last_code = low + weight[position], code
    return best, low_code, high_code


@step
def _levels_cost(workspace: CostWorkspace, entries: Entries) -> float:
    """The cost of a branch for each level, or infinity. Overwrites `workspace.passed`."""
    keys, label, weight, _, total = entries
    cost, branch, n_heavy = 0.0, 0.0, 0
    for at in range(len(keys)):
        position = keys[at] & POSITION
        _add_case(workspace.costs[label[position]], weight[position], workspace.passed)
        branch += weight[position]
        if branch > 0 and (at + 1 == len(keys) or keys[at + 1] >> HALF != keys[at] >> HALF):
            cost += _cheapest_sides(workspace, branch / total)[0]
            n_heavy, branch = n_heavy + (branch >= workspace.min_cases - SLACK), 0.0
            workspace.passed[:] = 0.0
    return cost if n_heavy >= 2 else np.inf


@step
def _add_case(costs: np.ndarray, weight: float, by_prediction: np.ndarray) -> None:
    """Add a case's `costs` to `by_prediction`. Both are (n_classes,)."""
    for predicted in range(len(costs)):
        by_prediction[predicted] += weight * costs[predicted]


@step
def _expected_costs(costs: np.ndarray, weights: np.ndarray, by_prediction: np.ndarray) -> None:
    """Overwrite `by_prediction` (n_classes,) with `weights @ costs`."""
    by_prediction[:] = 0.0
    for actual in range(len(costs)):
        if weights[actual] > 0:
            _add_case(costs[actual], weights[actual], by_prediction)


@step
def _cheapest_sides(workspace: CostWorkspace, share: float) -> tuple[float, float]:
    """The least cost of the cases passed and of the rest, each with its share of the unknown."""
    _, _, passed, known, unknown = workspace
    on_low = on_high = np.inf
    for each in range(len(passed)):
        on_low = min(on_low, passed[each] + share * unknown[each])
        on_high = min(on_high, known[each] - passed[each] + (1 - share) * unknown[each])
    return on_low, on_high
