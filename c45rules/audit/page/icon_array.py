"""What the rules do to a thousand people, as a sentence and the groups of its picture."""

from typing import NamedTuple

from c45rules.audit.metrics.figures import Figures
from c45rules.rules.text.phrases import row_count, value_words

_ICONS = 1000


class Group(NamedTuple):
    """`kind` names the icon's style, and `amount` is `n_icons` in words."""

    kind: str
    meaning: str
    n_icons: int
    amount: str


class IconArray(NamedTuple):
    sentence: str
    groups: list[Group]
    flags_nobody: bool = False


def icon_array(found: Figures) -> IconArray:
    def group(kind: str, meaning: str, n_rows: float, n_icons: int | None = None) -> Group:
        n_icons = round(_ICONS * n_rows / found.rows) if n_icons is None else n_icons
        is_hidden = n_rows > 1e-9 and not n_icons
        return Group(kind, meaning, n_icons, "fewer than 1" if is_hidden else f"{n_icons:,}")

    def rest(kind: str, meaning: str, n_rows: float, *others: Group) -> Group:
        return group(kind, meaning, n_rows, _ICONS - sum(each.n_icons for each in others))

    opening, confusion = f"Of {row_count(_ICONS, found.spelt)}", found.confusion
    if (at := found.positive_at) is None:
        n_right = sum(row[label] for label, row in enumerate(confusion))
        wrong = group("missed", "wrong answer, or none", found.rows - n_right)
        right = rest("cleared", "right answer", n_right, wrong)
        return IconArray(f"{opening}, the answer is right for {right.amount}.", [wrong, right])
    outcome, n_cases, n_caught = (
        value_words(found.outcome_name),
        sum(confusion[at]),
        confusion[at][at],
    )
    cases, n_flagged = (
        group("caught", f"with {outcome}", n_cases),
        sum(row[at] for row in confusion),
    )
    if not n_flagged:
        sentence = f"{opening}, {cases.amount} had {outcome}. The rules flag nobody."
        others = rest("cleared", "without", found.rows - n_cases, cases)
        return IconArray(sentence, [cases, others], flags_nobody=True)
    # Some groups are found by subtraction, so that the rounded numbers add up.
    missed = group("missed", "missed", n_cases - n_caught)
    caught = group("caught", "caught", n_caught, cases.n_icons - missed.n_icons)
    n_others, n_alarms = found.rows - n_cases, n_flagged - n_caught
    share = n_alarms / n_others if n_others else 0
    alarms = group("alarm", "false alarms", n_alarms, round((_ICONS - cases.n_icons) * share))
    cleared = rest("cleared", "rightly not flagged", n_others - n_alarms, cases, alarms)
    flagged = group("", "", n_flagged, caught.n_icons + alarms.n_icons)
    sentence = f"{opening}, the rules flag {flagged.amount}, and miss {missed.amount} of the "
    return IconArray(f"{sentence}{cases.amount} with {outcome}.", [missed, caught, alarms, cleared])
