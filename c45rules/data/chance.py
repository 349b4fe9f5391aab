"""Random numbers for choosing rows."""

import numpy as np

_SALT = 0xC45


def salted(seed: int) -> np.random.Generator:
    """With a bare seed, rows could be chosen by the very numbers that simulated a user's column."""
    return np.random.default_rng([seed, _SALT])
