"""What a rule set says of each row of a table, as arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from c45rules.batch.three_valued import Truths
from c45rules.data.cells.reader import NO_CLASS, Cells
from c45rules.rules.directions import recorded_directions
from c45rules.rules.evaluator import Step
from c45rules.rules.ruleset import RuleSet


@dataclass(frozen=True, eq=False)
class Answers:
    """An entry for each row.

    `rule` is the position of the deciding rule, or `n_rules` for `otherwise`. `best_guess` and
    `label` index the target's classes, or are NO_CLASS. `doubts` has each unknown rule, with the
    packed rows that it could decide and whose best guess is another class.
    """

    n_rules: int
    rule: np.ndarray
    best_guess: np.ndarray
    undetermined: np.ndarray
    truths: Truths
    doubts: list[tuple[Step, np.ndarray]]

    @property
    def cells(self) -> Mapping[str, Cells]:
        return self.truths.cells

    @property
    def label(self) -> np.ndarray:
        return np.where(self.undetermined, NO_CLASS, self.best_guess)

    @property
    def place(self) -> np.ndarray:
        """Where each row is counted: as `rule`, but one further if undetermined at `otherwise`."""
        return self.rule + (self.undetermined & (self.rule == self.n_rules))

    @cached_property
    def needs(self) -> dict[str, np.ndarray]:
        """For each input that some row waits for, the rows that do."""
        waiting: dict[str, np.ndarray] = {}
        for step, rows in self.doubts:
            for check in step.checks:
                # No check of an unknown rule is false, so those that are not true are unknown.
                unknown = rows & ~self.truths.of(check).true
                waiting[check.input] = unknown | waiting.get(check.input, 0)
        return {name: self.truths.unpack(rows) for name, rows in waiting.items() if rows.any()}


def place_probabilities(rules: RuleSet) -> np.ndarray:
    """By [place, class]. They are NaN where the counts are absent, withheld or stale."""
    evaluator, classes = rules.evaluator, rules.target.classes
    by_place = [step.probabilities for step in evaluator.steps]
    # Directions hold for the rules' own risks. The few undetermined rows' counts could break them.
    last = rules.otherwise.cases if recorded_directions(rules) else rules.otherwise.undetermined
    by_place.append(evaluator.probabilities(last))
    return np.array([[(each or {}).get(label) for label in classes] for each in by_place], float)
