"""One input of an encoded table, and the conditions that its codes stand for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from c45rules.rules.model import Condition, Input

EPOCH = date(1970, 1, 1)


class Cut(NamedTuple):
    """A place on the number line. `bound` itself is on the low side unless the cut is `strict`."""

    bound: float
    strict: bool = False

    @property
    def last_low(self) -> float:
        return math.nextafter(self.bound, -math.inf) if self.strict else self.bound


@dataclass(frozen=True, eq=False)
class Column:
    """`values[code]` is what a code stands for.

    For numbers and dates (in days from 1970) these are the distinct training values in rising
    order, as float64. For categories and booleans they are the levels, as objects.

    Where cells are censored (`<0.01`, `>90`), the first code stands for all that is on the low
    side of `floor`, and the last for all on the high side of `ceiling`. Cuts beyond them belong to
    other columns of the same input, in which the cells that cannot settle them are missing.
    """

    input: Input
    values: np.ndarray
    floor: Cut | None = None
    ceiling: Cut | None = None

    @property
    def name(self) -> str:
        return self.input.name

    @property
    def is_numeric(self) -> bool:
        return self.input.type in ("number", "date")

    @property
    def is_ordered(self) -> bool:
        """Whether the column is split by a cut in its codes, rather than by sets of levels."""
        return self.is_numeric or self.input.ordered

    def conditions_at(self, cut: int, observed: bool = False) -> tuple[Condition, Condition]:
        """The conditions for codes <= `cut`, and for codes > `cut`."""
        if not self.is_numeric:
            bound, strict = self.values[cut], False
        else:
            bound, strict = self._cut_after(cut, observed)
        if self.input.type == "date":
            bound = EPOCH + timedelta(days=bound)
        if strict:
            return Condition(self.name, "below", bound), Condition(self.name, "at_least", bound)
        return Condition(self.name, "at_most", bound), Condition(self.name, "above", bound)

    def threshold(self, cut: int, observed: bool = False) -> float:
        """The number for which `x <= threshold` is the low side of `conditions_at`.

        Dates are in days from 1970, and ordered levels count from 0. With `observed` it is the
        training value at `cut`, as in Release 8.
        """
        return self._cut_after(cut, observed).last_low if self.is_numeric else float(cut)

    def thresholds(self, cuts: np.ndarray, observed: bool = False) -> np.ndarray:
        """`threshold` for each of many cuts."""
        if not self.is_numeric:
            return cuts.astype(np.float64)
        cuts, where = np.unique(cuts, return_inverse=True)
        found = np.full(len(cuts), np.nan)
        if self.input.type == "number" and not observed:
            inner = np.flatnonzero((cuts > 0) & (cuts < len(self.values) - 2))
            found[inner] = _shortest_decimals(
                self.values[cuts[inner]], self.values[cuts[inner] + 1]
            )
        for at in np.flatnonzero(np.isnan(found)):
            found[at] = self.threshold(cuts[at], observed)
        return found[where]

    def spans(self, threshold: Any) -> bool:
        """Whether a threshold is for this column of its input, rather than for another."""
        floor, ceiling = self.floor, self.ceiling
        return not (
            (floor and threshold < floor.last_low) or (ceiling and threshold > ceiling.bound)
        )

    def keeping(self, present: np.ndarray) -> Column:
        """This numeric column with only the codes that `present` marks."""
        return replace(
            self,
            values=self.values[present],
            floor=self.floor if present[:1].any() else None,
            ceiling=self.ceiling if present[-1:].any() else None,
        )

    def _cut_after(self, cut: int, observed: bool) -> Cut:
        if self.floor and cut == 0:
            return self.floor
        if self.ceiling and cut == len(self.values) - 2:
            return self.ceiling
        low = float(self.values[cut])
        if observed and math.isfinite(low):
            return Cut(low)
        high = float(self.values[cut + 1])
        if self.input.type == "date":
            return Cut((low + high - 1) // 2)
        # A gap with an infinite end has no middle, so the cut goes beside its finite end.
        if math.isinf(low):
            return Cut(0.0) if math.isinf(high) else Cut(high, strict=True)
        return Cut(low if math.isinf(high) else self._number_between(low, high))

    def _number_between(self, low: float, high: float) -> float:
        return shortest_decimal(low, high)


def round_steps(size: float) -> Iterator[Fraction]:
    """Steps such as 100, 50, 10, 5 and 1, without end. The first is above `size`."""
    for power in count(math.ceil(math.log10(abs(size) or 1)) + 1, -1):
        yield Fraction(10) ** power
        yield Fraction(10) ** power / 2


def roundest(low: float, high: float) -> float:
    """The roundest number with `low <= it < high`; of several, the nearest to the middle."""
    return _first_multiple(low, high, round_steps(max(-low, high)))


def shortest_decimal(low: float, high: float) -> float:
    """The shortest decimal with `low <= it < high`; of several, the nearest to the middle.

    Length is counted in decimal places, so all whole numbers are equally short.
    """
    return _first_multiple(low, high, (Fraction(1, 10**places) for places in count()))


def _first_multiple(low: float, high: float, steps: Iterator[Fraction]) -> float:
    start, end = Fraction(repr(low)), Fraction(repr(high))
    for step in steps:
        first, last = math.ceil(start / step), math.ceil(end / step) - 1
        if first <= last:
            nearest = min(max(math.ceil((start + end) / 2 / step - Fraction(1, 2)), first), last)
            # Between neighbouring floats, the decimal may round up to `high` itself.
            return found if (found := float(nearest * step)) < high else low
    return low


def _shortest_decimals(lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """`shortest_decimal` for each gap, or NaN where floats are too coarse to be sure of it."""
    found, left = np.full(len(lows), np.nan), np.arange(len(lows))
    for scale in 10.0 ** np.arange(20):
        left = left[np.maximum(-lows[left], highs[left]) < 1e10 / scale]
        low, high = lows[left], highs[left]
        first, last = np.round(low * scale), np.round(high * scale)
        first, last = first + (first / scale < low), last - (last / scale >= high)
        # Rounding error is far below this margin, and so is any true tie's distance from a half.
        middle, margin = (low + high) * scale / 2 - 0.5, 1e-4
        nearest = np.clip(np.ceil(middle - margin), first, last)
        is_clear = nearest == np.clip(np.ceil(middle + margin), first, last)
        fine = scale * 1000
        is_short = (np.round(low * fine) / fine == low) & (np.round(high * fine) / fine == high)
        is_sure = (first <= last) & (is_clear | is_short)
        found[left[is_sure]] = nearest[is_sure] / scale + 0.0
        left = left[first > last]
    return found


class MissingIndicator(Column):
    """A column whose code is 1 where the input of the same name is missing, and otherwise 0."""

    @classmethod
    def of(cls, name: str) -> MissingIndicator:
        return cls(Input(name, "boolean"), np.array([False, True], object))
