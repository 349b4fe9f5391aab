"""A cross-fitted linear discriminant, which gives log odds with no iteration."""

import numpy as np

from c45rules.data import Column, assign_folds
from c45rules.induction.problem import Problem

N_FOLDS = 5
# Time goes with the square of the features. A wider table is left to the forest.
MOST_FEATURES = 400
# A level gets a feature if it has this share of the rows.
COMMON = 0.005
# In standard deviations. An outlier would otherwise settle a coefficient.
FURTHEST = 4
# Keeps the slopes finite where features are collinear.
LEAST_RIDGE = 0.02


def linear_scores(
    problem: Problem, codes: np.ndarray, parent: np.ndarray, random: np.random.Generator
) -> np.ndarray | None:
    """Log probabilities [row of `codes`, class], each from a model that did not see `parent`.

    The problem's own rows come first in `codes`.
    """
    lookups = []
    for column, own in zip(problem.columns, problem.codes, strict=True):
        lookups.append(features_by_code(column, own))
        if sum(map(len, lookups)) > MOST_FEATURES:
            return None
    features = np.concatenate(
        [lookup.take(column, axis=1) for lookup, column in zip(lookups, codes, strict=True)]
    )
    fold_of = assign_folds(problem.y, problem.units, N_FOLDS, random)
    moments = [_moments(problem, features, fold_of == fold) for fold in range(N_FOLDS)]
    totals = [sum(each) for each in zip(*moments, strict=True)]
    scores = np.empty((len(parent), problem.n_classes))
    for fold, held_out in enumerate(moments):
        slopes, intercepts = _fit(
            *(total - part for total, part in zip(totals, held_out, strict=True))
        )
        rows = np.flatnonzero(fold_of[parent] == fold)
        scores[rows] = features.take(rows, axis=1).T @ slopes + intercepts
    return scores


def features_by_code(column: Column, codes: np.ndarray) -> np.ndarray:
    """One column's features by [feature, code]. The last code is MISSING."""
    shares = np.roll(np.bincount(codes + 1, minlength=len(column.values) + 1), -1) / len(codes)
    is_marked = (shares >= COMMON) & (shares <= 1 - COMMON)
    amounts = []
    if column.is_ordered and np.count_nonzero(known := shares[:-1]) > 1:
        is_marked[:-1] = False
        ranks = known.cumsum() - known / 2
        # The ranks follow a skewed input, and the values one whose tail matters.
        values = np.nan_to_num(column.values).clip(-1e100, 1e100) if column.is_numeric else ranks
        amounts = [_standardised(each, known / known.sum()) for each in (ranks, values)]
    marks = np.flatnonzero(is_marked)[:, None] == np.arange(len(shares))
    return np.vstack([*amounts, 2 * marks], dtype=np.float32)


def _standardised(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    centred = values - values @ shares
    spread = np.sqrt(centred**2 @ shares) or 1.0
    return np.append((centred / spread).clip(-FURTHEST, FURTHEST), 0)


def _moments(problem: Problem, features: np.ndarray, is_in: np.ndarray) -> tuple[np.ndarray, ...]:
    """Over some rows: the weight of each class, its features' sums, and the sums of products."""
    rows = np.flatnonzero(is_in)
    some, weights = features.take(rows, axis=1).astype(float), problem.weights[rows]
    by_class = (problem.y[rows, None] == np.arange(problem.n_classes)) * weights[:, None]
    return by_class.sum(axis=0), some @ by_class, (some * weights) @ some.T


def _fit(
    class_weights: np.ndarray, sums: np.ndarray, products: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Slopes [feature, class] and intercepts [class]."""
    class_weights = class_weights.clip(0) + 1
    total = class_weights.sum()
    centre = sums.sum(axis=1, keepdims=True) / max(total - len(class_weights), 1)
    means = (sums + centre) / class_weights
    within = (
        products + len(class_weights) * centre * centre.T - (means * class_weights) @ means.T
    ) / total
    # The fewer rows there are for each feature, the less their covariances can be believed.
    ridge = LEAST_RIDGE + len(sums) / (total - class_weights.max())
    slopes = np.linalg.solve(within + ridge * np.eye(len(sums)), means - centre)
    return slopes, np.log(class_weights / total) - ((means + centre) * slopes).sum(axis=0) / 2
