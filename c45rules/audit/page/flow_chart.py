"""The report's flow chart, as an SVG element."""

import io
import re
import warnings
from itertools import chain, takewhile

from matplotlib.figure import Figure

from c45rules.plots import flow
from c45rules.plots.canvas import canvas
from c45rules.rules.ruleset import RuleSet


def flow_chart(rules: RuleSet) -> str:
    """As much of the list as one sheet of paper holds, since a picture cannot break across two."""
    width, svg = flow.PHONE_WIDTH, io.StringIO()
    # The browser has its own fonts.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        steps = flow.steps(rules, width, 1)
        shown = [*takewhile(lambda step: max(at.bottom for at in step) < flow.PAGE_HEIGHT, steps)]
        boxes = [*chain(*shown)]
        if not shown or shown[-1][0].arrows:
            top = shown[-1][0].arrows[-1][2][1] if shown else 1
            rest = f"The list goes on. Its {rules.n_rules:,} rules are too long to draw in full."
            boxes.append(flow.Box(1, top, width - 1, [(rest, flow.BOLD)], "white"))
        height = boxes[-1].bottom + 1
        figure = Figure(figsize=(width / 72, height / 72))
        with canvas(None, figure.add_subplot(), (0, 0), False) as axes:
            flow.draw(boxes, axes, width)
            figure.savefig(svg, format="svg")
    # Matplotlib's ids and style sheet would apply to the whole page.
    shapes = re.sub(r'<g id="\w+"', "<g", svg.getvalue().partition("</defs>")[2])
    return (
        f'<svg class="flow-chart" role="group" aria-label="The rules as a flow chart" '
        f'viewBox="0 0 {width} {height}" style="width: 100%; max-width: 27rem">{shapes}'
    )
