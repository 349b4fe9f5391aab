"""The sentences that results lead with: the cases caught and missed, and the rows flagged."""

from collections.abc import Sequence

from c45rules.rules.model import Target
from c45rules.rules.text.phrases import counted_noun, percent, row_count, value_words


def lead(target: Target, confusion: Sequence[Sequence[float]]) -> str:
    """From `confusion[actual][best guess]`, whose rows end with those that got no answer.

    Means over repeats are rounded to whole numbers. With no positive class, it gives accuracy.
    """
    n_rows = round(sum(map(sum, confusion)))
    rows = row_count(n_rows, target)
    if target.positive is None:
        right = round(sum(row[at] for at, row in enumerate(confusion)))
        return f"The rules are right for {_part(right, n_rows, rows)}."
    at = target.classes.index(target.positive)
    n_cases, caught = round(sum(confusion[at])), round(confusion[at][at])
    flagged, cases = round(sum(row[at] for row in confusion)), counted_noun(n_cases, "case")
    if not n_cases:
        words = f"There are no cases to catch. The rules flag {_part(flagged, n_rows, rows)}."
    elif not flagged:
        words = f"The rules flag none of the {rows}, so they catch none of the {cases}."
    else:
        words = (
            f"The rules catch {_part(caught, n_cases, cases)} and miss {n_cases - caught:,}. "
            f"They flag {_part(flagged, n_rows, rows)}."
        )
    meaning = f"{value_words(target.name)} is {value_words(target.positive)}"
    return f"{words} Cases had {value_words(target.outcome_name)}: {meaning}."


def _part(part: int, whole: int, counted_whole: str) -> str:
    return f"{part:,} of {counted_whole}" + (f" ({percent(part / whole)})" if whole else "")
