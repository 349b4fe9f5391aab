"""Turn the settings into a problem, and hand it to the chosen method."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from c45rules.batch.decisions import answer
from c45rules.data import MissingIndicator, Table
from c45rules.data.ranks import CODE, MISSING
from c45rules.errors import Notice
from c45rules.induction.classic.recipe import classic_rules
from c45rules.induction.compact.recipe import compact_rules
from c45rules.induction.constraints.limits import Constraints, make_constraints
from c45rules.induction.constraints.start_rules import with_start_rules
from c45rules.induction.constraints.thresholds import binned, with_round_thresholds
from c45rules.induction.decoder import Decoder, assemble
from c45rules.induction.draft import Draft, DraftRule, Source
from c45rules.induction.kernels.conditions import merged
from c45rules.induction.problem import Problem, as_evidence
from c45rules.settings import RuleSettings, cost_by_input, cost_matrix, without_idle
from c45rules.trees.learners.dispatch import TAKEN_ONLY_BY, idle_settings, rule_source

# The lesser ratios of costs that are tried, where a list makes only cheaper errors than these.
MILDER_RATIOS = (16, 4, 1)
# A longer list always seems cheaper. So it must halve the cost, and each further condition must
# correct this many rows.
CORRECTED_ROWS = 10
# A list that loses more than this share as a rule file is learned again, with the next seed.
MOST_OVERRULED, MOST_ATTEMPTS = 0.005, 5


class Fitted(NamedTuple):
    draft: Draft
    decoder: Decoder
    constraints: Constraints
    ran: RuleSettings  # with the method that gave the list, and no setting that had no effect


def fit_rules(table: Table, settings: RuleSettings, source: Source) -> Fitted:
    """`settings.start_from` has been loaded."""
    cost_by_input([each.name for each in table.columns], settings.input_cost)
    settings = without_idle(settings, _idle_settings(settings, source))
    table = replace(table, weights=as_evidence(table.weights))
    table, trees = binned(table, source.trees, settings)
    if settings.method == "compact":
        table = replace(table, columns=with_round_thresholds(table.columns))
    table = with_missing_indicators(table) if settings.missing_tests else table
    start: list[DraftRule] = []
    if settings.start_from is not None:
        table, start = with_start_rules(table, settings.start_from, settings)
    constraints = make_constraints(table, settings, start)
    costs = cost_matrix(table.target, settings.miss_cost)
    codes = np.ascontiguousarray(table.codes)
    problem = Problem(table.columns, codes, table.y, table.weights, costs, table.groups)
    source = source._replace(trees=trees)
    decoder, attempts = Decoder(table.columns, observed=settings.bound == "r8"), []
    for seed in range(settings.random_state, settings.random_state + MOST_ATTEMPTS):
        seeded = replace(settings, random_state=seed)
        draft, method = _cheapest_draft(table, problem, seeded, source, constraints)
        lost = _overruled(draft, problem, table, decoder) if method == "compact" else 0.0
        attempts.append((lost, draft, method))
        if lost <= MOST_OVERRULED:
            break
    _, draft, method = min(attempts, key=lambda each: each[0])
    if method != settings.method:
        message = "method='c45' cannot keep these caps or constraints, so the compact search chose"
        warnings.warn(f"{message} the rules from its tree.", Notice, stacklevel=3)
    elif method == "c45":
        idle = ["effort"] + ["criterion", "min_cases", "max_depth"] * bool(source.trees)
        settings = without_idle(settings, dict.fromkeys(idle, "on method c45"))
    return Fitted(draft, decoder, constraints, replace(settings, method=method))


def _overruled(draft: Draft, problem: Problem, table: Table, decoder: Decoder) -> float:
    """The share of the costs at stake that a rule file loses by answering unlike the search.

    To the search, a missing value fails both `x <= 5` and `x > 3`. To a rule file, one must hold.
    """
    if not draft.rules or not len(rows := np.flatnonzero(table.codes.min(axis=0) == MISSING)):
        return 0.0
    gapped = problem.take(rows)
    guesses = answer(assemble(draft, table.target, decoder), table.frame.take(rows)).best_guess
    added = problem.costs[gapped.y, guesses] - draft.costs_by_row(gapped)
    return float(added @ gapped.weights / problem.total)


def _idle_settings(settings: RuleSettings, source: Source) -> dict[str, str]:
    idle = idle_settings(settings)
    if source.trees:
        names = ["algorithm", *(name for names in TAKEN_ONLY_BY.values() for name in names)]
        idle = dict.fromkeys(names, "on a model that is already fitted")
    elif settings.algorithm == "c45":
        idle["prune"] = "on rules from algorithm c45, whose trees are never pruned"
        if settings.method == "compact":
            idle["subsets"] = "on method compact, whose c45 trees always group levels"
    # The search itself takes these, and its guide is always made of c45 trees.
    used = {"confidence", "input_cost"}
    if settings.method == "compact" or source.trees:
        used.add("criterion")
    return {name: reason for name, reason in idle.items() if name not in used}


def _cheapest_draft(
    table: Table, problem: Problem, settings: RuleSettings, source: Source, constraints: Constraints
) -> tuple[Draft, str]:
    """Very light rows are too little evidence for any rule, even one that makes no error.

    So where a list errs only on such rows, milder costs and then even weights are tried too.
    """
    best, costs = _draft(table, problem, settings, source, constraints), problem.costs
    if not table.columns or (not settings.miss_cost and (table.weights == 1).all()):
        return best
    milder, errors = problem, best[0].costs_by_row(problem)
    for ratio in (*MILDER_RATIOS, None):
        if not errors.any():
            break
        if ratio and errors.max() <= (most := ratio * costs[costs > 0].min()) < costs.max():
            milder = replace(milder, costs=costs.clip(max=most))
        elif not ratio and table.weights[errors > 0].max() < 0.5:
            milder = replace(milder, weights=np.ones(table.n_rows))
        else:
            continue
        miss_cost = dict(zip(table.target.classes, milder.miss_costs, strict=True))
        trial = _draft(table, milder, replace(settings, miss_cost=miss_cost), source, constraints)
        fewer, added = trial[0].costs_by_row(problem), _size(trial[0]) - _size(best[0])
        is_clear = np.count_nonzero(errors) - np.count_nonzero(fewer) >= CORRECTED_ROWS * added
        if is_clear and (2 * fewer - errors) @ table.weights < 0:
            best, errors = trial, fewer
    return best


def _size(draft: Draft) -> int:
    return sum(len(rule.conditions) for rule in draft.rules)


def _draft(
    table: Table, problem: Problem, settings: RuleSettings, source: Source, constraints: Constraints
) -> tuple[Draft, str]:
    """A list, and the method that gave it."""
    table = replace(table, weights=problem.weights)
    if not table.columns or table.y.min() == table.y.max():
        return constraints.bare_list(problem), settings.method
    if settings.method == "c45":
        source = source._replace(trees=source.trees or [rule_source(table, settings)])
    if settings.method == "c45" and not constraints.needs_annealing:
        draft = classic_rules(
            problem.with_total_cost(table.weights.sum()), source.trees, settings, constraints
        )
        # The classic recipe knows no caps. A list that breaks one is searched for afresh.
        size = sum(len(merged(rule.conditions)) for rule in draft.rules)
        if len(draft.rules) <= constraints.max_rules and size <= constraints.max_conditions:
            return draft, "c45"
    return compact_rules(table, problem, source, settings, constraints), "compact"


def with_missing_indicators(table: Table) -> Table:
    """Whether a value is missing, as one more column."""
    is_missing = table.codes == MISSING
    seen = set()
    for column, rows in zip(table.columns, is_missing, strict=True):
        # A censored cell is not missing, and the several columns of its input need one indicator.
        if column.is_numeric:
            rows &= table.frame[column.name].isna().to_numpy() & (column.name not in seen)
        seen.add(column.name)
    gapped = np.flatnonzero(is_missing.any(axis=1) & ~is_missing.all(axis=1))
    gaps = [MissingIndicator.of(table.columns[at].name) for at in gapped]
    codes = np.concatenate([table.codes, is_missing[gapped].astype(CODE)])
    return replace(table, columns=(*table.columns, *gaps), codes=codes)
