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
from c45rules.trees.grow import node_data, partition
from c45rules.trees.grow.growth import Growth
from c45rules.trees.grow.node_data import BY_HISTOGRAM, HALF, INDEX, KEY, POSITION, SLACK, Inputs
from c45rules.trees.grow.partition import UNSPLIT, CaseStack, PartitionScratch
from c45rules.trees.nodes import Nodes, blank_nodes, compacted, grafted, useless_tests
from c45rules.trees.split.criterion import Criterion, Sizes
from c45rules.trees.split.greedy import make_greedy

# Cells read between returns to Python: a few milliseconds, so that an idle thread soon gets work.
TIME_SLICE = 800_000
STAGE = "Growing a tree"


class Plan(NamedTuple):
    """What all the parts of one tree share."""

    inputs: Inputs
    growth: Growth
    sizes: Sizes
    make_criterion: Callable[[Sizes], Criterion]


def make_case_stack(n_cases: int, n_orders: int) -> CaseStack:
    """Space for the cases and their fractional copies. Untouched memory costs nothing."""
    size = 2 * n_cases
    row, label = np.empty((2, size), INDEX)
    return CaseStack(row, label, np.empty(size), np.empty((n_orders, size), KEY))


class Subtree:
    """A part of a tree as it grows: the arrays that the kernel works in, which one thread owns."""

    def __init__(
        self, plan: Plan, stack: CaseStack, class_weights: np.ndarray, depth: int, seed: int
    ) -> None:
        """`stack` is new from `make_case_stack`, and holds the cases of the subtree's root."""
        self.plan, n_cases = plan, len(stack.row) // 2
        size = plan.sizes.most_levels + min(n_cases, 1024)
        self.nodes = blank_nodes(size, len(class_weights))
        self.nodes.class_weights[0] = class_weights
        self.nodes.label[0] = np.argmax(class_weights * (1 + 1e-10) >= class_weights.max())
        self.waiting = np.empty(size, partition.WAITING)
        self.waiting[0] = (0, 0, n_cases, depth, seed, UNSPLIT)
        self.counters = np.array([(1, 0, 1, 0)], partition.USED)
        self.used = self.counters[0]
        self.stack = stack
        self.criterion = plan.make_criterion(plan.sizes._replace(n_cases=n_cases))
        by_case = np.empty(n_cases, KEY), np.empty(n_cases, KEY), np.empty(n_cases)
        unknown, share = np.empty(len(class_weights)), np.empty(plan.sizes.most_levels)
        by_branch = np.empty((5, len(share) + 1), np.int64)
        self.scratch = PartitionScratch(*by_case, unknown, share, *by_branch)

    def advance(self) -> bool:
        """Grow for one time slice, and say whether there is more to do."""
        self._enlarge_arrays()
        arrays = self.nodes, self.stack, self.waiting, self.scratch, self.counters
        inputs, growth, *_ = self.plan
        partition.grow_nodes(self.criterion, inputs, growth, *arrays, TIME_SLICE)
        if self.used["waiting"]:
            return True
        del self.stack, self.criterion, self.scratch
        return False

    def weight_waiting(self) -> float:
        waiting = self.waiting[: self.used["waiting"]]
        return self.nodes.class_weights[waiting["node"][waiting["next_branch"] == UNSPLIT]].sum()

    def steal_subtree(self) -> tuple[int, Subtree] | None:
        """Remove the largest waiting node and return it with a subtree for another thread.

        Returns None if either thread would have too little to do.
        """
        waiting = self.waiting[: self.used["waiting"]]
        cells = (waiting["stop"] - waiting["start"]) * self.plan.sizes.n_columns
        free_cells = cells * (waiting["next_branch"] == UNSPLIT)
        at = free_cells.argmax()
        if min(free_cells[at], cells.sum() - cells[at]) < TIME_SLICE / 100:
            return None
        node, start, stop, depth, seed, _ = waiting[at].item()
        waiting[at:-1] = waiting[at + 1 :]
        self.used["waiting"] -= 1
        stack = _copied(self.stack, start, stop, stop - start)
        class_weights = self.nodes.class_weights[node]
        return node, Subtree(self.plan, stack, class_weights, depth, seed)

    def _enlarge_arrays(self) -> None:
        n_nodes, n_routes, n_waiting, cases_needed = self.used.item()
        if cases_needed > len(self.stack.row):
            self.stack = _copied(self.stack, 0, self.waiting["stop"][n_waiting - 1], cases_needed)
        if max(n_nodes, n_routes) + self.plan.sizes.most_levels > len(self.waiting):
            size = 2 * len(self.waiting)
            larger = blank_nodes(size, self.plan.sizes.n_classes)
            for old, new in zip(self.nodes, larger, strict=True):
                new[: len(old)] = old
            self.nodes = larger
            self.waiting = np.resize(self.waiting, size)


def _copied(stack: CaseStack, start: int, stop: int, n_cases: int) -> CaseStack:
    copy = make_case_stack(n_cases, len(stack.orders))
    for old, new in zip(stack, copy, strict=True):
        new[..., : stop - start] = old[..., start:stop]
    return copy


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
    least = growth.least_shared * sample.weights.min(initial=1) if growth.shares_unknown else np.inf
    min_split = max(growth.min_split, 2 * growth.min_cases)
    growth = growth._replace(min_split=min_split, least_shared=float(least))
    class_weights, total = np.bincount(sample.y, sample.weights, n_classes), sample.weights.sum()
    make_criterion = make_criterion or partial(make_greedy, growth, inputs, total)

    stack = _root_stack(sample, inputs.order_of, n_threads)
    plan = Plan(inputs, growth, sizes, make_criterion)
    root = Subtree(plan, stack, class_weights, 0, int(seed) & POSITION)
    del stack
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
