"""The evaluator's three-valued logic on every row at once, with eight rows to a byte."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from c45rules.data.cells.reader import Cells
from c45rules.rules.evaluator import Among, Check, IsMissing

# Up to this many levels, comparing with each is quicker than looking every row up.
_FEW_LEVELS = 4


class Truth(NamedTuple):
    """Packed rows. `possible` ones are true or unknown; it is `true` itself if none is unknown."""

    true: np.ndarray
    possible: np.ndarray


class Truths:
    """Judges checks on one table. A check that recurs is judged once."""

    def __init__(self, cells: Mapping[str, Cells], n_rows: int) -> None:
        self.cells = cells
        self.n_rows = n_rows
        self.every_row = np.packbits(np.ones(n_rows, bool))
        self._cache: dict[Check, Truth] = {}
        gaps = {name: np.packbits(np.isnan(each.values)) for name, each in cells.items()}
        self.gaps = {name: rows for name, rows in gaps.items() if rows.any()}

    def unpack(self, packed: np.ndarray) -> np.ndarray:
        return np.unpackbits(packed, axis=-1, count=self.n_rows).view(bool)

    def first_of(self, choices: list[tuple[int, np.ndarray]]) -> np.ndarray:
        """Given numbers with their packed rows, the first number that has each row."""
        # The numbers' binary digits are far less to unpack than an array for each number.
        left, greatest = self.every_row, max(number for number, _ in choices)
        digits = np.zeros((greatest.bit_length(), len(left)), np.uint8)
        for number, rows in choices:
            taken, left = left & rows, left & ~rows
            for bit in range(number.bit_length()):
                if number >> bit & 1:
                    digits[bit] |= taken
        numbers = np.zeros(self.n_rows, np.min_scalar_type(greatest))
        for digit in digits[::-1]:
            numbers += numbers
            numbers += self.unpack(digit)
        return numbers.astype(np.intp)

    def of_all(self, checks: Iterable[Check]) -> Truth:
        true = possible = self.every_row
        for check in checks:
            truth = self.of(check)
            certain = possible is true and truth.possible is truth.true
            true = true & truth.true
            possible = true if certain else possible & truth.possible
        return Truth(true, possible)

    def of(self, check: Check) -> Truth:
        if (truth := self._cache.get(check)) is None:
            truth = self._cache[check] = self._evaluate(check)
        return truth

    def _evaluate(self, check: Check) -> Truth:
        cells = self.cells[check.input]
        values = cells.values
        if isinstance(check, IsMissing):
            holds = cells.missing == check.wanted
            return Truth(np.packbits(holds & ~cells.unusable), np.packbits(holds | cells.unusable))
        if isinstance(check, Among):
            holds = _among(check, cells)
        else:  # NaN fails every comparison, so a row with no value never passes.
            holds = values <= check.high if check.low == -np.inf else values >= check.low
        rows, codes, readings = cells.censored
        if readings:
            settled = np.array([check.truth(reading) for reading in readings], float)[codes]
            possible = holds | np.isnan(values)
            holds[rows], possible[rows] = settled == 1, settled != 0
            return Truth(np.packbits(holds), np.packbits(possible))
        true, gaps = np.packbits(holds), self.gaps.get(check.input)
        return Truth(true, true if gaps is None else true | gaps)


def _among(check: Among, cells: Cells) -> np.ndarray:
    if 0 < len(check.positions) <= _FEW_LEVELS:
        listed = reduce(np.logical_or, (cells.values == each for each in check.positions))
    else:
        listed = np.isin(cells.codes, np.array(list(check.positions), np.intp), kind="table")
    return listed if check.wanted else ~(listed | np.isnan(cells.values))
