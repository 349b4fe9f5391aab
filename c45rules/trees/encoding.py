"""What a fitted model keeps of its table's columns, and how it reads new rows by them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from c45rules.data.cells.reader import Cells, mention_faults, read_inputs
from c45rules.data.column import Column
from c45rules.data.ranks import CODE, MISSING
from c45rules.trees.nodes import LEAF, Nodes


@dataclass(frozen=True, eq=False)
class Encoding:
    """Numeric columns hold only the values on either side of a cut, not the training data."""

    columns: tuple[Column, ...]
    cuts: dict[int, np.ndarray]  # for each column that is tested, its cuts in rising order
    observed: bool  # thresholds are training values, and do not lie between them

    @cached_property
    def thresholds(self) -> dict[int, np.ndarray]:
        return {
            at: self.columns[at].thresholds(cuts, self.observed)
            for at, cuts in self.cuts.items()
            if self.columns[at].is_numeric
        }

    def codes(self, frame: pd.DataFrame) -> np.ndarray:
        """The rows as codes. Only the columns that are tested are read."""
        cells = read_inputs(frame, [self.columns[at].input for at in self.cuts])
        mention_faults(cells)
        codes = np.zeros((len(self.columns), len(frame)), CODE)
        for at in self.cuts:
            read = cells[self.columns[at].name]
            codes[at] = self._rank(at, read) if at in self.thresholds else read.codes
        return codes

    def _rank(self, at: int, cells: Cells) -> np.ndarray:
        thresholds, cuts = self.thresholds[at], self.cuts[at]
        code_by_rank = np.append(cuts, cuts[-1] + 1)
        codes = code_by_rank[thresholds.searchsorted(cells.values)]
        codes[np.isnan(cells.values)] = MISSING
        if len(cells.censored.rows):
            # A value such as "<0.01" is as good as known if no threshold lies within its range.
            low, high = thresholds.searchsorted(np.array(cells.censored.readings)[:, :2]).T
            settled = np.where(low == high, code_by_rank[low], MISSING)
            codes[cells.censored.rows] = settled[cells.censored.codes]
        return codes


def encode(
    columns: Sequence[Column], trees: Sequence[Nodes], observed: bool
) -> tuple[Encoding, list[Nodes]]:
    """The encoding that some trees need, and the trees with their cuts in its codes."""
    column_of = np.concatenate([nodes.column for nodes in trees])
    cut_of = np.concatenate([nodes.cut for nodes in trees])
    tests = np.flatnonzero(column_of != LEAF)
    tests = tests[column_of[tests].argsort(kind="stable")]
    tested, starts = np.unique(column_of[tests], return_index=True)
    tests_of = dict(zip(tested.tolist(), np.split(tests, starts)[1:], strict=True))

    kept, cuts = list(columns), {}
    for at, column in enumerate(columns):
        own = tests_of.get(at, tests[:0])
        if column.is_numeric:
            is_beside_cut = np.zeros(len(column.values), bool)
            is_beside_cut[cut_of[own]] = is_beside_cut[cut_of[own] + 1] = True
            kept[at] = column.keeping(is_beside_cut)
            cut_of[own] = np.flatnonzero(is_beside_cut).searchsorted(cut_of[own])
        if len(own):
            cuts[at] = np.unique(cut_of[own])
    new_cuts = np.split(cut_of, np.cumsum([len(nodes.cut) for nodes in trees[:-1]], dtype=int))
    recut = [nodes._replace(cut=cut) for nodes, cut in zip(trees, new_cuts, strict=True)]
    return Encoding(tuple(kept), cuts, observed), recut
