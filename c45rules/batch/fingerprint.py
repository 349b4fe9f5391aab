"""Recognising a table again without keeping any of its rows."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from c45rules.data.cells.reader import Cells
from c45rules.rules.model import Level
from c45rules.rules.ruleset import RuleSet

_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
# The bits of one NaN. Arithmetic makes several, so they cannot be taken from the data.
_NO_VALUE = np.uint64(0x7FF8000000000000)


@dataclass(frozen=True)
class Fingerprint:
    """A sum of row hashes, so neither the order of the rows nor their chunks matter."""

    n_rows: int
    total: int

    def __add__(self, other: Fingerprint) -> Fingerprint:
        return Fingerprint(self.n_rows + other.n_rows, (self.total + other.total) % 2**64)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(f"{self.n_rows}:{self.total}".encode()).hexdigest()


def fingerprint(rules: RuleSet, cells: Mapping[str, Cells], y: np.ndarray) -> Fingerprint:
    """Of the rows that have a class: that class, and the inputs as the rule set reads them.

    The rules themselves play no part, so it outlives any edit that leaves `inputs` alone.
    """
    hashes = np.zeros(len(y), np.uint64)
    _mix(hashes, _level_hashes(rules.target.classes)[y])
    for each in sorted(rules.inputs, key=lambda each: each.name):
        if each.name in cells:
            _mix(hashes, _value_bits(cells[each.name], each.levels))
    _mix(hashes, _NO_VALUE)
    has_class = y >= 0
    return Fingerprint(int(has_class.sum()), int(hashes.sum(where=has_class)))


def _value_bits(cells: Cells, levels: Sequence[Level]) -> np.ndarray:
    if levels:
        return _level_hashes(levels)[cells.codes]
    # Adding zero turns -0.0 into 0.0.
    return np.where(np.isnan(cells.values), _NO_VALUE, (cells.values + 0.0).view(np.uint64))


def _level_hashes(levels: Sequence[Level]) -> np.ndarray:
    """By spelling, so that listing levels in another order changes nothing. -1 is no value."""
    digests = b"".join(hashlib.sha256(ascii(level).encode()).digest()[:8] for level in levels)
    return np.append(np.frombuffer(digests, "<u8"), _NO_VALUE)


def _mix(hashes: np.ndarray, bits: np.ndarray | np.uint64) -> None:
    # Short decimals differ only in their high bits, which a product alone would overflow away.
    hashes ^= bits
    hashes ^= hashes >> _HALF
    hashes *= _ODD_MULTIPLIER
