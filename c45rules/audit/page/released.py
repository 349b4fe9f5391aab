"""All that the page of a released file may say of a table, beyond what the file itself shows.

That is two numbers for each class: its total, and its wrong answers, raised until they rule out no
value of a small count. So nothing that is worked out from them can reveal one.
"""

from typing import Any

import numpy as np

from c45rules.audit.evaluation import Evaluation
from c45rules.audit.metrics.figures import Figures, figures
from c45rules.audit.metrics.outcomes import OutcomeCounts, Outcomes
from c45rules.audit.review.disclosure import is_small, places_to_hide, sums_tell
from c45rules.data.cells.reader import NO_CLASS
from c45rules.rules.ruleset import RuleSet
from c45rules.settings.audit import ReleaseSettings


def at_worst(rules: RuleSet, found: Evaluation, leading: Figures) -> Figures | None:
    """`leading` is `found` or a validation with the same totals. None if even totals tell."""
    least = rules.evidence.min_count or ReleaseSettings.min_count
    counts = np.array([rule.cases for rule in found.rules])
    hidden = np.array([cases in ("withheld", None) for cases in rules.counts])
    shown = [list(cases.values()) for cases in np.array(rules.counts)[~hidden]]
    if is_other_table := counts[~hidden].tolist() != shown:
        hidden = places_to_hide(counts, least)
    # Edited rules, or a validation, may divide the file's rows anew. Under 3, only 1 is small.
    is_unchecked = rules.stale or (is_other_table and leading is not found)
    if is_unchecked or least < 3 or sums_tell(counts[hidden], least).any():
        return None
    is_wrong = _is_wrong([rule.then for rule in found.rules], found)
    totals, wrong = counts.sum(axis=0), _most_wrong(counts, hidden, is_wrong, least)
    if leading is not found:
        # Folds that all learn these rules repeat the file's counts, so only worse ones are used.
        held_out = np.sum(leading.confusion, 1, where=_is_wrong([*found.classes, None], found).T)
        both = np.array([n_wrong := np.ceil(held_out.round(6)), totals - n_wrong])
        raised = _most_wrong(both, np.ones(2, bool), np.array([[True], [False]]), least)
        wrong = np.where(n_wrong > wrong, raised, wrong)
    at, own = found.positive_at, np.arange(len(wrong))
    guess = np.r_[own, np.where(own == at, NO_CLASS, NO_CLASS if at is None else at)]
    no_risks, n_rows = np.full((len(guess), len(own)), np.nan), np.r_[totals - wrong, wrong]
    possible, cells = Outcomes(guess, guess < NO_CLASS, no_risks, 0 * guess), np.flatnonzero(n_rows)
    tallied = OutcomeCounts(possible, cells, cells % len(own), n_rows[cells])
    return figures(tallied, rules.target, at)


def _is_wrong(answers: list[object], found: Figures) -> np.ndarray:
    """By [answer, class]. With a positive class, only a miss or a false alarm is wrong."""
    wrong = np.array([[then != label for label in found.classes] for then in answers])
    if found.positive is not None:
        wrong &= [[found.positive in (then, label) for label in found.classes] for then in answers]
    return wrong


def _most_wrong(counts: Any, hidden: Any, wrong: Any, least: int) -> np.ndarray:
    """By class, for a reader who is taken to know which hidden counts are small and which large."""
    small, large = hidden[:, None] & is_small(counts, least), hidden[:, None] & (counts >= least)
    fewest = np.select([small, large], [1, least], counts)
    most = np.select([small, large], [least - 1, np.inf], counts)
    low = np.maximum(fewest.sum(0, where=wrong), counts.sum(0) - most.sum(0, where=~wrong))
    high = np.minimum(most.sum(0, where=wrong), counts.sum(0) - fewest.sum(0, where=~wrong))
    # A sum this far from both of its limits leaves each small count free to take any value.
    margin = (least - 2) * small.any(axis=0)
    raised = np.maximum(counts.sum(0, where=wrong), low + margin)
    return np.where(raised < high - margin, raised, high).astype(int)
