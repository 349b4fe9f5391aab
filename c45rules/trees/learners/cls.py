"""Hunt's Concept Learning System: look ahead for the least cost of measurements and errors.

An input is paid for by every case that meets a test on it, but only once on a path.
"""

from typing import Any, NamedTuple

import numpy as np

from c45rules.errors import C45RulesError
from c45rules.jit import ZERO, step
from c45rules.settings import TreeSettings, cost_by_input, cost_matrix
from c45rules.trees.grow import node_data
from c45rules.trees.grow.grower import Sample, grow
from c45rules.trees.grow.growth import growth_of
from c45rules.trees.grow.node_data import SLACK, Cases, Histogram, Inputs, read_column
from c45rules.trees.nodes import LEAF, Nodes, total_of
from c45rules.trees.split import expected_cost
from c45rules.trees.split.criterion import (
    Routes,
    Sizes,
    Split,
    list_levels,
    no_split,
    split_at_middle,
    split_by_level,
)
from c45rules.trees.split.expected_cost import CostWorkspace, cost_after_test, leaf_cost
from c45rules.trees.split.level_order import Ranking, make_ranking

# Before the last ply, an ordered column is cut where that is best at once, and at each quartile.
CUTS_TRIED = 4
MOST_CELLS_READ = 10**10  # in choosing one test

# One level of the look-ahead: the option being tried, and the best so far.
PLY = node_data.record_dtype(
    ("option", "low", "high", "branch", "n_branches", "best_column", "best_low", "best_high"),
    ("cost", "one_ply_cost", "best_cost", "best_one_ply_cost"),
)


class Lookahead(NamedTuple):
    max_depth: int
    input_costs: np.ndarray  # (n_columns,)
    path: np.ndarray  # (max_depth + n_plies,): the column tested at each depth
    plies: np.ndarray  # (n_plies,) of PLY
    weight: np.ndarray  # (n_plies, n_cases); 0 for the cases that went another way
    class_weights: np.ndarray  # (n_plies, n_classes)
    workspace: CostWorkspace
    histogram: Histogram
    ranking: Ranking

    def choose(self, inputs: Inputs, cases: Cases, routes: Routes) -> Split:
        """The split of least cost. Overwrites `routes`, `path` and the scratch."""
        _search(self, inputs, cases)
        best = self.plies[0]
        column = self.path[cases.depth] = best.best_column
        if column == LEAF:
            return no_split()
        if inputs.is_ordered[column]:
            return split_at_middle(inputs, column, best.best_low, best.best_high)
        entries = read_column(inputs, cases, column, self.histogram)
        n_levels = list_levels(entries, self.ranking, routes)
        return split_by_level(column, inputs.n_codes[column], n_levels, routes)


def learn_cls(sample: Sample, settings: TreeSettings) -> Nodes:
    max_depth = min(each for each in (settings.max_depth, len(sample.y)) if each is not None)
    n_plies = max(1, min(settings.lookahead, max_depth))
    growth = growth_of(settings, collapse=False, n_passes=_count_passes(sample, n_plies))
    costs = cost_matrix(sample.table.target, settings.miss_cost)
    workspace = expected_cost.make_cost_workspace(costs, growth.min_cases)
    input_costs = cost_by_input([each.name for each in sample.table.columns], settings.input_cost)

    def criterion(sizes: Sizes) -> Lookahead:
        return Lookahead(
            int(max_depth),
            input_costs,
            np.empty(int(max_depth) + n_plies, np.int64),
            np.empty(n_plies, PLY),
            np.empty((n_plies, sizes.n_cases)),
            np.empty((n_plies, sizes.n_classes)),
            workspace,
            node_data.make_histogram(sizes.n_classes),
            make_ranking(0, sizes.most_levels, sizes.n_classes),
        )

    # One thread grows depth first, which is what keeps `path` true.
    return grow(sample, growth._replace(max_depth=int(max_depth)), make_criterion=criterion)


def _count_passes(sample: Sample, n_plies: int) -> int:
    """How often each cell may be read in choosing one test. Far too often is refused."""
    columns = sample.table.columns
    n_branches = sum(2 * CUTS_TRIED if each.is_ordered else len(each.values) for each in columns)
    n_passes = n_branches ** min(n_plies - 1, 40)
    if n_plies > 1 and sample.codes.size * n_passes > MOST_CELLS_READ:
        raise C45RulesError(
            f"Looking {n_plies} levels ahead among {len(columns):,} inputs and {len(sample.y):,} "
            "rows would take too long. Lower lookahead, or use fewer inputs, levels or rows."
        )
    return n_passes


@step
def _search(self: Lookahead, inputs: Inputs, cases: Cases) -> None:
    """Try every option at every ply, depth first. Leaves the best in `plies[0]`.

    Overwrites the scratch in `self`, and `path` from the node's depth on.
    """
    last = min(len(self.plies), self.max_depth - cases.depth) - 1
    for at in range(len(cases.row)):
        self.weight[0, at] = cases.weight[at]
    level = ZERO
    _begin(self, cases, level)
    while True:
        ply = self.plies[level]
        if ply.branch < ply.n_branches and ply.cost <= ply.best_cost + SLACK:
            _follow_branch(self, inputs, cases, level)
            level += 1
            _begin(self, cases, level)
            continue
        _keep_if_best(ply)
        ply.option += CUTS_TRIED if level == last and ply.option >= 0 else 1
        if ply.option < CUTS_TRIED * len(self.input_costs) and (ply.best_cost > 0 or level == 0):
            _start_option(self, inputs, cases, level, level == last)
        elif level:
            level -= 1
            self.plies[level].cost += ply.best_cost
        else:
            return


@step
def _begin(self: Lookahead, cases: Cases, level: int) -> None:
    """Reset a ply and its class weights from its case weights, with a leaf as the best option."""
    ply, class_weights = self.plies[level], self.class_weights[level]
    class_weights[:] = 0.0
    for at in range(len(cases.row)):
        class_weights[cases.label[at]] += self.weight[level, at]
    ply.option, ply.branch, ply.n_branches, ply.cost = -1, 0, 0, np.inf
    ply.best_column, ply.best_one_ply_cost = LEAF, -np.inf
    ply.best_cost = leaf_cost(self.workspace, class_weights)


@step
def _keep_if_best(ply: Any) -> None:
    """Overwrite a PLY's best option if the current one is cheaper. Ties go by one-ply cost."""
    is_tied = ply.cost <= ply.best_cost + SLACK
    if ply.cost < ply.best_cost - SLACK or (
        is_tied and ply.one_ply_cost < ply.best_one_ply_cost - SLACK
    ):
        ply.best_column, ply.best_low, ply.best_high = ply.option // CUTS_TRIED, ply.low, ply.high
        ply.best_cost, ply.best_one_ply_cost = ply.cost, ply.one_ply_cost


@step
def _start_option(self: Lookahead, inputs: Inputs, node: Cases, level: int, is_last: bool) -> None:
    """Write the cut, cost and branches of a ply's current option to it, and extend `path`."""
    ply, class_weights = self.plies[level], self.class_weights[level]
    column, quartile = ply.option // CUTS_TRIED, ply.option % CUTS_TRIED
    ply.branch, ply.n_branches, ply.cost = 0, 0, np.inf
    if quartile and not inputs.is_ordered[column]:
        return
    row, label, _, orders, start, _, _, _, depth, seed = node
    weight, total = self.weight[level][: len(row)], total_of(class_weights)
    cases = Cases(row, label, weight, orders, start, class_weights, total, False, depth, seed)
    entries = read_column(inputs, cases, column, self.histogram)
    errors, ply.low, ply.high = cost_after_test(
        self.workspace, entries, class_weights, inputs.is_ordered[column], quartile / CUTS_TRIED
    )
    if errors == np.inf:
        return
    input_cost = self.input_costs[column]
    for above in range(depth + level):
        input_cost *= self.path[above] != column
    self.path[depth + level] = column
    ply.one_ply_cost = input_cost * total + errors
    ply.cost = ply.one_ply_cost if is_last else input_cost * total
    if not is_last:
        ply.n_branches = 2 if inputs.is_ordered[column] else inputs.n_codes[column]


@step
def _follow_branch(self: Lookahead, inputs: Inputs, cases: Cases, level: int) -> None:
    """Overwrite the next ply's case weights with those of this ply's next branch, and advance."""
    ply, above, below = self.plies[level], self.weight[level], self.weight[level + 1]
    column = ply.option // CUTS_TRIED
    codes, is_ordered = inputs.codes[column], inputs.is_ordered[column]
    known = taking = 0.0
    for at in range(len(cases.row)):
        code = codes[cases.row[at]]
        branch = np.int64(code > ply.low) if is_ordered else code
        below[at] = above[at] * (code >= 0 and branch == ply.branch)
        known += above[at] * (code >= 0)
        taking += below[at]
    for at in range(len(cases.row)):
        if codes[cases.row[at]] < 0:
            below[at] = above[at] * taking / known
    ply.branch += 1
