"""Where thresholds may lie. A column is binned beforehand, so that the search sees no others."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import takewhile
from numbers import Real
from typing import Any

import numpy as np

from c45rules.data import EPOCH, Column, Cut, Table, items_of, round_steps, roundest
from c45rules.data.ranks import MISSING, recode
from c45rules.errors import C45RulesError
from c45rules.rules.model import Input
from c45rules.settings import RuleSettings, find_input
from c45rules.trees.nodes import BY_LEVELS, Nodes


class RoundedColumn(Column):
    """Of the thresholds that split the rows alike, it gives the roundest."""

    def _number_between(self, low: float, high: float) -> float:
        return roundest(low, high)

    def rounder_cuts(self, cut: int) -> list[int]:
        """The nearest cuts with a rounder threshold, roundest first."""
        if self.input.type != "number" or cut >= len(self.values) - 1:
            return []
        threshold = Fraction(repr(self._cut_after(cut, False).bound))
        steps = takewhile(lambda step: threshold % step, round_steps(float(threshold)))
        sides = ((threshold // step * step, -(-threshold // step) * step) for step in steps)
        near = [float(x) for pair in sides for x in sorted(pair, key=lambda x: abs(x - threshold))]
        cuts = (np.searchsorted(self.values, near, side="right") - 1).tolist()
        return [each for each in dict.fromkeys(cuts) if 0 <= each < len(self.values) - 1]


@dataclass(frozen=True, eq=False)
class BinnedColumn(Column):
    """A code stands for the values between two allowed thresholds. `bounds` are by cut."""

    bounds: Sequence[float] = field(default=(), kw_only=True)

    def _cut_after(self, cut: int, observed: bool) -> Cut:
        return Cut(self.bounds[cut])


def with_round_thresholds(columns: Sequence[Column]) -> tuple[Column, ...]:
    return tuple(RoundedColumn(**vars(each)) if type(each) is Column else each for each in columns)


def binned(
    table: Table, trees: Sequence[Nodes], settings: RuleSettings
) -> tuple[Table, Sequence[Nodes]]:
    """The table under `round_to` and `cuts`, and the trees with their cuts moved to match."""
    names = [each.name for each in table.columns]
    steps, lists = (
        {find_input(names, name, setting): value for name, value in (given or {}).items()}
        for setting, given in (("round_to", settings.round_to), ("cuts", settings.cuts))
    )
    if both := steps.keys() & lists.keys():
        raise C45RulesError(f"round_to and cuts both name {min(both)!r}. Keep it in one of them.")
    if not steps and not lists:
        return table, trees
    columns, codes = list(table.columns), table.codes.copy()
    for at in (at for at, name in enumerate(names) if name in steps | lists):
        column, name = columns[at], names[at]
        if name in steps:
            allowed = _multiples(column.input, steps[name], column.values)
        else:
            allowed = _listed(column.input, lists[name])
        bins, first, bin_of = np.unique(
            np.searchsorted(allowed, column.values), return_index=True, return_inverse=True
        )
        # Where bins between two others are empty, the threshold in the middle is taken.
        bounds = allowed[(bins[:-1] + bins[1:] - 1) // 2].tolist()
        columns[at] = BinnedColumn(column.input, column.values[first], bounds=bounds)
        codes[at] = recode(codes[at], bin_of) if bounds else MISSING
        trees = [_moved(nodes, at, bin_of.clip(max=len(bounds) - 1).clip(0)) for nodes in trees]
    return replace(table, columns=tuple(columns), codes=codes), trees


def is_allowed(declared: Input, threshold: Any, settings: RuleSettings) -> bool:
    position = np.array([_position(declared, threshold)])
    for name, step in (settings.round_to or {}).items():
        if str(name) == declared.name:
            return position[0] in _multiples(declared, step, position)
    lists = {str(name): each for name, each in (settings.cuts or {}).items()}
    return declared.name not in lists or position[0] in _listed(declared, lists[declared.name])


def _multiples(declared: Input, step: Any, values: np.ndarray) -> np.ndarray:
    """The multiples of `step` on either side of each value, as they would be typed."""
    if declared.type != "number":
        raise C45RulesError(f"round_to takes numbers, and {declared.name!r} is a {declared.type}.")
    if isinstance(step, bool) or not isinstance(step, Real) or not 1e-15 <= float(step) <= 1e15:
        raise C45RulesError(f"round_to for {declared.name!r} must be above 0, not {step!r}.")
    top, bottom = Fraction(str(step)).as_integer_ratio()
    near = np.unique((values[np.abs(values) < 1e250] * float(bottom) / top).round())
    return np.unique(np.add.outer(near, [-1, 0, 1]) * top / float(bottom))


def _listed(declared: Input, cuts: Any) -> np.ndarray:
    if declared.type not in ("number", "date"):
        raise C45RulesError(f"cuts takes numbers or dates, and {declared.name!r} is neither.")
    return np.unique([_position(declared, each) for each in items_of(cuts)])


def _position(declared: Input, threshold: Any) -> float:
    point = declared.point(threshold, f"Each of the cuts for {declared.name!r}")
    return (point - EPOCH).days if declared.type == "date" else point


def _moved(nodes: Nodes, column: int, new_cut: np.ndarray) -> Nodes:
    cut = nodes.cut.copy()
    is_moved = (nodes.column == column) & (cut != BY_LEVELS)
    cut[is_moved] = new_cut[cut[is_moved]]
    return nodes._replace(cut=cut)
