"""The one grower. Each learner brings its own split criterion and stopping rule."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from c45rules.data.ranks import CODE
from c45rules.data.table import Table
from c45rules.progress import report
from c45rules.settings.trees import GrowingSettings
from c45rules.threads import count_threads, in_threads
from c45rules.trees.grow import node_data
from c45rules.trees.grow.node_data import BY_HISTOGRAM, HALF, KEY, POSITION, SLACK, Inputs
from c45rules.trees.grow.partition import CaseStack, GrowerParams
from c45rules.trees.grow.subtree import TIME_SLICE, Plan, Subtree, make_case_stack
from c45rules.trees.node_arrays import compacted, grafted, level_order, useless_tests
from c45rules.trees.nodes import Nodes
from c45rules.trees.split.criterion import Criterion, Sizes
from c45rules.trees.split.greedy import MEASURES, SplitParams, make_greedy

STAGE = "Growing a tree"


@dataclass(frozen=True, kw_only=True)
class Growth:
    """How to grow a tree by impurity. The defaults are C4.5's."""

    measure: str = "gain_ratio"  # or "gain", or "gini", which needs `binary`
    binary: bool = False  # split a category's levels in two, rather than give each a branch
    penalise: bool = True  # Release 8's penalty for choosing a cut, and its least weight each side
    min_cases: float = 2
    min_split: float = 0  # a lighter node is a leaf
    max_depth: int | None = None
    column_share: float = 1.0  # of the columns, drawn afresh at each node
    collapse: bool = True  # undo the splits that save no training errors
    shares_unknown: bool = True  # or send each case down one branch at random, which is quicker
    gap: float = 0.0  # numbers closer than this are not separated


def growth_of(settings: GrowingSettings, **method: Any) -> Growth:
    return Growth(min_cases=settings.min_cases, max_depth=settings.max_depth, **method)


class Sample(NamedTuple):
    """The rows to grow from, with their weights, all above 0."""

    table: Table
    codes: np.ndarray
    y: np.ndarray
    weights: np.ndarray

    def where(self, is_kept: np.ndarray) -> Sample:
        codes = self.codes.compress(is_kept, axis=1)
        return Sample(self.table, codes, self.y[is_kept], self.weights[is_kept])


def sample_of(
    table: Table, weights: np.ndarray | None = None, rows: np.ndarray | None = None
) -> Sample:
    """`weights` take the place of the table's. There is one for each of `rows`, if given."""
    if weights is None:
        weights = table.weights if rows is None else table.weights[rows]
    elif not weights.all():
        kept = np.flatnonzero(weights)
        rows, weights = kept if rows is None else rows[kept], weights[kept]
    codes = table.codes if rows is None else table.codes.take(rows, axis=1)
    y = table.y if rows is None else table.y[rows]
    # One layout for each array, or numba would compile the kernels again.
    codes, y = (np.require(array, CODE, ("C", "W")) for array in (codes, y))
    return Sample(table, codes, y, np.require(weights, np.float64, ("C", "W")))


def grow(
    table: Table,
    growth: Growth,
    weights: np.ndarray | None = None,
    rows: np.ndarray | None = None,
    seed: int = 0,
    n_jobs: int | None = 1,
) -> Nodes:
    """An unpruned tree, in time that depends on the `rows` used and not on the whole table."""
    return grow_sample(sample_of(table, weights, rows), growth, seed, n_jobs)


def grow_sample(
    sample: Sample,
    growth: Growth,
    seed: int = 0,
    n_jobs: int | None = 1,
    make_criterion: Callable[[SplitParams, Sizes], Criterion] = make_greedy,
) -> Nodes:
    criterion = partial(make_criterion, _params_of(sample, growth))
    min_weight = max(2 * growth.min_cases, growth.min_split)
    grower_params = make_grower_params(min_weight, growth.max_depth, growth.shares_unknown)
    nodes, _ = grow_by(criterion, sample, grower_params, seed, n_jobs)
    return compacted(nodes, useless_tests(nodes) if growth.collapse else None)


def _params_of(sample: Sample, growth: Growth) -> SplitParams:
    n_codes, is_ordered, *_ = _describe(sample.table)
    many_levels = 0.3 * sample.weights.sum()
    if growth.binary or not (is_ordered | (n_codes < many_levels)).any():
        many_levels = np.inf
    return SplitParams(
        MEASURES.index(growth.measure),
        # A side of no weight is never allowed, however little is asked for.
        max(float(growth.min_cases), 2 * SLACK),
        bool(growth.binary),
        bool(growth.penalise),
        float(growth.gap),
        max(1, round(growth.column_share * len(n_codes))),
        float(many_levels),
    )


def make_grower_params(
    min_weight: float, max_depth: int | None, shares_unknown: bool = True, n_passes: int = 1
) -> GrowerParams:
    depth_limit = POSITION if max_depth is None else int(min(max_depth, POSITION))
    return GrowerParams(float(min_weight), depth_limit, bool(shares_unknown), int(n_passes))


def grow_by(
    make_criterion: Callable[[Sizes], Criterion],
    sample: Sample,
    grower_params: GrowerParams,
    seed: int,
    n_jobs: int | None,
) -> tuple[Nodes, np.ndarray]:
    """A tree that is yet to be `compacted`, and the p-values of its tests in level order."""
    n_cases, n_classes = len(sample.y), sample.table.n_classes
    inputs = _inputs_of(sample)
    most_levels = int(inputs.n_codes.max(initial=2, where=~inputs.is_ordered))
    sizes = Sizes(n_cases, len(inputs.n_codes), n_classes, most_levels)
    n_threads = count_threads(n_jobs) if sample.codes.size > TIME_SLICE / 8 else 1

    class_weights = np.bincount(sample.y, sample.weights, n_classes)
    stack = _root_stack(sample, inputs.order_of, n_threads)
    plan = Plan(inputs, grower_params, sizes, make_criterion)
    root = Subtree(plan, stack, class_weights, 0, int(seed) & POSITION)
    del stack
    total = class_weights.sum()
    is_pure = np.count_nonzero(class_weights) < 2
    if is_pure or grower_params.max_depth == 0 or total < grower_params.min_weight - SLACK:
        return root.grown()
    if n_threads > 1:
        nodes, p_values = _grow_in_threads(root, total, n_threads)
    else:
        while root.advance():
            _report(root.weight_waiting(), total)
        nodes, p_values = root.grown()
    return nodes, p_values[level_order(nodes.first_child, nodes.n_children)]


def _grow_in_threads(root: Subtree, total: float, n_threads: int) -> tuple[Nodes, np.ndarray]:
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

    all_nodes, all_p_values = zip(*(part.grown() for part in parts), strict=True)
    for (at, node), p_values in reversed(list(zip(stubs, all_p_values[1:], strict=True))):
        all_p_values[at][node] = p_values[0]
    return grafted(all_nodes, stubs), np.concatenate(all_p_values)


def _report(weight_waiting: float, total: float) -> None:
    report(STAGE, round(100 * (1 - weight_waiting / total)), 100)


_descriptions: WeakKeyDictionary[Table, tuple[np.ndarray, ...]] = WeakKeyDictionary()


def _describe(table: Table) -> tuple[np.ndarray, ...]:
    """The columns' sizes, kinds and values as arrays, made once however many trees are grown."""
    if table not in _descriptions:
        n_codes = np.array([len(column.values) for column in table.columns], np.int64)
        is_ordered = np.array([column.is_ordered for column in table.columns], bool)
        values = [
            column.values if column.is_numeric else np.arange(len(column.values))
            for column in table.columns
        ]
        first_value = n_codes.cumsum() - n_codes
        _descriptions[table] = n_codes, is_ordered, np.concatenate([[], *values]), first_value
    return _descriptions[table]


def _inputs_of(sample: Sample) -> Inputs:
    n_codes, is_ordered, values, first_value = _describe(sample.table)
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
