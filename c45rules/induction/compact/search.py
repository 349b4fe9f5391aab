"""The moves of the compact method's search, each of which improves a list one class at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from c45rules.induction.compact.constants import (
    FEE_GROWTH,
    OPENING_BITS,
    OPENING_ERRORS,
    SPROUT_PRICE,
)
from c45rules.induction.compact.objective import (
    ConditionBits,
    error_bits,
    exchange_rate,
    theory_bits,
)
from c45rules.induction.compact.pools import Pool, SearchRule, edited, pool_of
from c45rules.induction.compact.rule_list import RuleList
from c45rules.induction.compact.rule_moves import refine, variants_of
from c45rules.induction.compact.subset_moves import CandidateCosts, choose
from c45rules.induction.compact.workspace import make_workspace
from c45rules.induction.constraints import UNLIMITED, Constraints
from c45rules.induction.kernels.bitsets import WORD, weigh
from c45rules.threads import in_threads

SPROUTED_AT_ONCE = 8


@dataclass(frozen=True)
class Search:
    pools: Sequence[Pool]
    tariff: ConditionBits
    weight: float  # of the bits of rules, against the bits of errors
    constraints: Constraints
    n_jobs: int | None

    def length(self, rule_list: RuleList) -> float:
        """What the search minimises. Naming a rare class as the default takes bits too."""
        problem, default = rule_list.problem, rule_list.arrangement.default
        naming = math.log2(problem.class_weights.sum() / (problem.class_weights[default] + 1))
        return (
            self.weight * theory_bits(rule_list.bits) + naming + error_bits(problem, rule_list.loss)
        )

    def room(self, rule_list: RuleList) -> tuple[int, int]:
        """How many more rules and conditions the caps allow."""
        members = rule_list.members
        size = sum(len(member.conditions) for member in members)
        return self.constraints.max_rules - len(members), self.constraints.max_conditions - size

    def opened(self, empty: RuleList) -> RuleList:
        """A first list, in which each group does its best against all the later classes."""
        rate = exchange_rate(empty.problem, OPENING_ERRORS * empty.loss, OPENING_BITS)
        tariff, rule_list = self.tariff._replace(errors_per_bit=self.weight * rate), empty
        for label in rule_list.labels:
            pool = self.pools[label]
            rule_list = self._extend(rule_list, label, tariff, pool, later_are_right=True)
        return rule_list

    def chosen(self, rule_list: RuleList) -> RuleList:
        """Rules added from the pools, removed and swapped. None of them may have been edited."""
        tariff = self._tariff_at(rule_list)
        for label in rule_list.labels:
            rule_list = self._choose(rule_list, label, tariff, UNLIMITED)
        return rule_list

    def with_one_more(self, rule_list: RuleList) -> RuleList:
        """Like `chosen`, but only for the class that gains most by one more rule at most."""
        tariff = self._tariff_at(rule_list)
        trials = [self._choose(rule_list, label, tariff, 1) for label in rule_list.labels]
        return min(rule_list, *trials, key=self.length)

    def extended(self, rule_list: RuleList) -> RuleList:
        """Rules added from the pools."""
        tariff = self._tariff_at(rule_list)
        for label in rule_list.labels:
            rule_list = self._extend(rule_list, label, tariff, self.pools[label])
        return rule_list

    def with_variants(self, rule_list: RuleList) -> RuleList:
        """Variants of the list's own rules added."""
        tariff = self._tariff_at(rule_list, SPROUT_PRICE)
        for label in rule_list.labels:
            if variants := self._variants(rule_list, label, tariff):
                rules, paths = zip(*variants, strict=True)
                pool = pool_of(rules, paths, rule_list.problem, tariff)
                rule_list = self._extend(rule_list, label, tariff, pool)
        return rule_list

    def refined(self, rule_list: RuleList) -> RuleList:
        """Each rule edited in place, and removed if it no longer pays."""
        tariff = self._tariff_at(rule_list)
        for label in rule_list.labels:
            if rule_list.groups[label]:
                rule_list = self._refine(rule_list, label, tariff)
        return rule_list

    def _tariff_at(self, rule_list: RuleList, factor: float = 1.0) -> ConditionBits:
        rate = exchange_rate(rule_list.problem, rule_list.loss, rule_list.bits)
        return self.tariff._replace(errors_per_bit=factor * self.weight * rate)

    def _choose(
        self, rule_list: RuleList, label: int, tariff: ConditionBits, most_added: int
    ) -> RuleList:
        members, pool = rule_list.groups[label], self.pools[label]
        rules_left, conditions_left = self.room(rule_list)
        offered = CandidateCosts(
            pool.bits * tariff.errors_per_bit,
            pool.lengths,
            min(rules_left, most_added) + len(members),
            conditions_left + sum(len(member.conditions) for member in members),
        )
        start = [member.candidate for member in members]
        chosen = choose(pool.covers, rule_list.gains(label), offered, start)
        return rule_list.with_group(label, [pool.member(each) for each in chosen])

    def _extend(
        self,
        rule_list: RuleList,
        label: int,
        tariff: ConditionBits,
        pool: Pool,
        later_are_right: bool = False,
    ) -> RuleList:
        gains = rule_list.gains(label, beside_own=True, later_are_right=later_are_right)
        offered = CandidateCosts(
            pool.bits * tariff.errors_per_bit, pool.lengths, *self.room(rule_list)
        )
        added = map(pool.member, choose(pool.covers, gains, offered, []))
        return rule_list.with_group(label, [*rule_list.groups[label], *added])

    def _variants(
        self, rule_list: RuleList, label: int, tariff: ConditionBits
    ) -> list[tuple[np.ndarray, int]]:
        """Rules that would pay beside those of a group, each with the path of its parent."""
        members, gains, taken = (
            rule_list.groups[label],
            rule_list.gains(label),
            rule_list.unions[label],
        )

        def of_some(first: int) -> list[tuple[np.ndarray, int]]:
            some = members[first : first + SPROUTED_AT_ONCE]
            rules = [member.conditions for member in some]
            workspace = make_workspace(rule_list.problem.codes, gains, tariff, rules)
            return [
                (variant, member.path)
                for member in some
                for variant in variants_of(
                    workspace, member.conditions, taken, self.constraints.max_length
                )
            ]

        # With many classes, each has too little to do for threads to pay.
        n_jobs = self.n_jobs if len(rule_list.labels) <= SPROUTED_AT_ONCE else 1
        parts = in_threads(of_some, range(0, len(members), SPROUTED_AT_ONCE), n_jobs)
        return [variant for part in parts for variant in part]

    def _refine(self, rule_list: RuleList, label: int, tariff: ConditionBits) -> RuleList:
        problem, members, gains = rule_list.problem, rule_list.groups[label], rule_list.gains(label)
        workspace = make_workspace(
            problem.codes, gains, tariff, [each.conditions for each in members]
        )
        earlier, kept = np.zeros(problem.n_words, WORD), []
        conditions_left = self.room(rule_list)[1]
        for member, taken in zip(members, _covered_by_later(members), strict=True):
            taken |= earlier
            conditions_left += len(member.conditions)
            longest = min(self.constraints.max_length, conditions_left)
            member = edited(member, *refine(workspace, member.conditions, taken, longest), tariff)
            good, bad = weigh(gains, member.cover, taken)
            if good - bad > member.bits * tariff.errors_per_bit:
                kept.append(member)
                earlier |= member.cover
                conditions_left -= len(member.conditions)
        return rule_list.with_group(label, kept)


def _covered_by_later(members: Sequence[SearchRule]) -> np.ndarray:
    later = np.zeros((len(members), len(members[0].cover)), WORD)
    for at in reversed(range(len(members) - 1)):
        np.bitwise_or(later[at + 1], members[at + 1].cover, out=later[at])
    return later


def first_list(search: Search, empty: RuleList) -> RuleList:
    """The best list from the pools. If it breaks a cap, it is squeezed and then filled again."""
    constraints = search.constraints._replace(max_rules=UNLIMITED, max_conditions=UNLIMITED)
    free = replace(search, constraints=constraints)
    rule_list = free.chosen(free.opened(empty))
    if min(search.room(rule_list)) >= 0:
        return rule_list
    rule_list = _squeezed(search, free, rule_list)
    while (fuller := search.with_one_more(rule_list)) is not rule_list:
        rule_list = fuller
    return rule_list


def _squeezed(search: Search, free: Search, rule_list: RuleList) -> RuleList:
    """Charge a rising fee for whatever is over its cap, so that short, broad rules take over."""
    fees = np.zeros(2)
    while (is_over := np.array(search.room(rule_list)) < 0).any():
        fees[is_over] = (fees[is_over] + 1) * FEE_GROWTH
        pools = [
            pool._replace(bits=pool.bits + fees[0] + fees[1] * pool.lengths) for pool in free.pools
        ]
        rule_list = replace(free, pools=pools).chosen(rule_list)
    for label in rule_list.labels:
        without_fees = [
            free.pools[label].member(each.candidate) for each in rule_list.groups[label]
        ]
        rule_list = rule_list.with_group(label, without_fees)
    return rule_list
