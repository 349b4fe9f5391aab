import numpy as np
import pytest

from c45rules.trees.nodes import level_order, useless_tests
from tests.trees.samples import fitted, mixed


@pytest.mark.parametrize("seed", range(3))
def test_level_order_is_breadth_first_and_skips_what_is_cut_off(seed):
    tree = fitted(*mixed(seed), algorithm="id3")
    is_kept = np.append(True, np.random.default_rng(seed).random(tree.n_nodes - 1) < 0.8)
    expected, level = [], [0]
    while level:
        expected += level
        level = [child for node in level if is_kept[node] for child in tree.children(node)]
    found = level_order(tree.nodes.first_child, tree.nodes.n_children * is_kept)
    assert found.tolist() == expected


@pytest.mark.parametrize("seed", range(3))
def test_a_useless_test_saves_no_training_errors(seed):
    tree = fitted(*mixed(seed, missing=0), algorithm="id3")
    weights = tree.nodes.class_weights
    as_leaf = weights.sum(axis=1) - weights.max(axis=1)

    def errors(node):
        return sum(map(errors, tree.children(node))) if tree.children(node) else as_leaf[node]

    expected = [errors(node) == as_leaf[node] for node in range(tree.n_nodes)]
    assert useless_tests(tree.nodes).tolist() == expected
