"""The grower's kernel: split a node, hand its cases down to its children, and go on to the next.

The nodes that wait to be split form a stack, and so do their cases. The node in hand is on top, so
its children's cases can overwrite its own, and run on past them if unknown values are shared out.
"""

from typing import Any, NamedTuple

import numpy as np

from c45rules.jit import ZERO, lean_kernel, step
from c45rules.trees.branches import EVERY_BRANCH, branch_of, heaviest, test_at, total_of
from c45rules.trees.grow.node_data import HALF, POSITION, SLACK, Cases, Inputs, next_seed
from c45rules.trees.nodes import LEAF, Nodes
from c45rules.trees.split.criterion import Criterion, Routes, choose

WAITING = np.dtype(
    [(name, np.int64) for name in ("node", "start", "stop", "depth", "seed", "next_branch")]
)
UNSPLIT = -1  # the `next_branch` of a node whose test is still to be chosen
USED = np.dtype([(name, np.int64) for name in ("nodes", "routes", "waiting", "cases_needed")])


class Descent(NamedTuple):
    """When to stop, and what becomes of a case whose value is unknown."""

    min_weight: float  # a lighter node is a leaf
    max_depth: int
    shares_unknown: bool  # among the branches; otherwise it takes one, drawn by their weights
    n_readings: int  # of each cell at each node, roughly, so that turns stay short


class Store(NamedTuple):
    """The cases of the waiting nodes. A key's position counts from the start of its own node."""

    row: np.ndarray
    label: np.ndarray
    weight: np.ndarray
    orders: np.ndarray


class Moves(NamedTuple):
    """Room for handing cases down."""

    branch: np.ndarray  # by case; then where the case goes, as a slot and a position
    spare_keys: np.ndarray
    spare_weight: np.ndarray
    unknown: np.ndarray  # weight by class
    n_known: np.ndarray  # by branch
    share: np.ndarray
    slot: np.ndarray
    slot_branch: np.ndarray  # by slot: the children that are getting cases, in the order stored
    slot_start: np.ndarray
    cursor: np.ndarray


@lean_kernel
def descend(
    criterion: Criterion,
    inputs: Inputs,
    descent: Descent,
    nodes: Nodes,
    p_values: np.ndarray,
    store: Store,
    waiting: np.ndarray,
    moves: Moves,
    counters: np.ndarray,
    work: int,
) -> None:
    """Grow until no node waits, about `work` cells have been read, or some array may be full."""
    used = counters[0]
    while used.waiting and work > 0:
        top = waiting[used.waiting - 1]
        node, start, stop, depth, seed = top.node, top.start, top.stop, top.depth, top.seed
        most_used = max(used.nodes, used.routes) + len(moves.share)
        if most_used > len(waiting):
            return
        work -= (stop - start + 8) * len(inputs.n_codes) * descent.n_readings
        cases = _cases_of(top, store, nodes.class_weights[node])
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
            p_values[node] = split.p_value
            used.nodes += split.n_branches
            used.routes += split.n_routes
            top.next_branch = 0

        n_unknown = _weigh_branches(nodes, node, inputs.codes[nodes.column[node]], cases, moves)
        if n_unknown and not descent.shares_unknown:
            _draw_branches(nodes, node, cases, moves)
            n_unknown = ZERO
        _finish_children(nodes, node, moves)
        first_branch = top.next_branch if depth + 1 < descent.max_depth else POSITION
        n_slots, next_branch = _fill_slots(
            nodes, node, first_branch, stop - start, n_unknown, descent.min_weight, moves
        )
        is_last = next_branch >= nodes.n_children[node]
        base = start if is_last else stop
        used.cases_needed = _place_slots(base, n_slots, stop - start, n_unknown, moves)
        if used.cases_needed > len(store.row):
            return
        top.next_branch = next_branch
        used.waiting -= is_last
        if n_slots:
            _hand_down(store, start, stop, n_slots, n_unknown, moves)
        for slot in range(n_slots):
            child, branch = waiting[used.waiting], moves.slot_branch[slot]
            child.node, child.next_branch = nodes.first_child[node] + branch, UNSPLIT
            child.start, child.stop = moves.slot_start[slot], moves.slot_start[slot + 1]
            child.depth, child.seed = depth + 1, next_seed(seed, branch)
            used.waiting += 1


@step
def _cases_of(node: Any, store: Store, class_weights: np.ndarray) -> Cases:
    start, stop = node.start, node.stop
    weight = store.weight[start:stop]
    is_whole = True
    for at in range(len(weight)):
        is_whole &= weight[at] == np.floor(weight[at])
    row, label, total = store.row[start:stop], store.label[start:stop], total_of(class_weights)
    return Cases(
        row,
        label,
        weight,
        store.orders,
        start,
        class_weights,
        total,
        is_whole,
        node.depth,
        node.seed,
    )


@step
def _weigh_branches(nodes: Nodes, node: int, codes: np.ndarray, cases: Cases, moves: Moves) -> int:
    """Find each case's branch and each child's known weights. Count the cases of unknown value."""
    first, n_children = nodes.first_child[node], nodes.n_children[node]
    weights, unknown = nodes.class_weights[first : first + n_children], moves.unknown
    for each in range(len(unknown)):
        unknown[each] = 0.0
    for branch in range(n_children):
        moves.n_known[branch] = 0
        for each in range(len(unknown)):
            weights[branch, each] = 0.0

    test, n_unknown = test_at(nodes, node), 0
    for at in range(len(cases.row)):
        branch = moves.branch[at] = branch_of(test, codes[cases.row[at]])
        if branch == EVERY_BRANCH:
            unknown[cases.label[at]] += cases.weight[at]
            n_unknown += 1
        else:
            weights[branch, cases.label[at]] += cases.weight[at]
            moves.n_known[branch] += 1

    known = cases.total - total_of(unknown)
    for branch in range(n_children):
        moves.share[branch] = total_of(weights[branch]) / known
    return n_unknown


@step
def _draw_branches(nodes: Nodes, node: int, cases: Cases, moves: Moves) -> None:
    for at in range(len(cases.row)):
        if moves.branch[at] == EVERY_BRANCH:
            left, branch = next_seed(cases.seed ^ POSITION, at) / POSITION, 0
            while branch + 1 < nodes.n_children[node] and left >= moves.share[branch]:
                left -= moves.share[branch]
                branch += 1
            moves.branch[at] = branch
            moves.n_known[branch] += 1
            nodes.class_weights[nodes.first_child[node] + branch, cases.label[at]] += cases.weight[
                at
            ]
    for each in range(len(moves.unknown)):
        moves.unknown[each] = 0.0


@step
def _finish_children(nodes: Nodes, node: int, moves: Moves) -> None:
    """Give each child its share of the unknown weight, and its class."""
    for branch in range(nodes.n_children[node]):
        child, share = nodes.first_child[node] + branch, moves.share[branch]
        class_weights = nodes.class_weights[child]
        for each in range(len(class_weights)):
            class_weights[each] += share * moves.unknown[each]
        nodes.label[child] = heaviest(class_weights, ZERO) if share else nodes.label[node]


@step
def _fill_slots(
    nodes: Nodes,
    node: int,
    branch: int,
    n_cases: int,
    n_unknown: int,
    min_weight: float,
    moves: Moves,
) -> tuple[int, int]:
    """Give a slot to each child from `branch` on that may be split. Say how many, and who is next.

    Every child needs a copy of the unknown cases, so if those are many the children take turns.
    The largest gets the lowest slot and is grown last, which keeps the stack short.
    """
    n_slots = n_placed = 0
    while branch < nodes.n_children[node]:
        class_weights = nodes.class_weights[nodes.first_child[node] + branch]
        n_classes = 0
        for each in range(len(class_weights)):
            n_classes += class_weights[each] > 0
        if n_classes > 1 and total_of(class_weights) >= min_weight - SLACK:
            n_placed += moves.n_known[branch] + n_unknown
            if n_placed > 2 * n_cases:
                break
            moves.slot_branch[n_slots] = branch
            if moves.n_known[branch] > moves.n_known[moves.slot_branch[0]]:
                moves.slot_branch[n_slots], moves.slot_branch[0] = moves.slot_branch[0], branch
            n_slots += 1
        branch += 1
    for other in range(nodes.n_children[node]):
        moves.slot[other] = n_slots
    return n_slots, branch


@step
def _place_slots(base: int, n_slots: int, n_cases: int, n_unknown: int, moves: Moves) -> int:
    """Lay out the slots, and one more for the cases that go no further. Say where that one ends."""
    n_left = n_cases - n_unknown
    for slot in range(n_slots):
        branch = moves.slot_branch[slot]
        moves.slot[branch], moves.slot_start[slot] = slot, base
        base += moves.n_known[branch] + n_unknown
        n_left -= moves.n_known[branch]
    moves.slot_start[n_slots] = base
    return base + n_left


@step
def _hand_down(
    store: Store, start: int, stop: int, n_slots: int, n_unknown: int, moves: Moves
) -> None:
    """Move cases to their slots. Unknown ones come first, and so have one position in them all."""
    n_cases, spare, cursor, move = stop - start, moves.spare_keys, moves.cursor, moves.branch
    row, label, weight = store.row[start:stop], store.label[start:stop], store.weight[start:stop]
    for at in range(n_cases):
        spare[at] = np.int64(label[at]) << HALF | row[at]
        moves.spare_weight[at] = weight[at]
    for slot in range(n_slots + 1):
        cursor[slot] = n_unknown if slot < n_slots else 0
    n_shared = 0
    for at in range(n_cases):
        if move[at] == EVERY_BRANCH:
            for slot in range(n_slots):
                to = moves.slot_start[slot] + n_shared
                store.row[to], store.label[to] = spare[at] & POSITION, spare[at] >> HALF
                store.weight[to] = moves.spare_weight[at] * moves.share[moves.slot_branch[slot]]
            move[at] = EVERY_BRANCH << HALF | n_shared
            n_shared += 1
        else:
            slot = moves.slot[move[at]]
            to = moves.slot_start[slot] + cursor[slot]
            store.row[to], store.label[to] = spare[at] & POSITION, spare[at] >> HALF
            store.weight[to] = moves.spare_weight[at]
            move[at] = slot << HALF | cursor[slot]
            cursor[slot] += 1

    for column in range(len(store.orders)):
        for slot in range(n_slots + 1):
            cursor[slot] = moves.slot_start[slot]
        _deal_keys(store.orders[column], start, stop, move, cursor[: n_slots + 1], spare)


@step
def _deal_keys(
    keys: np.ndarray, start: int, stop: int, move: np.ndarray, cursor: np.ndarray, spare: np.ndarray
) -> None:
    """Deal one column's keys to the slots in turn, which leaves each slot's keys sorted."""
    own = keys[start:stop]
    for at in range(len(own)):
        spare[at] = own[at]
    for at in range(len(own)):
        target = move[spare[at] & POSITION]
        key = spare[at] & ~POSITION | target & POSITION
        if target >= 0:
            to = cursor[target >> HALF]
            keys[np.uint64(to)] = key
            cursor[target >> HALF] = to + 1
        else:
            for slot in range(len(cursor) - 1):
                keys[cursor[slot]] = key
                cursor[slot] += 1
