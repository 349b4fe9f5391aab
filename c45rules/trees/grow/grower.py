"""The one grower. Each learner brings its own split criterion and stopping rule."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from functools import partial
from typing import NamedTuple

import numpy as np

from c45rules.data.ranks import CODE
from c45rules.data.table import Table
from c45rules.progress import report
from c45rules.threads import count_threads, in_threads
from c45rules.trees.grow import node_data
from c45rules.trees.grow.growth import Growth
from c45rules.trees.grow.node_data import BY_HISTOGRAM, HALF, KEY, POSITION, SLACK, Inputs
from c45rules.trees.grow.partition import CaseStack
from c45rules.trees.grow.subtree import TIME_SLICE, Plan, Subtree, make_case_stack
from c45rules.trees.node_arrays import compacted, grafted, useless_tests
from c45rules.trees.nodes import Nodes
from c45rules.trees.split.criterion import Criterion, Sizes
from c45rules.trees.split.greedy import make_greedy

STAGE = "Growing a tree"


class Sample(NamedTuple):
    """The rows to grow from, with their weights, all above 0."""

    table: Table
    columns: tuple[np.ndarray, ...]  # as in `Inputs`; made once, however many trees are grown
    codes: np.ndarray
    y: np.ndarray
    weights: np.ndarray

    def where(self, is_kept: np.ndarray) -> Sample:
        codes = self.codes.compress(is_kept, axis=1)
        return self._replace(codes=codes, y=self.y[is_kept], weights=self.weights[is_kept])

    def resampled(self, copies: np.ndarray) -> Sample:
        """Each row as many times as `copies` says."""
        return self._replace(weights=self.weights * copies).where(copies > 0)


def sample_of(table: Table) -> Sample:
    n_codes = np.array([len(column.values) for column in table.columns], np.int64)
    is_ordered = np.array([column.is_ordered for column in table.columns], bool)
    values = [
        each.values if each.is_numeric else np.arange(len(each.values)) for each in table.columns
    ]
    columns = n_codes, is_ordered, np.concatenate([[], *values]), n_codes.cumsum() - n_codes
    # One layout for each array, or numba would compile the kernels again.
    codes, y = (np.require(array, CODE, ("C", "W")) for array in (table.codes, table.y))
    return Sample(table, columns, codes, y, np.require(table.weights, np.float64, ("C", "W")))


def grow(
    sample: Sample,
    growth: Growth,
    seed: int = 0,
    n_jobs: int | None = 1,
    make_criterion: Callable[[Sizes], Criterion] | None = None,
) -> Nodes:
    """An unpruned tree, by the greedy criterion unless another is given."""
    n_cases, n_classes = len(sample.y), sample.table.n_classes
    inputs = _inputs_of(sample)
    most_levels = int(inputs.n_codes.max(initial=2, where=~inputs.is_ordered))
    sizes = Sizes(n_cases, len(inputs.n_codes), n_classes, most_levels)
    n_threads = count_threads(n_jobs) if sample.codes.size > TIME_SLICE / 8 else 1
    growth = growth._replace(min_split=max(growth.min_split, 2 * growth.min_cases))
    make_criterion = make_criterion or partial(make_greedy, growth, inputs, sample.weights.sum())

    class_weights = np.bincount(sample.y, sample.weights, n_classes)
    stack = _root_stack(sample, inputs.order_of, n_threads)
    plan = Plan(inputs, growth, sizes, make_criterion)
    root = Subtree(plan, stack, class_weights, 0, int(seed) & POSITION)
    del stack
    total = class_weights.sum()
    is_pure = np.count_nonzero(class_weights) < 2
    if is_pure or growth.max_depth == 0 or total < growth.min_split - SLACK:
        return compacted(root.nodes)
    if n_threads > 1:
        nodes = _grow_in_threads(root, total, n_threads)
    else:
        while root.advance():
            _report(root.weight_waiting(), total)
        nodes = root.nodes
    return compacted(nodes, useless_tests(nodes) if growth.collapse else None)


def _grow_in_threads(root: Subtree, total: float, n_threads: int) -> Nodes:
    """Work stealing: an idle thread takes a node from the next subtree to end a time slice."""
    parts, stubs, weight_waiting = [root], [], {0: total}
    with ThreadPoolExecutor(n_threads) as pool:
        running = {pool.submit(root.advance): 0}
        while running:
            future = next(iter(wait(running, return_when=FIRST_COMPLETED).done))
            at = running.pop(future)
            if not future.result():
                del weight_waiting[at]
                continue
            to_submit = [at]
            while len(running) + len(to_submit) < n_threads and (
                stolen := parts[at].steal_subtree()
            ):
                to_submit.append(len(parts))
                stubs.append((at, stolen[0]))
                parts.append(stolen[1])
            for each in to_submit:
                weight_waiting[each] = parts[each].weight_waiting()
                running[pool.submit(parts[each].advance)] = each
            _report(sum(weight_waiting.values()), total)
    return grafted([part.nodes for part in parts], stubs)


def _report(weight_waiting: float, total: float) -> None:
    report(STAGE, round(100 * (1 - weight_waiting / total)), 100)


def _inputs_of(sample: Sample) -> Inputs:
    n_codes, is_ordered, values, first_value = sample.columns
    # A histogram is scanned in full at every node, however few cases are left.
    most_cells = min(node_data.MOST_HISTOGRAM_CELLS - 1, 16 + len(sample.y) // 16)
    is_sorted = (n_codes + 1) * sample.table.n_classes > most_cells
    order_of = np.where(is_sorted, is_sorted.cumsum() - 1, BY_HISTOGRAM)
    return Inputs(sample.codes, n_codes, is_ordered, order_of, values, first_value)


def _root_stack(sample: Sample, order_of: np.ndarray, n_threads: int) -> CaseStack:
    n_cases, columns = len(sample.y), np.flatnonzero(order_of != BY_HISTOGRAM)
    stack = make_case_stack(n_cases, len(columns))
    positions = np.arange(n_cases, dtype=KEY)
    stack.row[:n_cases], stack.label[:n_cases] = positions, sample.y
    stack.weight[:n_cases] = sample.weights
    positions += 1 << HALF
    block = max(1, 100_000 // max(n_cases, 1))

    def sort_block(first: int) -> None:
        keys = stack.orders[first : first + block, :n_cases]
        keys[:] = sample.codes[columns[first : first + block]]
        keys <<= HALF
        keys += positions
        keys.sort()

    in_threads(sort_block, range(0, len(columns), block), n_threads)
    return stack
