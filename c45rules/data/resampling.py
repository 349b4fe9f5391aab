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


def design_effect(y: np.ndarray, groups: np.ndarray | None) -> float:
    """How many rows it takes to say as much as one independent row (Kish; Scott and Holt).

    Inputs are taken to be as alike within a group as classes are. So a patient's identical rows
    count once, and the rows of a site nearly in full.
    """
    if groups is None or y.min() == y.max():
        return 1.0
    sizes = np.bincount(groups).astype(float)
    if not (n_pairs := sizes @ (sizes - 1)) or np.count_nonzero(sizes) < 2:
        return 1.0
    cells, counts = np.unique(groups.astype(np.int64) * (y.max() + 1) + y, return_counts=True)
    # Pairs in one group that differ in class, against what their rows' classes lead one to expect.
    group, label = np.divmod(cells, y.max() + 1)
    shares = np.bincount(label, counts * (sizes[group] - 1)) / n_pairs
    differing, expected = 1 - counts @ (counts - 1) / n_pairs, 1 - shares @ shares
    correlation = max(0.0, 1 - differing / expected) if expected > 1e-12 else 1.0
    return float(1 + n_pairs / len(y) * correlation**2)


def each_fold(fold_of: np.ndarray) -> Iterator[np.ndarray]:
    """A mask of each fold's rows. There is none if a single fold holds them all."""
    n_folds = fold_of.max() + 1
    return (fold_of == fold for fold in range(n_folds if n_folds > 1 else 0))
