"""The few figures that a report opens with, and its picture of a thousand people."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from c45rules.audit.figure_text import decimal, percent
from c45rules.audit.metrics.estimates import Estimate
from c45rules.audit.metrics.figures import Figures
from c45rules.audit.validation import Validation
from c45rules.rules import Label, row_count, value_words
from c45rules.rules.text.summary import lead

_ICONS = 1000


@dataclass(frozen=True)
class Card:
    name: str
    value: str
    interval: str = ""


@dataclass(frozen=True)
class Headline:
    title: str
    basis: str
    cards: list[Card]


def headline(title: str, found: Figures, positive: Label | None) -> Headline:
    basis = lead(found.spelt, found.confusion)
    cards = [_card("Right answers", found.accuracy)]
    if positive is not None:
        leading = found.of(positive)
        cards = [
            _card("Cases caught (sensitivity)", leading.sensitivity),
            _card("Others cleared (specificity)", leading.specificity),
            _card("Flags that are right (PPV)", leading.ppv),
            _card("All-clears that are right (NPV)", leading.npv),
        ]
        if leading.ppv.value is None:  # Nobody is flagged, so only the ranking can be judged.
            ranking = _card("Ranking by risk (AUROC): 0.5 is chance", leading.auroc, decimal)
            cards = [] if leading.auroc.value is None else [ranking]
            basis = f"Measured on {row_count(found.rows, found.spelt)}."
    basis += " Each figure has its 95% interval." * bool(cards)
    if found.undetermined.value:
        basis += f" Missing values left {percent(found.undetermined.value)} with only a best guess."
    if isinstance(found, Validation):
        basis = f"Rules were learned again from part of the data, and tested on the rest. {basis}"
    return Headline(title, basis, cards)


def _card(name: str, figure: Estimate, words: Callable[[float | None], str] = percent) -> Card:
    interval = "" if figure.low is None else f"{words(figure.low)} to {words(figure.high)}"
    return Card(name, words(figure.value), interval)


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
    if words.get("alarm") in ("1", "fewer than 1"):
        parts["alarm"] = (n_alarms, "false alarm")
    return IconArray(
        f"{start} {row_count(_ICONS, found.spelt)}, {sentence.format(outcome=outcome, **words)}",
        {kind: (icons[kind], words[kind], meaning) for kind, (_, meaning) in parts.items()},
    )
