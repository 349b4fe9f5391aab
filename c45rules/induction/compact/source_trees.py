"""The samples that the compact method works on, and the trees that it grows from them."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from c45rules.data import Table, random_stream
from c45rules.induction.compact.constants import TREE_ROWS, TREES
from c45rules.induction.problem import Problem
from c45rules.progress import listening
from c45rules.settings.rules import RuleSettings
from c45rules.threads import in_threads
from c45rules.trees.grow.grower import grow, sample_of
from c45rules.trees.grow.growth import growth_of
from c45rules.trees.learners.dispatch import rule_source
from c45rules.trees.nodes import Nodes

FOR_SAMPLES, FOR_TREES = 0, 1
# With ten trees, 99% of rows are out of some tree's bag.
FEWEST_TREES, MOST_TREES = 10, 60


class Sample(NamedTuple):
    problem: Problem
    rows: np.ndarray  # [row]: its place in the problem that it was drawn from


class BaggedTree(NamedTuple):
    nodes: Nodes
    is_out: np.ndarray  # [row]: the tree did not draw it


def sample(problem: Problem, size: float, seed: int, reserved: float = 0.01) -> Sample:
    """About `size` rows, or all if there are no more, sorted by class.

    With the rows of a class side by side, a rule changes few words of a bitset. However rare a
    class is, the share `reserved` of the sample is kept for it, if there are the rows. It is then
    weighted down to its true share.
    """
    counts = np.bincount(problem.y, minlength=problem.n_classes)
    share = min(1.0, size / problem.n_rows)
    shares = np.clip(size * min(reserved, 1 / problem.n_classes) / counts.clip(1), share, 1)
    random = random_stream(seed, FOR_SAMPLES, int(size))
    rows = np.flatnonzero(random.random(problem.n_rows) < shares[problem.y])
    rows = rows[np.argsort(problem.y[rows].astype(np.uint16), kind="stable")]
    taken = problem.take(rows)
    return Sample(replace(taken, weights=taken.weights * (share / shares)[taken.y]), rows)


def grow_trees(table: Table, problem: Problem, settings: RuleSettings) -> list[BaggedTree]:
    """One tree on the rows as they are, and the rest on resamples with some of the columns."""
    table = replace(table, codes=problem.codes, y=problem.y, weights=problem.weights, groups=None)
    size = min(problem.n_rows, TREE_ROWS)
    affordable = TREES / math.sqrt(size * len(table.columns))
    # On a large table each tree has a small sample, and there are enough to draw each row thrice.
    fewest = max(FEWEST_TREES, 3 * problem.n_rows / size)
    n_trees = max(2, round(settings.effort * np.clip(affordable, fewest, MOST_TREES)))
    # Where rows are plenty, trees would be too much alike, and draw fewer columns.
    shares = np.linspace(0.3, 0.9, 4) if size == problem.n_rows else np.linspace(0.2, 0.7, 4)
    unit = problem.units
    n_units = unit.max() + 1
    whole, by_ratio = sample_of(table), settings.criterion == "gain_ratio"
    growth = growth_of(
        settings, by_ratio=by_ratio, binary=True, shares_unknown=False, collapse=False
    )

    def grow_one(number: int) -> BaggedTree:
        random = random_stream(settings.random_state, FOR_TREES, number)
        n_drawn = math.ceil(n_units * size / problem.n_rows)
        if number:
            drawn = random.integers(n_units, size=n_drawn)
        else:
            drawn = np.linspace(0, n_units - 1, n_drawn).round().astype(int)
        copies = np.bincount(drawn, minlength=n_units)[unit]
        bag, seed = whole.resampled(copies), int(random.integers(2**31))
        with listening(None):
            if settings.algorithm == "c45":
                share = float(shares[number % len(shares)]) if number else 1.0
                nodes = grow(bag, growth._replace(column_share=share), seed)
            else:
                groups = None if problem.groups is None else unit[copies > 0]
                resample = replace(
                    table, codes=bag.codes, y=bag.y, weights=bag.weights, groups=groups
                )
                nodes = rule_source(resample, replace(settings, random_state=seed, n_jobs=1))
        return BaggedTree(nodes, copies == 0)

    return in_threads(grow_one, range(n_trees), settings.n_jobs)


def relabelled(nodes: Nodes, problem: Problem) -> Nodes:
    """Each node labelled with the class whose candidate it is to be.

    Of two classes, that is the one whose risk it raises, so that a rare class has candidates too.
    """
    factors = problem.miss_costs
    if problem.has_two_classes:
        factors = 1 / (nodes.class_weights[0] + 1)
    return nodes._replace(label=(nodes.class_weights * factors).argmax(axis=1).astype(np.int32))
