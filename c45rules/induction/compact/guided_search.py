"""The greedy list, and fresh ones, are annealed against the targets that a guide gives."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from c45rules.induction.compact import constants
from c45rules.induction.compact.annealing.chain import Annealer, Start
from c45rules.induction.compact.annealing.moves import gather_candidates
from c45rules.induction.compact.annealing.objective import make_objective
from c45rules.induction.compact.annealing.targets import Targets, make_targets
from c45rules.induction.compact.constants import GUIDED_ROWS, LEAST_INFORMATION, TREE_ROWS
from c45rules.induction.compact.description_length import exchange_rate
from c45rules.induction.compact.greedy.rule_list import RuleList
from c45rules.induction.compact.greedy.search import Search
from c45rules.induction.compact.guide import blend
from c45rules.induction.compact.source_trees import BaggedTree, Sample, sample
from c45rules.induction.draft import Draft, DraftRule, Origins, Source
from c45rules.induction.kernels.bitsets import unpack
from c45rules.induction.kernels.conditions import NONE
from c45rules.induction.problem import Problem
from c45rules.settings.rules import RuleSettings

ANNEALED_ROWS = 3 * TREE_ROWS
# A move takes time in rules times rows. A list with more than this is not annealed.
MOST_WORK = 1_000_000


class Groundwork(NamedTuple):
    """What the earlier steps leave."""

    some: Sample
    forest: Sequence[BaggedTree]  # grown on `some`
    origins: Origins
    search: Search
    rule_list: RuleList  # the greedy list, over `some` or more rows
    source: Source
    settings: RuleSettings


def guided_list(work: Groundwork) -> Draft:
    rule_list, constraints = work.rule_list, work.search.constraints
    greedy = Draft(rule_list.draft_rules(), rule_list.class_order.default)
    is_free = not constraints.needs_annealing
    fallback = greedy if is_free else constraints.bare_list(rule_list.problem)
    if not any(len(pool.paths) for pool in work.search.pools):
        return constraints.bare_list(rule_list.problem)
    n_rows = np.clip(work.some.problem.n_rows, GUIDED_ROWS, ANNEALED_ROWS)
    is_long = len(greedy.rules) * n_rows > MOST_WORK
    is_binary = work.some.problem.has_two_classes
    if is_long and is_free and not (work.source.model and is_binary):
        return _with_risk_rules(work, greedy)

    problem, rows = sample(work.some.problem, ANNEALED_ROWS, work.settings.random_state, 0.5)
    guide, share = _guide(work, problem, rows), problem.total / rule_list.problem.total
    trust = 1.0 if work.source.model else blend.trust_in(problem, guide, share * rule_list.loss)
    known = np.inf if work.source.model else blend.information(problem, guide)
    # A list beats chance if it pays for its bits in full. One rule with no error needs no proof.
    is_perfect = rule_list.loss == 0 and len(rule_list.members) < problem.n_classes
    beats_chance = is_perfect or rule_list.information > 0
    if known < LEAST_INFORMATION and not beats_chance and not constraints.start:
        is_needed = constraints.default not in (None, problem.cheapest_class)
        return fallback if is_needed else constraints.bare_list(problem)
    is_weak = known < LEAST_INFORMATION + max(0, share * rule_list.information)
    is_weak |= is_perfect and not work.source.model
    lead = 1 - share * rule_list.information / max(known, LEAST_INFORMATION)
    if constraints.min_sensitivity:
        trust = blend.trust_in_screening(problem, constraints.min_sensitivity, lead)
    elif is_weak:
        trust = 0.0
    elif not is_binary:
        trust = min(trust, lead / constants.FULL_LEAD)

    annealer = _annealer(work, problem, make_targets(problem, guide, trust))
    if is_weak and is_free:
        # The greedy list stands, and only its thresholds are rounded.
        is_whole = problem.n_rows == rule_list.problem.n_rows
        start = Start(greedy.rules, NONE, greedy.default, fixes_labels=True, effort=0)
        return (annealer.best_of([start]) if is_whole else None) or greedy
    first = greedy._replace(rules=[]) if is_long and is_binary else greedy
    if given := constraints.start:
        found = annealer.best_of(_starts(annealer, given))
        return found or annealer.best_of(_starts(annealer, constraints.locked)) or fallback
    found = annealer.best_of([*_starts(annealer, []), *_from_greedy(annealer, first)]) or fallback
    if not is_free or work.source.model:
        return found
    # Unequal costs magnify the guide's doubts, which must not cost a class its error-free rules.
    if np.ptp(problem.miss_costs) > 0 and _set_apart(greedy, problem) > _set_apart(found, problem):
        return greedy
    # Many synthetic rows are like no real one. Unless it ranks risks, what serves only them goes.
    return found if is_binary else found.simplified(work.some.problem)


def _set_apart(draft: Draft, problem: Problem) -> set[int]:
    """The classes that a list neither misses nor gives in error."""
    answers = draft.answers(problem)
    is_wrong = answers != problem.y
    return set(problem.y.tolist()) - {*problem.y[is_wrong].tolist(), *answers[is_wrong].tolist()}


def _guide(work: Groundwork, problem: Problem, rows: np.ndarray) -> blend.Guide:
    """For `problem`, which has these `rows` of `work.some`."""
    seed = work.settings.random_state
    if work.source.model is None:
        trees = [BaggedTree(nodes, is_out[rows]) for nodes, is_out in work.forest]
        return blend.fit_guide(problem, trees, seed, work.search.n_jobs)
    rows, (parent, donors) = work.some.rows[rows], blend.draw_donors(problem, seed)
    probabilities = work.source.model(rows[parent], {name: rows[at] for name, at in donors.items()})
    return blend.Guide(blend.codes_of(problem, donors), parent, probabilities)


def _annealer(work: Groundwork, problem: Problem, targets: Targets) -> Annealer:
    search, rule_list, settings = work.search, work.rule_list, work.settings
    rate = exchange_rate(rule_list.problem, rule_list.loss, rule_list.bits)
    rate *= search.weight / settings.brevity
    objective = make_objective(problem, targets, rate, settings, search.constraints)
    return Annealer(
        problem,
        targets,
        objective._replace(follows_targets=work.source.model is not None),
        gather_candidates(search.pools, work.origins),
        search.prices,
        search.constraints,
        settings,
        moves_cuts=not work.source.trees,
    )


def _starts(annealer: Annealer, rules: Sequence[DraftRule]) -> list[Start]:
    """A screen is flags above a cleared default, or the reverse. A risk list falls or rises."""
    problem, objective, constraints = annealer.problem, annealer.objective, annealer.constraints
    if targets := constraints.min_sensitivity:
        flag = max(targets, key=targets.__getitem__)
        clear = next(int(at) for at in np.argsort(-problem.shares, kind="stable") if at != flag)
        sides = [(flag, clear), (clear, flag)]
        return [
            Start(rules, leading if problem.has_two_classes else NONE, default, True, effort=2)
            for leading, default in sides * 2
        ]
    if problem.has_two_classes:
        return [Start(rules, objective.positive), Start(rules, objective.ranking.negative)]
    return [Start(rules, NONE)] if constraints.needs_annealing else []


def _from_greedy(annealer: Annealer, greedy: Draft) -> list[Start]:
    is_binary = annealer.problem.has_two_classes
    if is_binary and not greedy.rules:
        return []
    leading = greedy.rules[0].label if is_binary else NONE
    if annealer.constraints.min_sensitivity:
        return [Start(greedy.rules, leading, greedy.default, fixes_labels=True, effort=2)]
    return [Start(greedy.rules, leading)]


def _with_risk_rules(work: Groundwork, greedy: Draft) -> Draft:
    """A long list keeps its answers. A few more rules separate the risks of its default's rows."""
    rule_list, search = work.rule_list, work.search
    if not rule_list.problem.has_two_classes or rule_list.groups[greedy.default]:
        return greedy
    is_covered = unpack(np.bitwise_or.reduce(rule_list.unions), rule_list.problem.n_rows)
    left = np.flatnonzero(~is_covered)
    thinned = rule_list.problem.take(left[:: max(1, len(left) // (10 * TREE_ROWS))])
    problem = sample(thinned, TREE_ROWS, work.settings.random_state, 0.5).problem
    if not problem.has_two_classes:
        return greedy
    labels = np.eye(problem.n_classes)[problem.y]
    targets = make_targets(
        problem, blend.Guide(problem.codes, np.arange(problem.n_rows), labels), 0.0
    )
    rules_left, conditions_left = search.room(rule_list)
    constraints = search.constraints._replace(max_rules=rules_left, max_conditions=conditions_left)
    annealer = _annealer(
        work._replace(search=replace(search, constraints=constraints)), problem, targets
    )
    # With no price on errors, the rules' classes play no part, and all become the default's.
    annealer = replace(annealer, objective=annealer.objective._replace(costs=0 * problem.costs))
    found = annealer.best_of([Start([], annealer.objective.positive, effort=0.3)])
    added = [rule._replace(label=greedy.default) for rule in (found.rules if found else ())]
    return greedy._replace(rules=[*greedy.rules, *added])
