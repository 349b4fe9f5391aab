"""The greedy list, and fresh ones, are annealed against the targets that a guide gives."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from c45rules.data.resampling import random_stream
from c45rules.induction.compact.annealing.chain import Annealed, Start, anneal
from c45rules.induction.compact.annealing.moves import MODULUS, Mover, gather_candidates
from c45rules.induction.compact.annealing.objective import FAULT, Objective, make_objective
from c45rules.induction.compact.annealing.targets import Targets, make_targets
from c45rules.induction.compact.constants import GUIDED_ROWS, LEAST_INFORMATION, MOVES, TREE_ROWS
from c45rules.induction.compact.description_length import exchange_rate
from c45rules.induction.compact.greedy.rule_list import RuleList
from c45rules.induction.compact.greedy.search import Search
from c45rules.induction.compact.guide.blend import fit_guide
from c45rules.induction.compact.guide.synthetic import Guide, codes_of, draw_donors
from c45rules.induction.compact.guide.trust import information, trust_in
from c45rules.induction.compact.source_trees import BaggedTree, Sample, sample
from c45rules.induction.draft import Draft, DraftRule, Origins, Source
from c45rules.induction.kernels.conditions import NONE
from c45rules.settings.rules import RuleSettings
from c45rules.threads import in_threads

FOR_MOVES = 3
ANNEALED_ROWS = 3 * TREE_ROWS
# A move takes time in rules times rows. A list with more than this stays as it is.
MOST_WORK = 1_000_000
# In bits. At first a condition comes and goes freely, and at last only gains are kept.
HOT, COLD = 8.0, 0.5


class Groundwork(NamedTuple):
    """What the earlier steps leave."""

    some: Sample
    forest: Sequence[BaggedTree]  # grown on `some`
    origins: Origins
    search: Search
    rule_list: RuleList  # the greedy list, over `some` or more rows


def guided_list(work: Groundwork, source: Source, settings: RuleSettings) -> Draft:
    some, forest, origins, search, rule_list = work
    seed, constraints = settings.random_state, search.constraints
    greedy = Draft(rule_list.draft_rules(), rule_list.class_order.default, origins)
    n_rows = np.clip(some.problem.n_rows, GUIDED_ROWS, ANNEALED_ROWS)
    if len(greedy.rules) * n_rows > MOST_WORK or not any(len(pool.paths) for pool in search.pools):
        return greedy

    problem, rows = sample(some.problem, ANNEALED_ROWS, seed, reserved=0.5)
    if source.model:
        parent, donors = draw_donors(problem, seed)
        rows = some.rows[rows]
        probabilities = source.model(rows[parent], {name: rows[at] for name, at in donors.items()})
        guide, trust = Guide(codes_of(problem, donors), parent, probabilities), 1.0
    else:
        trees = [BaggedTree(nodes, is_out[rows]) for nodes, is_out in forest]
        guide = fit_guide(problem, trees, seed, search.n_jobs)
        share = problem.total / rule_list.problem.total
        if information(problem, guide) < max(LEAST_INFORMATION, share * rule_list.information):
            is_needed = constraints.default not in (None, problem.cheapest_class)
            is_kept = is_needed or _beats_chance(rule_list)
            return greedy if is_kept else Draft([], problem.cheapest_class)
        trust = trust_in(problem, guide, share * rule_list.loss)

    targets = make_targets(problem, guide, trust)
    rate = exchange_rate(rule_list.problem, rule_list.loss, rule_list.bits)
    rate *= search.weight / settings.brevity
    objective = make_objective(problem, targets, trust, rate, settings.brevity, constraints)
    objective = objective._replace(follows_targets=source.model is not None)
    # Rules that were refined on more rows than the annealing sees are only added to.
    is_locked = problem.n_rows < rule_list.problem.n_rows
    first = [rule._replace(is_locked=is_locked) for rule in greedy.rules]
    best = _best_run(work, targets, objective, first, settings)
    return greedy if best.score > FAULT / 2 else Draft(best.rules, best.default, origins)


def _best_run(
    work: Groundwork,
    targets: Targets,
    objective: Objective,
    first: list[DraftRule],
    settings: RuleSettings,
) -> Annealed:
    """One run from the `first` rules. With two classes, also a falling and a rising list afresh."""
    ranking, search = objective.ranking, work.search
    candidates = gather_candidates(search.pools, work.origins)
    starts: list[tuple[list[DraftRule], bool]] = []
    if ranking.positive != NONE and not any(rule.is_locked for rule in first):
        starts = [([], True), ([], False)]
    if first or not starts:
        starts.append((first, not first or first[0].label != ranking.negative))

    def run(number: int) -> Annealed:
        rules, is_falling = starts[number]
        leading = ranking.positive if is_falling or ranking.positive == NONE else ranking.negative
        state = random_stream(settings.random_state, FOR_MOVES, number).integers(1, MODULUS, 1)
        scratch = np.zeros_like(candidates.conditions[0])
        mover = Mover(targets.codes, candidates, search.prices, leading, state, scratch)
        temperatures = np.geomspace(HOT / 2 if rules else HOT, COLD, round(MOVES * settings.effort))
        start = Start(rules, search.constraints.max_length, settings.brevity * temperatures)
        aimed = objective._replace(ranking=ranking._replace(is_falling=is_falling))
        return anneal(targets, aimed, mover, start)

    return min(in_threads(run, range(len(starts)), settings.n_jobs), key=lambda each: each.score)


def _beats_chance(rule_list: RuleList) -> bool:
    """Whether a list pays for its bits in full. One rule that makes no error needs no proof."""
    is_perfect = rule_list.loss == 0 and len(rule_list.members) < rule_list.problem.n_classes
    return is_perfect or rule_list.information > 0
