"""The compact method: candidates from several trees, and the whole list chosen at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from c45rules.data.table import Table
from c45rules.induction.compact.constants import (
    CHOOSING_ROWS,
    GENERALISING_ROWS,
    REFINING_ROWS,
    ROUNDS_ON_MORE_ROWS,
)
from c45rules.induction.compact.objective import (
    adjusted_costs,
    could_be_chance,
    make_condition_bits,
    theory_weight,
)
from c45rules.induction.compact.pools import make_pools
from c45rules.induction.compact.rule_list import ClassOrder, RuleList
from c45rules.induction.compact.search import Search, first_list
from c45rules.induction.compact.source_trees import grow_trees, sample
from c45rules.induction.constraints import Constraints
from c45rules.induction.draft import Draft, DraftRule, Origins
from c45rules.induction.generalisation import generalise
from c45rules.induction.kernels.bitsets import count_members
from c45rules.induction.paths import paths_to_all_nodes
from c45rules.induction.problem import Problem
from c45rules.progress import report
from c45rules.settings.rules import RuleSettings
from c45rules.threads import in_threads
from c45rules.trees.nodes import Nodes
from c45rules.trees.pessimistic_error import make_bound

# Below this, threads wait on each other for longer than they work.
CELLS_FOR_THREADS = 8000


def compact_rules(
    table: Table,
    problem: Problem,
    trees: Sequence[Nodes] | None,
    settings: RuleSettings,
    constraints: Constraints,
) -> Draft:
    if problem.codes.size < CELLS_FOR_THREADS:
        settings = replace(settings, n_jobs=1)
    problem, n_jobs, effort = adjusted_costs(problem), settings.n_jobs, settings.effort
    some = sample(problem, CHOOSING_ROWS, settings.random_state)
    few = sample(some, GENERALISING_ROWS, settings.random_state)

    report("Growing trees")
    paths = paths_to_all_nodes(trees or grow_trees(table, some, settings), problem.columns)
    report("Generalising rules")
    bound = make_bound(settings.bound, settings.confidence)
    origins = Origins(paths, generalise(few, paths, bound, constraints.max_length, n_jobs))

    report("Choosing rules")
    tariff = make_condition_bits(problem)
    pools = make_pools(some, origins, tariff, effort, n_jobs)
    search = Search(pools, tariff, theory_weight(problem, settings.brevity), constraints, n_jobs)
    starts = [RuleList.empty(some, each) for each in _arrangements(problem, constraints)]
    lists = in_threads(lambda empty: first_list(search, empty), starts, n_jobs)

    report("Refining rules")
    rule_list = search.refined(search.extended(search.refined(min(lists, key=search.length))))
    rule_list = _grown(search, rule_list, effort)
    if some.n_rows < problem.n_rows:
        many = sample(problem, REFINING_ROWS * max(effort, 1), settings.random_state)
        rule_list = _grown(
            search, search.refined(rule_list.moved_to(many)), ROUNDS_ON_MORE_ROWS * effort
        )
    if constraints.default in (None, problem.cheapest_class) and could_be_chance(rule_list):
        return Draft([], problem.cheapest_class)
    return Draft(_in_firing_order(rule_list), rule_list.arrangement.default, origins)


def _arrangements(problem: Problem, constraints: Constraints) -> list[ClassOrder]:
    """Light classes first, and heavy ones first. With two, also each as exceptions to the other."""
    by_weight = np.argsort(problem.class_weights * problem.miss_costs, kind="stable").tolist()
    free = [label for label in by_weight if label not in constraints.first_classes]
    present = [label for label in free if problem.class_weights[label] > 0]
    orders = [(*constraints.first_classes, *each) for each in (present, present[::-1])]
    if (default := constraints.default) is not None:
        if default in free:
            orders += [(*(label for label in each if label != default), default) for each in orders]
        found = [ClassOrder(order, default) for order in orders]
    else:
        ends = (-1, 0) if len(orders[0]) == 2 else (-1,)
        found = [ClassOrder(order, order[end]) for end in ends for order in orders]
    return list(dict.fromkeys(found))


def _grown(search: Search, rule_list: RuleList, rounds: float) -> RuleList:
    for _ in range(round(rounds)):
        with_variants = search.with_variants(rule_list)
        if len(with_variants.members) == len(rule_list.members):
            break
        rule_list = search.refined(with_variants)
    return rule_list


def _in_firing_order(rule_list: RuleList) -> list[DraftRule]:
    """Within a group the order changes no answer. The rules that cover most come first."""
    return [
        DraftRule(member.conditions, label, member.path)
        for label in rule_list.labels
        for member in sorted(rule_list.groups[label], key=lambda each: -count_members(each.cover))
    ]
