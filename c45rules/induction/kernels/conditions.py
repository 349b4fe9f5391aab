"""Conditions as rows of integers over a table's codes, and the rows that meet them.

A condition is [column, kind, cut, levels...], where the levels are a bitset. A rule is a
two-dimensional array of them.
"""

from collections.abc import Sequence

import numpy as np

from c45rules.data.column import Column
from c45rules.induction.kernels.bitsets import WORD, count_bits, count_words, match_word
from c45rules.jit import IS_COMPILED, lean_kernel, step

COLUMN, KIND, CUT, LEVELS = 0, 1, 2, 3
AT_MOST, ABOVE, AMONG = 0, 1, 2
# Pads lists of indices into a table of conditions.
NONE = -1


def condition_width(columns: Sequence[Column]) -> int:
    most_levels = max((len(each.values) for each in columns if not each.is_ordered), default=1)
    return LEVELS + count_words(max(most_levels, 1))


def distinct(conditions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different conditions, and the index among them of each one given."""
    # As bytes, rows sort several times faster than with `axis=0`.
    as_bytes = conditions.view(f"S{conditions.itemsize * conditions.shape[1]}").ravel()
    _, first, index = np.unique(as_bytes, return_index=True, return_inverse=True)
    return conditions[first], index.astype(np.int32)


def narrow(conditions: np.ndarray, rules: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Only the conditions that `rules` index, and the rules as indices into those."""
    used = np.zeros(len(conditions) + 1, bool)
    used[rules] = True
    renumbered = np.cumsum(used, dtype=np.int32) - 1
    renumbered[NONE] = NONE
    return conditions[used[:-1]], renumbered[rules]


@step
def fingerprint(words: np.ndarray) -> int:
    """A 64-bit hash of `words` [word]. Sums and products wrap around."""
    total = 0
    for at in range(len(words)):
        mixed = words[at] + WORD(at + 1) * 0x2545F4914F6CDD1D
        mixed = (mixed ^ ((mixed >> 32) & 0xFFFFFFFF)) * 0x5851F42D4C957F2D
        mixed = (mixed ^ ((mixed >> 32) & 0xFFFFFFFF)) * 0x14057B7EF767814F
        total += mixed ^ ((mixed >> 32) & 0xFFFFFFFF)
    return total


@step
def count_levels(condition: np.ndarray) -> int:
    """The number of levels that a condition accepts."""
    size = 0
    for word in condition[LEVELS:]:
        size += count_bits(word)
    return size


@step
def place_of(rule: np.ndarray, length: int, condition: np.ndarray) -> int:
    """Where a rule has a condition of the same column and kind, or else its `length`."""
    for at in range(length):
        if rule[at, COLUMN] == condition[COLUMN] and rule[at, KIND] == condition[KIND]:
            return at
    return length


def rows_meeting_all(conditions: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The bitset of the rows that a rule covers."""
    return np.bitwise_and.reduce(rows_meeting_each(conditions, codes))


def rows_meeting_each(conditions: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """A bitset of rows for each condition."""
    rows = np.empty((len(conditions), count_words(codes.shape[1])), WORD)
    find_rows_of_each(conditions, codes, 0, rows)
    return rows


@lean_kernel
def find_rows_of_each(
    conditions: np.ndarray, codes: np.ndarray, first_word: int, rows: np.ndarray
) -> None:
    """Overwrite `rows` [condition, word] with the rows, from `first_word` on, that meet each."""
    for at in range(len(conditions)):
        find_rows(conditions[at], codes[conditions[at, COLUMN]][64 * first_word :], rows[at])


@step
def find_rows(condition: np.ndarray, codes: np.ndarray, rows: np.ndarray) -> None:
    """Overwrite `rows` [word] with those whose `codes` [row] are known and meet a condition."""
    kind, cut, levels = condition[KIND], condition[CUT], condition[LEVELS:]
    low, size = (0, cut + 1) if kind == AT_MOST else (cut + 1, 2**31 - 1 - cut)
    # A set takes a sweep for each 32 levels. Beyond a few, looking each code up is quicker.
    n_swept = len(codes) // 64 if IS_COMPILED and (kind != AMONG or len(levels) <= 4) else 0
    for word in range(len(rows)):
        bits = 0
        if word >= n_swept:
            for row in range(64 * word, min(64 * word + 64, len(codes))):
                code = WORD(codes[row])
                if kind != AMONG:
                    bits |= WORD(code >= low and code < low + size) << (row & 63)
                elif code >= 0:
                    bits |= ((levels[code >> 6] >> (code & 63)) & 1) << (row & 63)
        elif kind != AMONG:
            bits = match_word(codes, word, low, size, -1)
        else:
            for part in range(2 * len(levels)):
                among = (levels[part >> 1] >> (32 * (part & 1))) & 0xFFFFFFFF
                bits |= match_word(codes, word, 32 * part, 32, among) if among else 0
        rows[word] = bits


def merged(conditions: np.ndarray) -> list[np.ndarray]:
    """One condition of each kind for each input. An input's lower bound precedes its upper."""
    by_column: dict[int, dict[int, np.ndarray]] = {}
    for condition in conditions:
        kind = condition[KIND]
        tightest = by_column.setdefault(condition[COLUMN], {}).setdefault(kind, condition.copy())
        tightest[CUT] = (min if kind == AT_MOST else max)(tightest[CUT], condition[CUT])
        tightest[LEVELS:] &= condition[LEVELS:]
    return [
        by_kind[kind]
        for by_kind in by_column.values()
        for kind in (ABOVE, AT_MOST, AMONG)
        if kind in by_kind
    ]
