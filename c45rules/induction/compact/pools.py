"""The compact method's pools of candidate rules, one for each class."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from c45rules.induction.compact.constants import IMPURITY_PENALTY, POOL_SIZE
from c45rules.induction.compact.description_length import ConditionBits, rules_bits
from c45rules.induction.draft import Origins
from c45rules.induction.kernels.conditions import NONE
from c45rules.induction.kernels.coverage import find_covers
from c45rules.induction.problem import Problem
from c45rules.threads import in_threads

ALL_POOLS_WORDS = 1 << 26


class SearchRule(NamedTuple):
    """A rule of the list that is being searched."""

    conditions: np.ndarray
    bits: float
    cover: np.ndarray
    path: int
    candidate: int  # its place in the pool, or NONE once it has been edited


class Pool(NamedTuple):
    conditions: np.ndarray
    rules: np.ndarray  # indices of conditions, padded with NONE
    lengths: np.ndarray
    bits: np.ndarray
    covers: np.ndarray
    paths: np.ndarray

    def member(self, candidate: int) -> SearchRule:
        conditions = self.conditions[self.rules[candidate, : self.lengths[candidate]]]
        cover = self.covers[:, candidate].copy()
        return SearchRule(conditions, self.bits[candidate], cover, self.paths[candidate], candidate)


def make_pools(
    problem: Problem, origins: Origins, prices: ConditionBits, effort: float, n_jobs: int | None
) -> list[Pool]:
    """For each class, the most promising of its generalised paths."""
    most = min(POOL_SIZE * max(effort, 1), ALL_POOLS_WORDS / problem.n_words / problem.n_classes)
    paths, generalised = origins
    bits = rules_bits(prices, paths.conditions, generalised.kept)
    right, rate = generalised.right, generalised.rate
    is_usable = (generalised.kept[:, 0] != NONE) & (right > 0)
    promise = right / bits / (1 + IMPURITY_PENALTY * rate)

    def pool_for(label: int) -> Pool:
        own = np.flatnonzero(is_usable & (paths.label == label))
        # Of rules that cover the same rows, the cheapest stays.
        own = own[np.argsort(bits[own], kind="stable")]
        own = own[np.unique(generalised.cover_hash[own], return_index=True)[1]]
        own = own[np.argsort(-promise[own], kind="stable")[: int(most)]]
        # Ties in the search go to the first, so the most reliable come first.
        own = own[np.argsort(rate[own], kind="stable")]
        return _pool(paths.conditions, generalised.kept[own], bits[own], own, problem)

    return in_threads(pool_for, range(problem.n_classes), n_jobs)


def pool_of(
    rules: Sequence[np.ndarray], paths: Sequence[int], problem: Problem, prices: ConditionBits
) -> Pool:
    """A pool of the given rules, each with the path that it came from."""
    conditions, lengths = np.concatenate(rules), np.array([len(rule) for rule in rules])
    indices = np.full((len(rules), lengths.max()), NONE, np.int32)
    indices[np.arange(lengths.max()) < lengths[:, None]] = np.arange(len(conditions))
    bits = rules_bits(prices, conditions, indices)
    return _pool(conditions, indices, bits, np.array(paths), problem)


def edited(
    member: SearchRule, rule: np.ndarray, cover: np.ndarray, prices: ConditionBits
) -> SearchRule:
    if rule.tobytes() == member.conditions.tobytes():
        return member
    bits = rules_bits(prices, rule, np.arange(len(rule), dtype=np.int32)[None])[0]
    return SearchRule(rule, bits, cover, member.path, NONE)


def _pool(
    conditions: np.ndarray, rules: np.ndarray, bits: np.ndarray, paths: np.ndarray, problem: Problem
) -> Pool:
    covers = find_covers(conditions, rules, problem.codes)
    return Pool(conditions, rules, (rules != NONE).sum(axis=1), bits, covers, paths)
