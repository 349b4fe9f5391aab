"""From a table and settings to a tree, by any of the algorithms."""

from dataclasses import replace

from c45rules.data.table import Table
from c45rules.settings.trees import TreeSettings
from c45rules.trees.c45 import learn_c45
from c45rules.trees.costs import with_costs
from c45rules.trees.growing import sample_of
from c45rules.trees.nodes import Nodes


def rule_source(table: Table, settings: TreeSettings) -> Nodes:
    """The tree that classic rules come from: unpruned for C4.5, and finished for the others."""
    return with_costs(learn_c45, sample_of(table), replace(settings, prune=False))
