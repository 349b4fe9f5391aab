"""Turn the settings into a problem, and hand it to the chosen method."""

from dataclasses import replace
from typing import NamedTuple

from c45rules.data.table import Table
from c45rules.induction.classic.recipe import classic_rules
from c45rules.induction.compact.recipe import compact_rules
from c45rules.induction.constraints.limits import Constraints, make_constraints
from c45rules.induction.constraints.start_rules import with_start_rules
from c45rules.induction.constraints.thresholds import binned, with_round_thresholds
from c45rules.induction.decoder import Decoder
from c45rules.induction.draft import Draft, DraftRule, Source
from c45rules.induction.kernels.conditions import merged
from c45rules.induction.missing_indicators import with_missing_indicators
from c45rules.induction.problem import Problem
from c45rules.settings.costs import cost_by_input, cost_matrix
from c45rules.settings.rules import RuleSettings
from c45rules.trees.learners.dispatch import rule_source


class Fitted(NamedTuple):
    draft: Draft
    decoder: Decoder
    constraints: Constraints


def fit_rules(table: Table, settings: RuleSettings, source: Source) -> Fitted:
    """`settings.start_from` has been loaded."""
    cost_by_input([each.name for each in table.columns], settings.input_cost)
    table, trees = binned(table, source.trees, settings)
    if settings.method == "compact":
        table = replace(table, columns=with_round_thresholds(table.columns))
    table = with_missing_indicators(table) if settings.missing_tests else table
    start: list[DraftRule] = []
    if settings.start_from is not None:
        table, start = with_start_rules(table, settings.start_from, settings)
    constraints = make_constraints(table, settings, start)
    draft = _draft(table, settings, source._replace(trees=trees), constraints)
    return Fitted(draft, Decoder(table.columns, observed=settings.bound == "r8"), constraints)


def _draft(table: Table, settings: RuleSettings, source: Source, constraints: Constraints) -> Draft:
    costs = cost_matrix(table.target, settings.miss_cost)
    problem = Problem(table.columns, table.codes, table.y, table.weights, costs, table.groups)
    if not table.columns or table.y.min() == table.y.max():
        return constraints.bare_list(problem)
    if settings.method == "c45":
        source = source._replace(trees=source.trees or [rule_source(table, settings.for_trees())])
    if settings.method == "c45" and not constraints.needs_annealing:
        draft = classic_rules(
            problem.with_total_cost(table.weights.sum()), source.trees, settings, constraints
        )
        # The classic recipe knows no caps. A list that breaks one is searched for afresh.
        size = sum(len(merged(rule.conditions)) for rule in draft.rules)
        if len(draft.rules) <= constraints.max_rules and size <= constraints.max_conditions:
            return draft
    return compact_rules(table, problem, source, settings, constraints)
