"""The samples that the compact method works on, and the trees that it grows from them."""

import math
from dataclasses import replace

import numpy as np

from c45rules.data.resampling import random_stream
from c45rules.data.table import Table
from c45rules.induction.compact.constants import (
    COLUMN_SHARES,
    FEWEST_TREES,
    LARGEST_FACTOR,
    MOST_TREES,
    RESERVED,
    SHARES_WITH_PLENTY,
    TIMES_DRAWN,
    TREE_ROWS,
    TREES_BY_ROOT_CELLS,
)
from c45rules.induction.problem import Problem
from c45rules.progress import listening
from c45rules.settings.rules import RuleSettings
from c45rules.threads import in_threads
from c45rules.trees.grow.grower import Growth, grow
from c45rules.trees.learners.dispatch import rule_source
from c45rules.trees.nodes import Nodes

FOR_SAMPLES, FOR_TREES = 0, 1


def sample(problem: Problem, size: float, seed: int) -> Problem:
    """About `size` rows, or all if there are no more, sorted by class.

    With the rows of a class side by side, a rule changes few words of a bitset. A class that is
    sampled more densely than the rest is weighted down to its true share.
    """
    counts = np.bincount(problem.y, minlength=problem.n_classes)
    share = min(1.0, size / problem.n_rows)
    reserved = size * min(RESERVED, 1 / problem.n_classes)
    shares = np.clip(reserved / counts.clip(1), share, 1)
    random = random_stream(seed, FOR_SAMPLES, int(size))
    rows = np.flatnonzero(random.random(problem.n_rows) < shares[problem.y])
    taken = problem.take(rows[np.argsort(problem.y[rows].astype(np.uint16), kind="stable")])
    return replace(taken, weights=taken.weights * (share / shares)[taken.y])


def grow_trees(table: Table, problem: Problem, settings: RuleSettings) -> list[Nodes]:
    """One tree on the rows as they are, and the rest on resamples with some of the columns."""
    table = replace(table, codes=problem.codes, y=problem.y, weights=problem.weights, groups=None)
    size = min(problem.n_rows, TREE_ROWS)
    affordable = TREES_BY_ROOT_CELLS / math.sqrt(size * len(table.columns))
    fewest = max(FEWEST_TREES, TIMES_DRAWN * problem.n_rows / size)
    n_trees = max(1, round(settings.effort * np.clip(affordable, fewest, MOST_TREES)))
    # Costs act as weights. Whole numbers are near enough for finding candidates, and grow faster.
    factors = (problem.miss_costs / problem.miss_costs.min()).round().clip(max=LARGEST_FACTOR)
    shares = COLUMN_SHARES if size == problem.n_rows else SHARES_WITH_PLENTY
    growth = Growth(
        measure=settings.criterion,
        binary=True,
        min_cases=settings.min_cases,
        max_depth=settings.max_depth,
        shares_unknown=False,
    )

    def grow_one(number: int) -> Nodes:
        random = random_stream(settings.random_state, FOR_TREES, number)
        if number:
            drawn = random.integers(problem.n_rows, size=size)
        else:
            drawn = np.linspace(0, problem.n_rows - 1, size).round().astype(int)
        copies = np.bincount(drawn)
        rows, seed = np.flatnonzero(copies), int(random.integers(2**31))
        y, weights = problem.y[rows], problem.weights[rows] * copies[rows]
        with listening(None):
            if settings.algorithm != "c45":
                resample = replace(table, codes=table.codes.take(rows, 1), y=y, weights=weights)
                return rule_source(resample, replace(settings, random_state=seed, n_jobs=1))
            share = shares[number % len(shares)] if number else 1.0
            return grow(
                table, replace(growth, column_share=share), weights * factors[y], rows, seed
            )

    return in_threads(grow_one, range(n_trees), settings.n_jobs)
