"""Turn the settings into a problem, and hand it to the chosen method."""

from typing import NamedTuple

from c45rules.data.table import Table
from c45rules.induction.classic.recipe import classic_rules
from c45rules.induction.compact.recipe import compact_rules
from c45rules.induction.constraints import make_constraints
from c45rules.induction.decoder import Decoder, assemble
from c45rules.induction.draft import NO_SOURCE, Draft, Source
from c45rules.induction.kernels.conditions import merged
from c45rules.induction.missing_indicators import with_missing_indicators
from c45rules.induction.problem import Problem
from c45rules.rules.ruleset import RuleSet
from c45rules.settings.costs import cost_matrix
from c45rules.settings.rules import RuleSettings
from c45rules.trees.learners.dispatch import rule_source


class Fitted(NamedTuple):
    """A rule set without counts, and what a trace needs."""

    rules: RuleSet
    draft: Draft
    decoder: Decoder


def fit_rules(table: Table, settings: RuleSettings, source: Source = NO_SOURCE) -> Fitted:
    table = with_missing_indicators(table) if settings.missing_tests else table
    draft = _draft(table, settings, source)
    decoder = Decoder(table.columns, observed=settings.bound == "r8")
    return Fitted(assemble(draft, table.target, decoder), draft, decoder)


def _draft(table: Table, settings: RuleSettings, source: Source) -> Draft:
    constraints, costs = (
        make_constraints(table, settings),
        cost_matrix(table.target, settings.miss_cost),
    )
    problem = Problem(table.columns, table.codes, table.y, table.weights, costs, table.groups)
    if not table.columns or table.y.min() == table.y.max():
        return Draft(
            [], problem.cheapest_class if constraints.default is None else constraints.default
        )
    if settings.method == "c45":
        source = source._replace(trees=source.trees or [rule_source(table, settings)])
        draft = classic_rules(
            problem.with_total_cost(table.weights.sum()), source.trees, settings, constraints
        )
        # The classic recipe knows no caps. A list that breaks one is searched for afresh.
        size = sum(len(merged(rule.conditions)) for rule in draft.rules)
        if len(draft.rules) <= constraints.max_rules and size <= constraints.max_conditions:
            return draft
    return compact_rules(table, problem, source, settings, constraints)
