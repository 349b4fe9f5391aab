"""What the rules do to a thousand people, as a sentence and the groups of its picture."""

from typing import NamedTuple

import numpy as np

from c45rules.audit.metrics.figures import Figures
from c45rules.rules.text.phrases import row_count, value_words

_ICONS = 1000


class IconArray(NamedTuple):
    """`groups` has, by the style of its icon, a number of icons, that in words, and a meaning."""

    sentence: str
    groups: dict[str, tuple[int, str, str]]


def icon_array(found: Figures, start: str = "Of") -> IconArray:
    at, outcome, confusion = found.positive_at, value_words(found.outcome_name), found.confusion
    if at is None:
        n_right = sum(row[label] for label, row in enumerate(confusion))
        parts = {"missed": (found.rows - n_right, "wrong"), "cleared": (n_right, "right")}
        sentence = "the answer is right for {cleared}."
    else:
        n_cases, n_caught = sum(confusion[at]), confusion[at][at]
        n_alarms = sum(row[at] for row in confusion) - n_caught
        parts = {
            "missed": (n_cases - n_caught, "missed"),
            "caught": (n_caught, "caught"),
            "alarm": (n_alarms, "false alarms"),
            "cleared": (found.rows - n_cases - n_alarms, "rightly not flagged"),
        }
        sentence = "the rules flag {flagged}, and miss {missed} of the {cases} with {outcome}."
        if not n_caught + n_alarms:
            n_others = found.rows - n_cases
            parts = {"case": (n_cases, f"with {outcome}"), "cleared": (n_others, "without")}
            sentence = "{case} had {outcome}. The rules give a risk, and flag nobody."
    # Running totals are rounded, so that the icons and the numbers add up.
    ends = np.rint(np.cumsum([n_rows for n_rows, _ in parts.values()]) * _ICONS / found.rows)
    icons = dict(zip(parts, np.diff(ends, prepend=0).astype(int).tolist(), strict=True))

    def amount(*kinds: str) -> str:
        n_icons = sum(icons.get(kind, 0) for kind in kinds)
        is_any = any(parts[kind][0] > 1e-9 for kind in kinds if kind in parts)
        return "fewer than 1" if is_any and not n_icons else f"{n_icons:,}"

    words = {kind: amount(kind) for kind in parts}
    words |= {"flagged": amount("caught", "alarm"), "cases": amount("missed", "caught")}
    return IconArray(
        f"{start} {row_count(_ICONS, found.spelt)}, {sentence.format(outcome=outcome, **words)}",
        {kind: (icons[kind], words[kind], meaning) for kind, (_, meaning) in parts.items()},
    )
