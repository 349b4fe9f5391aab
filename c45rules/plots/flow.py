"""A rule list as a flow chart, for the report and for a pocket card. Lengths are in points."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from c45rules.plots.canvas import INK, class_colour, text_width
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.text import summary
from c45rules.rules.text.phrases import printable, value_words

BOLD, PLAIN, SMALL = (12, "bold"), (12, "normal"), (11, "normal")
PHONE_WIDTH, PAGE_HEIGHT, LINE, PADDING = 360, 1140, 15, 6
type Text = tuple[str, tuple[int, str]]


class Box:
    """Paragraphs, framed if there is a `fill`, and the arrows (label, start, end) that leave it."""

    def __init__(self, left: float, top: float, right: float, texts: list[Text], fill: Any = None):
        self.left, self.top, self.width, self.fill = left, top, right - left, fill
        self.lines = [line for text in texts for line in _wrapped(text, self.width - 2 * PADDING)]
        self.bottom = top + LINE * len(self.lines) + 2 * PADDING
        self.arrows: list[tuple[str, tuple[float, float], tuple[float, float]]] = []


def _wrapped(text: Text, room: float) -> Iterator[Text]:
    """Lines that end between words, even those of a_name. A word is split only if none holds it."""
    (words, font), line = text, ""
    for word in re.split(r"(?<=[ _])|(?<=[^\W\d][-./])|(?<=[a-z]{2})(?=[A-Z])", printable(words)):
        for piece in [word] if text_width(word.rstrip(), *font) <= room else word:
            if text_width((line + piece).rstrip(), *font) > room:
                yield line.rstrip(), font
                line = ""
            line += piece
    if line:
        yield line, font


def steps(rules: RuleSet, width: float, top: float) -> Iterator[tuple[Box, ...]]:
    """Each question with the exit beside it, and then `otherwise`."""
    parts: dict[str, Any] = {rule.id: rule for rule in rules.rules} | {"otherwise": rules.otherwise}
    answers = {step.id: step.then for step in rules.evaluator.steps}
    for any_of, members in summary.sections(rules):
        for run in [members] if any_of else [[item] for item in members]:
            first, counts = run[0], [parts[item.id].cases for item in run]
            then, unknown = answers[first.id], [at for at in counts if at in (None, "withheld")]
            cases: Any = unknown[0] if unknown else sum(map(Counter, counts), Counter())
            answer = [(f"{value_words(rules.target.name)}: {first.answer}", BOLD)]
            answer += [(summary.evidence_words(rules, cases, then), SMALL)]
            answer += [(" ".join(item.note.split()), SMALL) for item in run if item.note]
            fill = "white" if then is None else class_colour(rules.target.classes.index(then), 0.2)
            if not first.clauses:
                yield (Box(1, top, width - 1, answer, fill),)
                return
            asked = [(f"{'and ' * (at > 0)}{each}", PLAIN) for at, each in enumerate(first.clauses)]
            if any_of:
                asked = [(f"• {item.clauses[0]}", PLAIN) for item in run]
            heading = f"Any of {first.id} to {run[-1].id}" if any_of else first.id
            middle = width / 2
            question = Box(1, top, middle, [(heading, BOLD), *asked], "white")
            way_out = Box(middle + 36, top, width - 1, answer, fill)
            level, top = top + 20, max(question.bottom, way_out.bottom) + 22
            question.arrows.append(("true", (middle, level), (way_out.left, level)))
            question.arrows.append(("false", (30, question.bottom), (30, top)))
            yield question, way_out


def draw(boxes: list[Box], axes: Axes, width: float, scale: float = 1) -> None:
    """Fill a figure, on which one point of the layout takes `scale` points."""
    axes.set(position=(0, 0, 1, 1), xlim=(0, width), ylim=(boxes[-1].bottom + 1, 0))
    axes.set_axis_off()
    pen: Any = {"edgecolor": INK, "linewidth": scale, "clip_on": False}
    for box in boxes:
        if box.fill is not None:
            corner, height = (box.left, box.top), box.bottom - box.top
            axes.add_patch(Rectangle(corner, box.width, height, facecolor=box.fill, **pen))
        for at, (line, (size, weight)) in enumerate(box.lines):
            baseline = box.top + PADDING + LINE * (at + 0.75)
            axes.text(box.left + PADDING, baseline, line, size=size * scale, weight=weight, c=INK)
        for label, (x, y), (end_x, end_y) in box.arrows:
            head: Any = {"head_width": 6, "head_length": 6, "length_includes_head": True}
            axes.arrow(x, y, end_x - x, end_y - y, facecolor=INK, **head, **pen)
            axes.text(x + 6, end_y - 7, label, size=SMALL[0] * scale, c=INK)
