"""What a rule set says of each row of a table, as arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from c45rules.batch.three_valued import Truths
from c45rules.data.cells.reader import NO_CLASS, Cells
from c45rules.rules import RuleSet, recorded_directions
from c45rules.rules.evaluator import Step


@dataclass(frozen=True, eq=False)
class Answers:
    """An entry for each row.

    `rule` is the position of the deciding rule, or the last for `otherwise`. `best_guess` and
    `label` index the target's classes, or are NO_CLASS. `possible` has, for each of the `steps`,
    the packed rows that it could decide. It is empty if no test is unknown.
    """

    steps: list[Step]
    rule: np.ndarray
    best_guess: np.ndarray
    undetermined: np.ndarray
    truths: Truths
    possible: list[np.ndarray]

    @property
    def cells(self) -> Mapping[str, Cells]:
        return self.truths.cells

    @property
    def label(self) -> np.ndarray:
        return np.where(self.undetermined, NO_CLASS, self.best_guess)

    @property
    def place(self) -> np.ndarray:
        """Where each row is counted: as `rule`, but one further if undetermined at `otherwise`."""
        return self.rule + (self.undetermined & (self.rule == len(self.steps) - 1))

    @cached_property
    def is_open(self) -> np.ndarray:
        """The rows whose label, band or risk a missing value could change."""
        return reduce(np.logical_or, self.needs.values(), self.undetermined)

    @cached_property
    def needs(self) -> dict[str, np.ndarray]:
        """For each input that could change some rows' label, band or risk, those rows."""
        waiting: dict[str, np.ndarray] = {}
        # Going up the list, a row is open from the first rule whose answer is not its last one's.
        by_last_answer: dict[object, np.ndarray] = {}
        seen = is_open = np.zeros_like(self.truths.every_row)
        for step, rows in reversed(list(zip(self.steps, self.possible, strict=False))):
            alike = by_last_answer[step.answer] = rows & ~seen | by_last_answer.get(step.answer, 0)
            is_open, seen = is_open | rows & ~alike, seen | rows
            for check in step.checks:
                # No check of an unknown rule is false, so those that are not true are unknown.
                unknown = rows & is_open & ~self.truths.of(check).true
                waiting[check.input] = unknown | waiting.get(check.input, 0)
        return {name: self.truths.unpack(rows) for name, rows in waiting.items() if rows.any()}

    def extremes(self, figures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of a figure for each rule, the least and greatest that each row could get. NaN wins."""
        low = high = self.rule
        if self.possible:
            low, high = (
                self.truths.first_of([(at, self.possible[at]) for at in order[::-1].tolist()])
                for order in (np.argsort(-figures), np.argsort(figures))
            )
        return figures[low], figures[high]


def place_probabilities(rules: RuleSet) -> np.ndarray:
    """By [place, class]. They are NaN where the counts are absent, withheld or stale."""
    evaluator, classes = rules.evaluator, rules.target.classes
    by_place = [step.probabilities for step in evaluator.steps]
    # Directions hold for the rules' own risks. The few undetermined rows' counts could break them.
    last = rules.otherwise.cases if recorded_directions(rules) else rules.otherwise.undetermined
    by_place.append(evaluator.probabilities(last))
    return np.array([[(each or {}).get(label) for label in classes] for each in by_place], float)
