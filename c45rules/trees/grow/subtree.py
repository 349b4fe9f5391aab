"""A part of a tree as it grows: the arrays that the kernel works in, which one thread owns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from c45rules.trees.grow import partition
from c45rules.trees.grow.growth import Growth
from c45rules.trees.grow.node_data import INDEX, KEY, Inputs
from c45rules.trees.grow.partition import UNSPLIT, CaseStack, PartitionScratch
from c45rules.trees.node_arrays import blank_nodes
from c45rules.trees.split.criterion import Criterion, Sizes

# Cells read between returns to Python: a few milliseconds, so that an idle thread soon gets work.
TIME_SLICE = 800_000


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
