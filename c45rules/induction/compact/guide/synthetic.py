"""Synthetic rows, with which a guide says more about a small table than its own rows can."""

from typing import NamedTuple

import numpy as np

from c45rules.data.resampling import random_stream
from c45rules.induction.compact.constants import GUIDED_ROWS, SWAPPED
from c45rules.induction.problem import Problem

FOR_GUIDE = 2


class Guide(NamedTuple):
    """The problem's rows followed by synthetic ones, and what a stronger model says of each."""

    codes: np.ndarray  # [column, row]
    parent: np.ndarray  # [row]: the real row that it is, or was made from
    probabilities: np.ndarray  # [row, class]


def draw_donors(problem: Problem, seed: int) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Each row's parent, and for each input the real row that gives each row its cell.

    A synthetic row is a copy of its parent in which some cells come from other rows. An input and
    its missing indicator have one name, and so one donor.
    """
    random, n_rows = random_stream(seed, FOR_GUIDE), problem.n_rows
    names = dict.fromkeys(each.name for each in problem.columns)
    parent = np.tile(np.arange(n_rows, dtype=np.int32), max(1, round(GUIDED_ROWS / n_rows)))
    donors = np.tile(parent, (len(names), 1))
    added = donors[:, n_rows:]
    is_swapped = random.random(added.shape, np.float32) < SWAPPED
    added[is_swapped] = random.integers(n_rows, size=np.count_nonzero(is_swapped))
    return parent, dict(zip(names, donors, strict=True))


def codes_of(problem: Problem, donors: dict[str, np.ndarray]) -> np.ndarray:
    columns = zip(problem.columns, problem.codes, strict=True)
    return np.stack([codes.take(donors[column.name]) for column, codes in columns])
