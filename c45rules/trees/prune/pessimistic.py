"""Quinlan's pruning: by pessimistic error, from the leaves up, with subtree raising.

The training cases are sent down afresh, because a raised subtree gets cases that it never had.
"""

from typing import NamedTuple

import numpy as np

from c45rules.jit import ZERO, lean_kernel, step
from c45rules.progress import report
from c45rules.settings.trees import QuinlanSettings
from c45rules.trees.grow.grower import Sample
from c45rules.trees.nodes import BY_LEVELS, LEAF, Nodes, compacted, heaviest, total_of
from c45rules.trees.pessimistic_error import Bound, make_bound, pessimistic_rate
from c45rules.trees.prune import case_buffer
from c45rules.trees.prune.case_buffer import CaseBuffer, assign_cases, partition_cases

# The simpler tree is preferred even if it is this many errors worse.
MARGIN = 0.1
TIME_SLICE = 5_000_000  # cases partitioned between returns to Python
UNPARTITIONED = -1
BUFFER_FULL = -1.0


class Traversal(NamedTuple):
    """How to prune, where pruning has got to, and what it has found at each node."""

    bound: Bound
    as_c50: bool
    min_cases: float
    path: np.ndarray  # (n_nodes,): from the root to the current node
    next_branch: np.ndarray  # (n_nodes,)
    estimate: np.ndarray  # (n_nodes,): of the errors of the node's pruned subtree
    shares_cases: np.ndarray  # (n_nodes,): whether a test in that subtree met an unknown value
    trial_stack: np.ndarray  # (n_nodes, 2): parent and child
    trial_weights: np.ndarray  # (n_classes,)


def pruned(nodes: Nodes, sample: Sample, settings: QuinlanSettings, as_c50: bool) -> Nodes:
    nodes = Nodes._make(array.copy() for array in nodes)
    n_nodes, n_classes = nodes.class_weights.shape
    traversal = Traversal(
        bound=make_bound(settings.bound, settings.confidence),
        as_c50=as_c50,
        min_cases=float(settings.min_cases),
        path=np.zeros(n_nodes, np.int64),
        next_branch=np.full(n_nodes, UNPARTITIONED),
        estimate=np.zeros(n_nodes),
        shares_cases=np.zeros(n_nodes, bool),
        trial_stack=np.empty((n_nodes, 2), np.int64),
        trial_weights=np.empty(n_classes),
    )
    buffer, depth = case_buffer.make_case_buffer(sample, nodes), 0
    while depth >= 0:
        report("Pruning the tree")
        depth, is_full = _prune(nodes, buffer, traversal, depth, TIME_SLICE)
        if is_full:
            buffer = buffer._replace(row=np.tile(buffer.row, 2), weight=np.tile(buffer.weight, 2))
    return compacted(nodes)


@lean_kernel
def _prune(
    nodes: Nodes, buffer: CaseBuffer, traversal: Traversal, depth: int, work: int
) -> tuple[int, bool]:
    """Prune from `depth` for about `work` cases. Return the new depth, and if `buffer` is full.

    Overwrites `nodes`, `buffer` and `traversal`.
    """
    while depth >= 0 and work > 0:
        node = traversal.path[depth]
        branch = traversal.next_branch[node]
        if branch == UNPARTITIONED:
            work -= buffer.spans[node].stop - buffer.spans[node].start
            if nodes.column[node] == LEAF or not partition_cases(nodes, node, buffer, False):
                _make_leaf(nodes, node, buffer, traversal)
                depth -= 1
            else:
                traversal.next_branch[node] = 0
        elif branch < nodes.n_children[node]:
            child = nodes.first_child[node] + branch
            if not assign_cases(buffer, node, child):
                return depth, True
            traversal.next_branch[node], traversal.next_branch[child] = branch + 1, UNPARTITIONED
            depth += 1
            traversal.path[depth] = child
        else:
            as_subtree = _sum_children(nodes, node, buffer, traversal)
            largest = _child_to_raise(nodes, node, buffer, traversal.as_c50)
            as_leaf = as_raised = _leaf_estimate(nodes.class_weights[node], traversal.bound)
            if largest != LEAF and nodes.column[largest] != LEAF:
                limit = as_subtree + MARGIN
                as_raised = _try_raising(nodes, node, largest, buffer, traversal, limit)
                if as_raised == BUFFER_FULL:
                    return depth, True
            if as_leaf <= min(as_subtree, as_raised) + MARGIN:
                _make_leaf(nodes, node, buffer, traversal)
                depth -= 1
            elif as_raised <= as_subtree + MARGIN:
                _raise(nodes, node, largest)
                traversal.next_branch[node] = UNPARTITIONED
            else:
                traversal.estimate[node] = as_subtree
                depth -= 1
    return depth, False


@step
def _leaf_estimate(class_weights: np.ndarray, bound: Bound) -> float:
    """The pessimistic errors of a leaf with `class_weights` (n_classes,)."""
    cases = total_of(class_weights)
    errors = cases - class_weights[heaviest(class_weights, ZERO)]
    return cases * pessimistic_rate(bound, cases, errors) if cases > 0 else 0.0


@step
def _add_cases(class_weights: np.ndarray, buffer: CaseBuffer, node: int) -> None:
    """Add the weights of the node's cases to `class_weights` (n_classes,)."""
    for at in range(buffer.spans[node].start, buffer.spans[node].stop):
        class_weights[buffer.y[buffer.row[at]]] += buffer.weight[at]


@step
def _make_leaf(nodes: Nodes, node: int, buffer: CaseBuffer, traversal: Traversal) -> None:
    """Overwrite the node, in `nodes` and `traversal`, with a leaf for its cases."""
    class_weights = nodes.class_weights[node]
    class_weights[:] = 0.0
    _add_cases(class_weights, buffer, node)
    nodes.column[node], nodes.n_children[node] = LEAF, 0
    nodes.label[node] = heaviest(class_weights, int(nodes.label[node]))
    traversal.estimate[node] = _leaf_estimate(class_weights, traversal.bound)
    traversal.shares_cases[node] = False


@step
def _sum_children(nodes: Nodes, node: int, buffer: CaseBuffer, traversal: Traversal) -> float:
    """The estimated errors of the node's pruned children.

    Overwrites the node's class weights, label and `shares_cases` from theirs.
    """
    class_weights, first = nodes.class_weights[node], nodes.first_child[node]
    class_weights[:] = 0.0
    traversal.shares_cases[node] = buffer.spans[node].first_known > buffer.spans[node].start
    estimate = light_cases = light_errors = 0.0
    for child in range(first, first + nodes.n_children[node]):
        for each in range(len(class_weights)):
            class_weights[each] += nodes.class_weights[child, each]
        traversal.shares_cases[node] |= traversal.shares_cases[child]
        cases = total_of(nodes.class_weights[child])
        # C5.0 counts the lightest branches together, as one leaf.
        if traversal.as_c50 and cases < traversal.min_cases:
            light_cases += cases
            light_errors += cases - nodes.class_weights[child, nodes.label[child]]
        else:
            estimate += traversal.estimate[child]
    if light_cases > 0:
        estimate += light_cases * pessimistic_rate(traversal.bound, light_cases, light_errors)
    nodes.label[node] = heaviest(class_weights, int(nodes.label[node]))
    return estimate


@step
def _child_to_raise(nodes: Nodes, node: int, buffer: CaseBuffer, as_c50: bool) -> int:
    """The last of the largest children. C5.0 passes over some, which may leave none."""
    largest, to_match = LEAF, 0.1 if as_c50 else 0.0
    for child in range(nodes.first_child[node], nodes.first_child[node] + nodes.n_children[node]):
        cuts_again = nodes.column[child] == nodes.column[node] and nodes.cut[node] != BY_LEVELS
        if as_c50 and (nodes.column[child] == LEAF or cuts_again):
            continue
        if buffer.spans[child].share >= to_match - 1e-10:
            largest, to_match = child, buffer.spans[child].share
    return largest


@step
def _try_raising(
    nodes: Nodes, node: int, largest: int, buffer: CaseBuffer, traversal: Traversal, limit: float
) -> float:
    """The estimated errors of a child if it had all the node's cases, or any figure over `limit`.

    Unless the child's subtree met unknown values, its own cases would go where they went before, so
    only the others need be sent down. That keeps very deep trees quick. Overwrites the subtree's
    spans, the buffer's free part and the trial arrays. May return BUFFER_FULL.
    """
    is_additive = not traversal.shares_cases[largest]
    if not case_buffer.copy_cases(buffer, node, largest, is_additive):
        return BUFFER_FULL
    estimate = traversal.estimate[largest] if is_additive else 0.0
    stack, class_weights = traversal.trial_stack, traversal.trial_weights
    stack[0, 0], stack[0, 1], n_waiting = node, largest, 1
    while n_waiting and (is_additive or estimate <= limit):
        n_waiting -= 1
        parent, child = stack[n_waiting, 0], stack[n_waiting, 1]
        if child != largest and not assign_cases(buffer, parent, child):
            return BUFFER_FULL
        if buffer.spans[child].start == buffer.spans[child].stop:
            continue
        if nodes.column[child] != LEAF and partition_cases(nodes, child, buffer, is_additive):
            for branch in range(nodes.n_children[child]):
                stack[n_waiting, 0], stack[n_waiting, 1] = child, nodes.first_child[child] + branch
                n_waiting += 1
            continue
        for each in range(len(class_weights)):
            class_weights[each] = nodes.class_weights[child, each] if is_additive else 0.0
        _add_cases(class_weights, buffer, child)
        before = traversal.estimate[child] if is_additive else 0.0
        estimate += _leaf_estimate(class_weights, traversal.bound) - before
    return estimate


@step
def _raise(nodes: Nodes, node: int, child: int) -> None:
    """Overwrite the node's test, children and label with its child's."""
    nodes.column[node], nodes.cut[node] = nodes.column[child], nodes.cut[child]
    nodes.first_child[node] = nodes.first_child[child]
    nodes.n_children[node] = nodes.n_children[child]
    nodes.route_start[node] = nodes.route_start[child]
    nodes.route_stop[node] = nodes.route_stop[child]
    nodes.label[node] = nodes.label[child]
