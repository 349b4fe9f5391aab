import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from c45rules.trees.nodes import compacted
from c45rules.trees.prune.cost_complexity import link_strengths
from tests.trees.samples import fitted, mixed


def gini_fall(left, right):
    def purity(weights):
        return (weights**2).sum() / weights.sum()

    return purity(left) + purity(right) - purity(left + right)


@pytest.mark.parametrize("seed", range(6))
def test_unpruned_agrees_with_scikit_learn_apart_from_ties(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(600, 5)).round(1 + seed % 3)
    y = np.digitize(X[:, 0] + X[:, 1] * X[:, 2] + random.normal(size=600), [-1, 0.5])
    weights = random.uniform(1, 3, 600) if seed % 2 else None
    ours = fitted(X, y, weights, algorithm="cart", prune=False, min_cases=1)
    theirs = DecisionTreeClassifier(random_state=0).fit(X, y, weights).tree_
    their_weights = theirs.value[:, 0] * theirs.weighted_n_node_samples[:, None]

    pairs, n_agreed = [(0, 0)], 0
    while pairs:
        node, twin = pairs.pop()
        their_children = [theirs.children_left[twin], theirs.children_right[twin]]
        if not ours.children(node):
            # Rounding sometimes makes scikit-learn split a node that is pure.
            assert np.count_nonzero(ours.nodes.class_weights[node]) == 1
            continue
        sides = ours.nodes.class_weights[ours.children(node)]
        assert gini_fall(*sides) == pytest.approx(gini_fall(*their_weights[their_children]))
        is_same = ours.nodes.column[node] == theirs.feature[twin]
        if is_same and np.allclose(sides, their_weights[their_children]):
            pairs += zip(ours.children(node), their_children, strict=True)
            n_agreed += 1
    assert n_agreed > 40


def least_cost(tree, node, alpha):
    weights = tree.nodes.class_weights[node]
    below = sum(least_cost(tree, child, alpha) for child in tree.children(node))
    return min(weights.sum() - weights.max() + alpha, below or np.inf)


@pytest.mark.parametrize("alpha", [0.1, 0.5, 1, 2.5, 7, 500])
def test_cutting_the_weakest_links_gives_the_least_cost_at_each_alpha(alpha):
    tree = fitted(*mixed(0, 500), algorithm="cart", prune=False)
    nodes = compacted(tree.nodes, link_strengths(tree.nodes) <= alpha)
    leaves = nodes.class_weights[nodes.n_children == 0]
    cost = leaves.sum() - leaves.max(axis=1).sum() + alpha * len(leaves)
    assert cost == pytest.approx(least_cost(tree, 0, alpha))


@pytest.mark.parametrize("n_rows", [800, 30_000])
def test_cross_validation_prunes_away_the_noise(n_rows):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((n_rows, 4)), columns=list("abcd"))
    y = ((X["a"] > 0.4) & (X["b"] > 0.4)) ^ (random.random(n_rows) < 0.15)
    assert fitted(X, y, algorithm="cart").n_leaves == 3
    assert fitted(X, y, algorithm="cart", prune=False).n_leaves > 50
