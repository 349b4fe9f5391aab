"""The few figures that a report opens with."""

from dataclasses import dataclass

from c45rules.audit.figure_text import decimal, percent
from c45rules.audit.metrics.estimates import Estimate
from c45rules.audit.metrics.figures import Figures
from c45rules.audit.validation import Validation
from c45rules.rules.model import Label
from c45rules.rules.text.phrases import row_count
from c45rules.rules.text.summary import lead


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
            area = leading.auroc
            limits = "" if area.low is None else f"{decimal(area.low)} to {decimal(area.high)}"
            ranking = Card("Ranking by risk (AUROC): 0.5 is chance", decimal(area.value), limits)
            cards = [] if area.value is None else [ranking]
            basis = f"Measured on {row_count(found.rows, found.spelt)}."
    basis += " Under each figure is its 95% interval." * bool(cards)
    if found.undetermined.value:
        basis += f" Missing values left {percent(found.undetermined.value)} with only a best guess."
    if isinstance(found, Validation):
        basis = f"Rules were learned again from part of the data, and tested on the rest. {basis}"
    return Headline(title, basis, cards)


def _card(name: str, share: Estimate) -> Card:
    interval = "" if share.value is None else f"{percent(share.low)} to {percent(share.high)}"
    return Card(name, percent(share.value), interval)
