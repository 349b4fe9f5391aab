"""A rule list while it is being learned: still in a table's codes, and not yet counted."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from c45rules.induction.generalisation import Generalised
from c45rules.induction.kernels.bitsets import WORD, first_matches, unpack
from c45rules.induction.kernels.conditions import rows_meeting_all, rows_meeting_each
from c45rules.induction.paths import Paths
from c45rules.induction.problem import Problem
from c45rules.rules.model import Rule
from c45rules.trees.nodes import Nodes


class DraftRule(NamedTuple):
    conditions: np.ndarray
    label: int
    path: int  # the index of the path that it came from, or NONE for one of `start_from`
    given: Rule | None = None  # the rule of `start_from` that it is, unchanged

    @property
    def is_locked(self) -> bool:
        return self.given is not None and self.given.locked


class Origins(NamedTuple):
    paths: Paths
    generalised: Generalised


class Draft(NamedTuple):
    """The rules in firing order, and where they came from."""

    rules: list[DraftRule]
    default: int
    origins: Origins | None = None

    def answers(self, problem: Problem) -> np.ndarray:
        answers = np.full(problem.n_rows, self.default)
        for rule in reversed(self.rules):
            cover = rows_meeting_all(rule.conditions, problem.codes)
            answers[unpack(cover, problem.n_rows)] = rule.label
        return answers

    def costs_by_row(self, problem: Problem) -> np.ndarray:
        return problem.costs[problem.y, self.answers(problem)]

    def simplified(self, problem: Problem) -> Draft:
        """Without the conditions, and then the rules, whose loss changes the answer for no row."""
        meeting = [rows_meeting_each(rule.conditions, problem.codes) for rule in self.rules]
        covers = np.array([np.bitwise_and.reduce(each) for each in meeting], WORD)
        covers, order = covers.reshape(-1, problem.n_words), np.arange(len(covers))
        labels = np.array([*(rule.label for rule in self.rules), self.default])
        answers, rules = self.answers(problem), list(self.rules)

        def replaces(at: int, cover: np.ndarray) -> bool:
            trial = np.vstack([covers[:at], cover, covers[at + 1 :]])
            first = first_matches(trial, order, len(order), problem.n_rows)
            if is_same := (labels[first] == answers).all():
                covers[at] = cover
            return bool(is_same)

        for at, rule in enumerate(self.rules):
            kept = list(range(len(rule.conditions)))
            for each in kept[::-1]:
                others = [other for other in kept if other != each]
                if others and replaces(at, np.bitwise_and.reduce(meeting[at][others])):
                    kept = others
            rules[at] = rule._replace(conditions=rule.conditions[kept])
        idle = [at for at in order[::-1] if replaces(at, 0 * covers[at])]
        return self._replace(rules=[rule for at, rule in enumerate(rules) if at not in idle])

    def without(self, at: int) -> Draft:
        return self._replace(rules=[*self.rules[:at], *self.rules[at + 1 :]])


class Source(NamedTuple):
    """What `extract` hands to the learner, in place of the learner's own trees or guide."""

    trees: Sequence[Nodes] = ()
    # Its probabilities [row, class] for some rows of the table, in which the cells of the named
    # inputs are taken from other rows.
    model: Callable[[np.ndarray, Mapping[str, np.ndarray]], np.ndarray] | None = None


NO_SOURCE = Source()
