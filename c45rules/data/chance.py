"""Random numbers for choosing rows."""

import numpy as np

_SALT = 0xC45


def salted(seed: int, purpose: int = 0, *more: int) -> np.random.Generator:
    """With a bare seed, rows could be chosen by the very numbers that simulated a user's column.

    Each `purpose`, and each value of `more`, gets a stream of its own.
    """
    return np.random.default_rng([seed, _SALT + purpose, *more])
