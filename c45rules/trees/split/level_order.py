"""Putting a category's levels in an order, so that a cut divides them into two good sets.

With two classes the best of all divisions is a cut in the order of the classes' shares. With more,
the levels are ordered along the first principal component of those shares (Coppersmith, Hong and
Hosking's method), in time that grows with the entries, not with levels times classes.
"""

from typing import NamedTuple

import numpy as np

from c45rules.jit import step
from c45rules.trees.grow.node_data import HALF, KEY, POSITION, Entries, code_of

POWER_ITERATIONS = 4


class Ranking(NamedTuple):
    """Scratch for `rank_levels`. Levels are numbered as they occur at the node."""

    first_entry: np.ndarray  # (most_levels + 1,): by level
    weight: np.ndarray  # (most_levels + 1,): by level
    score: np.ndarray  # (most_levels + 1,): by level
    level_at: np.ndarray  # (most_levels + 1,): by rank
    axis: np.ndarray  # (n_classes,)
    keys: np.ndarray  # (n_cases,)


def make_ranking(n_cases: int, most_levels: int, n_classes: int) -> Ranking:
    first_entry, level_at = np.empty((2, most_levels + 1), np.int64)
    weight, score = np.empty((2, most_levels + 1))
    axis, keys = np.empty(n_classes), np.empty(n_cases, KEY)
    return Ranking(first_entry, weight, score, level_at, axis, keys)


@step
def find_levels(entries: Entries, ranking: Ranking) -> int:
    """Count the levels that occur. Overwrites `ranking.first_entry` and `ranking.weight`."""
    keys = entries.keys
    n_levels = 0
    for at in range(len(keys)):
        if at == 0 or keys[at] >> HALF != keys[at - 1] >> HALF:
            ranking.first_entry[n_levels] = at
            ranking.weight[n_levels] = 0.0
            n_levels += 1
        ranking.weight[n_levels - 1] += entries.weight[keys[at] & POSITION]
    ranking.first_entry[n_levels] = len(keys)
    return n_levels


@step
def weigh_levels(entries: Entries, n_levels: int, ranking: Ranking, weights: np.ndarray) -> None:
    """Overwrite `weights` (n_levels or more, n_classes) with those of the levels found."""
    weights[:n_levels] = 0.0
    for level in range(n_levels):
        for at in range(ranking.first_entry[level], ranking.first_entry[level + 1]):
            position = entries.keys[at] & POSITION
            weights[level, entries.label[position]] += entries.weight[position]


@step
def rank_levels(entries: Entries, n_levels: int, ranking: Ranking) -> Entries:
    """The entries with each level's rank as its code. Overwrites `ranking` after `find_levels`."""
    _score_levels(entries, n_levels, ranking)
    sort_by_score(ranking.level_at[:n_levels], ranking.score)
    n_keys = 0
    for rank in range(n_levels):
        level = ranking.level_at[rank]
        for at in range(ranking.first_entry[level], ranking.first_entry[level + 1]):
            ranking.keys[n_keys] = (rank + 1) << HALF | entries.keys[at] & POSITION
            n_keys += 1
    return Entries(
        ranking.keys[:n_keys], entries.label, entries.weight, entries.class_weights, entries.total
    )


@step
def route_by_rank(n_levels: int, last_low: int, ranking: Ranking, branches: np.ndarray) -> None:
    """Overwrite `branches` (n_levels or more,) with the cut after the ranked entry `last_low`.

    The first level always takes the first branch.
    """
    last_rank = code_of(ranking.keys[last_low])
    for rank in range(n_levels):
        branches[ranking.level_at[rank]] = rank > last_rank
    flip = branches[0]
    for level in range(n_levels):
        branches[level] ^= flip


@step
def _score_levels(entries: Entries, n_levels: int, ranking: Ranking) -> None:
    """Project each level's class shares on an axis. Overwrites `ranking.score` and `.axis`."""
    keys, label, weight, known, total = entries
    axis, first_entry = ranking.axis, ranking.first_entry
    n_classes = 0
    for each in range(len(known)):
        # Unequal, so that the start is not at right angles to the component among equal classes.
        axis[each] = known[each] / total + 1 / (each + 2)
        n_classes += known[each] > 0
    n_iterations = POWER_ITERATIONS if n_classes > 2 and n_levels > 2 else 0
    if n_classes == 2:
        for each in range(len(known)):
            axis[each] = each
    for iteration in range(n_iterations + 1):
        mean = 0.0
        for each in range(len(known)):
            mean += axis[each] * known[each] / total
        for level in range(n_levels):
            score = 0.0
            for at in range(first_entry[level], first_entry[level + 1]):
                score += axis[label[keys[at] & POSITION]] * weight[keys[at] & POSITION]
            ranking.score[level] = score / ranking.weight[level] - mean
        if iteration == n_iterations:
            return
        axis[:] = 0.0
        for level in range(n_levels):
            for at in range(first_entry[level], first_entry[level + 1]):
                share = weight[keys[at] & POSITION] / total
                axis[label[keys[at] & POSITION]] += ranking.score[level] * share


@step
def sort_by_score(order: np.ndarray, score: np.ndarray) -> None:
    """Overwrite `order` (n_levels,) with the argsort of `score` (n_levels or more,).

    Shell's sort allocates nothing, and is quickest for the usual handful of levels.
    """
    stride = 1
    while stride < len(order) // 3:
        stride = 3 * stride + 1
    for at in range(len(order)):
        order[at] = at
    while stride:
        for at in range(stride, len(order)):
            moving, hole = order[at], at
            while hole >= stride and score[order[hole - stride]] > score[moving]:
                order[hole] = order[hole - stride]
                hole -= stride
            order[hole] = moving
        stride //= 3
