"""Turn the settings into a problem, and hand it to the chosen method."""

from collections.abc import Sequence
from typing import NamedTuple

from c45rules.data.table import Table
from c45rules.induction.assembling import Decoder, assemble, merged
from c45rules.induction.classic import classic_rules
from c45rules.induction.compact import compact_rules
from c45rules.induction.draft import UNLIMITED, Draft, Layout
from c45rules.induction.gaps import with_gaps
from c45rules.induction.problem import Problem
from c45rules.rules.ruleset import RuleSet
from c45rules.settings.classes import cost_matrix, find_class
from c45rules.settings.rules import RuleSettings
from c45rules.trees.fitting import rule_source
from c45rules.trees.nodes import Nodes


class Fitted(NamedTuple):
    """A rule set without counts, and what a trace needs."""

    rules: RuleSet
    draft: Draft
    decoder: Decoder


def fit_rules(table: Table, settings: RuleSettings, trees: Sequence[Nodes] | None = None) -> Fitted:
    table = with_gaps(table) if settings.missing_tests else table
    draft = _draft(table, settings, trees)
    decoder = Decoder(table.columns, observed=settings.bound == "r8")
    return Fitted(assemble(draft, table.target, decoder), draft, decoder)


def _draft(table: Table, settings: RuleSettings, trees: Sequence[Nodes] | None) -> Draft:
    layout, costs = _layout(table, settings), cost_matrix(table.target, settings.miss_cost)
    problem = Problem(table.columns, table.codes, table.y, table.weights, costs)
    if not table.columns or table.y.min() == table.y.max():
        return Draft([], problem.cheapest_class if layout.default is None else layout.default)
    if settings.method == "c45":
        trees = trees or [rule_source(table, settings)]
        draft = classic_rules(problem.worth(table.weights.sum()), trees, settings, layout)
        # The classic recipe knows no caps. A list that breaks one is searched for afresh.
        size = sum(len(merged(rule.conditions)) for rule in draft.rules)
        if len(draft.rules) <= layout.max_rules and size <= layout.max_conditions:
            return draft
    return compact_rules(table, problem, trees, settings, layout)


def _layout(table: Table, settings: RuleSettings) -> Layout:
    names = settings.class_order or ()
    first = [
        find_class(table.target, name, "class_order")
        for name in ([names] if isinstance(names, str) else names)
    ]
    default = settings.default_class
    caps = settings.max_rules, settings.max_total_conditions, settings.max_rule_length
    rules, conditions, length = (
        UNLIMITED if cap is None else min(int(cap), UNLIMITED) for cap in caps
    )
    return Layout(
        first_classes=tuple(dict.fromkeys(first)),
        default=None if default is None else find_class(table.target, default, "default_class"),
        max_rules=rules,
        max_conditions=conditions,
        max_length=min(length, conditions),
    )
