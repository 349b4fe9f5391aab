"""Generated columns for the split kernels, each with its table of weights by code and class."""

import numba
import numpy as np

from c45rules.jit import LEAN_OPTIONS
from c45rules.trees.grow.node_data import HALF, INDEX, Entries


def column(seed, n_codes=6, n_classes=3, is_whole=False, n_cases=80):
    """Entries in which every code occurs, and their weights as (n_codes, n_classes)."""
    random = np.random.default_rng(seed)
    codes = random.permutation(np.arange(n_cases) % n_codes)
    shares = random.dirichlet(np.ones(n_classes), n_codes)
    label = np.array([random.choice(n_classes, p=shares[code]) for code in codes], INDEX)
    weight = random.uniform(0.5, 3, n_cases)
    weight = np.ceil(weight) if is_whole else weight
    counts = np.zeros((n_codes, n_classes))
    np.add.at(counts, (codes, label), weight)
    keys = np.sort((codes + 1) << HALF | np.arange(n_cases))
    return Entries(keys, label, weight, counts.sum(axis=0), weight.sum()), counts


def sides(counts, last_low):
    return np.array([counts[: last_low + 1].sum(axis=0), counts[last_low + 1 :].sum(axis=0)])


def callable_step(step):
    """A step has no entry point for Python, so call it from a compiled function that has.

    The step must return no array: it counts no references, so Python would free the array twice.
    """
    return numba.njit(**LEAN_OPTIONS)(lambda *arguments: step(*arguments))
