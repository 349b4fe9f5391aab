"""Quinlan's pruning: by pessimistic error, from the leaves up, with subtree raising.

The training cases are sent down afresh, because a raised subtree gets cases that it never had.
"""

from typing import NamedTuple

import numpy as np

from c45rules.jit import ZERO, lean_kernel, step
from c45rules.progress import report
from c45rules.trees.branches import heaviest, total_of
from c45rules.trees.grow.grower import Sample
from c45rules.trees.node_arrays import tidied
from c45rules.trees.nodes import BY_LEVELS, LEAF, Nodes
from c45rules.trees.pessimistic_error import Bound, pessimistic_rate
from c45rules.trees.prune.case_buffer import (
    NO_ROOM,
    Deck,
    blank_deck,
    copy_cases,
    deal,
    enlarged,
    enter,
)

# The simpler tree is preferred even if it is this many errors worse.
MARGIN = 0.1
TURN = 5_000_000  # cases dealt between returns to Python
UNDEALT = -1


class Pruning(NamedTuple):
    bound: Bound
    as_c50: bool
    min_cases: float


class Walk(NamedTuple):
    """Where pruning has got to, and what it has found at each node."""

    path: np.ndarray  # from the root to the node in hand
    next_branch: np.ndarray
    estimate: np.ndarray  # of the errors of the node's pruned subtree
    shares_cases: np.ndarray  # whether any test in that subtree met an unknown value
    trial_stack: np.ndarray
    trial_weights: np.ndarray  # by class


def pruned(nodes: Nodes, sample: Sample, pruning: Pruning) -> Nodes:
    nodes = Nodes._make(array.copy() for array in nodes)
    n_nodes, n_classes = nodes.class_weights.shape
    walk = Walk(
        path=np.zeros(n_nodes, np.int64),
        next_branch=np.full(n_nodes, UNDEALT),
        estimate=np.zeros(n_nodes),
        shares_cases=np.zeros(n_nodes, bool),
        trial_stack=np.empty((n_nodes, 2), np.int64),
        trial_weights=np.empty(n_classes),
    )
    deck, depth = blank_deck(sample, nodes), 0
    while depth >= 0:
        report("Pruning the tree")
        depth, is_full = _prune(nodes, deck, walk, pruning, depth, TURN)
        if is_full:
            deck = enlarged(deck)
    return tidied(nodes)


@lean_kernel
def _prune(
    nodes: Nodes, deck: Deck, walk: Walk, pruning: Pruning, depth: int, work: int
) -> tuple[int, bool]:
    """Go on from `depth` for a turn. Give the depth reached, and whether the deck is full."""
    while depth >= 0 and work > 0:
        node = walk.path[depth]
        branch = walk.next_branch[node]
        if branch == UNDEALT:
            work -= deck.places[node].stop - deck.places[node].start
            if nodes.column[node] == LEAF or not deal(nodes, node, deck, False):
                _make_leaf(nodes, node, deck, walk, pruning.bound)
                depth -= 1
            else:
                walk.next_branch[node] = 0
        elif branch < nodes.n_children[node]:
            child = nodes.first_child[node] + branch
            if not enter(deck, node, child):
                return depth, True
            walk.next_branch[node], walk.next_branch[child] = branch + 1, UNDEALT
            depth += 1
            walk.path[depth] = child
        else:
            as_subtree = _sum_children(nodes, node, deck, walk, pruning)
            largest = _child_to_raise(nodes, node, deck, pruning.as_c50)
            as_leaf = as_raised = _leaf_estimate(nodes.class_weights[node], pruning.bound)
            if largest != LEAF and nodes.column[largest] != LEAF:
                limit = as_subtree + MARGIN
                as_raised = _try_raising(nodes, node, largest, deck, walk, pruning.bound, limit)
                if as_raised == NO_ROOM:
                    return depth, True
            if as_leaf <= min(as_subtree, as_raised) + MARGIN:
                _make_leaf(nodes, node, deck, walk, pruning.bound)
                depth -= 1
            elif as_raised <= as_subtree + MARGIN:
                _raise(nodes, node, largest)
                walk.next_branch[node] = UNDEALT
            else:
                walk.estimate[node] = as_subtree
                depth -= 1
    return depth, False


@step
def _leaf_estimate(class_weights: np.ndarray, bound: Bound) -> float:
    cases = total_of(class_weights)
    errors = cases - class_weights[heaviest(class_weights, ZERO)]
    return cases * pessimistic_rate(bound, cases, errors) if cases > 0 else 0.0


@step
def _add_cases(class_weights: np.ndarray, deck: Deck, node: int) -> None:
    for at in range(deck.places[node].start, deck.places[node].stop):
        class_weights[deck.y[deck.row[at]]] += deck.weight[at]


@step
def _make_leaf(nodes: Nodes, node: int, deck: Deck, walk: Walk, bound: Bound) -> None:
    class_weights = nodes.class_weights[node]
    for each in range(len(class_weights)):
        class_weights[each] = 0.0
    _add_cases(class_weights, deck, node)
    nodes.column[node], nodes.n_children[node] = LEAF, 0
    nodes.label[node] = heaviest(class_weights, int(nodes.label[node]))
    walk.estimate[node], walk.shares_cases[node] = _leaf_estimate(class_weights, bound), False


@step
def _sum_children(nodes: Nodes, node: int, deck: Deck, walk: Walk, pruning: Pruning) -> float:
    """Bring the node up to date with its pruned children, and give their estimated errors."""
    class_weights, first = nodes.class_weights[node], nodes.first_child[node]
    for each in range(len(class_weights)):
        class_weights[each] = 0.0
    walk.shares_cases[node] = deck.places[node].first_known > deck.places[node].start
    estimate = light_cases = light_errors = 0.0
    for child in range(first, first + nodes.n_children[node]):
        for each in range(len(class_weights)):
            class_weights[each] += nodes.class_weights[child, each]
        walk.shares_cases[node] |= walk.shares_cases[child]
        cases = total_of(nodes.class_weights[child])
        # C5.0 counts the lightest branches together, as one leaf.
        if pruning.as_c50 and cases < pruning.min_cases:
            light_cases += cases
            light_errors += cases - nodes.class_weights[child, nodes.label[child]]
        else:
            estimate += walk.estimate[child]
    if light_cases > 0:
        estimate += light_cases * pessimistic_rate(pruning.bound, light_cases, light_errors)
    nodes.label[node] = heaviest(class_weights, int(nodes.label[node]))
    return estimate


@step
def _child_to_raise(nodes: Nodes, node: int, deck: Deck, as_c50: bool) -> int:
    """The last of the largest children. C5.0 passes over some, which may leave none."""
    largest, to_match = LEAF, 0.1 if as_c50 else 0.0
    for child in range(nodes.first_child[node], nodes.first_child[node] + nodes.n_children[node]):
        cuts_again = nodes.column[child] == nodes.column[node] and nodes.cut[node] != BY_LEVELS
        if as_c50 and (nodes.column[child] == LEAF or cuts_again):
            continue
        if deck.places[child].share >= to_match - 1e-10:
            largest, to_match = child, deck.places[child].share
    return largest


@step
def _try_raising(
    nodes: Nodes, node: int, largest: int, deck: Deck, walk: Walk, bound: Bound, limit: float
) -> float:
    """The estimated errors of a child if it had all the node's cases, or any figure over `limit`.

    Unless the child's subtree shared cases out, its own would go where they went before, so only
    the others need be sent down. That is what keeps very deep trees quick.
    """
    adds = not walk.shares_cases[largest]
    if not copy_cases(deck, node, largest, adds):
        return NO_ROOM
    estimate = walk.estimate[largest] if adds else 0.0
    stack, class_weights = walk.trial_stack, walk.trial_weights
    stack[0, 0], stack[0, 1], n_waiting = node, largest, 1
    while n_waiting and (adds or estimate <= limit):
        n_waiting -= 1
        parent, child = stack[n_waiting, 0], stack[n_waiting, 1]
        if child != largest and not enter(deck, parent, child):
            return NO_ROOM
        if deck.places[child].start == deck.places[child].stop:
            continue
        if nodes.column[child] != LEAF and deal(nodes, child, deck, adds):
            for branch in range(nodes.n_children[child]):
                stack[n_waiting, 0], stack[n_waiting, 1] = child, nodes.first_child[child] + branch
                n_waiting += 1
            continue
        for each in range(len(class_weights)):
            class_weights[each] = nodes.class_weights[child, each] if adds else 0.0
        _add_cases(class_weights, deck, child)
        estimate += _leaf_estimate(class_weights, bound) - (walk.estimate[child] if adds else 0.0)
    return estimate


@step
def _raise(nodes: Nodes, node: int, child: int) -> None:
    nodes.column[node], nodes.cut[node] = nodes.column[child], nodes.cut[child]
    nodes.first_child[node] = nodes.first_child[child]
    nodes.n_children[node] = nodes.n_children[child]
    nodes.route_start[node] = nodes.route_start[child]
    nodes.route_stop[node] = nodes.route_stop[child]
    nodes.label[node] = nodes.label[child]
