"""A tree as plain dicts and lists, which is what `c45rules tree --json` prints."""

import math
from datetime import date
from typing import Any

from c45rules.trees.nodes import LEAF
from c45rules.trees.tree import Tree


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
