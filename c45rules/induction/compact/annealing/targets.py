"""What a list is scored against: real labels, mixed with the guide's probabilities.

Rows are sorted so that those with like targets share a word of a bitset, and each word's rows are
given their mean. The class weights of any set of rows then take one bit count a word.
"""

from typing import NamedTuple

import numpy as np

from c45rules.data.ranks import MISSING
from c45rules.induction.compact.guide.blend import Guide
from c45rules.induction.kernels.bitsets import pack
from c45rules.induction.problem import Problem

# Weights are whole numbers that add up to this, so sums are exact and fit in 32 bits.
TOTAL = 2**30


class Targets(NamedTuple):
    codes: np.ndarray  # [column, 64 * word]; real rows come first
    rows: np.ndarray  # [word]: the bits that are rows, and not padding
    real: np.ndarray  # [class, word of real rows]: the weight of one row, by its label
    mixed: np.ndarray  # [class, word]: the same, with the guide's share
    unit: float  # the weight that 1 stands for
    trust: float  # the guide's share of the weight, which real and synthetic rows bear alike

    @property
    def class_weights(self) -> np.ndarray:
        """The weight of all rows, by the targets."""
        return self.mixed @ np.bitwise_count(self.rows.view(np.uint64)).astype(float) * self.unit


def make_targets(problem: Problem, guide: Guide, trust: float) -> Targets:
    n_real, n_classes = problem.n_rows, problem.n_classes
    labels = np.eye(n_classes, dtype=np.float32)[problem.y]
    weights, guessed = problem.weights[guide.parent], guide.probabilities
    mixed = guessed * (trust * n_real / len(weights) * weights)[:, None]
    mixed[:n_real] += labels * ((1 - trust) * problem.weights)[:, None]

    # A word holds rows of one kind: real ones of a class, or synthetic ones, of like weight.
    likeliest = guessed.argmax(axis=1)
    kind = np.append(problem.y, n_classes + likeliest[n_real:]).astype(np.int64)
    doublings = np.log2(weights / weights.min()).astype(int)
    kind = kind * (doublings.max() + 1) + doublings
    others = np.where(np.arange(n_classes) == likeliest[:, None], -1, guessed)
    sureness = guessed.max(axis=1)
    order = np.lexsort(
        (sureness, np.where(sureness < 0.9, others.argmax(axis=1), -1), likeliest, kind)
    )
    firsts, sizes = _words(kind[order])
    n_real_words = int(np.searchsorted(firsts, n_real))

    is_row = np.arange(64) < sizes[:, None]
    codes = np.full((len(guide.codes), is_row.size), MISSING, problem.codes.dtype)
    codes[:, is_row.ravel()] = guide.codes.take(order, axis=1)
    unit = problem.weights.sum() / TOTAL

    def by_word(values: np.ndarray, n_words: int) -> np.ndarray:
        sums = np.add.reduceat(values[order[: len(values)]], firsts[:n_words], dtype=float)
        return np.ascontiguousarray(np.ceil(sums.T / sizes[:n_words] / unit), np.int32)

    real = by_word(labels * problem.weights[:, None], n_real_words)
    return Targets(codes, pack(is_row), real, by_word(mixed, len(sizes)), float(unit), float(trust))


def _words(kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row and the size of each word, where rows of two kinds never share one."""
    _, starts, counts = np.unique(kinds, return_index=True, return_counts=True)
    firsts = np.flatnonzero((np.arange(len(kinds)) - np.repeat(starts, counts)) % 64 == 0)
    return firsts, np.diff(firsts, append=len(kinds))
