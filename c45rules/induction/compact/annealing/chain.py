"""Simulated annealing: one run, and the best of several from different lists."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from c45rules.data import Column, random_stream
from c45rules.induction.compact.annealing import moves, state
from c45rules.induction.compact.annealing.objective import (
    FAULT,
    Objective,
    score_list,
    score_position,
    sides_of,
)
from c45rules.induction.compact.annealing.targets import Targets
from c45rules.induction.compact.constants import MOVES, ROUNDING_BITS
from c45rules.induction.compact.description_length import ConditionBits
from c45rules.induction.constraints.limits import Constraints
from c45rules.induction.constraints.thresholds import RoundedColumn
from c45rules.induction.draft import Draft, DraftRule
from c45rules.induction.kernels.bitsets import WORD, copy
from c45rules.induction.kernels.conditions import AMONG, COLUMN, CUT, KIND, NONE
from c45rules.induction.problem import Problem
from c45rules.jit import ZERO, lean_kernel, step
from c45rules.settings.rules import RuleSettings
from c45rules.threads import in_threads

# The most rules that a run can add.
SPARE_SLOTS = 32
# Flagging everyone meets any target, and no single move improves on that. So a shortfall is cheap
# at first, and dearer at each stage.
PRESSURES = np.geomspace(1, 500, 16)
FOR_MOVES = 3
# In bits. At first a condition comes and goes freely, and at last only gains are kept.
HOT, COLD = 8.0, 0.5


class _Work(NamedTuple):
    targets: Targets
    objective: Objective
    slots: state.Slots
    current: state.Order
    trial: state.Order
    counts: np.ndarray  # [word], scratch
    uses: np.ndarray  # [column], scratch


class Chain:
    """A list under annealing. `score` is that of the list as it stands."""

    def __init__(
        self,
        targets: Targets,
        objective: Objective,
        mover: moves.Mover,
        rules: Sequence[DraftRule],
        max_length: int,
    ) -> None:
        n_slots = len(rules) + SPARE_SLOTS
        given = max((len(rule.conditions) for rule in rules), default=0)
        longest = max(given, min(max_length, max(given, 2) + 2))
        slots = state.blank_slots(n_slots, longest, len(mover.condition), len(targets.rows))
        current, trial = (state.empty_order(n_slots, targets) for _ in range(2))
        for at, rule in enumerate(rules):
            slots.conditions[at, : len(rule.conditions)] = rule.conditions
            slots.length[at], slots.path[at] = len(rule.conditions), rule.path
            slots.label[at] = rule.label if rule.is_locked or mover.fixes_labels else NONE
            slots.is_locked[at] = rule.is_locked
        current.n_rules[0] = len(rules)
        scratch = np.empty(len(targets.rows), np.int32), np.zeros(len(mover.codes), np.int64)
        self._work, self._mover = _Work(targets, objective, slots, current, trial, *scratch), mover
        self._given = {rule.conditions.tobytes(): rule.given for rule in reversed(rules)}
        self.score = math.inf

    def anneal(self, temperatures: np.ndarray) -> None:
        """Try a move at each temperature, in bits."""
        stages, current = np.array_split(temperatures, len(PRESSURES)), self._work.current
        for pressure, some in zip(PRESSURES, stages, strict=True):
            objective = self._work.objective._replace(pressure=float(pressure))
            self._work = self._work._replace(objective=objective)
            self.score = _run(self._work, self._mover, current.slot[: current.n_rules[0]], some)

    def round_thresholds(self, columns: Sequence[Column]) -> None:
        """Move each threshold to the roundest that costs next to nothing."""
        for slot, rule in zip(self._work.current.slot, self.rules, strict=False):
            for condition in self._work.slots.conditions[slot, : len(rule.conditions)]:
                column, cut = columns[condition[COLUMN]], int(condition[CUT])
                if rule.given or condition[KIND] == AMONG or not isinstance(column, RoundedColumn):
                    continue
                most = self.score + ROUNDING_BITS
                for trial in (*column.rounder_cuts(cut), cut):
                    condition[CUT] = trial
                    self.score = _run(self._work, self._mover, np.array([slot]), np.empty(0))
                    if self.score < most:
                        break

    @property
    def rules(self) -> list[DraftRule]:
        slots, current, rules = self._work.slots, self._work.current, []
        for slot, label in zip(current.slot[: current.n_rules[0]], current.label, strict=False):
            conditions = slots.conditions[slot, : slots.length[slot]].copy()
            given = self._given.get(conditions.tobytes())
            rules.append(DraftRule(conditions, int(label), int(slots.path[slot]), given))
        return rules

    @property
    def default(self) -> int:
        return int(self._work.current.label[self._work.current.n_rules[0]])


@lean_kernel
def _run(work: _Work, mover: moves.Mover, written: np.ndarray, temperatures: np.ndarray) -> float:
    """Find the rows of the newly `written` slots, change `work.current` at random, and score it."""
    slots, current, trial = work.slots, work.current, work.trial
    for slot in written:
        for at in range(slots.length[slot]):
            moves.add_condition(mover, slots.conditions[slot, at], slots, slot)
        moves.finish_rule(mover, slots, slot)
    copy(current.slot, trial.slot)
    trial.n_rules[0] = current.n_rules[0]
    score = _score_trial(work, ZERO)
    _accept(work, ZERO)
    for temperature in temperatures:
        first = moves.propose(mover, slots, current, trial)
        if first != NONE:
            found = _score_trial(work, first)
            chance = (1 + moves.draw(mover.seed, ZERO + moves.MODULUS)) / moves.MODULUS
            if found < score - temperature * math.log(chance):
                score = found
                _accept(work, first)
    return score


@step
def _score_trial(work: _Work, first: int) -> float:
    """Score the trial list, which is as the current one before the position `first`."""
    targets, current, trial, counts = work.targets, work.current, work.trial, work.counts
    n_rules = trial.n_rules[0]
    for at in range(first):
        state.copy_position(current, trial, at)
    copy(current.reaching[first], trial.reaching[first])
    for at in range(first, n_rules + 1):
        slot = trial.slot[at]
        cover = work.slots.cover[slot] if at < n_rules else targets.rows
        label = work.slots.label[slot] if at < n_rules else work.objective.default
        state.decide_rows(cover, trial.reaching[at], trial.reaching[at + 1], counts)
        state.sum_weights(counts, targets.real, targets.unit, trial.real[at])
        state.sum_weights(counts, targets.mixed, targets.unit, trial.mixed[at])
        score_position(work.objective, trial, at, label)
    return score_list(work.objective, work.slots, trial, work.uses)


@step
def _accept(work: _Work, first: int) -> None:
    current, trial = work.current, work.trial
    copy(trial.slot, current.slot)
    current.n_rules[0] = trial.n_rules[0]
    for at in range(first, trial.n_rules[0] + 1):
        state.copy_position(trial, current, at)
        copy(trial.reaching[at + 1], current.reaching[at + 1])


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
    candidates: moves.Candidates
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
        random = random_stream(settings.random_state, FOR_MOVES, number)
        mover = moves.Mover(
            self.targets.codes,
            self.candidates,
            self.prices,
            sides_of(self.problem, self.constraints),
            self.moves_cuts,
            start.fixes_labels,
            start.leading,
            seed=random.integers(1, moves.MODULUS, 1),
            condition=np.zeros_like(self.candidates.conditions[0]),
            hashes=np.zeros(moves.N_REMEMBERED, WORD),
            remembered=np.empty((moves.N_REMEMBERED, len(self.targets.rows)), WORD),
        )
        objective = self.objective._replace(
            default=start.default if forced is None else forced,
            is_falling=start.leading != self.objective.ranking.negative,
        )
        chain = Chain(self.targets, objective, mover, start.rules, self.constraints.max_length)
        n_moves = round(MOVES * settings.effort * start.effort)
        hottest = HOT / 2 if start.rules else HOT
        chain.anneal(settings.brevity * np.geomspace(hottest, COLD, n_moves))
        return chain

    def _is_valid(self, chain: Chain) -> bool:
        limits, rules = self.objective.limits, chain.rules
        inputs = {limits.input_of[at] for rule in rules for at in rule.conditions[:, COLUMN]}
        longest = max((len(rule.conditions) for rule in rules), default=0)
        is_within = len(inputs) <= limits.max_inputs and longest <= self.constraints.max_length
        return is_within and chain.score < FAULT / 2
