"""Random streams, and the folds of a cross-validation."""

from collections.abc import Iterator

import numpy as np

_SALT = 0xC45


def random_stream(seed: int, purpose: int = 0, *more: int) -> np.random.Generator:
    """With a bare seed, rows could be chosen by the very numbers that simulated a user's column.

    Each `purpose`, and each value of `more`, gets a stream of its own.
    """
    return np.random.default_rng([seed, _SALT + purpose, *more])


def assign_folds(
    y: np.ndarray, groups: np.ndarray | None, n_folds: int, random: np.random.Generator
) -> np.ndarray:
    """The fold of each row. Each class is spread evenly, and no group is split.

    Groups go to the folds in rotation, sorted by the rarest class that they hold and then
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


def each_fold(fold_of: np.ndarray) -> Iterator[np.ndarray]:
    """A mask of each fold's rows. There is none if a single fold holds them all."""
    n_folds = fold_of.max() + 1
    return (fold_of == fold for fold in range(n_folds if n_folds > 1 else 0))
