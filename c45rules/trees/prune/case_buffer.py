"""Sending training cases down a finished tree, a node at a time.

A node's cases lie side by side in the deck, and dealing sorts them by branch, unknown values first.
Without unknown values a child's cases are a stretch of its parent's. With them, they are a copy.
"""

from typing import NamedTuple

import numpy as np

from c45rules.jit import step
from c45rules.trees.branches import (
    EVERY_BRANCH,
    UNLISTED,
    branch_of,
    heaviest_branch,
    test_at,
    total_of,
)
from c45rules.trees.grow.grower import Sample
from c45rules.trees.grow.node_data import INDEX
from c45rules.trees.nodes import Nodes

NO_ROOM = -1.0
PLACE = np.dtype(
    [
        ("start", np.int64),  # of the node's cases
        ("stop", np.int64),
        ("first_known", np.int64),  # once they are dealt
        ("free", np.int64),  # where the part of the deck that no ancestor uses begins
        ("dealt_start", np.int64),  # of the known cases that the parent dealt to the node
        ("dealt_stop", np.int64),
        ("share", np.float64),  # of the parent's known weight
    ]
)


class Deck(NamedTuple):
    codes: np.ndarray
    y: np.ndarray
    row: np.ndarray
    weight: np.ndarray
    places: np.ndarray  # by node
    spare_row: np.ndarray
    spare_weight: np.ndarray
    pile: np.ndarray  # by case: its branch plus 1, so that unknown values are pile 0
    pile_stop: np.ndarray
    pile_weight: np.ndarray


def blank_deck(sample: Sample, nodes: Nodes) -> Deck:
    n_cases, n_piles = len(sample.y), nodes.n_children.max() + 1
    row, weight = np.empty(4 * n_cases, INDEX), np.empty(4 * n_cases)
    row[:n_cases], weight[:n_cases] = np.arange(n_cases), sample.weights
    places = np.zeros(len(nodes.column), PLACE)
    places["stop"][0] = places["free"][0] = n_cases
    spares = np.empty(n_cases, INDEX), np.empty(n_cases), np.empty(n_cases, INDEX)
    piles = np.empty(n_piles, np.uint64), np.empty(n_piles)
    return Deck(sample.codes, sample.y, row, weight, places, *spares, *piles)


def enlarged(deck: Deck) -> Deck:
    return deck._replace(row=np.tile(deck.row, 2), weight=np.tile(deck.weight, 2))


@step
def deal(nodes: Nodes, node: int, deck: Deck, adds: bool) -> bool:
    """Sort a node's cases by branch, and say whether any branch has weight.

    If the cases are `adds` to those that the tree has, the shares are those of both together.
    """
    place, first, n_children = deck.places[node], nodes.first_child[node], nodes.n_children[node]
    row, weight = deck.row[place.start : place.stop], deck.weight[place.start : place.stop]
    pile_stop, pile_weight = deck.pile_stop, deck.pile_weight
    pile_stop[0], pile_weight[0], otherwise = 0, 0.0, heaviest_branch(nodes, node)
    for branch in range(n_children):
        pile_stop[branch + 1] = 0
        pile_weight[branch + 1] = total_of(nodes.class_weights[first + branch]) if adds else 0.0

    test, codes = test_at(nodes, node), deck.codes[nodes.column[node]]
    for at in range(len(row)):
        branch = branch_of(test, codes[row[at]])
        pile = deck.pile[at] = INDEX((otherwise if branch == UNLISTED else branch) - EVERY_BRANCH)
        pile_stop[pile] += 1
        pile_weight[pile] += weight[at]
        deck.spare_row[at], deck.spare_weight[at] = row[at], weight[at]
    known = total_of(pile_weight[1 : n_children + 1])
    position = place.first_known = place.start + np.int64(pile_stop[0])
    pile_stop[0] = 0
    for branch in range(n_children):
        child = deck.places[first + branch]
        child.dealt_start, child.share = position, pile_weight[branch + 1] / known
        position = child.dealt_stop = position + np.int64(pile_stop[branch + 1])
        pile_stop[branch + 1] = child.dealt_start - place.start
    for at in range(len(row)):
        to = pile_stop[deck.pile[at]]
        row[to], weight[to] = deck.spare_row[at], deck.spare_weight[at]
        pile_stop[deck.pile[at]] = to + np.uint64(1)
    return known > 0


@step
def enter(deck: Deck, node: int, child: int) -> bool:
    """Give a child its cases from a node that has been dealt. Say whether there was room."""
    above, place = deck.places[node], deck.places[child]
    if above.first_known == above.start or place.share == 0:
        place.start, place.stop, place.free = place.dealt_start, place.dealt_stop, above.free
        return True
    if above.free + above.stop - above.start > len(deck.row):
        return False
    position = _copy(deck, above.start, above.first_known, above.free, place.share)
    place.start = above.free
    place.stop = place.free = _copy(deck, place.dealt_start, place.dealt_stop, position, 1.0)
    return True


@step
def copy_cases(deck: Deck, node: int, child: int, only_others: bool) -> bool:
    """Give a child a copy of all of a dealt node's cases, or of those that it did not have."""
    above, place = deck.places[node], deck.places[child]
    if above.free + above.stop - above.start > len(deck.row):
        return False
    not_had = 1 - place.share if only_others else 1.0
    resume = place.dealt_stop if only_others else place.dealt_start
    position = _copy(deck, above.start, above.first_known, above.free, not_had)
    position = _copy(deck, above.first_known, place.dealt_start, position, 1.0)
    place.start = above.free
    place.stop = place.free = _copy(deck, resume, above.stop, position, 1.0)
    return True


@step
def _copy(deck: Deck, start: int, stop: int, to: int, share: float) -> int:
    row, weight = deck.row[start:stop], deck.weight[start:stop]
    new_row, new_weight = deck.row[to:], deck.weight[to:]
    for at in range(len(row)):
        new_row[at], new_weight[at] = row[at], weight[at] * share
    return to + len(row)
