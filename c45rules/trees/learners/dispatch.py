"""From a table and settings to a tree, by any of the algorithms."""

from dataclasses import replace

import numpy as np

from c45rules.data.table import Table
from c45rules.rules.text.phrases import listed
from c45rules.settings import TreeSettings, cost_matrix, without_idle
from c45rules.trees.costs import cost_weighted, labelled
from c45rules.trees.grow.grower import sample_of
from c45rules.trees.learners.c45 import learn_c45, learn_id3
from c45rules.trees.learners.c50 import learn_c50
from c45rules.trees.learners.cart import learn_cart
from c45rules.trees.learners.cls import learn_cls
from c45rules.trees.learners.ctree import learn_ctree
from c45rules.trees.nodes import Nodes
from c45rules.trees.tree import Tree, make_trees

# These take costs as weights. ctree's tests need real frequencies, and CLS uses the costs directly.
BY_IMPURITY = {"c45": learn_c45, "id3": learn_id3, "cart": learn_cart, "c50": learn_c50}
TAKEN_ONLY_BY = {
    ("c45",): ("criterion",),
    ("c45", "c50"): ("subsets", "confidence"),
    ("c45", "c50", "cart"): ("prune",),
    ("c50",): ("global_pruning", "winnow"),
    ("cart",): ("pruning_folds",),
    ("ctree",): ("alpha", "permutations", "min_split", "min_bucket"),
    ("cls",): ("lookahead", "input_cost"),
}


def fit_tree(table: Table, settings: TreeSettings) -> Tree:
    costs = cost_matrix(table.target, settings.miss_cost)
    settings = without_idle(settings, idle_settings(settings))
    nodes = _learn(table, settings)
    if len(nodes.column) == 1 and settings.miss_cost and settings.algorithm in BY_IMPURITY:
        # Costs may have made a class too light for any test, even one that sets it apart.
        plain = labelled(_learn(table, replace(settings, miss_cost=None)), costs)
        nodes = plain if np.ptp(plain.label) else nodes
    observed = settings.bound == "r8" or settings.algorithm == "ctree"
    return make_trees(table, [nodes], costs, observed)[0]


def rule_source(table: Table, settings: TreeSettings) -> Nodes:
    """The tree that classic rules come from: unpruned for C4.5, and finished for the others."""
    if settings.algorithm == "c45":
        settings = replace(settings, prune=False)
    return labelled(_learn(table, settings), cost_matrix(table.target, settings.miss_cost))


def _learn(table: Table, settings: TreeSettings) -> Nodes:
    """Nodes over the table's codes."""
    sample = sample_of(table)
    if settings.algorithm == "ctree":
        return learn_ctree(sample, settings)
    if settings.algorithm == "cls":
        return learn_cls(sample, settings)
    sample, settings, factors = cost_weighted(sample, settings)
    nodes = BY_IMPURITY[settings.algorithm](sample, settings)
    return nodes._replace(class_weights=nodes.class_weights / factors)


def idle_settings(settings: TreeSettings) -> dict[str, str]:
    """The settings that this tree would not use, each with the reason."""
    of_pruning = ["pruning_folds", "global_pruning"] + ["confidence"] * (not settings.winnow)
    return dict.fromkeys([] if settings.prune else of_pruning, "without pruning") | {
        name: f"on algorithm {settings.algorithm}. It is a setting of {listed(algorithms, 'and')}"
        for algorithms, names in TAKEN_ONLY_BY.items()
        for name in names
        if settings.algorithm not in algorithms
    }
