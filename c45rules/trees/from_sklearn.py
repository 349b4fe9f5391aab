"""Any fitted tree or ensemble, ours or scikit-learn's, in our own structure."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
lazy from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
lazy from sklearn.tree import DecisionTreeClassifier

from c45rules.data import Column, MissingIndicator, as_frame, table_from_xy
from c45rules.data.ranks import CODE
from c45rules.errors import C45RulesError
from c45rules.rules.model import Input
from c45rules.settings.costs import cost_matrix
from c45rules.trees.encoding import encode
from c45rules.trees.learners.forest import Forest
from c45rules.trees.nodes import BY_LEVELS, LEAF, TEST_FIELDS, Nodes, compacted
from c45rules.trees.tree import Ensemble, Tree


def frame_for(model: Any, X: Any) -> pd.DataFrame:
    """`X` as a frame. An array's columns get the names that the model was fitted with."""
    frame = as_frame(X)
    if hasattr(X, "columns") and hasattr(model, "feature_names_in_"):
        return frame
    expected = getattr(model, "n_features_in_", frame.shape[1])
    if frame.shape[1] != expected:
        raise C45RulesError(f"X has {frame.shape[1]} columns, but the model has {expected} inputs.")
    return frame.set_axis(getattr(model, "feature_names_in_", frame.columns), axis=1)


def as_model(
    model: Any, frame: pd.DataFrame | None = None, numbers: Sequence[str] = (), exact: bool = False
) -> Tree | Ensemble:
    """The trees inside `model`. `frame` gives scikit-learn's inputs their names and types.

    A column of only 0 and 1 is a boolean, unless it is among `numbers`. Tests of whether a
    value is missing are bypassed, unless the tree is to be `exact`.
    """
    for each in (model, getattr(model, "tree_", None), getattr(model, "ensemble_", None)):
        if isinstance(each, Tree | Ensemble):
            return each

    name, is_single = type(model).__name__, isinstance(model, DecisionTreeClassifier)
    if hasattr(model, "fit") and not hasattr(model, "n_features_in_"):
        raise C45RulesError(f"This {name} is not fitted yet. Call its fit method first.")
    if not (is_single or isinstance(model, RandomForestClassifier | ExtraTreesClassifier)):
        raise C45RulesError(
            f"Expected a tree, forest or boosted classifier of c45rules, or a classification tree "
            f"or forest of scikit-learn, not a {name}. For any other classifier, a search or a "
            "pipeline, use extract with imitate=True."
        )
    if model.n_outputs_ > 1:
        raise C45RulesError(f"This {name} has {model.n_outputs_} outputs, and rules have one.")
    trees = _imported(model, frame, numbers, exact)
    tree = trees[0]
    return tree if is_single else Forest(tree.target, tree.encoding, tree.costs, trees, np.nan)


def bypassed(nodes: Nodes, only_branch: np.ndarray) -> Nodes:
    """The tree without the tests at which every value takes `only_branch` (elsewhere -1)."""
    stand_in = np.where(
        only_branch < 0, np.arange(len(only_branch)), nodes.first_child + only_branch
    )
    while not np.array_equal(further := stand_in[stand_in], stand_in):
        stand_in = further
    fields = (*TEST_FIELDS, "label", "class_weights")
    return compacted(nodes._replace(**{name: getattr(nodes, name)[stand_in] for name in fields}))


def float64_thresholds(thresholds: np.ndarray) -> np.ndarray:
    """For each threshold t, the greatest x that passes scikit-learn's test, `float32(x) <= t`."""
    below = thresholds.astype(np.float32)
    below = np.where(below > thresholds, np.nextafter(below, np.float32(-np.inf)), below)
    halfway = (below.astype(np.float64) + np.nextafter(below, np.float32(np.inf))) / 2
    return np.where(halfway.astype(np.float32) == below, halfway, np.nextafter(halfway, -np.inf))


def _imported(
    model: Any, frame: pd.DataFrame | None, numbers: Sequence[str], exact: bool
) -> tuple[Tree, ...]:
    members = getattr(model, "estimators_", [model])
    target = table_from_xy(pd.DataFrame(index=range(model.n_classes_)), model.classes_).target
    column_of = np.concatenate([each.tree_.feature for each in members])
    threshold_of = float64_thresholds(np.concatenate([each.tree_.threshold for each in members]))
    cut_of, columns = np.zeros(len(column_of), CODE), []
    names = [f"x{at}" for at in range(model.n_features_in_)] if frame is None else frame.columns
    for at, name in enumerate(getattr(model, "feature_names_in_", names)):
        tests = np.flatnonzero((column_of == at) & np.isfinite(threshold_of))
        thresholds, cut_of[tests] = np.unique(threshold_of[tests], return_inverse=True)
        is_flag = frame is not None and name in frame and frame[name].dropna().isin([0, 1]).all()
        if is_flag and name not in numbers and ((thresholds >= 0) & (thresholds < 1)).all():
            columns.append(Column(Input(name, "boolean"), np.array([False, True], object)))
            cut_of[tests] = BY_LEVELS
        else:
            columns.append(Column(Input(name, "number"), np.append(thresholds, np.inf)))
    # An infinite threshold separates the missing values from all the others, which go left.
    cut_of[np.isinf(threshold_of)] = BY_LEVELS
    cuts = np.split(cut_of, np.cumsum([each.tree_.node_count for each in members])[:-1])
    grown = [_nodes(each.tree_, cut, exact) for each, cut in zip(members, cuts, strict=True)]
    columns += [MissingIndicator.of(each.name) for each in columns if exact]
    encoding, grown = encode(columns, grown, observed=True)
    costs = cost_matrix(target, None)
    return tuple(Tree(target, encoding, costs, nodes) for nodes in grown)


def _nodes(tree: Any, cut: np.ndarray, exact: bool) -> Nodes:
    """scikit-learn's arrays, reordered so that each node's two children are neighbours."""
    is_test, asks_missing = tree.children_left >= 0, np.isinf(tree.threshold)
    children = np.column_stack([tree.children_left, tree.children_right])[is_test]
    order = np.append(0, children)
    shares = tree.value[order, 0]
    column = np.where(is_test, tree.feature + tree.n_features * asks_missing, LEAF)
    nodes = Nodes(
        column=column[order].astype(CODE),
        cut=cut[order],
        first_child=(2 * is_test.cumsum(dtype=CODE) - 1)[order],
        n_children=2 * is_test[order].astype(CODE),
        # Every test of a boolean has the same routes: false to the first child, true to the second.
        route_start=np.zeros(len(order), CODE),
        route_stop=2 * (cut[order] == BY_LEVELS).astype(CODE),
        label=shares.argmax(axis=1).astype(CODE),
        class_weights=shares * tree.weighted_n_node_samples[order, None],
        p_value=np.full(len(order), np.nan),
        route_level=np.arange(2, dtype=CODE),
        route_branch=np.arange(2, dtype=CODE),
    )
    return bypassed(nodes, np.where(asks_missing[order] & (not exact), 0, -1))
