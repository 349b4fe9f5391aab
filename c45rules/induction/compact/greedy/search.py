"""The moves of the compact method's search, each of which improves a list one class at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from c45rules.induction.compact import description_length
from c45rules.induction.compact.constants import FULL_PRICE_BITS, OPENING_ERRORS, VARIANT_PRICE
from c45rules.induction.compact.description_length import ConditionBits, error_bits, exchange_rate
from c45rules.induction.compact.greedy.rule_list import ClassOrder, RuleList
from c45rules.induction.compact.greedy.rule_moves import make_workspace, refine, variants_of
from c45rules.induction.compact.greedy.subset_moves import choose
from c45rules.induction.compact.pools import Pool, edited, pool_of
from c45rules.induction.constraints.limits import UNLIMITED, Constraints
from c45rules.induction.kernels.bitsets import WORD, weigh
from c45rules.induction.problem import Problem
from c45rules.threads import in_threads

VARIED_AT_ONCE = 8


@dataclass(frozen=True)
class Search:
    pools: Sequence[Pool]
    prices: ConditionBits
    weight: float  # of the bits of rules, against the bits of errors
    constraints: Constraints
    n_jobs: int | None

    def length(self, rule_list: RuleList) -> float:
        """What the search minimises. Naming a rare class as the default takes bits too."""
        problem, default = rule_list.problem, rule_list.class_order.default
        naming = math.log2(problem.class_weights.sum() / (problem.class_weights[default] + 1))
        return (
            self.weight * description_length.theory_bits(rule_list.bits)
            + naming
            + error_bits(problem, rule_list.loss)
        )

    def room(self, rule_list: RuleList) -> tuple[int, int]:
        """How many more rules and conditions the caps allow."""
        members = rule_list.members
        size = sum(len(member.conditions) for member in members)
        return self.constraints.max_rules - len(members), self.constraints.max_conditions - size

    def opened(self, empty: RuleList) -> RuleList:
        """A first list, in which each group does its best against all the later classes."""
        rate = exchange_rate(empty.problem, OPENING_ERRORS * empty.loss, FULL_PRICE_BITS)
        rate, rule_list = self.weight * rate, empty
        for label in empty.labels:
            rule_list = self._extend(rule_list, label, rate, self.pools[label], is_opening=True)
        return rule_list

    def chosen(self, rule_list: RuleList) -> RuleList:
        """Rules added from the pools, removed and swapped. None of them may have been edited."""
        rate = self._prices_at(rule_list).errors_per_bit
        for label in rule_list.labels:
            rule_list = self._choose(rule_list, label, rate, UNLIMITED)
        return rule_list

    def with_one_more(self, rule_list: RuleList) -> RuleList:
        """Like `chosen`, but only for the class that gains most by one more rule at most."""
        rate = self._prices_at(rule_list).errors_per_bit
        trials = [self._choose(rule_list, label, rate, 1) for label in rule_list.labels]
        return min(rule_list, *trials, key=self.length)

    def extended(self, rule_list: RuleList) -> RuleList:
        """Rules added from the pools."""
        rate = self._prices_at(rule_list).errors_per_bit
        for label in rule_list.labels:
            rule_list = self._extend(rule_list, label, rate, self.pools[label])
        return rule_list

    def with_variants(self, rule_list: RuleList) -> RuleList:
        """Variants of the list's own rules added."""
        prices = self._prices_at(rule_list, VARIANT_PRICE)
        for label in rule_list.labels:
            if variants := self._variants(rule_list, label, prices):
                rules, paths = zip(*variants, strict=True)
                pool = pool_of(rules, paths, rule_list.problem, prices)
                rule_list = self._extend(rule_list, label, prices.errors_per_bit, pool)
        return rule_list

    def refined(self, rule_list: RuleList) -> RuleList:
        """Each rule edited in place, and removed if it no longer pays."""
        prices = self._prices_at(rule_list)
        for label in rule_list.labels:
            if rule_list.groups[label]:
                rule_list = self._refine(rule_list, label, prices)
        return rule_list

    def grown(self, rule_list: RuleList, rounds: float) -> RuleList:
        """Variants added and all rules refined, in turn, until no variant pays."""
        for _ in range(round(rounds)):
            with_variants = self.with_variants(rule_list)
            if len(with_variants.members) == len(rule_list.members):
                break
            rule_list = self.refined(with_variants)
        return rule_list

    def _prices_at(self, rule_list: RuleList, factor: float = 1.0) -> ConditionBits:
        rate = exchange_rate(rule_list.problem, rule_list.loss, rule_list.bits)
        return self.prices._replace(errors_per_bit=factor * self.weight * rate)

    def _choose(self, rule_list: RuleList, label: int, rate: float, most_added: int) -> RuleList:
        members = rule_list.groups[label]
        rules_left, conditions_left = self.room(rule_list.with_group(label, ()))
        room = min(rules_left, len(members) + most_added), conditions_left
        chosen = choose(self.pools[label], rule_list.gains(label), rate, room, members)
        return rule_list.with_group(label, chosen)

    def _extend(
        self, rule_list: RuleList, label: int, rate: float, pool: Pool, is_opening: bool = False
    ) -> RuleList:
        gains = rule_list.gains(label, beside_own=True, later_are_right=is_opening)
        added = choose(pool, gains, rate, self.room(rule_list), ())
        return rule_list.with_group(label, [*rule_list.groups[label], *added])

    def _variants(
        self, rule_list: RuleList, label: int, prices: ConditionBits
    ) -> list[tuple[np.ndarray, int]]:
        """Rules that would pay beside those of a group, each with the path of its parent."""
        members, taken = rule_list.groups[label], rule_list.unions[label]
        gains, longest = rule_list.gains(label), self.constraints.max_length

        def of_some(first: int) -> list[tuple[np.ndarray, int]]:
            some = members[first : first + VARIED_AT_ONCE]
            rules = [member.conditions for member in some]
            workspace = make_workspace(rule_list.problem.codes, gains, prices, rules)
            return [
                (variant, member.path)
                for member in some
                for variant in variants_of(workspace, member.conditions, taken, longest)
            ]

        # With many classes, each has too little to do for threads to pay.
        n_jobs = self.n_jobs if len(rule_list.labels) <= VARIED_AT_ONCE else 1
        parts = in_threads(of_some, range(0, len(members), VARIED_AT_ONCE), n_jobs)
        return [variant for part in parts for variant in part]

    def _refine(self, rule_list: RuleList, label: int, prices: ConditionBits) -> RuleList:
        problem, members, gains = rule_list.problem, rule_list.groups[label], rule_list.gains(label)
        workspace = make_workspace(
            problem.codes, gains, prices, [each.conditions for each in members]
        )
        earlier, kept = np.zeros(problem.n_words, WORD), []
        conditions_left = self.room(rule_list)[1]
        # For each rule, the rows that those after it cover.
        later = np.bitwise_or.accumulate([earlier, *(each.cover for each in members[:0:-1])])[::-1]
        for member, taken in zip(members, later, strict=True):
            taken |= earlier
            conditions_left += len(member.conditions)
            longest = min(self.constraints.max_length, conditions_left)
            member = edited(member, *refine(workspace, member.conditions, taken, longest), prices)
            good, bad = weigh(gains, member.cover, taken)
            if good - bad > member.bits * prices.errors_per_bit:
                kept.append(member)
                earlier |= member.cover
                conditions_left -= len(member.conditions)
        return rule_list.with_group(label, kept)


def greedy_list(search: Search, problem: Problem) -> RuleList:
    """The best list from the pools, in any order of the classes, with its rules refined."""
    starts = [RuleList.empty(problem, each) for each in _class_orders(problem, search.constraints)]
    lists = in_threads(lambda empty: _first_list(search, empty), starts, search.n_jobs)
    return search.refined(search.extended(search.refined(min(lists, key=search.length))))


def _class_orders(problem: Problem, constraints: Constraints) -> list[ClassOrder]:
    """Light classes first, and heavy ones first. With two, also each as exceptions to the other."""
    by_weight = np.argsort(problem.class_weights * problem.miss_costs, kind="stable").tolist()
    free = [label for label in by_weight if label not in constraints.first_classes]
    present = [label for label in free if problem.class_weights[label] > 0]
    orders = [(*constraints.first_classes, *each) for each in (present, present[::-1])]
    if (default := constraints.default) is not None:
        if default in free:
            orders += [(*(label for label in each if label != default), default) for each in orders]
        found = [ClassOrder(order, default) for order in orders]
    else:
        ends = (-1, 0) if len(orders[0]) == 2 else (-1,)
        found = [ClassOrder(order, order[end]) for end in ends for order in orders]
    return list(dict.fromkeys(found))


def _first_list(search: Search, empty: RuleList) -> RuleList:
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
        fees[is_over] = fees[is_over] + 1 + fees[is_over] // 4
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
