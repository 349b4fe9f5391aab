"""One run of simulated annealing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from c45rules.data.column import Column
from c45rules.induction.compact.annealing.moves import (
    MODULUS,
    Mover,
    add_condition,
    draw,
    finish_rule,
    propose,
    propose_cut,
)
from c45rules.induction.compact.annealing.objective import Objective, score_list, score_position
from c45rules.induction.compact.annealing.state import (
    Order,
    Slots,
    blank_slots,
    copy,
    copy_position,
    decide_rows,
    empty_order,
    sum_weights,
)
from c45rules.induction.compact.annealing.targets import Targets
from c45rules.induction.compact.constants import ROUNDING_BITS
from c45rules.induction.constraints.thresholds import RoundedColumn
from c45rules.induction.draft import DraftRule
from c45rules.induction.kernels.conditions import AMONG, COLUMN, CUT, KIND, NONE
from c45rules.jit import ZERO, lean_kernel, step

# The most rules that a run can add.
SPARE_SLOTS = 32
# Flagging everyone meets any target, and no single move improves on that. So a shortfall is cheap
# at first, and dearer at each stage.
PRESSURES = np.geomspace(1, 500, 16)
_NO_MOVES, _NO_CUTS = np.empty(0), np.empty((0, 3), np.int64)


class _Work(NamedTuple):
    targets: Targets
    objective: Objective
    slots: Slots
    current: Order
    trial: Order
    counts: np.ndarray  # [word], scratch
    uses: np.ndarray  # [column], scratch


class Chain:
    """A list under annealing. `score` is that of the list as it stands."""

    def __init__(
        self,
        targets: Targets,
        objective: Objective,
        mover: Mover,
        rules: Sequence[DraftRule],
        max_length: int,
    ) -> None:
        n_slots = len(rules) + SPARE_SLOTS
        given = max((len(rule.conditions) for rule in rules), default=0)
        longest = max(given, min(max_length, max(given, 2) + 2))
        slots = blank_slots(n_slots, longest, len(mover.condition), len(targets.rows))
        current, trial = (empty_order(n_slots, targets) for _ in range(2))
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
        for pressure, some in zip(
            PRESSURES, np.array_split(temperatures, len(PRESSURES)), strict=True
        ):
            objective = self._work.objective._replace(pressure=float(pressure))
            self._work = self._work._replace(objective=objective)
            self.score = _run(self._work, self._mover, some, _NO_CUTS)

    def round_thresholds(self, columns: Sequence[Column]) -> None:
        """Move each threshold to the roundest that costs next to nothing."""
        cuts = [
            (position, at, cut)
            for position, rule in enumerate(self.rules)
            for at, condition in enumerate(rule.conditions)
            if isinstance(column := columns[condition[COLUMN]], RoundedColumn)
            if condition[KIND] != AMONG and not rule.given
            for cut in column.rounder_cuts(int(condition[CUT]))
        ]
        self.score = _run(
            self._work, self._mover, _NO_MOVES, np.array(cuts, np.int64).reshape(-1, 3)
        )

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
def _run(work: _Work, mover: Mover, temperatures: np.ndarray, cuts: np.ndarray) -> float:
    """Change `work.current` by random moves, and then by `cuts`. Gives its score.

    `cuts` are [position, condition, cut]. Of those for one condition, the first that is good enough
    is taken.
    """
    slots, current, trial = work.slots, work.current, work.trial
    for slot in current.slot[: current.n_rules[0]]:
        for at in range(slots.length[slot]):
            add_condition(mover, slots.conditions[slot, at], slots, slot)
        finish_rule(mover, slots, slot)
    copy(current.slot, trial.slot)
    trial.n_rules[0] = current.n_rules[0]
    score = _score_trial(work, ZERO)
    _accept(work, ZERO)
    for temperature in temperatures:
        first = propose(mover, slots, current, trial)
        if first != NONE:
            found, chance = (
                _score_trial(work, first),
                (1 + draw(mover.seed, ZERO + MODULUS)) / MODULUS,
            )
            if found < score - temperature * math.log(chance):
                score = found
                _accept(work, first)
    position, condition = NONE, NONE
    for change in cuts:
        if change[0] != position or change[1] != condition:
            propose_cut(mover, slots, current, trial, change)
            found = _score_trial(work, change[0])
            if found < score + ROUNDING_BITS:
                score, position, condition = found, change[0], change[1]
                _accept(work, position)
    return score


@step
def _score_trial(work: _Work, first: int) -> float:
    """Score the trial list, which is as the current one before the position `first`."""
    targets, current, trial, counts = work.targets, work.current, work.trial, work.counts
    n_rules = trial.n_rules[0]
    for at in range(first):
        copy_position(current, at, trial, at)
    copy(current.reaching[first], trial.reaching[first])
    for at in range(first, n_rules + 1):
        slot = trial.slot[at]
        cover = work.slots.cover[slot] if at < n_rules else targets.rows
        label = work.slots.label[slot] if at < n_rules else work.objective.default
        decide_rows(cover, trial.reaching[at], trial.reaching[at + 1], counts)
        sum_weights(counts, targets.real, targets.unit, trial.real[at])
        sum_weights(counts, targets.mixed, targets.unit, trial.mixed[at])
        score_position(work.objective, trial, at, label)
    return score_list(work.objective, work.slots, trial, work.uses)


@step
def _accept(work: _Work, first: int) -> None:
    current, trial = work.current, work.trial
    copy(trial.slot, current.slot)
    current.n_rules[0] = trial.n_rules[0]
    for at in range(first, trial.n_rules[0] + 1):
        copy_position(trial, at, current, at)
        copy(trial.reaching[at + 1], current.reaching[at + 1])
