"""The compact method: candidates from several trees, and the whole list chosen at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from c45rules.data.table import Table
from c45rules.induction.bitsets import count_members
from c45rules.induction.candidates import make_pools
from c45rules.induction.capping import first_list
from c45rules.induction.draft import Draft, DraftRule, Layout, Origins
from c45rules.induction.generalising import generalise
from c45rules.induction.listing import Arrangement, Listing
from c45rules.induction.noise import could_be_chance
from c45rules.induction.paths import paths_to_all_nodes
from c45rules.induction.pricing import make_tariff, tempered, theory_weight
from c45rules.induction.problem import Problem
from c45rules.induction.sampling import grow_trees, sample
from c45rules.induction.searching import Search
from c45rules.progress import report
from c45rules.settings.rules import RuleSettings
from c45rules.threads import in_threads
from c45rules.trees.nodes import Nodes
from c45rules.trees.pessimism import make_bound

# At effort 1: the rows on which paths are generalised, rules are chosen, and rules are refined.
GENERALISING_ROWS, CHOOSING_ROWS, REFINING_ROWS = 30_000, 100_000, 1_000_000
ROUNDS_ON_MORE_ROWS = 2
# Below this, threads wait on each other for longer than they work.
CELLS_FOR_THREADS = 8000


def compact_rules(
    table: Table,
    problem: Problem,
    trees: Sequence[Nodes] | None,
    settings: RuleSettings,
    layout: Layout,
) -> Draft:
    if problem.codes.size < CELLS_FOR_THREADS:
        settings = replace(settings, n_jobs=1)
    problem, n_jobs, effort = tempered(problem), settings.n_jobs, settings.effort
    some = sample(problem, CHOOSING_ROWS, settings.random_state)
    few = sample(some, GENERALISING_ROWS, settings.random_state)

    report("Growing trees")
    paths = paths_to_all_nodes(trees or grow_trees(table, some, settings), problem.columns)
    report("Generalising rules")
    bound = make_bound(settings.bound, settings.confidence)
    origins = Origins(paths, generalise(few, paths, bound, layout.max_length, n_jobs))

    report("Choosing rules")
    tariff = make_tariff(problem)
    pools = make_pools(some, origins, tariff, effort, n_jobs)
    search = Search(pools, tariff, theory_weight(problem, settings.brevity), layout, n_jobs)
    starts = [Listing.empty(some, each) for each in _arrangements(problem, layout)]
    lists = in_threads(lambda empty: first_list(search, empty), starts, n_jobs)

    report("Refining rules")
    listing = search.refined(search.extended(search.refined(min(lists, key=search.length))))
    listing = _grown(search, listing, effort)
    if some.n_rows < problem.n_rows:
        many = sample(problem, REFINING_ROWS * max(effort, 1), settings.random_state)
        listing = _grown(
            search, search.refined(listing.moved_to(many)), ROUNDS_ON_MORE_ROWS * effort
        )
    if layout.default in (None, problem.cheapest_class) and could_be_chance(listing):
        return Draft([], problem.cheapest_class)
    return Draft(_in_firing_order(listing), listing.arrangement.default, origins)


def _arrangements(problem: Problem, layout: Layout) -> list[Arrangement]:
    """Light classes first, and heavy ones first. With two, also each as exceptions to the other."""
    by_weight = np.argsort(problem.class_weights * problem.miss_costs, kind="stable").tolist()
    free = [label for label in by_weight if label not in layout.first_classes]
    present = [label for label in free if problem.class_weights[label] > 0]
    orders = [(*layout.first_classes, *each) for each in (present, present[::-1])]
    if (default := layout.default) is not None:
        if default in free:
            orders += [(*(label for label in each if label != default), default) for each in orders]
        found = [Arrangement(order, default) for order in orders]
    else:
        ends = (-1, 0) if len(orders[0]) == 2 else (-1,)
        found = [Arrangement(order, order[end]) for end in ends for order in orders]
    return list(dict.fromkeys(found))


def _grown(search: Search, listing: Listing, rounds: float) -> Listing:
    for _ in range(round(rounds)):
        sprouted = search.sprouted(listing)
        if len(sprouted.members) == len(listing.members):
            break
        listing = search.refined(sprouted)
    return listing


def _in_firing_order(listing: Listing) -> list[DraftRule]:
    """Within a group the order changes no answer. The rules that cover most come first."""
    return [
        DraftRule(member.conditions, label, member.path)
        for label in listing.labels
        for member in sorted(listing.groups[label], key=lambda each: -count_members(each.cover))
    ]
