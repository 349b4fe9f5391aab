"""Hunt's Concept Learning System: look ahead for the least cost of measurements and errors.

An input is paid for by every case that meets a test on it, but only once on a path.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from c45rules.data.table import Table
from c45rules.errors import C45RulesError, suggestion
from c45rules.jit import ZERO, step
from c45rules.settings.costs import cost_matrix
from c45rules.settings.trees import TreeSettings
from c45rules.trees.branches import total_of
from c45rules.trees.grow.grower import Sample, grow_by, make_descent
from c45rules.trees.grow.node_data import SLACK, Cases, Inputs, Tally, make_tally, read_column
from c45rules.trees.node_arrays import tidied
from c45rules.trees.nodes import LEAF, Nodes
from c45rules.trees.split.criterion import Routes, Sizes, Split, no_split
from c45rules.trees.split.expected_cost import Stakes, leaf_cost, make_stakes, price_test
from c45rules.trees.split.greedy import list_levels, split_at_middle, split_by_level
from c45rules.trees.split.level_order import Ranking, make_ranking

# Before the last ply, an ordered column is cut where that is best at once, and at each quartile.
CUTS_TRIED = 4
MOST_CELLS_READ = 10**10  # in choosing one test

# One level of the look-ahead: the option being tried, and the best so far.
PLY = np.dtype(
    [(name, np.int64) for name in ("option", "low", "high", "branch", "n_branches")]
    + [(name, np.int64) for name in ("best_column", "best_low", "best_high")]
    + [(name, np.float64) for name in ("cost", "at_once", "best_cost", "best_at_once")]
)


class Lookahead(NamedTuple):
    max_depth: int
    prices: np.ndarray  # by column
    path: np.ndarray  # the column tested at each depth, on the way to the node and beyond it
    plies: np.ndarray
    weight: np.ndarray  # by ply and case; 0 for the cases that went another way
    class_weights: np.ndarray  # by ply and class
    stakes: Stakes
    tally: Tally
    ranking: Ranking

    def choose(self, inputs: Inputs, cases: Cases, routes: Routes) -> Split:
        _search(self, inputs, cases)
        best = self.plies[0]
        column = self.path[cases.depth] = best.best_column
        if column == LEAF:
            return no_split()
        if inputs.is_ordered[column]:
            return split_at_middle(inputs, column, best.best_low, best.best_high)
        n_levels = list_levels(read_column(inputs, cases, column, self.tally), self.ranking, routes)
        return split_by_level(column, inputs.n_codes[column], n_levels, routes)


def learn_cls(sample: Sample, settings: TreeSettings) -> Nodes:
    max_depth = min(each for each in (settings.max_depth, len(sample.y)) if each is not None)
    n_plies = max(1, min(settings.lookahead, max_depth))
    n_readings = _count_readings(sample, n_plies)
    costs = cost_matrix(sample.table.target, settings.miss_cost)
    stakes = make_stakes(costs, settings.min_cases)
    prices = _prices(sample.table, settings)
    criterion = partial(_make_lookahead, int(max_depth), prices, n_plies, stakes)
    descent = make_descent(2 * settings.min_cases, max_depth, n_readings=n_readings)
    # One thread grows depth first, which is what keeps `path` true.
    nodes, _ = grow_by(criterion, sample, descent, seed=0, n_jobs=1)
    return tidied(nodes)


def _prices(table: Table, settings: TreeSettings) -> np.ndarray:
    prices = dict.fromkeys((column.name for column in table.columns), 0.0)
    for name, price in (settings.input_cost or {}).items():
        if str(name) not in prices:
            raise C45RulesError(
                f"input_cost names {name!r}, which is not an input.{suggestion(name, prices)}"
            )
        if not isinstance(price, int | float | np.number) or not 0 <= price < np.inf:
            raise C45RulesError(f"input_cost for {name!r} must be 0 or more, not {price!r}.")
        prices[str(name)] = float(price)
    return np.array(list(prices.values()), np.float64)


def _count_readings(sample: Sample, n_plies: int) -> int:
    """How often each cell may be read in choosing one test. Far too often is refused."""
    columns = sample.table.columns
    n_branches = sum(2 * CUTS_TRIED if each.is_ordered else len(each.values) for each in columns)
    n_readings = n_branches ** min(n_plies - 1, 40)
    if n_plies > 1 and sample.codes.size * n_readings > MOST_CELLS_READ:
        raise C45RulesError(
            f"Looking {n_plies} levels ahead among {len(columns):,} inputs and {len(sample.y):,} "
            "rows would take too long. Lower lookahead, or use fewer inputs, levels or rows."
        )
    return n_readings


def _make_lookahead(
    max_depth: int, prices: np.ndarray, n_plies: int, stakes: Stakes, sizes: Sizes
) -> Lookahead:
    return Lookahead(
        max_depth,
        prices,
        np.empty(max_depth + n_plies, np.int64),
        np.empty(n_plies, PLY),
        np.empty((n_plies, sizes.n_cases)),
        np.empty((n_plies, sizes.n_classes)),
        stakes,
        make_tally(sizes.n_classes),
        make_ranking(0, sizes.most_levels, sizes.n_classes),
    )


@step
def _search(self: Lookahead, inputs: Inputs, cases: Cases) -> None:
    """Try every option at every ply, depth first. The first ply is left holding the best."""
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
        _note_option(ply)
        ply.option += CUTS_TRIED if level == last and ply.option >= 0 else 1
        if ply.option < CUTS_TRIED * len(self.prices) and (ply.best_cost > 0 or level == 0):
            _start_option(self, inputs, cases, level, level == last)
        elif level:
            level -= 1
            self.plies[level].cost += ply.best_cost
        else:
            return


@step
def _begin(self: Lookahead, cases: Cases, level: int) -> None:
    """Start a ply whose weights are in place, with a leaf as the option to beat."""
    ply, class_weights = self.plies[level], self.class_weights[level]
    for each in range(len(class_weights)):
        class_weights[each] = 0.0
    for at in range(len(cases.row)):
        class_weights[cases.label[at]] += self.weight[level, at]
    ply.option, ply.branch, ply.n_branches, ply.cost = -1, 0, 0, np.inf
    ply.best_column, ply.best_at_once = LEAF, -np.inf
    ply.best_cost = leaf_cost(self.stakes, class_weights)


@step
def _note_option(ply: Any) -> None:
    """Of options that cost the same in the end, the better is the one that helps sooner."""
    is_tied = ply.cost <= ply.best_cost + SLACK
    if ply.cost < ply.best_cost - SLACK or (is_tied and ply.at_once < ply.best_at_once - SLACK):
        ply.best_column, ply.best_low, ply.best_high = ply.option // CUTS_TRIED, ply.low, ply.high
        ply.best_cost, ply.best_at_once = ply.cost, ply.at_once


@step
def _start_option(self: Lookahead, inputs: Inputs, node: Cases, level: int, is_last: bool) -> None:
    ply, class_weights = self.plies[level], self.class_weights[level]
    column, quartile = ply.option // CUTS_TRIED, ply.option % CUTS_TRIED
    ply.branch, ply.n_branches, ply.cost = 0, 0, np.inf
    if quartile and not inputs.is_ordered[column]:
        return
    row, label, _, orders, start, _, _, _, depth, seed = node
    weight, total = self.weight[level][: len(row)], total_of(class_weights)
    cases = Cases(row, label, weight, orders, start, class_weights, total, False, depth, seed)
    entries = read_column(inputs, cases, column, self.tally)
    errors, ply.low, ply.high = price_test(
        self.stakes, entries, class_weights, inputs.is_ordered[column], quartile / CUTS_TRIED
    )
    if errors == np.inf:
        return
    price = self.prices[column]
    for above in range(depth + level):
        price *= self.path[above] != column
    self.path[depth + level] = column
    ply.at_once = price * total + errors
    ply.cost = ply.at_once if is_last else price * total
    if not is_last:
        ply.n_branches = 2 if inputs.is_ordered[column] else inputs.n_codes[column]


@step
def _follow_branch(self: Lookahead, inputs: Inputs, cases: Cases, level: int) -> None:
    """Give the next ply the weights of the cases that take this ply's next branch."""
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
