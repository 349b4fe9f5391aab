"""What the errors cost that are left after one test, when each branch takes its cheapest class."""

from typing import NamedTuple

import numpy as np

from c45rules.jit import step
from c45rules.trees.grow.node_data import HALF, POSITION, SLACK, Entries, code_of


class Stakes(NamedTuple):
    """The costs, and room for what some cases would cost under each prediction."""

    costs: np.ndarray  # by actual and predicted class
    min_cases: float
    passed: np.ndarray
    known: np.ndarray
    unknown: np.ndarray


def make_stakes(costs: np.ndarray, min_cases: float) -> Stakes:
    return Stakes(costs, max(float(min_cases), 2 * SLACK), *np.empty((3, len(costs))))


@step
def leaf_cost(stakes: Stakes, class_weights: np.ndarray) -> float:
    _expect(stakes.costs, class_weights, stakes.known)
    least = np.inf
    for predicted in range(len(class_weights)):
        least = min(least, stakes.known[predicted])
    return least


@step
def price_test(
    stakes: Stakes, entries: Entries, class_weights: np.ndarray, is_ordered: bool, quantile: float
) -> tuple[float, int, int]:
    """The cost, infinite if no test is allowed, and the codes on either side of its cut.

    The cut is the first that passes `quantile` of the weight or, if that is 0, the cheapest.
    """
    costs, _, passed, known, unknown = stakes
    _expect(costs, entries.class_weights, known)
    _expect(costs, class_weights, unknown)
    for predicted in range(len(costs)):
        unknown[predicted] -= known[predicted]
        passed[predicted] = 0.0
    if is_ordered:
        return _price_cut(stakes, entries, quantile)
    return _price_levels(stakes, entries), 0, 0


@step
def _price_cut(stakes: Stakes, entries: Entries, quantile: float) -> tuple[float, int, int]:
    keys, label, weight, _, total = entries
    least = stakes.min_cases - SLACK
    best, low_code, high_code, low, last_code = np.inf, 0, 0, 0.0, 0
    for at in range(len(keys)):
        position, code = keys[at] & POSITION, code_of(keys[at])
        if weight[position] == 0:
            continue
        if code != last_code and low >= max(least, quantile * total) and total - low >= least:
            on_low, on_high = _cheapest_sides(stakes, low / total)
            if on_low + on_high < best - SLACK:
                best, low_code, high_code = on_low + on_high, last_code, code
            if quantile:
                break
        _pass(stakes, label[position], weight[position])
        low, last_code = low + weight[position], code
    return best, low_code, high_code


@step
def _price_levels(stakes: Stakes, entries: Entries) -> float:
    keys, label, weight, _, total = entries
    cost, branch, n_heavy = 0.0, 0.0, 0
    for at in range(len(keys)):
        position = keys[at] & POSITION
        _pass(stakes, label[position], weight[position])
        branch += weight[position]
        if branch > 0 and (at + 1 == len(keys) or keys[at + 1] >> HALF != keys[at] >> HALF):
            cost += _cheapest_sides(stakes, branch / total)[0]
            n_heavy, branch = n_heavy + (branch >= stakes.min_cases - SLACK), 0.0
            for predicted in range(len(stakes.passed)):
                stakes.passed[predicted] = 0.0
    return cost if n_heavy >= 2 else np.inf


@step
def _pass(stakes: Stakes, actual: int, weight: float) -> None:
    for predicted in range(len(stakes.passed)):
        stakes.passed[predicted] += weight * stakes.costs[actual, predicted]


@step
def _expect(costs: np.ndarray, class_weights: np.ndarray, by_prediction: np.ndarray) -> None:
    for predicted in range(len(costs)):
        by_prediction[predicted] = 0.0
    for actual in range(len(costs)):
        if class_weights[actual] > 0:
            for predicted in range(len(costs)):
                by_prediction[predicted] += class_weights[actual] * costs[actual, predicted]


@step
def _cheapest_sides(stakes: Stakes, share: float) -> tuple[float, float]:
    """The least cost of the cases passed and of the rest, each with its share of the unknown."""
    _, _, passed, known, unknown = stakes
    on_low = on_high = np.inf
    for each in range(len(passed)):
        on_low = min(on_low, passed[each] + share * unknown[each])
        on_high = min(on_high, known[each] - passed[each] + (1 - share) * unknown[each])
    return on_low, on_high
