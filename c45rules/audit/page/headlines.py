"""The few figures that a report opens with."""

import math
from dataclasses import dataclass

from c45rules.audit.figure_text import decimal, percent
from c45rules.audit.metrics.estimates import Estimate
from c45rules.audit.metrics.figures import Figures
from c45rules.audit.validation import Validation
from c45rules.rules.model import Label
from c45rules.rules.text.lead import lead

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
    basis = f"{lead(found.spelt, found.confusion)} Under each figure is its 95% interval."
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
            area = leading.auroc
            limits = "" if area.low is None else f"{decimal(area.low)} to {decimal(area.high)}"
            cards = [Card("Ranking by risk (AUROC): 0.5 is chance", decimal(area.value), limits)]
    if found.undetermined.value:
        basis += (
            f" A missing value left {percent(found.undetermined.value)} with only a best guess."
        )
    if isinstance(found, Validation):
        basis = f"Rules were learned again from part of the data, and tested on the rest. {basis}"
    return Headline(title, basis, cards)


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
