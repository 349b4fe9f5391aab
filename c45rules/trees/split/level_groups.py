"""Grouping a category's levels, by repeatedly merging the pair that loses least gain."""

from functools import cache
from typing import NamedTuple

import numpy as np

from c45rules.jit import step
from c45rules.trees.grow.node_data import SLACK, Entries
from c45rules.trees.split.criterion import Sizes
from c45rules.trees.split.impurity import NO_GAIN, Score, information_of, n_lg_n, split_information
from c45rules.trees.split.level_order import Ranking, sort_by_score, weigh_levels

# Merging takes up to the cube of the levels at a node. With more, they are just split in two.
MOST_MERGED = 128


class Groups(NamedTuple):
    """Scratch for `group_levels`. A group has the number of one of its levels."""

    weights: np.ndarray  # (size, n_classes), where size is the most levels that are merged
    total: np.ndarray  # (size,)
    information: np.ndarray  # (size,)
    loss: np.ndarray  # (size, size): of gain, if two groups are merged
    alive: np.ndarray  # (size,): the groups; with two classes, in order of their shares
    group_of: np.ndarray  # (size,): by level
    best_group_of: np.ndarray  # (size,): by level
    bits: np.ndarray  # (MOST_MERGED + 1,) * 2: to describe a grouping, by levels and groups
    reach: int  # how far apart in `alive` the best pair can be: with two classes, it is neighbours


def make_groups(sizes: Sizes) -> Groups:
    size = min(sizes.most_levels, MOST_MERGED)
    total, information = np.empty((2, size))
    alive, group_of, best_group_of = np.empty((3, size), np.int64)
    weights, loss = np.empty((size, sizes.n_classes)), np.empty((size, size))
    bits, reach = _lg_stirling(), 1 if sizes.n_classes == 2 else size
    return Groups(weights, total, information, loss, alive, group_of, best_group_of, bits, reach)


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
    alive, known, all_bits = groups.alive, entries.total, groups.bits[n_levels]
    weigh_levels(entries, n_levels, ranking, groups.weights)
    gain = information_of(known, entries.class_weights)
    for level in range(n_levels):
        groups.information[level] = information_of(ranking.weight[level], groups.weights[level])
        gain -= groups.information[level]
    best, best_ratio = Score(NO_GAIN, 0.0, 0, 0, 0.0), 0.0
    if n_levels <= most_branches:
        best = _ungrouped_score(ranking.weight[:n_levels], gain, known, total, min_cases, groups)
        best_ratio = max(best.gain / best.information, 0.0)
    # Merging loses gain, and bits are fewest at the first or last stage, so most noise ends here.
    most_groups = int(min(most_branches, n_levels - 1))
    if gain <= min(all_bits[2], all_bits[most_groups]):
        return best
    n_groups, branch_terms = _first_groups(n_levels, ranking, groups), 0.0
    for at in range(n_groups):
        branch_terms += n_lg_n(groups.total[alive[at]])
        for other in range(at + 1, min(at + groups.reach + 1, n_groups)):
            _set_merge_loss(groups, alive[at], alive[other])

    while n_groups >= 2 and gain > min(all_bits[2], all_bits[min(n_groups, most_groups)]):
        n_heavy = 0
        for at in range(n_groups):
            n_heavy += groups.total[alive[at]] >= min_cases - SLACK
        bits, information = all_bits[n_groups], split_information(total, known, branch_terms)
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
        branches[level] = n_branches
        n_branches += groups.best_group_of[level] == level
    for level in range(n_levels):
        branches[level] = branches[groups.best_group_of[level]]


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
def _first_groups(n_levels: int, ranking: Ranking, groups: Groups) -> int:
    """Merge the weighed levels in `groups` that have the same class shares. Count the groups."""
    weights, n_groups = groups.weights, 0
    for level in range(n_levels):
        # Rounded, so that levels with the same share stay in their own order.
        share = np.floor(weights[level, 0] / ranking.weight[level] * 2**36 + 0.5)
        ranking.score[level] = share * MOST_MERGED * (groups.reach == 1) + level
    sort_by_score(ranking.level_at[:n_levels], ranking.score)
    for level in ranking.level_at[:n_levels]:
        groups.total[level], group = ranking.weight[level], level
        for at in range(max(n_groups - groups.reach, 0), n_groups):
            if _are_alike(groups, groups.alive[at], level):
                group = groups.alive[at]
                _add_weights(groups, group, level)
                break
        groups.group_of[level] = group
        if group == level:
            groups.alive[n_groups] = level
            n_groups += 1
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
    """Add the weights and information of `merged` to those of `kept`, in `groups`."""
    groups.information[kept] += groups.information[merged]
    groups.total[kept] += groups.total[merged]
    for each in range(groups.weights.shape[1]):
        groups.weights[kept, each] += groups.weights[merged, each]


@step
def _set_merge_loss(groups: Groups, one: int, other: int) -> None:
    """Write to `groups.loss` the gain that merging two groups would lose."""
    information = n_lg_n(groups.total[one] + groups.total[other])
    for each in range(groups.weights.shape[1]):
        information -= n_lg_n(groups.weights[one, each] + groups.weights[other, each])
    information -= groups.information[one] + groups.information[other]
    groups.loss[one, other] = groups.loss[other, one] = information


@step
def _best_merge(groups: Groups, n_groups: int) -> tuple[int, int]:
    """The first pair of groups whose merge loses least gain."""
    alive, least, best = groups.alive, np.inf, (groups.alive[0], groups.alive[1])
    for at in range(n_groups):
        one, losses = alive[at], groups.loss[alive[at]]
        for other in alive[at + 1 : min(at + groups.reach + 1, n_groups)]:
            if losses[other] <= least + SLACK:
                pair = min(one, other), max(one, other)
                if losses[other] < least - SLACK or pair < best:
                    best, least = pair, losses[other]
    return best


@step
def _merge(groups: Groups, kept: int, merged: int, n_groups: int, n_levels: int) -> None:
    """Merge `merged` into `kept` in `groups`, and update the losses of `kept`."""
    groups.information[kept] += groups.loss[kept, merged]
    _add_weights(groups, kept, merged)
    for level in range(n_levels):
        if groups.group_of[level] == merged:
            groups.group_of[level] = kept
    alive, n_left, place = groups.alive, 0, 0
    for group in alive[:n_groups]:
        alive[n_left], place = group, n_left if group == kept else place
        n_left += group != merged
    for at in range(max(place - groups.reach, 0), min(place + groups.reach + 1, n_left)):
        if at != place:
            _set_merge_loss(groups, alive[at], kept)
