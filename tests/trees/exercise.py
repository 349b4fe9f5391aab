"""Run every tree kernel on small, awkward tables, and pickle the results to the given path."""

import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from samples import fitted, mixed

from c45rules.data.loader import table_from_xy
from c45rules.jit import IS_COMPILED
from c45rules.settings.trees import BoostSettings, ForestSettings
from c45rules.trees.learners.boost import fit_boosted
from c45rules.trees.learners.forest import fit_forest

N_ROWS = 200
VARIANTS = (
    {"algorithm": "c45"},
    {"algorithm": "c45", "subsets": True, "bound": "r8"},
    {"algorithm": "id3"},
    {"algorithm": "cart", "pruning_folds": 2},
    {"algorithm": "c50"},
    {"algorithm": "c50", "winnow": True, "subsets": False},
    {"algorithm": "ctree", "alpha": 1},
    {"algorithm": "ctree", "permutations": 10, "alpha": 1, "max_depth": 2},
    {"algorithm": "cls", "max_depth": 2},
)


def tables():
    """One complete table with a category of many levels, and one with gaps and weights."""
    X, y = mixed(0, N_ROWS, missing=0)
    level = np.arange(N_ROWS) * 3 % 140
    X["many"] = pd.Categorical(level.astype(str))
    yield "complete", X, np.where(np.arange(N_ROWS) % 2, y, level % 3), None
    X, y = mixed(1, N_ROWS, missing=0.3)
    X["empty"], X["constant"] = np.nan, 1.0
    yield "weighted", X, y, np.random.default_rng(0).uniform(0.5, 2, N_ROWS)


def results():
    """Each model's trees, and its probabilities for the training rows, by a name."""
    found = {}
    for name, X, y, weights in tables():
        for variant in VARIANTS:
            tree = fitted(X, y, weights, **{"max_depth": 5} | variant)
            found[f"{name} {variant}"] = [tree], tree.probabilities(X)
        table = table_from_xy(X, y, weights)
        boosted = fit_boosted(table, BoostSettings(n_estimators=3, max_depth=4))
        forest = fit_forest(table, ForestSettings(n_estimators=2, max_depth=5))
        for model in (boosted, forest):
            found[f"{name} {type(model).__name__}"] = model.trees, model.probabilities(X)
    return found


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps((IS_COMPILED, results())))
