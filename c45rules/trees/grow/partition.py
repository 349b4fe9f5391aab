"""The grower's kernel: split a node, partition its cases among its children, and repeat.

The nodes that wait to be split form a stack, and so do their cases. The current node is on top, so
its children's cases can overwrite its own, and extend past them if unknown values are copied to
every branch. A slot is the range of the stack that one child's cases fill.
"""

from typing import Any, NamedTuple

import numpy as np

from c45rules.jit import ZERO, lean_kernel, step
from c45rules.trees.grow import node_data
from c45rules.trees.grow.growth import Growth
from c45rules.trees.grow.node_data import HALF, POSITION, SLACK, Cases, Inputs
from c45rules.trees.nodes import EVERY_BRANCH, LEAF, Nodes, branch_of, heaviest, test_at, total_of
from c45rules.trees.split.criterion import Criterion, Routes, choose

WAITING = node_data.record_dtype(("node", "start", "stop", "depth", "seed", "next_branch"))
UNSPLIT = -1  # the `next_branch` of a node whose test is still to be chosen
USED = node_data.record_dtype(("nodes", "routes", "waiting", "cases_needed"))
# With more at a node, copying them all would make time grow as rows to the power 1.7 or so.
MANY_UNKNOWN, UNKNOWN_SHARE = 200, 0.2


class CaseStack(NamedTuple):
    """The cases of the waiting nodes. A key's position counts from the start of its own node."""

    row: np.ndarray  # (capacity,)
    label: np.ndarray  # (capacity,)
    weight: np.ndarray  # (capacity,)
    orders: np.ndarray  # (n_sorted_columns, capacity)


class PartitionScratch(NamedTuple):
    """Scratch for partitioning one node's cases among its children."""

    branch: np.ndarray  # (n_cases,): each case's branch; later its slot and position
    saved_keys: np.ndarray  # (n_cases,)
    saved_weight: np.ndarray  # (n_cases,)
    unknown: np.ndarray  # (n_classes,): the weight of the unknown values
    share: np.ndarray  # (most_levels,): of the known weight, by branch
    n_known: np.ndarray  # (most_levels + 1,): cases by branch
    slot: np.ndarray  # (most_levels + 1,): by branch
    slot_branch: np.ndarray  # (most_levels + 1,): by slot
    slot_start: np.ndarray  # (most_levels + 1,): by slot
    cursor: np.ndarray  # (most_levels + 1,): by slot


@lean_kernel
def grow_nodes(
    criterion: Criterion,
    inputs: Inputs,
    growth: Growth,
    nodes: Nodes,
    stack: CaseStack,
    waiting: np.ndarray,
    scratch: PartitionScratch,
    counters: np.ndarray,
    work: int,
) -> None:
    """Grow until no node waits, about `work` cells have been read, or some array may be full.

    `waiting` (WAITING) is (node capacity,), and `counters` (USED) is (1,).
    Overwrites these, `nodes`, `stack`, `scratch` and the criterion's scratch.
    """
    used = counters[0]
    while used.waiting and work > 0:
        top = waiting[used.waiting - 1]
        node, start, stop, depth, seed = top.node, top.start, top.stop, top.depth, top.seed
        most_used = max(used.nodes, used.routes) + len(scratch.share)
        if most_used > len(waiting):
            return
        work -= (stop - start + 8) * len(inputs.n_codes) * growth.n_passes
        cases = _cases_of(top, stack, nodes.class_weights[node])
        if top.next_branch == UNSPLIT:
            routes = Routes(nodes.route_level[used.routes :], nodes.route_branch[used.routes :])
            split = choose(criterion, inputs, cases, routes)
            if split.column == LEAF:
                used.waiting -= 1
                continue
            nodes.column[node], nodes.cut[node] = split.column, split.cut
            nodes.first_child[node], nodes.n_children[node] = used.nodes, split.n_branches
            nodes.route_start[node] = used.routes
            nodes.route_stop[node] = used.routes + split.n_routes
            nodes.p_value[node] = split.p_value
            used.nodes += split.n_branches
            used.routes += split.n_routes
            top.next_branch = 0

        n_unknown = _weigh_branches(nodes, node, inputs.codes[nodes.column[node]], cases, scratch)
        if n_unknown > max(MANY_UNKNOWN, UNKNOWN_SHARE * (stop - start)) * growth.shares_unknown:
            n_unknown -= _draw_branches(nodes, node, cases, growth.least_shared, scratch)
        _finish_children(nodes, node, scratch)
        n_slots, next_branch = _fill_slots(nodes, top, n_unknown, growth, scratch)
        is_last = next_branch >= nodes.n_children[node]
        base = start if is_last else stop
        used.cases_needed = _place_slots(base, n_slots, stop - start, n_unknown, scratch)
        if used.cases_needed > len(stack.row):
            return
        top.next_branch = next_branch
        used.waiting -= is_last
        if n_slots:
            _move_cases(stack, start, stop, n_slots, n_unknown, scratch)
        for slot in range(n_slots):
            child, branch = waiting[used.waiting], scratch.slot_branch[slot]
            child.node, child.next_branch = nodes.first_child[node] + branch, UNSPLIT
            child.start, child.stop = scratch.slot_start[slot], scratch.slot_start[slot + 1]
            child.depth, child.seed = depth + 1, node_data.next_seed(seed, branch)
            used.waiting += 1


@step
def _cases_of(node: Any, stack: CaseStack, class_weights: np.ndarray) -> Cases:
    """Views of the cases of a WAITING record. `class_weights` is (n_classes,)."""
    start, stop = node.start, node.stop
    weight = stack.weight[start:stop]
    is_whole = True
    for at in range(len(weight)):
        is_whole &= weight[at] == np.floor(weight[at])
    row, label, total = stack.row[start:stop], stack.label[start:stop], total_of(class_weights)
    orders, depth, seed = stack.orders, node.depth, node.seed
    return Cases(row, label, weight, orders, start, class_weights, total, is_whole, depth, seed)


@step
def _weigh_branches(
    nodes: Nodes, node: int, codes: np.ndarray, cases: Cases, scratch: PartitionScratch
) -> int:
    """Find each case's branch, and count the cases of unknown value. `codes` is (n_rows,).

    Overwrites the children's class weights with their known weights, and `branch`, `unknown`,
    `n_known` and `share` in `scratch`.
    """
    first, n_children = nodes.first_child[node], nodes.n_children[node]
    weights, unknown = nodes.class_weights[first : first + n_children], scratch.unknown
    unknown[:] = weights[:] = 0.0
    scratch.n_known[:n_children] = 0

    test, n_unknown = test_at(nodes, node), 0
    for at in range(len(cases.row)):
        branch = scratch.branch[at] = branch_of(test, codes[cases.row[at]])
        if branch == EVERY_BRANCH:
            unknown[cases.label[at]] += cases.weight[at]
            n_unknown += 1
        else:
            weights[branch, cases.label[at]] += cases.weight[at]
            scratch.n_known[branch] += 1

    known = cases.total - total_of(unknown)
    for branch in range(n_children):
        scratch.share[branch] = total_of(weights[branch]) / known
    return n_unknown


@step
def _draw_branches(
    nodes: Nodes, node: int, cases: Cases, least: float, scratch: PartitionScratch
) -> int:
    """Draw one branch, by the known weights, for each unknown case below `least`, and count them.

    Updates the children's class weights, and `branch`, `n_known` and `unknown` in `scratch`.
    """
    scratch.unknown[:], n_drawn = 0.0, 0
    for at in range(len(cases.row)):
        if scratch.branch[at] == EVERY_BRANCH and cases.weight[at] >= least:
            scratch.unknown[cases.label[at]] += cases.weight[at]
        elif scratch.branch[at] == EVERY_BRANCH:
            left, branch = node_data.next_seed(cases.seed ^ POSITION, at) / POSITION, 0
            while branch + 1 < nodes.n_children[node] and left >= scratch.share[branch]:
                left -= scratch.share[branch]
                branch += 1
            scratch.branch[at] = branch
            scratch.n_known[branch] += 1
            child = nodes.first_child[node] + branch
            nodes.class_weights[child, cases.label[at]] += cases.weight[at]
            n_drawn += 1
    return n_drawn


@step
def _finish_children(nodes: Nodes, node: int, scratch: PartitionScratch) -> None:
    """Add to each child in `nodes` its share of the unknown weight, and set its label."""
    for branch in range(nodes.n_children[node]):
        child, share = nodes.first_child[node] + branch, scratch.share[branch]
        class_weights = nodes.class_weights[child]
        for each in range(len(class_weights)):
            class_weights[each] += share * scratch.unknown[each]
        nodes.label[child] = heaviest(class_weights, ZERO) if share else nodes.label[node]


@step
def _fill_slots(
    nodes: Nodes, top: Any, n_unknown: int, growth: Growth, scratch: PartitionScratch
) -> tuple[int, int]:
    """Give a slot to each child that may be split, from the WAITING record's next branch on.

    Returns the number of slots and the next branch, and overwrites `slot` and `slot_branch` in
    `scratch`. Every child needs a copy of the unknown cases, so if those are many the children go
    in batches. The largest gets the lowest slot and is grown last, which keeps the stack short.
    """
    node, n_slots, n_placed = top.node, 0, 0
    branch = top.next_branch if top.depth + 1 < growth.max_depth else POSITION
    while branch < nodes.n_children[node]:
        class_weights = nodes.class_weights[nodes.first_child[node] + branch]
        n_classes = 0
        for each in range(len(class_weights)):
            n_classes += class_weights[each] > 0
        if n_classes > 1 and total_of(class_weights) >= growth.min_split - SLACK:
            n_placed += scratch.n_known[branch] + n_unknown
            if n_placed > 2 * (top.stop - top.start):
                break
            scratch.slot_branch[n_slots] = branch
            if scratch.n_known[branch] > scratch.n_known[scratch.slot_branch[0]]:
                scratch.slot_branch[n_slots] = scratch.slot_branch[0]
                scratch.slot_branch[0] = branch
            n_slots += 1
        branch += 1
    scratch.slot[: nodes.n_children[node]] = n_slots
    return n_slots, branch


@step
def _place_slots(
    base: int, n_slots: int, n_cases: int, n_unknown: int, scratch: PartitionScratch
) -> int:
    """Lay out the slots from `base`, and one more for the other cases. Return where it ends.

    Overwrites `slot` and `slot_start` in `scratch`.
    """
    n_left = n_cases - n_unknown
    for slot in range(n_slots):
        branch = scratch.slot_branch[slot]
        scratch.slot[branch], scratch.slot_start[slot] = slot, base
        base += scratch.n_known[branch] + n_unknown
        n_left -= scratch.n_known[branch]
    scratch.slot_start[n_slots] = base
    return base + n_left


@step
def _move_cases(
    stack: CaseStack, start: int, stop: int, n_slots: int, n_unknown: int, scratch: PartitionScratch
) -> None:
    """Move the cases in `start:stop` to their slots, overwriting `stack` and `scratch`.

    Unknown cases come first, and so have the same position in every slot.
    """
    n_cases, cursor, move = stop - start, scratch.cursor, scratch.branch
    saved, saved_weight = scratch.saved_keys, scratch.saved_weight
    row, label, weight = stack.row[start:stop], stack.label[start:stop], stack.weight[start:stop]
    for at in range(n_cases):
        saved[at] = np.int64(label[at]) << HALF | row[at]
        saved_weight[at] = weight[at]
    cursor[:n_slots], cursor[n_slots] = n_unknown, 0
    n_shared = 0
    for at in range(n_cases):
        if move[at] == EVERY_BRANCH:
            for slot in range(n_slots):
                to = scratch.slot_start[slot] + n_shared
                stack.row[to], stack.label[to] = saved[at] & POSITION, saved[at] >> HALF
                stack.weight[to] = saved_weight[at] * scratch.share[scratch.slot_branch[slot]]
            move[at] = EVERY_BRANCH << HALF | n_shared
            n_shared += 1
        else:
            slot = scratch.slot[move[at]]
            to = scratch.slot_start[slot] + cursor[slot]
            stack.row[to], stack.label[to] = saved[at] & POSITION, saved[at] >> HALF
            stack.weight[to] = saved_weight[at]
            move[at] = slot << HALF | cursor[slot]
            cursor[slot] += 1

    for column in range(len(stack.orders)):
        for slot in range(n_slots + 1):
            cursor[slot] = scratch.slot_start[slot]
        _partition_keys(stack.orders[column], start, stop, move, cursor[: n_slots + 1], saved)


@step
def _partition_keys(
    keys: np.ndarray, start: int, stop: int, move: np.ndarray, cursor: np.ndarray, saved: np.ndarray
) -> None:
    """Stably partition `keys[start:stop]` among the slots, in place, so each stays sorted.

    `keys` is (capacity,), and `move` (n_cases,) holds each case's slot and new position. Overwrites
    `saved` (n_cases,), and advances `cursor` (n_slots + 1,).
    """
    own = keys[start:stop]
    for at in range(len(own)):
        saved[at] = own[at]
    for at in range(len(own)):
        target = move[saved[at] & POSITION]
        key = saved[at] & ~POSITION | target & POSITION
        if target >= 0:
            to = cursor[target >> HALF]
            keys[np.uint64(to)] = key
            cursor[target >> HALF] = to + 1
        else:
            for slot in range(len(cursor) - 1):
                keys[cursor[slot]] = key
                cursor[slot] += 1
