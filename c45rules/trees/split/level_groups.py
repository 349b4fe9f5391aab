"""Grouping a category's levels, by repeatedly merging the pair that loses least gain."""

from functools import cache
from typing import NamedTuple

import numpy as np

from c45rules.jit import step
from c45rules.trees.grow.node_data import SLACK, Entries
from c45rules.trees.split.criterion import Sizes
from c45rules.trees.split.impurity import NO_GAIN, Score, n_lg_n, split_information
from c45rules.trees.split.level_order import Ranking, weigh_levels

# Merging takes time in the cube of the levels at a node. With more, they are just split in two.
MOST_MERGED = 128


class Groups(NamedTuple):
    """Scratch for `group_levels`. A group has the number of its first level."""

    weights: np.ndarray  # (size, n_classes), where size is the most levels that are merged
    total: np.ndarray  # (size,)
    information: np.ndarray  # (size,)
    loss: np.ndarray  # (size, size): of gain, if a group is merged with a later one
    alive: np.ndarray  # (size,): the groups, in rising order
    group_of: np.ndarray  # (size,): by level
    best_group_of: np.ndarray  # (size,): by level
    bits: np.ndarray  # (MOST_MERGED + 1,) * 2: to describe a grouping, by levels and groups


def make_groups(sizes: Sizes) -> Groups:
    size = min(sizes.most_levels, MOST_MERGED)
    total, information = np.empty((2, size))
    alive, group_of, best_group_of = np.empty((3, size), np.int64)
    weights, loss = np.empty((size, sizes.n_classes)), np.empty((size, size))
    return Groups(weights, total, information, loss, alive, group_of, best_group_of, _lg_stirling())


@cache
def _lg_stirling() -> np.ndarray:
    bits = np.full((MOST_MERGED + 1,) * 2, -np.inf)
    bits[0, 0] = 0
    lg_groups = np.log2(np.arange(1, MOST_MERGED + 1))
    for n_levels in range(1, MOST_MERGED + 1):
        before = bits[n_levels - 1]
        bits[n_levels, 1:] = np.logaddexp2(before[1:] + lg_groups, before[:-1])
    return bits


@step
def group_levels(
    entries: Entries,
    n_levels: int,
    ranking: Ranking,
    total: float,
    min_cases: float,
    most_branches: float,
    groups: Groups,
) -> Score:
    """The grouping of the found levels with the best gain ratio, net of the bits that it takes.

    Overwrites `groups`. The score's `low` is the number of groups, and `groups.best_group_of` holds
    each level's group.
    """
    n_groups = _first_groups(entries, n_levels, ranking, groups)
    alive, known = groups.alive, entries.total
    gain = n_lg_n(known)
    for each in range(len(entries.class_weights)):
        gain -= n_lg_n(entries.class_weights[each])
    branch_terms = 0.0
    for at in range(n_groups):
        gain -= groups.information[alive[at]]
        branch_terms += n_lg_n(groups.total[alive[at]])
    best, best_ratio = Score(NO_GAIN, 0.0, 0, 0, 0.0), 0.0
    if n_levels <= most_branches:
        best = _ungrouped_score(ranking.weight[:n_levels], gain, known, total, min_cases, groups)
        best_ratio = max(best.gain / best.information, 0.0)
    # Merging loses gain, and bits are fewest at the first or last stage, so most noise ends here.
    if gain <= min(groups.bits[n_levels, 2], groups.bits[n_levels, min(n_groups, n_levels - 1)]):
        n_groups = 0
    for at in range(n_groups):
        for other in range(at):
            _set_merge_loss(groups, alive[other], alive[at])

    while n_groups >= 2:
        n_heavy = 0
        for at in range(n_groups):
            n_heavy += groups.total[alive[at]] >= min_cases - SLACK
        bits = groups.bits[n_levels, n_groups]
        information = split_information(total, known, branch_terms)
        ratio = (gain - bits) / total / information
        if n_heavy >= 2 and n_groups <= most_branches and ratio > best_ratio + SLACK:
            best, best_ratio = Score(gain / total, information, n_groups, 0, bits), ratio
            for level in range(n_levels):
                groups.best_group_of[level] = groups.group_of[level]
        kept, merged = _best_merge(groups, n_groups)
        gain -= groups.loss[kept, merged]
        branch_terms -= n_lg_n(groups.total[kept]) + n_lg_n(groups.total[merged])
        _merge(groups, kept, merged, n_groups, n_levels)
        branch_terms += n_lg_n(groups.total[kept])
        n_groups -= 1
    return best


@step
def route_by_group(n_levels: int, groups: Groups, branches: np.ndarray) -> None:
    """Overwrite `branches` (n_levels or more,) with each level's branch in the best grouping."""
    n_branches = 0
    for level in range(n_levels):
        group = groups.best_group_of[level]
        branches[level] = n_branches if group == level else branches[group]
        n_branches += group == level


@step
def _ungrouped_score(
    weights: np.ndarray, gain: float, known: float, total: float, min_cases: float, groups: Groups
) -> Score:
    """The score of a branch for each level, which takes no bits to describe.

    `weights` is (n_levels,). Overwrites `groups.best_group_of`.
    """
    branch_terms, n_heavy = 0.0, 0
    for level in range(len(weights)):
        branch_terms += n_lg_n(weights[level])
        n_heavy += weights[level] >= min_cases - SLACK
        groups.best_group_of[level] = level
    if n_heavy < 2:
        return Score(NO_GAIN, 1.0, 0, 0, 0.0)
    return Score(gain / total, split_information(total, known, branch_terms), len(weights), 0, 0.0)


@step
def _first_groups(entries: Entries, n_levels: int, ranking: Ranking, groups: Groups) -> int:
    """Overwrite `groups` with one for each distinct set of class proportions, and count them."""
    weights, n_groups = groups.weights, 0
    weigh_levels(entries, n_levels, ranking, weights)
    for level in range(n_levels):
        groups.total[level], group = ranking.weight[level], level
        for at in range(n_groups):
            if _are_alike(groups, groups.alive[at], level):
                group = groups.alive[at]
                _add_weights(groups, group, level)
                break
        groups.group_of[level] = group
        if group == level:
            groups.alive[n_groups] = level
            n_groups += 1
    for at in range(n_groups):
        group = groups.alive[at]
        groups.information[group] = n_lg_n(groups.total[group])
        for each in range(weights.shape[1]):
            groups.information[group] -= n_lg_n(weights[group, each])
    return n_groups


@step
def _are_alike(groups: Groups, one: int, other: int) -> bool:
    """Whether two groups have the same class proportions."""
    for each in range(groups.weights.shape[1]):
        share = groups.weights[one, each] / groups.total[one]
        if abs(share * groups.total[other] - groups.weights[other, each]) > SLACK:
            return False
    return True


@step
def _add_weights(groups: Groups, kept: int, merged: int) -> None:
    """Add the weights of `merged` to those of `kept`, in `groups`."""
    groups.total[kept] += groups.total[merged]
    for each in range(groups.weights.shape[1]):
        groups.weights[kept, each] += groups.weights[merged, each]


@step
def _set_merge_loss(groups: Groups, first: int, later: int) -> None:
    """Write to `groups.loss` the gain that merging two groups would lose."""
    information = n_lg_n(groups.total[first] + groups.total[later])
    for each in range(groups.weights.shape[1]):
        information -= n_lg_n(groups.weights[first, each] + groups.weights[later, each])
    groups.loss[first, later] = information - groups.information[first] - groups.information[later]


@step
def _best_merge(groups: Groups, n_groups: int) -> tuple[int, int]:
    """The first pair of groups whose merge loses least gain."""
    alive, least = groups.alive, np.inf
    kept, merged = alive[0], alive[1]
    for at in range(n_groups):
        losses = groups.loss[alive[at]]
        for other in range(at + 1, n_groups):
            if losses[alive[other]] < least:
                kept, merged, least = alive[at], alive[other], losses[alive[other]] - SLACK
    return kept, merged


@step
def _merge(groups: Groups, kept: int, merged: int, n_groups: int, n_levels: int) -> None:
    """Merge `merged` into `kept` in `groups`, and update the losses of `kept`."""
    groups.information[kept] += groups.information[merged] + groups.loss[kept, merged]
    _add_weights(groups, kept, merged)
    for level in range(n_levels):
        if groups.group_of[level] == merged:
            groups.group_of[level] = kept
    for at in range(n_groups - 1):
        group = groups.alive[at] = groups.alive[at + (groups.alive[at] >= merged)]
        if group != kept:
            _set_merge_loss(groups, min(group, kept), max(group, kept))
