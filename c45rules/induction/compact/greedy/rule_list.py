"""A whole ordered list under search, improved one class at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from c45rules.induction.compact.pools import SearchRule
from c45rules.induction.draft import DraftRule
from c45rules.induction.kernels import bitsets
from c45rules.induction.kernels.bitsets import WORD, RowGains, count_members, make_gains, unpack
from c45rules.induction.kernels.conditions import rows_meeting_all
from c45rules.induction.problem import Problem


class ClassOrder(NamedTuple):
    """The order in which the classes' groups are tried, and the class when no rule is true."""

    order: tuple[int, ...]
    default: int


@dataclass(frozen=True, eq=False)
class RuleList:
    """`groups` and `unions`, the rows that each group covers, are by class."""

    problem: Problem
    class_order: ClassOrder
    groups: tuple[Sequence[SearchRule], ...]
    unions: np.ndarray

    @classmethod
    def empty(cls, problem: Problem, class_order: ClassOrder) -> RuleList:
        unions = np.zeros((problem.n_classes, problem.n_words), WORD)
        return cls(problem, class_order, ((),) * problem.n_classes, unions)

    @property
    def labels(self) -> tuple[int, ...]:
        """The classes that may have rules. The default needs none if its group is the last."""
        order, default = self.class_order
        return order[:-1] if order[-1] == default else order

    @property
    def members(self) -> list[SearchRule]:
        return [member for label in self.labels for member in self.groups[label]]

    @property
    def bits(self) -> float:
        return sum(member.bits for member in self.members)

    def draft_rules(self) -> list[DraftRule]:
        """In firing order. Within a group, the rules that cover most come first."""
        return [
            DraftRule(member.conditions, label, member.path)
            for label in self.labels
            for member in sorted(self.groups[label], key=lambda each: -count_members(each.cover))
        ]

    @cached_property
    def confusion(self) -> np.ndarray:
        """The weight of the rows by [actual, predicted] class."""
        problem = self.problem
        cell = problem.y * problem.n_classes + self._answers(self.labels)
        return np.bincount(cell, problem.weights, problem.costs.size).reshape(problem.costs.shape)

    @property
    def loss(self) -> float:
        """The cost of the list's errors."""
        return float((self.confusion * self.problem.costs).sum())

    @property
    def information(self) -> float:
        """In nats: what its answers say about the labels, less what it takes to state its rules."""
        expected = np.outer(self.problem.shares, self.confusion.sum(axis=0))
        return float(rel_entr(self.confusion, expected).sum() - self.bits * np.log(2))

    def gains(
        self, label: int, *, beside_own: bool = False, later_are_right: bool = False
    ) -> RowGains:
        """What a class's group wins or loses on each row, against what would answer after it.

        `beside_own` leaves out the rows that the group covers already. Before the later groups
        exist, it is best to suppose that they will get their rows right.
        """
        problem, position = self.problem, self.labels.index(label)
        earlier = np.bitwise_or.reduce(
            self.unions[list(self.labels[: position + beside_own])], axis=0, initial=0
        )
        costs = problem.costs
        if later_are_right:
            costs = np.zeros_like(costs)
            costs[label] = problem.miss_costs[label]
        savings = costs - problem.costs[:, [label]]
        fallback = self._answers(self.labels[position + 1 :])
        values = savings.take(problem.y * problem.n_classes + fallback) * problem.weights
        return make_gains(values * unpack(~earlier, problem.n_rows))

    def with_group(self, label: int, members: Sequence[SearchRule]) -> RuleList:
        unions = self.unions.copy()
        unions[label] = 0
        for member in members:
            unions[label] |= member.cover
        groups = (*self.groups[:label], members, *self.groups[label + 1 :])
        return replace(self, groups=groups, unions=unions)

    def moved_to(self, problem: Problem) -> RuleList:
        """The same rules over other rows."""
        rule_list = RuleList.empty(problem, self.class_order)
        for label in self.labels:
            members = [
                member._replace(cover=rows_meeting_all(member.conditions, problem.codes))
                for member in self.groups[label]
            ]
            rule_list = rule_list.with_group(label, members)
        return rule_list

    def _answers(self, labels: Iterable[int]) -> np.ndarray:
        order = np.array(labels, np.int64)
        return bitsets.first_matches(
            self.unions, order, self.class_order.default, self.problem.n_rows
        )
