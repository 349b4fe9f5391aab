"""Numbers become ranks."""

import numpy as np

# Ranks stand for numbers, so that kernels compare exactly and in half the memory of floats.
CODE = np.int32
MISSING = -1

# Every whole number up to here is a float64, so offsets between them are exact.
_EXACT = 2.0**52


def rank(numbers: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Put each number's rank in `out` (MISSING for NaN), and return the distinct numbers."""
    absent = np.isnan(numbers)
    if not absent.any():
        values, out[:] = _rank_known(numbers)
    else:
        out[:] = MISSING
        values, out[~absent] = _rank_known(numbers[~absent])
    return values + 0.0  # Minus zero becomes zero, whichever of the two came first.


def recode(codes: np.ndarray, new_codes: np.ndarray) -> np.ndarray:
    """`new_codes[code]` for each code. MISSING stays MISSING."""
    return np.append(new_codes, MISSING).astype(CODE).take(codes)


def occurring(codes: np.ndarray, n_codes: int) -> np.ndarray:
    """Whether each code occurs."""
    present = np.zeros(n_codes + 1, bool)
    present[codes] = True
    return present[:-1]


def _rank_known(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    least, most = numbers.min(initial=np.inf), numbers.max(initial=-np.inf)
    # Whole numbers that lie close together need no sorting.
    if -_EXACT < least <= most < min(_EXACT, least + 4 * len(numbers)):
        whole = numbers.astype(np.int64)
        if np.array_equal(whole, numbers):
            whole -= int(least)
            present = occurring(whole, int(most - least) + 1)
            return np.flatnonzero(present) + least, (present.cumsum(dtype=CODE) - 1).take(whole)
    return np.unique(numbers, return_inverse=True)
