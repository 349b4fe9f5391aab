"""`min_sensitivity`: the targets, and what must be said of a list that was learned for them."""

from collections.abc import Iterator
from numbers import Real

import numpy as np

from c45rules.batch.decisions import answer
from c45rules.data.table import Table
from c45rules.errors import C45RulesError
from c45rules.rules import RuleBoxes, RuleSet, listed
from c45rules.rules.intervals import exact_interval
from c45rules.settings import RuleSettings, find_class

SLACK = 1e-9
# The settings that can put a target out of reach.
LIMITING = (
    *("start_from", "default_class", "class_order", "directions", "round_to", "cuts"),
    *("max_rules", "max_total_conditions", "max_rule_length", "max_inputs"),
)


def sensitivity_targets(table: Table, settings: RuleSettings) -> dict[int, float]:
    targets: dict[int, float] = {}
    for name, share in (settings.min_sensitivity or {}).items():
        if isinstance(share, bool) or not isinstance(share, Real) or not 0 < float(share) <= 1:
            raise C45RulesError(
                f"min_sensitivity for {name!r} must be a share such as 0.95, not {share!r}."
            )
        label = find_class(table.target, name, "min_sensitivity")
        if not (table.y == label).any():
            raise C45RulesError(f"min_sensitivity names {name!r}, but no row is of that class.")
        targets[label] = float(share)
    return targets


def flags_everyone(rules: RuleSet, label: int) -> bool:
    """Whether every complete row gets this class."""
    flags = [step.then == rules.target.classes[label] for step in rules.evaluator.steps]
    return RuleBoxes(rules.evaluator).gives_only(flags)


def share_caught(rules: RuleSet, table: Table, label: int) -> float:
    """By `best_guess`, so that a case lost to a missing value is a miss."""
    is_case = table.y == label
    is_caught = answer(rules, table.frame[is_case]).best_guess == label
    return float(np.average(is_caught, weights=table.weights[is_case])) + SLACK


def doubts(rules: RuleSet, table: Table, label: int, target: float) -> Iterator[str]:
    name, is_case = table.target.classes[label], table.y == label
    others = [each for each in LIMITING if each in rules.evidence.learned_with]
    within = f", within {listed(others, 'and')}" if others else ""
    if (reached := share_caught(rules, table, label)) < target:
        yield (
            f"No list was found that meets min_sensitivity of {target:.1%} for {name!r}{within}. "
            f"This one catches {reached:.1%}, even of its training cases."
        )
    elif flags_everyone(rules, label) and not is_case.all():
        yield (
            f"No rule was found that sets other rows apart and still catches {target:.1%} of "
            f"{name!r} on new data{within}. So every row is called {name!r}. Try a lower target."
        )
    n_cases = int(is_case.sum()) if table.groups is None else len(np.unique(table.groups[is_case]))
    if (best_shown := exact_interval(n_cases, n_cases)[0]) < target:
        yield (
            f"{n_cases:,} cases of {name!r} are too few to show a sensitivity of {target:.1%}. "
            f"Missing none of them would show only {best_shown:.1%} (exact 95% limit)."
        )
