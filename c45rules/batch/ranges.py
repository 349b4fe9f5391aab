"""The usual range of each numeric input, and telling when a table is in other units."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from c45rules.data.cells.reader import Cells
from c45rules.errors import C45RulesError
from c45rules.rules import RuleSet, Site
from c45rules.rules.model import PERCENTILES

# Keeps 12 bits of the mantissa, so that the bins are few however many the rows.
_BIN_MASK = np.uint64(2**64 - 2**40)
# Fewer values than this say nothing of a range.
_LEAST_VALUES = 20
# No quantile is among this many values from either end, where one patient would stand out.
_LEAST_TAIL = 5
# A subgroup may lie beyond an end of the usual range, but not nearly all of it by this factor.
_MARGIN, _NEARLY_ALL = 1.5, 0.9
# The rows of each piece that are enough to compare ranges.
_SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class Histograms:
    """For each numeric input, rising bins and their counts. Those of a table's pieces add up."""

    by_input: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    def __add__(self, other: Histograms) -> Histograms:
        merged = self.by_input | other.by_input
        for name in self.by_input.keys() & other.by_input.keys():
            bins, counts = np.hstack([self.by_input[name], other.by_input[name]])
            bins, at = np.unique(bins, return_inverse=True)
            merged[name] = bins, np.bincount(at, counts)
        return Histograms(merged)

    def in_rule_units(self, site: Site) -> Histograms:
        each = self.by_input.items()
        return Histograms({name: (site[name].in_rule_units(bins), n) for name, (bins, n) in each})

    def quantiles(self, min_count: int | None = None) -> dict[str, list[float]]:
        """Rounded values at `PERCENTILES`, each with at least `min_count` rows on either side."""
        tail, found = max(min_count or 0, _LEAST_TAIL), {}
        for name, (bins, all_rows) in self.by_input.items():
            counts = all_rows.astype(int)
            if (min_count or 1) > 1:  # A known rank beside a threshold would bound a rule's count.
                counts = np.random.default_rng(counts).binomial(counts, 0.5)
            if counts.sum() >= max(_LEAST_VALUES, 2 * tail + 1):
                found[name] = _quantiles(bins, counts, tail)
        return found

    def between(self, name: str, quantiles: Sequence[float]) -> list[int]:
        """The rows up to each of the `cuts` from the one before, and those above the last."""
        bins, counts = self.by_input.get(name, ([], []))
        at = cuts(quantiles).searchsorted(bins)
        return np.bincount(at, counts, len(quantiles) + 1).astype(int).tolist()

    def strays(self, rules: RuleSet) -> list[str]:
        """Words for each tested input whose values are nearly all far outside its usual range."""
        found = []
        for name, (bins, counts) in self.by_input.items():
            low, *_, high = rules.evidence.quantiles.get(name, (0, 0))
            if name in rules.evaluator.readers and low < high and counts.sum() >= _LEAST_VALUES:
                is_far = bins < min(low * _MARGIN, low / _MARGIN)
                is_far |= bins > max(high * _MARGIN, high / _MARGIN)
                if counts[is_far].sum() >= _NEARLY_ALL * counts.sum():
                    first, *_, last = _quantiles(bins, counts, 0)
                    here = f"{first:g} to {last:g}"
                    found.append(f"{name!r} is usually {low:g} to {high:g}, but here {here}.")
        return found

    def check(self, rules: RuleSet) -> None:
        if strays := self.strays(rules):
            raise C45RulesError(
                f"The table may be in other units than the rules. {' '.join(strays)} Convert it "
                "with --map. If all is right, add --no-check-ranges (check_ranges=False in Python)."
            )


def histograms(rules: RuleSet, cells: Mapping[str, Cells], rows: Any = None) -> Histograms:
    """Of one piece of a table. Without `rows`, evenly spaced ones stand for all the rest."""
    found = {}
    for name in (at.name for at in rules.inputs if at.type == "number" and at.name in cells):
        stride = len(cells[name].values) // _SAMPLE | 1 if rows is None else 1
        values = cells[name].values[slice(None, None, stride) if rows is None else rows]
        bits = values[np.isfinite(values)].view(np.uint64) & _BIN_MASK
        bins, counts = np.unique(bits.view(np.float64), return_counts=True)
        found[name] = bins, counts * stride
    return Histograms(found)


def cuts(quantiles: Sequence[float]) -> np.ndarray:
    """Just above each quantile, so that rows tied on one do not all cross it at the least shift."""
    value = dict(zip(PERCENTILES, quantiles, strict=True))
    return np.add(quantiles, (value[75] - value[25] or value[99] - value[1] or 1) / 20)


def _quantiles(bins: np.ndarray, counts: np.ndarray, tail: int) -> list[float]:
    n_values = counts.sum()
    ranks = np.clip(np.array(PERCENTILES) * n_values // 100, tail, n_values - 1 - tail)
    found = bins[counts.cumsum().searchsorted(ranks, "right")].tolist()
    # Two digits, and more only where the range is narrow for its size, as that of pH is.
    narrowness = abs(found[-1]) / (found[-1] - found[0] or math.inf)
    digits = 2 + round(math.log10(min(max(narrowness, 1), 100)))
    return [float(f"{each:.{digits}g}") for each in found]
