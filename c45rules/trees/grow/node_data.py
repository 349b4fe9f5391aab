"""The cases at a node, and how a split criterion reads one column of them.

A column with few codes gets a histogram at each node. Any other is sorted once, at the root, and
partitioning keeps its order. Either way a criterion sees `Entries`, in order of code.
"""

from typing import NamedTuple

import numpy as np

from c45rules.jit import step

# A key holds code + 1 in its high half, so that missing values sort first, and a position in the
# low half. One integer is then all that has to be sorted and moved.
KEY = np.int64
HALF = 32
POSITION = (1 << HALF) - 1
# Unsigned, which spares each look-up the check for a negative index.
INDEX = np.uint32
BY_HISTOGRAM = -1
MOST_HISTOGRAM_CELLS = 512
# Sums of fractional weights that differ by less than this are equal.
SLACK = 1e-9


def record_dtype(integers: tuple[str, ...], reals: tuple[str, ...] = ()) -> np.dtype:
    """A structured dtype whose fields are attributes in plain Python, as they are in numba."""
    fields = [(name, "i8") for name in integers] + [(name, "f8") for name in reals]
    return np.dtype((np.record, fields))


class Inputs(NamedTuple):
    """The columns, which are the same at every node."""

    codes: np.ndarray  # (n_columns, n_rows)
    n_codes: np.ndarray  # (n_columns,)
    is_ordered: np.ndarray  # (n_columns,)
    order_of: np.ndarray  # (n_columns,): the row of `Cases.orders`, or BY_HISTOGRAM
    values: np.ndarray  # (sum of n_codes,): what the codes stand for, column after column
    first_value: np.ndarray  # (n_columns,): where each column's values begin


class Cases(NamedTuple):
    """The rows, and fractions of rows, at one node."""

    row: np.ndarray  # (n_cases,)
    label: np.ndarray  # (n_cases,)
    weight: np.ndarray  # (n_cases,)
    orders: np.ndarray  # (n_sorted_columns, capacity): sorted keys; this node's begin at `start`
    start: int
    class_weights: np.ndarray  # (n_classes,)
    total: float
    is_whole: bool  # no weight is a fraction
    depth: int
    seed: int


class Entries(NamedTuple):
    """A column's known values at a node. Each key's position indexes `label` and `weight`."""

    keys: np.ndarray  # (n_entries,), rising
    label: np.ndarray  # (n_positions,)
    weight: np.ndarray  # (n_positions,)
    class_weights: np.ndarray  # (n_classes,)
    total: float


class Histogram(NamedTuple):
    """Scratch for `read_column`. Each call overwrites the last one's entries."""

    cells: np.ndarray  # (MOST_HISTOGRAM_CELLS,): weight by code and class; zero between calls
    keys: np.ndarray  # (MOST_HISTOGRAM_CELLS,)
    label: np.ndarray  # (MOST_HISTOGRAM_CELLS,)
    weight: np.ndarray  # (MOST_HISTOGRAM_CELLS,)
    known: np.ndarray  # (n_classes,): the weight of the known values


def make_histogram(n_classes: int) -> Histogram:
    size = MOST_HISTOGRAM_CELLS
    cells, weight = np.zeros((2, size))
    return Histogram(cells, np.empty(size, KEY), np.empty(size, INDEX), weight, np.empty(n_classes))


@step
def code_of(key: int) -> int:
    """The code in a key's high half."""
    return (key >> HALF) - 1


@step
def read_column(inputs: Inputs, cases: Cases, column: int, histogram: Histogram) -> Entries:
    """The column's known values at the node. Overwrites `histogram`, of which they are views."""
    order = inputs.order_of[column]
    if order == BY_HISTOGRAM:
        n_cells = _fill_histogram(inputs.codes[column], inputs.n_codes[column], cases, histogram)
        keys, label, weight = histogram.keys[:n_cells], histogram.label, histogram.weight
    else:
        keys = cases.orders[order][cases.start : cases.start + len(cases.row)]
        label, weight = cases.label, cases.weight

    known = histogram.known
    for each in range(len(known)):
        known[each] = cases.class_weights[each]
    total, n_missing = cases.total, 0
    while n_missing < len(keys) and keys[n_missing] <= POSITION:
        known[label[keys[n_missing]]] -= weight[keys[n_missing]]
        total -= weight[keys[n_missing]]
        n_missing += 1
    return Entries(keys[n_missing:], label, weight, known, total)


@step
def _fill_histogram(codes: np.ndarray, n_codes: int, cases: Cases, histogram: Histogram) -> int:
    """Write an entry to `histogram` for each code and class that has weight, and count them.

    `codes` is (n_rows,).
    """
    cells, n_classes = histogram.cells, len(histogram.known)
    for at in range(len(cases.row)):
        cells[INDEX((codes[cases.row[at]] + 1) * n_classes + cases.label[at])] += cases.weight[at]
    n_cells = 0
    for high_half in range(n_codes + 1):
        for label in range(n_classes):
            weight = cells[high_half * n_classes + label]
            cells[high_half * n_classes + label] = 0
            histogram.keys[n_cells] = high_half << HALF | n_cells
            histogram.label[n_cells] = label
            histogram.weight[n_cells] = weight
            n_cells += weight > 0
    return n_cells


@step
def next_seed(seed: int, salt: int) -> int:
    """Scramble 32 bits. A node's seed comes from its parent's, so threads cannot affect it."""
    seed = (seed + (salt + 1) * 0x9E3779B9) & POSITION
    for _ in range(2):
        seed = ((seed ^ seed >> 16) * 0x45D9F3B) & POSITION
    return seed ^ seed >> 16
