"""Generated tables, and checks that every tree should pass."""

import numpy as np
import pandas as pd

from c45rules.data.loader import table_from_xy
from c45rules.settings.trees import TreeSettings
from c45rules.trees.learners.dispatch import fit_tree
from c45rules.trees.nodes import LEAF

ALGORITHMS = ("c45", "id3", "cart", "c50", "ctree", "cls")


def mixed(seed, n_rows=200, n_classes=3, missing=0.1, noise=0.15):
    """Inputs of every kind, and a class that depends on most of them."""
    random = np.random.default_rng(seed)
    fine, coarse = random.normal(size=n_rows).round(3), random.integers(6, size=n_rows)
    colour, grade = random.integers(5, size=n_rows), random.integers(4, size=n_rows)
    flag = random.random(n_rows) < 0.4
    score = fine + 0.3 * coarse + random.normal(size=5)[colour] + 0.4 * grade * flag
    y = np.searchsorted(np.quantile(score, np.arange(1, n_classes) / n_classes), score)
    y = np.where(random.random(n_rows) < noise, random.integers(n_classes, size=n_rows), y)
    X = pd.DataFrame(
        {
            "fine": fine,
            "coarse": coarse,
            "colour": pd.Categorical.from_codes(colour, list("rgbyk")),
            "grade": pd.Categorical.from_codes(grade, ["low", "mid", "high", "top"], ordered=True),
            "flag": pd.array(flag, "boolean"),
            "noise": random.random(n_rows).round(2),
            "site": pd.Categorical.from_codes(random.integers(3, size=n_rows), list("nsw")),
        }
    )
    return X.mask(random.random(X.shape) < missing), y


def fitted(X, y, weights=None, **settings):
    return fit_tree(table_from_xy(X, y, weights), TreeSettings(**settings))


def root_input(tree):
    return None if tree.n_nodes == 1 else tree.columns[tree.nodes.column[0]].name


def assert_same_nodes(one, other):
    for name, ours, theirs in zip(one._fields, one, other, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-7, err_msg=name)


def assert_well_formed(nodes):
    """Nodes are in level order, and every test's weight is passed on to its children."""
    next_child = 1
    for node in np.flatnonzero(nodes.column != LEAF):
        assert nodes.first_child[node] == next_child > node
        assert nodes.n_children[node] >= 2
        next_child += nodes.n_children[node]
        below = nodes.class_weights[nodes.first_child[node] : next_child].sum(axis=0)
        np.testing.assert_allclose(below, nodes.class_weights[node], atol=1e-6)
        levels = nodes.route_level[nodes.route_start[node] : nodes.route_stop[node]]
        assert (np.diff(levels) > 0).all()
    assert next_child == len(nodes.column)
    assert not nodes.n_children[nodes.column == LEAF].any()
