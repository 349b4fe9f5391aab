"""Calibration and the decision curve of the positive class, each an SVG image in a data address."""

import base64
import io
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from matplotlib import rc_context, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from c45rules.audit.metrics.figures import ClassFigures, Figures

_LEAST_GROUP = 5
_GREY = "#7b8794"
_STYLE = {
    "axes.prop_cycle": "cycler(color=['14568c', 'c2410c'])",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.edgecolor": _GREY,
    "font.size": 9,
    "svg.hashsalt": "c45rules",  # The same figures give the same bytes.
}


class Chart(NamedTuple):
    title: str
    caption: str
    address: str


def charts(found: Figures) -> Iterator[Chart]:
    if found.positive is None:
        return
    leading = found.of(found.positive)
    if any(group.rows >= _LEAST_GROUP for group in leading.calibration):
        caption = f"Groups of {_LEAST_GROUP} or more. On the diagonal, the stated risk is right."
        yield Chart("Calibration", caption, _address(_calibration, leading))
    caption = "The rules help where their line is above both treating everyone and zero."
    yield Chart("Decision curve", caption, _address(_decisions, leading))


def _address(draw: Callable[[Axes, ClassFigures], None], leading: ClassFigures) -> str:
    drawing = io.BytesIO()
    with style.context("default"), rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(4, 3.2), layout="constrained")
        axes = figure.subplots()
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        draw(axes, leading)
        figure.legend(loc="outside upper center", ncols=2, frameon=False)
        figure.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}"


def _calibration(axes: Axes, leading: ClassFigures) -> None:
    groups = [(at.stated, at.observed) for at in leading.calibration if at.rows >= _LEAST_GROUP]
    stated, value, low, high = np.array([(x, y.value, y.low, y.high) for x, y in groups]).T
    reach = np.maximum([value - low, high - value], 0)
    axes.errorbar(stated, value, reach, fmt="o", markersize=4, label="With 95% interval")
    axes.plot(*[[0, max(*stated, *high)]] * 2, ":", color=_GREY, label="As stated")
    axes.set(xlabel="Stated risk", ylabel="Observed risk")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _decisions(axes: Axes, leading: ClassFigures) -> None:
    curves = leading.net_benefit
    axes.plot(curves.thresholds, curves.answers, label="Treat those flagged")
    if curves.risks:
        axes.plot(curves.thresholds, curves.risks, "--", label="Treat above that risk")
    axes.plot(curves.thresholds, curves.everyone, color=_GREY, label="Treat everyone")
    axes.axhline(0, color="black", linewidth=0.8)
    best = max(leading.cases, 1) / leading.rows
    # With a rare outcome, all that matters happens at low risks.
    axes.set(xlim=(0, min(1, max(0.1, 8 * best))), ylim=(-0.1 * best, 1.1 * best))
    axes.set(xlabel="Least risk worth treating", ylabel="Net benefit")
