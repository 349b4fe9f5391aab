"""Steps 4 to 6 of the classic recipe: order the classes, choose the default, polish the list."""

import numpy as np

from c45rules.induction.kernels.bitsets import first_matches, unpack, weigh
from c45rules.induction.problem import Problem

# Sums of weights are rounded to this many places, so that the order of summing breaks no tie.
PLACES = 6


def order_classes(problem: Problem, unions: np.ndarray, first: tuple[int, ...]) -> list[int]:
    """After the classes that the user put `first`, always the one with fewest false positives.

    `unions` holds, for each class, the rows that its rules cover.
    """
    order = list(first)
    placed = np.bitwise_or.reduce(unions[order], axis=0, initial=0)
    gains = {
        label: problem.class_against_rest(label)
        for label in range(problem.n_classes)
        if label not in first and unions[label].any()
    }
    while gains:
        false_positives = {
            label: round(weigh(each, unions[label], placed)[1], PLACES)
            for label, each in gains.items()
        }
        order.append(label := min(false_positives, key=false_positives.__getitem__))
        placed |= unions[label]
        del gains[label]
    return order


def choose_default(problem: Problem, unions: np.ndarray) -> int:
    """The class that costs least on the rows that no rule covers, and then on all rows."""
    left = ~unpack(np.bitwise_or.reduce(unions, axis=0), problem.n_rows)
    left_weights = np.bincount(problem.y[left], problem.weights[left], problem.n_classes)
    losses = np.stack([problem.class_weights, left_weights]) @ problem.costs
    return int(np.lexsort(losses.round(PLACES))[0])


def polish(problem: Problem, covers: np.ndarray, labels: np.ndarray, default: int) -> list[int]:
    """The rules that stay when the earliest that does harm is removed, again and again.

    `covers` is by [rule, word], in firing order.
    """
    staying = list(range(len(labels)))
    while staying:
        first, second = _first_two_matches(covers[staying], problem.n_rows)
        answers = np.append(labels[staying], default)
        saving = (
            problem.costs[problem.y, answers[first]] - problem.costs[problem.y, answers[second]]
        )
        savings = np.bincount(first, saving * problem.weights, len(answers)).round(PLACES)
        if not (savings > 0).any():
            break
        del staying[np.argmax(savings > 0)]
    return staying


def _first_two_matches(covers: np.ndarray, n_rows: int) -> list[np.ndarray]:
    """For each row, the first and second rules that cover it. One past the last means none."""
    again = np.zeros_like(covers)
    again[1:] = covers[1:] & np.bitwise_or.accumulate(covers)[:-1]
    order = np.arange(len(covers))
    return [first_matches(each, order, len(covers), n_rows) for each in (covers, again)]
