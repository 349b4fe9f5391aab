import numpy as np
import pytest

from c45rules.data.loader import table_from_xy
from c45rules.trees import predictor
from c45rules.trees.grow.grower import grow, sample_of
from c45rules.trees.grow.growth import Growth
from c45rules.trees.nodes import BY_LEVELS, LEAF
from tests.trees.samples import mixed


def naive_leaves(nodes, codes, node=0, parent=0, fraction=1.0):
    """Each leaf that one row reaches, with its parent and the fraction of the row."""
    if nodes.column[node] == LEAF:
        yield node, parent, fraction
        return
    code, children = (
        codes[nodes.column[node]],
        nodes.first_child[node] + np.arange(nodes.n_children[node]),
    )
    weights = nodes.class_weights[children].sum(axis=1)
    if code < 0:
        shares = weights / weights.sum()
    elif nodes.cut[node] != BY_LEVELS:
        shares = [code <= nodes.cut[node], code > nodes.cut[node]]
    else:
        routes = slice(nodes.route_start[node], nodes.route_stop[node])
        branch_of = dict(zip(nodes.route_level[routes], nodes.route_branch[routes], strict=True))
        shares = np.arange(len(children)) == branch_of.get(code, weights.round(9).argmax())
    for child, share in zip(children, shares, strict=True):
        if share:
            yield from naive_leaves(nodes, codes, child, node, fraction * share)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("binary", [False, True])
def test_agrees_with_the_naive_twin(seed, binary, monkeypatch):
    monkeypatch.setattr(predictor, "BLOCK", 64)
    table = table_from_xy(*mixed(seed, 300, missing=0.1 * (seed % 2)))
    nodes = grow(
        sample_of(table).where(np.arange(table.n_rows) < 150), Growth(binary=binary, collapse=False)
    )
    by_row = np.random.default_rng(seed).random((300, 2))
    means, sums = np.zeros((300, 3)), np.zeros((len(nodes.column), 2))
    for row, codes in enumerate(table.codes.T):
        for leaf, parent, fraction in naive_leaves(nodes, codes):
            weights = nodes.class_weights[leaf if nodes.class_weights[leaf].any() else parent]
            means[row] += fraction * weights / weights.sum()
            sums[leaf] += fraction * by_row[row]
    np.testing.assert_allclose(predictor.leaf_means(nodes, table.codes), means)
    np.testing.assert_allclose(predictor.leaf_sums(nodes, table.codes, by_row), sums)
