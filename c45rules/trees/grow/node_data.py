"""The cases at a node, and how a split criterion reads one column of them.

A column with few codes is tallied afresh at each node. Any other is sorted once, at the root, and
its order is handed down. Either way a criterion sees the same thing: `Entries`, in order of code.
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
TALLIED = -1
MOST_TALLY_CELLS = 512
# Sums of fractional weights that differ by less than this are equal.
SLACK = 1e-9


class Inputs(NamedTuple):
    """The columns, which are the same at every node."""

    codes: np.ndarray  # column by row
    n_codes: np.ndarray
    is_ordered: np.ndarray
    order_of: np.ndarray  # the column's place in `Cases.orders`, or TALLIED
    values: np.ndarray  # what the codes stand for, column after column
    first_value: np.ndarray  # where each column's begin


class Cases(NamedTuple):
    """The rows, and fractions of rows, at one node."""

    row: np.ndarray
    label: np.ndarray
    weight: np.ndarray
    orders: np.ndarray  # sorted keys by column; this node's begin at `start`
    start: int
    class_weights: np.ndarray
    total: float
    is_whole: bool  # no weight is a fraction
    depth: int
    seed: int


class Entries(NamedTuple):
    """A column's known values at a node. Each key's position indexes `label` and `weight`."""

    keys: np.ndarray
    label: np.ndarray
    weight: np.ndarray
    class_weights: np.ndarray
    total: float


class Tally(NamedTuple):
    """Room for `read_column`. Each reading overwrites the last."""

    cells: np.ndarray  # zero between readings
    keys: np.ndarray
    label: np.ndarray
    weight: np.ndarray
    known: np.ndarray


def make_tally(n_classes: int) -> Tally:
    size = MOST_TALLY_CELLS
    return Tally(
        np.zeros(size),
        np.empty(size, KEY),
        np.empty(size, INDEX),
        np.empty(size),
        np.empty(n_classes),
    )


@step
def code_of(key: int) -> int:
    return (key >> HALF) - 1


@step
def read_column(inputs: Inputs, cases: Cases, column: int, tally: Tally) -> Entries:
    order = inputs.order_of[column]
    if order == TALLIED:
        n_cells = _tally(inputs.codes[column], inputs.n_codes[column], cases, tally)
        keys, label, weight = tally.keys[:n_cells], tally.label, tally.weight
    else:
        keys = cases.orders[order][cases.start : cases.start + len(cases.row)]
        label, weight = cases.label, cases.weight

    known = tally.known
    for each in range(len(known)):
        known[each] = cases.class_weights[each]
    total, n_missing = cases.total, 0
    while n_missing < len(keys) and keys[n_missing] <= POSITION:
        known[label[keys[n_missing]]] -= weight[keys[n_missing]]
        total -= weight[keys[n_missing]]
        n_missing += 1
    return Entries(keys[n_missing:], label, weight, known, total)


@step
def _tally(codes: np.ndarray, n_codes: int, cases: Cases, tally: Tally) -> int:
    """Make one entry of all the cases that share a code and a class, and count the entries."""
    cells, n_classes = tally.cells, len(tally.known)
    for at in range(len(cases.row)):
        cells[INDEX((codes[cases.row[at]] + 1) * n_classes + cases.label[at])] += cases.weight[at]
    n_cells = 0
    for high_half in range(n_codes + 1):
        for label in range(n_classes):
            weight = cells[high_half * n_classes + label]
            cells[high_half * n_classes + label] = 0
            tally.keys[n_cells] = high_half << HALF | n_cells
            tally.label[n_cells] = label
            tally.weight[n_cells] = weight
            n_cells += weight > 0
    return n_cells


@step
def next_seed(seed: int, salt: int) -> int:
    """Scramble 32 bits. A node's seed comes from its parent's, so threads cannot affect it."""
    seed = (seed + (salt + 1) * 0x9E3779B9) & POSITION
    for _ in range(2):
        seed = ((seed ^ seed >> 16) * 0x45D9F3B) & POSITION
    return seed ^ seed >> 16
