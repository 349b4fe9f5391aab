"""Fitted trees, which print and predict without the table that they were learned from."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from c45rules.data import Column, Table
from c45rules.rules.model import Condition, Target
from c45rules.rules.text.phrases import condition_words, counted_noun, value_words
from c45rules.trees.costs import cheapest, labelled
from c45rules.trees.encoding import Encoding, encode
from c45rules.trees.nodes import BY_LEVELS, LEAF, Nodes, heaviest_branch, parents
from c45rules.trees.predictor import leaf_means

# Deeper lines give their depth as a number, so that the text grows no faster than the tree.
MOST_INDENTS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Model(ABC):
    """A tree, or an ensemble of trees."""

    target: Target
    encoding: Encoding
    costs: np.ndarray  # by actual and predicted class

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.encoding.columns

    def probabilities(self, frame: pd.DataFrame) -> np.ndarray:
        """By row and class. Costs do not distort them."""
        return self.probabilities_of(self.encoding.codes(frame))

    def class_indices(self, frame: pd.DataFrame) -> np.ndarray:
        """For each row, the position of the class of least expected cost."""
        return cheapest(self.probabilities(frame), self.costs)

    @abstractmethod
    def probabilities_of(self, codes: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Model):
    """`nodes` are in level order, and their codes are those of this tree's own `columns`."""

    nodes: Nodes

    @property
    def n_nodes(self) -> int:
        return len(self.nodes.column)

    @property
    def n_leaves(self) -> int:
        """Empty leaves count, as in C4.5."""
        return int(np.count_nonzero(self.nodes.column == LEAF))

    @property
    def depth(self) -> int:
        parent, node, depth = parents(self.nodes), self.n_nodes - 1, 0
        while node:
            node, depth = parent[node], depth + 1
        return depth

    @property
    def importances(self) -> np.ndarray:
        """Each column's share of the fall in Gini impurity over the training cases."""
        weights, is_test = self.nodes.class_weights, self.nodes.column != LEAF
        totals = weights.sum(axis=1)
        purity = (weights**2).sum(axis=1) / np.where(totals > 0, totals, 1)
        fall = np.bincount(parents(self.nodes)[1:], purity[1:], self.n_nodes) - purity
        falls = np.bincount(self.nodes.column[is_test], fall[is_test].clip(0), len(self.columns))
        return falls / (falls.sum() or 1)

    def probabilities_of(self, codes: np.ndarray) -> np.ndarray:
        return leaf_means(self.nodes, codes)

    def children(self, node: int) -> range:
        first = self.nodes.first_child[node]
        return range(first, first + self.nodes.n_children[node])

    def conditions(self, node: int) -> list[Condition]:
        """The condition for each child of a test. Every known value meets exactly one."""
        nodes = self.nodes
        column = self.columns[nodes.column[node]]
        if nodes.cut[node] != BY_LEVELS:
            return list(column.conditions_at(int(nodes.cut[node]), self.encoding.observed))
        routes = slice(nodes.route_start[node], nodes.route_stop[node])
        branch_of = np.full(len(column.values), heaviest_branch(nodes, int(node)))
        branch_of[nodes.route_level[routes]] = nodes.route_branch[routes]
        by_branch = column.values[branch_of.argsort(kind="stable")]
        sets = np.split(by_branch, np.bincount(branch_of).cumsum()[:-1])
        return [
            Condition(column.name, "in", tuple(levels))
            if len(levels) <= max(3, len(branch_of) / 2)
            else Condition(column.name, "not_in", tuple(column.values[branch_of != branch]))
            for branch, levels in enumerate(sets)
        ]

    def branch_words(self, node: int) -> list[str]:
        declared = self.columns[self.nodes.column[node]].input
        return [condition_words(condition, declared) for condition in self.conditions(node)]

    def leaf_words(self, node: int) -> str:
        """The node's class and training weight: "sick (150 cases, 9 wrong)"."""
        weights, label = self.nodes.class_weights[node], self.nodes.label[node]
        cases, wrong = _weight_words(weights.sum()), _weight_words(weights.sum() - weights[label])
        counts = f"{cases} row{'' if cases == '1' else 's'}"
        counts += "" if wrong == "0" else f", {wrong} wrong"
        return f"{value_words(self.target.classes[label])} ({counts})"

    def __str__(self) -> str:
        return "\n".join(self._lines()) if self.n_nodes > 1 else self.leaf_words(0)

    def __repr__(self) -> str:
        size = counted_noun(self.n_nodes, "node")
        return f"<Tree for {self.target.name!r}: {size}, {self.depth} deep>"

    def _lines(self) -> Iterator[str]:
        waiting = [(0, -1, "")]
        while waiting:
            node, depth, words = waiting.pop()
            is_leaf = self.nodes.column[node] == LEAF
            if node:
                indent = "|   " * min(depth, MOST_INDENTS)
                indent += f"[depth {depth}] " if depth > MOST_INDENTS else ""
                yield f"{indent}{words}:" + (f" {self.leaf_words(node)}" if is_leaf else "")
            if not is_leaf:
                p_value = self.nodes.p_value[node]
                note = "" if np.isnan(p_value) else f" [p = {p_value:.3g}]"
                branches = zip(self.children(node), self.branch_words(node), strict=True)
                waiting += [(child, depth + 1, text + note) for child, text in branches][::-1]


def make_trees(
    table: Table, grown: Sequence[Nodes], costs: np.ndarray, observed: bool = False
) -> tuple[Tree, ...]:
    """Trees that share an encoding, from nodes over the table's codes."""
    encoding, recut = encode(table.columns, grown, observed)
    return tuple(Tree(table.target, encoding, costs, labelled(nodes, costs)) for nodes in recut)


def _weight_words(weight: float) -> str:
    return f"{weight:,.1f}".removesuffix(".0")


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble(Model):
    """Trees that answer together."""

    trees: tuple[Tree, ...]

    @property
    def importances(self) -> np.ndarray:
        """Each column's share of the fall in Gini impurity, averaged over the trees."""
        sums = np.sum([tree.importances for tree in self.trees], axis=0)
        return sums / (sums.sum() or 1)

    def __repr__(self) -> str:
        size = counted_noun(len(self.trees), "tree")
        return f"<{type(self).__name__} for {self.target.name!r}: {size}>"


def as_plain_data(tree: Tree) -> dict[str, Any]:
    """The nodes are one flat list, root first, so that no depth is too great for a reader."""
    return {
        "target": tree.target.name,
        "classes": list(tree.target.classes),
        "n_nodes": tree.n_nodes,
        "n_leaves": tree.n_leaves,
        "depth": tree.depth,
        "nodes": [_node(tree, node) for node in range(tree.n_nodes)],
    }


def _node(tree: Tree, node: int) -> dict[str, Any]:
    entry = {
        "id": node,
        "label": tree.target.classes[tree.nodes.label[node]],
        "cases": tree.nodes.class_weights[node].tolist(),
    }
    if tree.nodes.column[node] == LEAF:
        return entry
    conditions, p_value = tree.conditions(node), float(tree.nodes.p_value[node])
    branches = [
        {each.test: str(each.value) if isinstance(each.value, date) else each.value, "node": child}
        for child, each in zip(tree.children(node), conditions, strict=True)
    ]
    significance = {} if math.isnan(p_value) else {"p_value": p_value}
    return {**entry, "input": conditions[0].input, **significance, "branches": branches}
