"""The compact method: candidates from several trees, and the whole list chosen at once."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from c45rules.data.table import Table
from c45rules.induction.compact import description_length
from c45rules.induction.compact.constants import TREE_ROWS
from c45rules.induction.compact.description_length import make_condition_bits, theory_weight
from c45rules.induction.compact.greedy.search import Search, greedy_list
from c45rules.induction.compact.guide.forest import clustered
from c45rules.induction.compact.guided_search import Groundwork, guided_list
from c45rules.induction.compact.pools import make_pools
from c45rules.induction.compact.source_trees import Sample, grow_trees, relabelled, sample
from c45rules.induction.constraints.limits import Constraints
from c45rules.induction.draft import Draft, DraftRule, Origins, Source
from c45rules.induction.generalisation import generalise
from c45rules.induction.paths import paths_to_all_nodes
from c45rules.induction.problem import Problem
from c45rules.progress import report
from c45rules.settings.rules import RuleSettings
from c45rules.trees.pessimistic_error import make_bound

# The rows on which paths are generalised, rules are chosen, and rules are refined at effort 1.
GENERALISING_ROWS, CHOOSING_ROWS, REFINING_ROWS = 3 * TREE_ROWS, 10 * TREE_ROWS, 100 * TREE_ROWS
# Below this, threads wait on each other for longer than they work.
CELLS_FOR_THREADS = 8000


def compact_rules(
    table: Table, problem: Problem, source: Source, settings: RuleSettings, constraints: Constraints
) -> Draft:
    seed, effort = settings.random_state, settings.effort
    n_jobs = settings.n_jobs if problem.codes.size >= CELLS_FOR_THREADS else 1
    # A patient's further rows are not further patients.
    problem = replace(problem, weights=problem.weights / problem.design_effect)
    problem = description_length.with_costs_as_evidence(problem)
    some = sample(problem, CHOOSING_ROWS, seed)

    report("Growing trees")
    forest = grow_trees(table, some.problem, replace(settings, algorithm="c45", n_jobs=n_jobs))
    trees = source.trees or [each.nodes for each in forest]
    if not source.trees and settings.algorithm != "c45":
        trees = [each.nodes for each in grow_trees(table, some.problem, settings)]
    paths = paths_to_all_nodes([relabelled(each, problem) for each in trees], problem.columns)

    report("Generalising rules")
    few = sample(some.problem, GENERALISING_ROWS, seed).problem
    bound = make_bound(settings.bound, settings.confidence)
    origins = Origins(paths, generalise(few, paths, bound, constraints.max_length, n_jobs))

    report("Choosing rules")
    prices = make_condition_bits(problem)
    ordered = clustered(some, forest[0].nodes)
    pools = make_pools(ordered.problem, origins, prices, effort, n_jobs)
    search = Search(pools, prices, theory_weight(problem, settings.brevity), constraints, n_jobs)
    rule_list = search.grown(greedy_list(search, _labelled(ordered, source)), effort)

    report("Refining rules")
    if some.problem.n_rows < problem.n_rows:
        many = clustered(sample(problem, REFINING_ROWS * max(effort, 1), seed), forest[0].nodes)
        rule_list = search.refined(rule_list.moved_to(_labelled(many, source)))
        rule_list = search.grown(rule_list, 2 * effort)
    work = Groundwork(some, forest, origins, search, rule_list, source, settings)
    draft = guided_list(work)
    if not draft.rules and settings.brevity <= 1 and not constraints.needs_annealing:
        draft = _error_free_test(ordered.problem, search) or draft
    return draft._replace(origins=origins)


def _error_free_test(problem: Problem, search: Search) -> Draft | None:
    """One condition that parts two classes stays, although the rows are too few to pay for it."""
    limits = search.constraints
    if not (problem.has_two_classes and limits.max_rules and limits.max_conditions):
        return None
    for label, default in permutations(np.unique(problem.y).tolist()):
        pool, own = search.pools[label], problem.class_against_rest(label).good
        found = np.flatnonzero((pool.lengths == 1) & (own == pool.covers.T).all(axis=1))
        if len(found) and limits.default in (None, default):
            rule = pool.member(found[0])
            return Draft([DraftRule(rule.conditions, label, rule.path)], default)
    return None


def _labelled(rows: Sample, source: Source) -> Problem:
    """With the answers of a model that is imitated, in place of the real labels."""
    problem = rows.problem
    if source.model is None:
        return problem
    answers = (source.model(rows.rows, {}) @ problem.costs).argmin(axis=1)
    return replace(problem, y=answers.astype(problem.y.dtype))
