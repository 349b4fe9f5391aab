"""Put every kernel to work on small, awkward tables."""

import numpy as np
import pandas as pd
from samples import ALGORITHMS, assert_well_formed, fitted, mixed

from c45rules.data.loader import table_from_xy
from c45rules.settings.trees import ForestSettings
from c45rules.trees.learners.forest import fit_forest

VARIANTS = (
    *({"algorithm": algorithm, "pruning_folds": 2} for algorithm in ALGORITHMS),
    {"subsets": True, "bound": "r8"},
    {"algorithm": "c50", "winnow": True, "subsets": False},
    {"algorithm": "ctree", "permutations": 20, "alpha": 1},
)

for seed, missing in enumerate((0, 0.5)):
    X, y = mixed(seed, 300, missing=missing)
    X["many"] = pd.Categorical((np.arange(300) * 7 % 140).astype(str))
    X["empty"], X["constant"] = np.nan, 1.0
    y = np.where(np.arange(300) % 2, y, np.arange(300) * 7 % 140 % 3)
    for variant in VARIANTS:
        tree = fitted(X, y, **variant, max_depth=2 if variant.get("algorithm") == "cls" else 6)
        assert_well_formed(tree.nodes)
        np.testing.assert_allclose(tree.probabilities(X).sum(axis=1), 1)
    fit_forest(table_from_xy(X, y), ForestSettings(n_estimators=2))
