import numpy as np
import pytest

from c45rules.trees.nodes import parents
from c45rules.trees.prune.cost_complexity import link_strengths, sum_upwards
from tests.trees.samples import fitted, mixed


def descendants(tree, node):
    return [node, *(each for child in tree.children(node) for each in descendants(tree, child))]


def naive_strengths(tree):
    """Breiman's sequence: score every link afresh, cut the weakest, and repeat."""
    weights = tree.nodes.class_weights
    errors = weights.sum(axis=1) - weights.max(axis=1)
    strength = np.where(tree.nodes.n_children == 0, 0, np.inf)

    def leaves(node):
        if strength[node] < np.inf:
            return [node]
        return [leaf for child in tree.children(node) for leaf in leaves(child)]

    def link(node):
        below = leaves(node)
        return (errors[node] - errors[below].sum()) / (weights[below].any(axis=1).sum() - 1)

    while strength[0] == np.inf:
        weakest = min(np.flatnonzero(strength == np.inf), key=link)
        below = descendants(tree, weakest)
        strength[below] = np.minimum(strength[below], link(weakest))
    return strength


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("algorithm", ["cart", "id3"])
def test_link_strengths_agree_with_the_naive_twin(seed, algorithm):
    tree = fitted(*mixed(seed, 120, missing=0.1 * (seed % 2)), algorithm=algorithm, prune=False)
    np.testing.assert_allclose(link_strengths(tree.nodes), naive_strengths(tree), atol=1e-8)


def test_sums_over_leaves():
    tree = fitted(*mixed(0), prune=False)
    by_leaf = np.random.default_rng(0).random(tree.n_nodes) * (tree.nodes.n_children == 0)
    expected = [by_leaf[descendants(tree, node)].sum() for node in range(tree.n_nodes)]
    np.testing.assert_allclose(sum_upwards(parents(tree.nodes), by_leaf), expected)
