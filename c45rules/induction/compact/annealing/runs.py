"""Several runs of annealing, from different lists, of which the best is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from c45rules.data.resampling import random_stream
from c45rules.induction.compact.annealing.chain import Chain
from c45rules.induction.compact.annealing.moves import MODULUS, Candidates, Mover
from c45rules.induction.compact.annealing.objective import Objective
from c45rules.induction.compact.annealing.penalties import FAULT, sides_of
from c45rules.induction.compact.annealing.targets import Targets
from c45rules.induction.compact.constants import MOVES
from c45rules.induction.compact.description_length import ConditionBits
from c45rules.induction.constraints.limits import Constraints
from c45rules.induction.draft import Draft, DraftRule
from c45rules.induction.kernels.conditions import COLUMN, NONE
from c45rules.induction.problem import Problem
from c45rules.settings.rules import RuleSettings
from c45rules.threads import in_threads

FOR_MOVES = 3
# In bits. At first a condition comes and goes freely, and at last only gains are kept.
HOT, COLD = 8.0, 0.5


class Start(NamedTuple):
    rules: Sequence[DraftRule]
    leading: int  # the class that its first rules are to be for, or NONE for any
    default: int = NONE  # or NONE for the cheapest
    fixes_labels: bool = False
    effort: float = 1.0


@dataclass(frozen=True)
class Annealer:
    problem: Problem
    targets: Targets
    objective: Objective
    candidates: Candidates
    prices: ConditionBits
    constraints: Constraints
    settings: RuleSettings
    moves_cuts: bool

    def best_of(self, starts: Sequence[Start]) -> Draft | None:
        """None if no run ends within the constraints."""
        chains = in_threads(lambda each: self._run(*each), enumerate(starts), self.settings.n_jobs)
        best = min(filter(self._is_valid, chains), key=lambda each: each.score, default=None)
        if best is None:
            return None
        if self.moves_cuts:
            best.round_thresholds(self.problem.columns)
        return Draft(best.rules, best.default)

    def _run(self, number: int, start: Start) -> Chain:
        settings, forced = self.settings, self.constraints.default
        mover = Mover(
            self.targets.codes,
            self.candidates,
            self.prices,
            sides_of(self.problem, self.constraints),
            self.moves_cuts,
            start.fixes_labels,
            start.leading,
            seed=random_stream(settings.random_state, FOR_MOVES, number).integers(1, MODULUS, 1),
            condition=np.zeros_like(self.candidates.conditions[0]),
        )
        objective = self.objective._replace(
            default=start.default if forced is None else forced,
            is_falling=start.leading != self.objective.ranking.negative,
        )
        chain = Chain(self.targets, objective, mover, start.rules, self.constraints.max_length)
        n_moves = round(MOVES * settings.effort * start.effort)
        chain.anneal(
            settings.brevity * np.geomspace(HOT / 2 if start.rules else HOT, COLD, n_moves)
        )
        return chain

    def _is_valid(self, chain: Chain) -> bool:
        limits, rules = self.objective.limits, chain.rules
        inputs = {limits.input_of[at] for rule in rules for at in rule.conditions[:, COLUMN]}
        longest = max((len(rule.conditions) for rule in rules), default=0)
        is_within = len(inputs) <= limits.max_inputs and longest <= self.constraints.max_length
        return is_within and chain.score < FAULT / 2
