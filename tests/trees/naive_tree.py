"""A slow and obvious C4.5, with the exact bound. Cases are a weight for every row of the table."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import betaincinv, xlogy

TIE = 1e-10


@dataclass
class Node:
    weights: np.ndarray
    column: int = -1
    cut: int | None = None
    children: list = field(default_factory=list)


def information(weights):
    weights = np.asarray(weights, float)
    return (xlogy(weights.sum(), weights.sum()) - xlogy(weights, weights).sum()) / np.log(2)


def by_class(table, cases):
    return np.bincount(table.y, cases, table.n_classes)


def branches(table, column, cut):
    codes = table.codes[column]
    if cut is None:
        return [codes == level for level in range(len(table.columns[column].values))]
    return [(codes >= 0) & (codes <= cut), codes > cut]


def send_down(table, cases, column, cut):
    unknown = cases * (table.codes[column] < 0)
    known = [cases * takes for takes in branches(table, column, cut)]
    return [part + unknown * part.sum() / np.sum(known) for part in known]


def judge(table, cases, column, cut):
    """A test's gain, split information and branch weights."""
    parts = [by_class(table, cases * takes) for takes in branches(table, column, cut)]
    gain = information(np.sum(parts, axis=0)) - sum(map(information, parts))
    sizes = [part.sum() for part in parts]
    split = information([*sizes, cases[table.codes[column] < 0].sum()])
    return gain / cases.sum(), split / cases.sum(), sizes


def candidate(table, cases, column, min_cases):
    """The column's best test as (gain, split information, column, cut), or None."""
    if not table.columns[column].is_ordered:
        gain, split, sizes = judge(table, cases, column, None)
        is_allowed = sum(size >= min_cases - 1e-9 for size in sizes) >= 2
        return (gain, split, column, None) if is_allowed else None
    codes = table.codes[column]
    present = np.unique(codes[(cases > 0) & (codes >= 0)])
    least = max(min_cases, min(0.1 * cases[codes >= 0].sum() / table.n_classes, 25))
    cuts = [(*judge(table, cases, column, low), at) for at, low in enumerate(present[:-1])]
    cuts = [cut for cut in cuts if min(cut[2]) >= least - 1e-9]
    if not cuts:
        return None
    most = max(cut[0] for cut in cuts)
    gain, split, _, at = next(cut for cut in cuts if cut[0] >= most - TIE)
    gain -= np.log2(len(cuts)) / cases.sum()
    values = table.columns[column].values
    values = values if table.columns[column].is_numeric else np.arange(len(values))
    middle = (values[present[at]] + values[present[at + 1]]) / 2
    return (gain, split, column, np.count_nonzero(values <= middle) - 1) if gain > TIE else None


def errors(node):
    if node.children:
        return sum(map(errors, node.children))
    return node.weights.sum() - node.weights.max()


def grow(table, cases, min_cases=2, criterion="gain_ratio"):
    leaf = Node(by_class(table, cases))
    if np.count_nonzero(leaf.weights) < 2 or cases.sum() < 2 * min_cases - 1e-9:
        return leaf
    found = [candidate(table, cases, column, min_cases) for column in range(len(table.columns))]
    found = [each for each in found if each]
    if criterion == "gain_ratio" and found:
        average = np.mean([each[0] for each in found])
        found = [each for each in found if each[0] >= average - 0.001 and each[1] > 0.001]
        found = [(each[0] / each[1], *each[1:]) for each in found]
    if not found:
        return leaf
    most = max(each[0] for each in found)
    *_, column, cut = next(each for each in found if each[0] >= most - TIE)
    parts = send_down(table, cases, column, cut)
    children = [grow(table, part, min_cases, criterion) for part in parts]
    node = Node(leaf.weights, column, cut, children)
    return node if errors(node) < errors(leaf) - 0.001 else leaf


def estimate(table, node, cases):
    """The pessimistic errors of a subtree if it had these cases."""
    if not cases.any():
        return 0.0
    if node.children:
        parts = send_down(table, cases, node.column, node.cut)
        return sum(estimate(table, *pair) for pair in zip(node.children, parts, strict=True))
    right = by_class(table, cases).max()
    return cases.sum() * betaincinv(max(cases.sum() - right, 0) + 1, right, 0.75)


def prune(table, node, cases):
    leaf = Node(by_class(table, cases))
    if not node.children:
        return leaf
    parts = send_down(table, cases, node.column, node.cut)
    children = [prune(table, *pair) for pair in zip(node.children, parts, strict=True)]
    node = Node(leaf.weights, node.column, node.cut, children)
    most = max(child.weights.sum() for child in children)
    largest = [child for child in children if child.weights.sum() >= most - 1e-9][-1]
    as_leaf, as_raised, as_is = (estimate(table, each, cases) for each in (leaf, largest, node))
    if as_leaf <= min(as_raised, as_is) + 0.1:
        return leaf
    return prune(table, largest, cases) if as_raised <= as_is + 0.1 else node
