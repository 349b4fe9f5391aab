"""Dealing rows into folds for cross-validation."""

import numpy as np


def deal_folds(
    y: np.ndarray, groups: np.ndarray | None, n_folds: int, random: np.random.Generator
) -> np.ndarray:
    """The fold of each row. Each class is spread evenly, and no group is split.

    Groups are dealt round the folds like cards, sorted by the rarest class that they hold and then
    by size. Unlike scikit-learn's StratifiedGroupKFold, this takes no time over a million groups.
    """
    group = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(group)
    rarity = np.bincount(y).argsort(kind="stable").argsort()
    rarest = np.full(len(sizes), len(rarity))
    np.minimum.at(rarest, group, rarity[y])
    # Sizes are compared only roughly, or groups that all differ would fall alike in every repeat.
    order = np.lexsort((random.random(len(sizes)), -np.log2(sizes).astype(int), rarest))
    fold = np.empty(len(sizes), np.intp)
    fold[order] = np.arange(len(sizes)) % n_folds
    return fold[group]
