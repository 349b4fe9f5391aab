"""What the pictures share: their canvas, boxes of text, the classes' colours, and saving."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
lazy from matplotlib import pyplot

from c45rules.errors import C45RulesError
from c45rules.outputs import StrPath, replacing
from c45rules.rules import check_output, printable

INK = "#333a42"
# Okabe and Ito's colours, which colour-blind readers can tell apart, and then a longer set.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
    *matplotlib.color_sequences["tab20b"],
)
_STYLE: Any = {
    # A name such as "$5 to $10" is not a formula.
    "text.parse_math": False,
    "text.usetex": False,
    "text.hinting": "none",  # so that text in a PNG is as wide as it was measured
    "svg.fonttype": "none",
    "svg.hashsalt": "c45rules",
}
# Each format, with the metadata to leave out so that a picture has the same bytes each time.
_FORMATS: dict[str, dict[str, None]] = {
    ".svg": {"Date": None},
    ".png": {},
    ".pdf": {"CreationDate": None},
}
_DOTS_PER_INCH, _MOST_DOTS = 150, 40e6
_WORD_END = r"(?<=[ _])|(?<=[^\W\d][-./])(?! )|(?<=[a-z]{2})(?=[A-Z][a-z])"


def class_colour(position: int, strength: float = 1) -> tuple[float, float, float]:
    """A class's colour, fading to white as `strength` falls to 0."""
    red, green, blue = 1 - strength * (1 - np.array(to_rgb(_COLOURS[position % len(_COLOURS)])))
    return red, green, blue


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def text_width(text: str, size: float, weight: str = "normal") -> float:
    """Of the longest line, in points."""
    font = FontProperties(size=size, weight=weight)
    measure = text_to_path.get_text_width_height_descent
    return max(measure(line, font, ismath=False)[0] for line in text.split("\n"))


def text_box(
    axes: Axes, left: float, top: float, right: float, head: str, body: list[str], fill: Any = None
) -> float:
    """Wrapped paragraphs, framed if there is a `fill`. Gives the bottom, in points from the top."""
    bottom, room = top + 8, right - left - 8
    for text, weight in [(head, "bold"), *((each, "normal") for each in body if each)]:
        lines = [""]
        # The words of a_name or aName count too. A word is split only if no line can hold it.
        for word in re.split(_WORD_END, printable(" ".join(text.split()))):
            for piece in [word] if text_width(word.rstrip(), 8, weight) <= room else word:
                if text_width((lines[-1] + piece).rstrip(), 8, weight) > room:
                    lines.append("")
                lines[-1] += piece
        for line in lines:
            axes.text(left + 4, bottom + 3.5, line.strip(), size=8, weight=weight, color=INK)
            bottom += 10
    if fill:
        axes.fill([left, right, right, left], [top, top, bottom, bottom], fc=fill, ec=INK, lw=0.6)
    return bottom


def check_format(path: StrPath) -> None:
    if Path(path).suffix.lower() not in _FORMATS:
        raise C45RulesError(f"Cannot draw to {path}: end the name in {', '.join(_FORMATS)}.")


@contextmanager
def canvas(path: StrPath | None, ax: Axes | None, inches: Any, force: bool) -> Iterator[Axes]:
    """The axes to draw on, which are saved afterwards if there is a `path`."""
    if path is not None:
        check_format(path)
        check_output(path, "a picture", force=force)
    with matplotlib.rc_context(_STYLE):
        # Only a figure of pyplot's appears in a window or a notebook, but pyplot never lets it go.
        new_figure = pyplot.figure if path is None and ax is None else Figure
        axes = new_figure(figsize=inches).add_subplot() if ax is None else ax
        yield axes
        if path is not None:
            figure, suffix = axes.figure.figure, Path(path).suffix.lower()
            dpi = min(_DOTS_PER_INCH, (_MOST_DOTS / figure.get_size_inches().prod()) ** 0.5)
            metadata = {**_FORMATS[suffix], "Creator": "Drawn by c45rules"}
            with replacing(path) as draft:
                figure.savefig(draft, format=suffix[1:], dpi=dpi, metadata=metadata)
