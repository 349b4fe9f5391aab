"""Quinlan's recipe for rules from one tree."""

from collections.abc import Sequence

import numpy as np

from c45rules import progress
from c45rules.errors import C45RulesError
from c45rules.induction.classic.class_order import choose_default, order_classes, polish
from c45rules.induction.classic.selection import r8_condition_bits, r8_rule_bits, select
from c45rules.induction.constraints.limits import Constraints
from c45rules.induction.draft import Draft, DraftRule, Origins
from c45rules.induction.generalisation import TIE, Generalised, baseline_rate, generalise
from c45rules.induction.kernels.bitsets import WORD, count_members
from c45rules.induction.kernels.conditions import AMONG, KIND, LEVELS, NONE
from c45rules.induction.kernels.coverage import find_covers
from c45rules.induction.paths import Paths, paths_to_leaves
from c45rules.induction.problem import Problem
from c45rules.settings.rules import RuleSettings
from c45rules.threads import in_threads
from c45rules.trees.nodes import Nodes
from c45rules.trees.pessimistic_error import make_bound

THEORY_WEIGHT = 0.5
# A rule that is expected to be wrong more often than this is treated as matching nothing.
WORST_RATE = 0.7
# Every leaf is tried on every row, so time and memory go with their product.
MOST_LEAVES_BY_ROWS = 2 * 10**10


def classic_rules(
    problem: Problem, trees: Sequence[Nodes], settings: RuleSettings, constraints: Constraints
) -> Draft:
    paths = paths_to_leaves(trees, problem.columns)
    if (n_leaves := len(paths.label)) * (n_rows := problem.n_rows) > MOST_LEAVES_BY_ROWS:
        raise C45RulesError(
            f"method='c45' would try {n_leaves:,} leaves on {n_rows:,} rows, and their product may "
            f"be at most {MOST_LEAVES_BY_ROWS:,}. Use method='compact', or raise min_cases."
        )
    progress.report("Generalising rules")
    bound = make_bound(settings.bound, settings.confidence)
    generalised = generalise(problem, paths, bound, constraints.max_length, settings.n_jobs)

    progress.report("Choosing rules")
    groups, covers = _select_for_each_class(problem, paths, generalised, settings)
    unions = np.array([np.bitwise_or.reduce(each, axis=0, initial=0) for each in covers], WORD)
    order = order_classes(problem, unions, constraints.first_classes)
    default = (
        choose_default(problem, unions) if constraints.default is None else constraints.default
    )

    listed = np.array([path for label in order for path in groups[label]], int)
    listed_covers = np.concatenate([unions[:0], *(covers[label] for label in order)])
    staying = listed[polish(problem, listed_covers, paths.label[listed], default)]
    rules = [
        DraftRule(paths.conditions[kept[kept != NONE]], int(paths.label[path]), int(path))
        for path, kept in zip(staying, generalised.kept[staying], strict=True)
    ]
    return Draft(rules, default, Origins(paths, generalised))


def _select_for_each_class(
    problem: Problem, paths: Paths, generalised: Generalised, settings: RuleSettings
) -> tuple[tuple[np.ndarray, ...], tuple[np.ndarray, ...]]:
    """For each class, its chosen paths by rising pessimistic error, and the rows of each."""
    sets = paths.conditions[paths.conditions[:, KIND] == AMONG, LEVELS:]
    has_subsets = any(count_members(levels) > 1 for levels in sets)
    bits_of_condition = r8_condition_bits(problem, paths.conditions, has_subsets)
    rate, theory_weight = generalised.rate, THEORY_WEIGHT * settings.brevity
    has_substance = (generalised.kept[:, 0] != NONE) & (generalised.right + generalised.wrong > 0)

    def select_for(label: int) -> tuple[np.ndarray, np.ndarray]:
        gains = problem.class_against_rest(label)
        useful = has_substance & (paths.label == label) & (rate < baseline_rate(gains) - TIE)
        distinct = np.unique(np.sort(generalised.kept[useful]), axis=0, return_index=True)[1]
        candidates = np.flatnonzero(useful)[np.sort(distinct)]
        rules, usable = generalised.kept[candidates], rate[candidates] <= WORST_RATE
        covers = find_covers(paths.conditions, rules, problem.codes)
        covers[:, ~usable] = 0
        bits = r8_rule_bits(rules, bits_of_condition)
        is_chosen = select(covers, gains, bits, theory_weight, settings.random_state) & usable
        chosen = np.flatnonzero(is_chosen)
        chosen = chosen[np.argsort(rate[candidates[chosen]].round(10), kind="stable")]
        return candidates[chosen], covers.T[chosen]

    selections = in_threads(select_for, range(problem.n_classes), settings.n_jobs)
    groups, covers = zip(*selections, strict=True)
    return groups, covers
