"""The moves of the compact method's search, each of which improves a list one class at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from c45rules.induction.bitsets import WORD, weigh
from c45rules.induction.candidates import Member, Pool, edited, pool_of
from c45rules.induction.choosing import Menu, choose
from c45rules.induction.draft import UNLIMITED, Layout
from c45rules.induction.editing import make_bench
from c45rules.induction.listing import Listing
from c45rules.induction.pricing import Tariff, error_bits, exchange_rate, theory_bits
from c45rules.induction.refining import refine
from c45rules.induction.sprouting import sprout
from c45rules.threads import in_threads

# Before any rule is chosen, the list is supposed to end with this share of the default's errors,
# and with this many bits.
OPENING_ERRORS, OPENING_BITS = 0.3, 200
# A variant gains more once its neighbours have adjusted to it, so it is let in at a lower price.
SPROUT_PRICE = 0.6
SPROUTED_AT_ONCE = 8


@dataclass(frozen=True)
class Search:
    pools: Sequence[Pool]
    tariff: Tariff
    weight: float  # of the bits of rules, against the bits of errors
    layout: Layout
    n_jobs: int | None

    def length(self, listing: Listing) -> float:
        """What the search minimises. Naming a rare class as the default takes bits too."""
        problem, default = listing.problem, listing.arrangement.default
        naming = math.log2(problem.class_weights.sum() / (problem.class_weights[default] + 1))
        return self.weight * theory_bits(listing.bits) + naming + error_bits(problem, listing.loss)

    def room(self, listing: Listing) -> tuple[int, int]:
        """How many more rules and conditions the caps allow."""
        members = listing.members
        size = sum(len(member.conditions) for member in members)
        return self.layout.max_rules - len(members), self.layout.max_conditions - size

    def opened(self, empty: Listing) -> Listing:
        """A first list, in which each group does its best against all the later classes."""
        rate = exchange_rate(empty.problem, OPENING_ERRORS * empty.loss, OPENING_BITS)
        tariff, listing = self.tariff._replace(errors_per_bit=self.weight * rate), empty
        for label in listing.labels:
            pool = self.pools[label]
            listing = self._extend(listing, label, tariff, pool, later_are_right=True)
        return listing

    def chosen(self, listing: Listing) -> Listing:
        """Rules added from the pools, removed and swapped. None of them may have been edited."""
        tariff = self._tariff_at(listing)
        for label in listing.labels:
            listing = self._choose(listing, label, tariff, UNLIMITED)
        return listing

    def with_one_more(self, listing: Listing) -> Listing:
        """Like `chosen`, but only for the class that gains most by one more rule at most."""
        tariff = self._tariff_at(listing)
        trials = [self._choose(listing, label, tariff, 1) for label in listing.labels]
        return min(listing, *trials, key=self.length)

    def extended(self, listing: Listing) -> Listing:
        """Rules added from the pools."""
        tariff = self._tariff_at(listing)
        for label in listing.labels:
            listing = self._extend(listing, label, tariff, self.pools[label])
        return listing

    def sprouted(self, listing: Listing) -> Listing:
        """Variants of the list's own rules added."""
        tariff = self._tariff_at(listing, SPROUT_PRICE)
        for label in listing.labels:
            if variants := self._variants(listing, label, tariff):
                rules, paths = zip(*variants, strict=True)
                pool = pool_of(rules, paths, listing.problem, tariff)
                listing = self._extend(listing, label, tariff, pool)
        return listing

    def refined(self, listing: Listing) -> Listing:
        """Each rule edited in place, and removed if it no longer pays."""
        tariff = self._tariff_at(listing)
        for label in listing.labels:
            if listing.groups[label]:
                listing = self._refine(listing, label, tariff)
        return listing

    def _tariff_at(self, listing: Listing, factor: float = 1.0) -> Tariff:
        rate = exchange_rate(listing.problem, listing.loss, listing.bits)
        return self.tariff._replace(errors_per_bit=factor * self.weight * rate)

    def _choose(self, listing: Listing, label: int, tariff: Tariff, most_added: int) -> Listing:
        members, pool = listing.groups[label], self.pools[label]
        rules_left, conditions_left = self.room(listing)
        menu = Menu(
            pool.bits * tariff.errors_per_bit,
            pool.lengths,
            min(rules_left, most_added) + len(members),
            conditions_left + sum(len(member.conditions) for member in members),
        )
        start = [member.candidate for member in members]
        chosen = choose(pool.covers, listing.stakes(label), menu, start)
        return listing.with_group(label, [pool.member(each) for each in chosen])

    def _extend(
        self,
        listing: Listing,
        label: int,
        tariff: Tariff,
        pool: Pool,
        later_are_right: bool = False,
    ) -> Listing:
        stakes = listing.stakes(label, beside_own=True, later_are_right=later_are_right)
        menu = Menu(pool.bits * tariff.errors_per_bit, pool.lengths, *self.room(listing))
        added = map(pool.member, choose(pool.covers, stakes, menu, []))
        return listing.with_group(label, [*listing.groups[label], *added])

    def _variants(
        self, listing: Listing, label: int, tariff: Tariff
    ) -> list[tuple[np.ndarray, int]]:
        """Rules that would pay beside those of a group, each with the path of its parent."""
        members, stakes, taken = listing.groups[label], listing.stakes(label), listing.unions[label]

        def of_some(first: int) -> list[tuple[np.ndarray, int]]:
            some = members[first : first + SPROUTED_AT_ONCE]
            rules = [member.conditions for member in some]
            bench = make_bench(listing.problem.codes, stakes, tariff, rules)
            return [
                (variant, member.path)
                for member in some
                for variant in sprout(bench, member.conditions, taken, self.layout.max_length)
            ]

        # With many classes, each has too little to do for threads to pay.
        n_jobs = self.n_jobs if len(listing.labels) <= SPROUTED_AT_ONCE else 1
        parts = in_threads(of_some, range(0, len(members), SPROUTED_AT_ONCE), n_jobs)
        return [variant for part in parts for variant in part]

    def _refine(self, listing: Listing, label: int, tariff: Tariff) -> Listing:
        problem, members, stakes = listing.problem, listing.groups[label], listing.stakes(label)
        bench = make_bench(problem.codes, stakes, tariff, [each.conditions for each in members])
        earlier, kept = np.zeros(problem.n_words, WORD), []
        conditions_left = self.room(listing)[1]
        for member, taken in zip(members, _covered_by_later(members), strict=True):
            taken |= earlier
            conditions_left += len(member.conditions)
            longest = min(self.layout.max_length, conditions_left)
            member = edited(member, *refine(bench, member.conditions, taken, longest), tariff)
            good, bad = weigh(stakes, member.cover, taken)
            if good - bad > member.bits * tariff.errors_per_bit:
                kept.append(member)
                earlier |= member.cover
                conditions_left -= len(member.conditions)
        return listing.with_group(label, kept)


def _covered_by_later(members: Sequence[Member]) -> np.ndarray:
    later = np.zeros((len(members), len(members[0].cover)), WORD)
    for at in reversed(range(len(members) - 1)):
        np.bitwise_or(later[at + 1], members[at + 1].cover, out=later[at])
    return later
