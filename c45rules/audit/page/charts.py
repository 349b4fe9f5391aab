"""The report's charts, each an SVG image in a data address."""

import base64
import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib import rc_context, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from c45rules.audit.evaluation import Evaluation
from c45rules.audit.metrics.estimates import Estimate
from c45rules.audit.metrics.figures import ClassFigures, Figures
from c45rules.audit.size_curve import SizePoint
from c45rules.audit.validation import Validation
from c45rules.rules.text.phrases import printable, value_words

_MOST_CLASSES = 6
_MOST_LABELS = 12
_LEAST_BAND = 5
_GREY = "#7b8794"
_STYLE = {
    "axes.prop_cycle": "cycler(color=['14568c', 'd55e00', '009e73', 'cc79a7', 'e69f00', '56b4e9'])",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.edgecolor": _GREY,
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9,
    "legend.frameon": False,
    # Users' names stay text, and the same figures give the same bytes.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "c45rules",
}


class Chart(NamedTuple):
    title: str
    caption: str
    address: str


def evaluation_charts(found: Evaluation) -> Iterator[Chart]:
    classes = _charted(found)
    if any(each.roc for each in classes):
        caption = "Each point flags the rows at or above one rule's risk."
        yield _chart("ROC curve", caption, partial(_roc, classes))
    points = [
        (rule.id, rule.stated, rule.observed)
        for rule in found.rules
        if rule.stated is not None and rule.observed.value is not None
    ]
    if points:
        risk_of = "each rule's own class" if found.positive is None else value_words(found.positive)
        caption = f"The risk of {risk_of}, by rule. Points on the diagonal are right."
        yield _chart("Calibration", caption, partial(_calibration, points))
    yield from _common_charts(found)


def validation_charts(found: Validation) -> Iterator[Chart]:
    classes = _charted(found)
    bands = [band for band in classes[0].calibration if band.rows >= _LEAST_BAND]
    if points := [("", band.stated, band.observed) for band in bands]:
        caption = (
            f"The risk of {value_words(classes[0].label)} in held-out rows, in bands of "
            f"{_LEAST_BAND} or more rows."
        )
        yield _chart("Calibration", caption, partial(_calibration, points))
    yield from _common_charts(found)
    if found.size_curve:
        caption = "The ring marks the settings that were validated."
        yield _chart("Error against size", caption, partial(_sizes, found.size_curve))


def _charted(found: Figures) -> list[ClassFigures]:
    """The positive class, or else the commonest classes."""
    if found.positive is not None:
        return [found.of(found.positive)]
    with_rows = (each for each in found.by_class if each.cases)
    return sorted(with_rows, key=lambda each: -each.cases)[:_MOST_CLASSES]


def _common_charts(found: Figures) -> Iterator[Chart]:
    classes = _charted(found)
    rivals = "acting on no one" if classes[1:] else "both acting on everyone and on no one"
    caption = f"Rules help where their line is above {rivals}."
    yield _chart("Decision curve", caption, partial(_decisions, classes))
    if found.brier is not None and found.positive is not None:
        caption = "The share of each kind of row that is given each risk."
        yield _chart("Distribution of risk", caption, partial(_distribution, classes[0]))


def _chart(title: str, caption: str, draw: Callable[[Axes], None]) -> Chart:
    drawing = io.BytesIO()
    with style.context("default"), rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        # The reader's browser sets the text, in fonts that Matplotlib knows nothing of.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure = Figure(figsize=(3.7, 3.1), layout="constrained")
        draw(figure.subplots())
        figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
    encoded = base64.b64encode(drawing.getvalue()).decode()
    return Chart(title, caption, f"data:image/svg+xml;base64,{encoded}")


def _name(each: ClassFigures) -> str:
    # Matplotlib leaves out of a legend any label that starts with an underscore.
    return "\N{ZERO WIDTH SPACE}" + value_words(each.label)[:24]


def _unit_square(axes: Axes, across: str, up: str) -> None:
    axes.plot([0, 1], [0, 1], color=_GREY, linewidth=0.8, linestyle=":")
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel=across, ylabel=up)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _with_intervals(axes: Axes, x: Sequence[float], y: Sequence[Estimate], line: str) -> None:
    value, low, high = np.array([(each.value, each.low, each.high) for each in y], float).T
    reach = np.maximum([value - low, high - value], 0)
    axes.errorbar(x, value, reach, fmt=f"o{line}", markersize=4, elinewidth=0.8, capsize=2)


def _roc(classes: Sequence[ClassFigures], axes: Axes) -> None:
    _unit_square(axes, "1 - specificity", "Sensitivity")
    for each in classes:
        if each.roc:
            label = f"{_name(each)}: AUROC {each.auroc.value:.3f}"
            axes.plot(*zip(*each.roc, strict=True), marker="o", markersize=3, label=label)
    axes.legend(loc="lower right")


def _calibration(points: Sequence[tuple[str, float, Estimate]], axes: Axes) -> None:
    _unit_square(axes, "Stated risk", "Observed, with 95% interval")
    _, stated, observed = zip(*points, strict=True)
    _with_intervals(axes, stated, observed, "")
    placed: list[tuple[float, float]] = []
    for name, x, y in points if len(points) <= _MOST_LABELS else ():
        spot = (x, y.value or 0)
        # The grid below the chart has the rules whose labels would collide.
        if all(abs(spot[0] - at[0]) > 0.12 or abs(spot[1] - at[1]) > 0.05 for at in placed):
            placed.append(spot)
            shift, side = (5, "left") if x < 0.5 else (-5, "right")
            words = printable(name)[:12]
            axes.annotate(words, spot, (shift, 0), textcoords="offset points", ha=side, va="center")


def _decisions(classes: Sequence[ClassFigures], axes: Axes) -> None:
    first = classes[0].net_benefit
    if len(classes) > 1:
        for each in classes:
            axes.plot(first.thresholds, each.net_benefit.answers, label=_name(each))
    else:
        axes.plot(first.thresholds, first.answers, label="Treat those flagged")
        if first.risks:
            axes.plot(
                first.thresholds, first.risks, linestyle="--", label="Treat those above that risk"
            )
        axes.plot(first.thresholds, first.everyone, color=_GREY, label="Treat everyone")
    axes.axhline(0, color="black", linewidth=0.8)
    best = max(classes[0].cases, 1) / classes[0].rows
    axes.set(xlim=(0, 1), ylim=(-0.1 * best, 1.4 * best))
    axes.set(xlabel="Risk worth acting on", ylabel="Net benefit per row")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper right", ncols=1 + (len(classes) > 3))


def _distribution(leading: ClassFigures, axes: Axes) -> None:
    stated = np.array([band.stated for band in leading.calibration])
    rows = np.array([band.rows for band in leading.calibration])
    cases = rows * np.array([band.observed.value for band in leading.calibration])
    for sign, counts, label in ((1, cases, _name(leading)), (-1, rows - cases, "the rest")):
        axes.bar(stated, sign * counts / max(counts.sum(), 1), width=0.035, label=label)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set(xlim=(-0.03, 1.03), ylim=(-1, 1), xlabel="Stated risk", ylabel="Share of rows")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(lambda share, _: f"{abs(share):.0%}")
    axes.legend(loc="upper center")


def _sizes(curve: Sequence[SizePoint], axes: Axes) -> None:
    errors = [point.error for point in curve]
    _with_intervals(axes, [point.n_conditions for point in curve], errors, "-")
    validated = next(point for point in curve if not point.settings)
    axes.plot(
        validated.n_conditions, validated.error.value or 0, "o", markersize=11, fillstyle="none"
    )
    axes.set(xlabel="Conditions", ylabel="Held-out error, with 95% interval")
    axes.set_xlim(left=0)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
