"""A list as the arrays that the annealer works in."""

from typing import NamedTuple

import numpy as np

from c45rules.induction.compact.annealing.targets import Targets
from c45rules.induction.kernels.bitsets import WORD, copy, count_bits
from c45rules.induction.kernels.conditions import NONE
from c45rules.jit import step

WORSE, BETTER = 1, 2


class Slots(NamedTuple):
    """Rules, in no order. A rule under trial is written to a slot that the list does not use."""

    conditions: np.ndarray  # [slot, condition, width]
    length: np.ndarray  # [slot], as are the next five
    path: np.ndarray
    bits: np.ndarray
    label: np.ndarray  # NONE where the class follows from the rows that the rule decides
    is_locked: np.ndarray
    sides: np.ndarray  # WORSE and BETTER, if it has conditions on such sides of an input
    meeting: np.ndarray  # [slot, condition, word]: the rows of each condition
    cover: np.ndarray  # [slot, word]: the rows of all of them


class Order(NamedTuple):
    """A list of slots, and the rows that each position decides. The default comes last."""

    slot: np.ndarray  # [position]: every slot, with those in use first
    n_rules: np.ndarray  # [1]
    reaching: np.ndarray  # [position, word]: the rows that no earlier rule decided
    real: np.ndarray  # [position, class]: the weight that it decides, by real labels
    mixed: np.ndarray  # [position, class]: and by the targets
    label: np.ndarray  # [position], as are the rest
    n_real: np.ndarray  # the weight of the real rows that it decides
    risk: np.ndarray  # of the positive class, as the rule file will give it
    cost: np.ndarray  # of its errors, by the targets
    loss: np.ndarray  # the log loss of its probabilities, by the targets


def blank_slots(n_slots: int, longest: int, width: int, n_words: int) -> Slots:
    return Slots(
        np.zeros((n_slots, longest, width), WORD),
        np.zeros(n_slots, np.int64),
        np.zeros(n_slots, np.int64),
        np.zeros(n_slots),
        np.full(n_slots, NONE),
        np.zeros(n_slots, bool),
        np.zeros(n_slots, np.int64),
        np.empty((n_slots, longest, n_words), WORD),
        np.empty((n_slots, n_words), WORD),
    )


def empty_order(n_slots: int, targets: Targets) -> Order:
    reaching = np.empty((n_slots + 1, len(targets.rows)), WORD)
    reaching[0] = targets.rows
    real, mixed = np.zeros((2, n_slots, len(targets.mixed)))
    figures = np.zeros((4, n_slots))
    label, n_rules = np.zeros(n_slots, np.int64), np.zeros(1, np.int64)
    return Order(np.arange(n_slots), n_rules, reaching, real, mixed, label, *figures)


@step
def copy_position(source: Order, target: Order, at: int) -> None:
    """Overwrite the figures of one position."""
    copy(source.real[at], target.real[at])
    copy(source.mixed[at], target.mixed[at])
    target.label[at], target.risk[at] = source.label[at], source.risk[at]
    target.cost[at], target.loss[at] = source.cost[at], source.loss[at]
    target.n_real[at] = source.n_real[at]


@step
def decide_rows(
    cover: np.ndarray, reaching: np.ndarray, left: np.ndarray, counts: np.ndarray
) -> None:
    """Overwrite `counts` [word] with the rows that a rule decides, and `left` with the rest."""
    for word in range(len(cover)):
        counts[word] = count_bits(reaching[word] & cover[word])
        left[word] = reaching[word] & ~cover[word]


@step
def sum_weights(counts: np.ndarray, weights: np.ndarray, unit: float, sums: np.ndarray) -> None:
    """Overwrite `sums` [class] with `weights` [class, word] times `counts` [word]."""
    for label in range(len(sums)):
        of_class, total = weights[label], np.int32(0)
        for word in range(len(of_class)):
            total = np.int32(total + np.int32(counts[word] * of_class[word]))
        sums[label] = total * unit
