"""One run of simulated annealing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from c45rules.induction.compact.annealing.moves import (
    MODULUS,
    Mover,
    add_condition,
    draw,
    finish_rule,
    propose,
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
from c45rules.induction.draft import DraftRule
from c45rules.induction.kernels.conditions import NONE
from c45rules.jit import ZERO, lean_kernel, step

# The most rules that a run can add.
SPARE_SLOTS = 32


class Start(NamedTuple):
    rules: Sequence[DraftRule]
    max_length: int
    temperatures: np.ndarray  # [move], in bits


class Annealed(NamedTuple):
    score: float
    rules: list[DraftRule]
    default: int


class _Work(NamedTuple):
    targets: Targets
    objective: Objective
    slots: Slots
    current: Order
    trial: Order
    counts: np.ndarray  # [word]


def anneal(targets: Targets, objective: Objective, mover: Mover, start: Start) -> Annealed:
    n_slots = len(start.rules) + SPARE_SLOTS
    given = max((len(rule.conditions) for rule in start.rules), default=0)
    longest = max(given, min(start.max_length, max(given, 2) + 2))
    slots = blank_slots(n_slots, longest, len(mover.condition), len(targets.rows))
    current, trial = (empty_order(n_slots, targets) for _ in range(2))
    for at, rule in enumerate(start.rules):
        slots.conditions[at, : len(rule.conditions)] = rule.conditions
        slots.length[at], slots.path[at] = len(rule.conditions), rule.path
        slots.locked_label[at] = rule.label if rule.is_locked else NONE
    trial.n_rules[0] = len(start.rules)
    work = _Work(targets, objective, slots, current, trial, np.empty(len(targets.rows), np.int32))
    score = _anneal(work, mover, start.temperatures)
    n_rules = current.n_rules[0]
    rules = [
        DraftRule(slots.conditions[slot, : slots.length[slot]], int(label), int(slots.path[slot]))
        for slot, label in zip(current.slot[:n_rules], current.label, strict=False)
    ]
    return Annealed(score, rules, int(current.label[n_rules]))


@lean_kernel
def _anneal(work: _Work, mover: Mover, temperatures: np.ndarray) -> float:
    """Leave the final list in `work.current`, and give its score. It begins as `work.trial`."""
    slots = work.slots
    for slot in range(work.trial.n_rules[0]):
        for at in range(slots.length[slot]):
            add_condition(mover, slots.conditions[slot, at], slots, slot)
        finish_rule(mover, slots, slot)
    score = _score_trial(work, ZERO)
    _accept(work, ZERO)
    for temperature in temperatures:
        first = propose(mover, slots, work.current, work.trial)
        if first != NONE:
            found = _score_trial(work, first)
            if found < score - temperature * math.log(
                (1 + draw(mover.seed, ZERO + MODULUS)) / MODULUS
            ):
                score = found
                _accept(work, first)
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
        label = work.slots.locked_label[slot] if at < n_rules else work.objective.limits.default
        decide_rows(cover, trial.reaching[at], trial.reaching[at + 1], counts)
        sum_weights(counts, targets.real, targets.unit, trial.real[at])
        sum_weights(counts, targets.mixed, targets.unit, trial.mixed[at])
        score_position(work.objective, trial, at, label)
    return score_list(work.objective, work.slots, trial)


@step
def _accept(work: _Work, first: int) -> None:
    current, trial = work.current, work.trial
    copy(trial.slot, current.slot)
    current.n_rules[0] = trial.n_rules[0]
    for at in range(first, trial.n_rules[0] + 1):
        copy_position(trial, at, current, at)
        copy(trial.reaching[at + 1], current.reaching[at + 1])
