"""The few figures that a report opens with."""

import math
from dataclasses import dataclass

from c45rules.audit.figure_text import count, percent
from c45rules.audit.metrics.estimates import Estimate
from c45rules.audit.metrics.figures import Figures
from c45rules.rules.model import Label
from c45rules.rules.text.phrases import class_words

# A band must be consistent with at least this many counts, so that it singles out no small one.
_LEAST_COUNTS_IN_BAND = 11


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
    basis = f"{found.rows:,} rows"
    if positive is None:
        cards = [
            _card("Accuracy", found.accuracy),
            Card("Balanced accuracy", percent(found.balanced_accuracy)),
        ]
    else:
        leading = found.of(positive)
        basis += f", {count(leading.cases)} of them {class_words(positive)}"
        cards = [
            _card("Sensitivity", leading.sensitivity),
            _card("Specificity", leading.specificity),
            _card("PPV", leading.ppv),
            _card("NPV", leading.npv),
        ]
    cards.append(_card("Undetermined", found.undetermined))
    return Headline(title, f"{basis}. With 95% intervals.", cards)


def banded_headline(title: str, found: Figures, positive: Label | None, min_count: int) -> Headline:
    """For a rule file that withholds counts, which exact figures would give away."""
    cards = [_band("Accuracy", found.accuracy, found.rows, min_count)]
    if positive is not None:
        leading = found.of(positive)
        cards = [
            _band("Sensitivity", leading.sensitivity, leading.cases, min_count),
            _band("Specificity", leading.specificity, leading.rows - leading.cases, min_count),
        ]
    return Headline(title, "The band in which each figure lies. These are not intervals.", cards)


def _card(name: str, share: Estimate) -> Card:
    interval = "" if share.value is None else f"{percent(share.low)} to {percent(share.high)}"
    return Card(name, percent(share.value), interval)


def _band(name: str, share: Estimate, n_rows: float, min_count: int) -> Card:
    least = max(min_count, _LEAST_COUNTS_IN_BAND)
    widths = [each for each in (1, 2, 5, 10, 20, 50) if each * n_rows >= 100 * least]
    if share.value is None or not widths:
        return Card(name, "withheld")
    low = min(math.floor(round(100 * share.value, 9) / widths[0]) * widths[0], 100 - widths[0])
    return Card(name, f"{low}% to {low + widths[0]}%")
