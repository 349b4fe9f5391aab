"""A tree as a diagram. It runs from left to right, so that every leaf has a line to itself."""

import heapq
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from c45rules.errors import C45RulesError
from c45rules.outputs import StrPath
from c45rules.plots.canvas import INK, canvas, class_colour, shortened, text_width
from c45rules.rules.model import Condition, Input
from c45rules.rules.text.phrases import predicate_words, value_words
from c45rules.settings import PlotSettings, checked
from c45rules.trees.from_sklearn import as_model
from c45rules.trees.nodes import LEAF, parents
from c45rules.trees.prune.cost_complexity import sum_upwards
from c45rules.trees.tree import Tree

MOST_DEPTH = 20
# Lengths are in points.
FONT_SIZE, PADDING, GAP, LINE_HEIGHT = 10, 4, 10, 32
POINTS_PER_INCH = 72


@dataclass
class _Box:
    """A test, a leaf, or a stand-in for what is not drawn. `branch` labels the line to it."""

    text: str
    branch: str = ""
    style: dict[str, Any] = field(default_factory=dict)
    weight: float = 0
    children: list[_Box] = field(default_factory=list)
    left: float = 0
    middle: float = 0

    @property
    def right(self) -> float:
        return self.left + text_width(self.text, FONT_SIZE) + 2 * PADDING

    def all(self) -> Iterator[_Box]:
        yield self
        for child in self.children:
            yield from child.all()


def plot_tree(
    model: Any,
    path: StrPath | None = None,
    *,
    max_leaves: int = PlotSettings.max_leaves,
    ax: Axes | None = None,
    force: bool = False,
) -> Figure:
    """Draw a fitted tree, ours or scikit-learn's, and save it if `path` names an SVG, PNG or PDF.

    A tree of over `max_leaves` has its lightest subtrees folded away. The figure is as large as
    the text needs; on axes that are given as `ax`, the text shrinks to fit.
    """
    tree = as_model(model)
    if not isinstance(tree, Tree):
        raise C45RulesError("An ensemble has no one diagram. Draw one of its trees: trees_[0].")
    checked(PlotSettings, {"max_leaves": max_leaves})
    root = _boxes(tree, max_leaves)
    height = _place(root, GAP, GAP) + GAP
    width = max(box.right for box in root.all()) + GAP
    with canvas(path, ax, (width / POINTS_PER_INCH, height / POINTS_PER_INCH), force) as axes:
        if ax is None:
            axes.set_position((0, 0, 1, 1))
        axes.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
        axes.set_axis_off()
        axes.apply_aspect()
        _draw(root, axes, axes.bbox.width * POINTS_PER_INCH / axes.figure.dpi / width)
    return axes.figure.figure


def _boxes(tree: Tree, max_leaves: int) -> _Box:
    """The tests are opened heaviest first, until `max_leaves` lines are used."""
    weights = tree.nodes.class_weights.sum(axis=1)
    n_leaves = sum_upwards(parents(tree.nodes), 1.0 * (tree.nodes.column == LEAF)).astype(int)
    root, lines_left = _closed_box(tree, 0, n_leaves[0]), max_leaves - 1
    waiting = [(0.0, 0, 0, root)]
    while waiting and lines_left:
        _, node, depth, box = heapq.heappop(waiting)
        if tree.nodes.column[node] == LEAF or depth == MOST_DEPTH:
            continue
        children, declared = tree.children(node), tree.columns[tree.nodes.column[node]].input
        box.text, box.style = shortened(value_words(declared.name), 40), {}
        if not np.isnan(p_value := tree.nodes.p_value[node]):
            box.text += f"\np = {p_value:.2g}"
        # One test with a great many branches must leave lines for the tests below it.
        n_lines = len(children) if len(children) <= lines_left + 1 else max(lines_left // 2, 2)
        n_hidden = len(children) - n_lines + 1 if n_lines < len(children) else 0
        shown = np.sort(np.argsort(-weights[children], kind="stable")[: len(children) - n_hidden])
        conditions = tree.conditions(node)
        for branch in shown:
            child = children[branch]
            box.children.append(_closed_box(tree, child, n_leaves[child]))
            box.children[-1].branch = _branch_words(conditions[branch], declared)
            heapq.heappush(waiting, (-weights[child], child, depth + 1, box.children[-1]))
        if n_hidden:
            box.children.append(_Box(f"{n_hidden:,} more branches", style={"linestyle": "--"}))
        lines_left -= n_lines - 1
    return root


def _closed_box(tree: Tree, node: int, n_leaves: int) -> _Box:
    weights, label = tree.nodes.class_weights[node], tree.nodes.label[node]
    share = weights[label] / weights.sum() if weights.any() else 0
    fill = class_colour(label, 0.4 * share**2)
    style: dict[str, Any] = {"facecolor": fill, "edgecolor": class_colour(label)}
    text = shortened(tree.leaf_words(node), 70)
    if n_leaves > 1:
        text, style = f"{n_leaves:,} leaves folded: {text}", style | {"linestyle": "--"}
    return _Box(text, style=style, weight=weights.sum())


def _branch_words(condition: Condition, declared: Input) -> str:
    """scikit-learn's 2.45 is 2.4500001668930054 in full, which nobody wants to read."""
    if isinstance(condition.value, float) and len(repr(condition.value)) > 16:
        condition = replace(condition, value=float(f"{condition.value:.6g}"))
    return textwrap.fill(predicate_words(condition, declared), 32, max_lines=2, placeholder=" …")


def _place(box: _Box, left: float, top: float) -> float:
    """Lay out a box and its descendants, and give the height at which they end."""
    box.left = left
    if not box.children:
        box.middle = top + LINE_HEIGHT * 0.6
        return top + LINE_HEIGHT
    widest = max(text_width(child.branch, FONT_SIZE) for child in box.children)
    next_left = box.right + widest + 2.2 * GAP
    for child in box.children:
        top = _place(child, next_left, top + FONT_SIZE * child.branch.count("\n"))
    box.middle = (box.children[0].middle + box.children[-1].middle) / 2
    return top


def _draw(root: _Box, axes: Axes, scale: float) -> None:
    """`scale` is the size on paper of one point of the layout. Heavier branches are thicker."""
    font: dict[str, Any] = {"size": FONT_SIZE * scale, "color": INK}
    frame = {"boxstyle": f"round,pad={PADDING / FONT_SIZE}", "linewidth": scale}
    frame |= {"facecolor": "white", "edgecolor": INK}
    lines, thicknesses = [], []
    for box in root.all():
        start, bend = box.right, box.right + 0.8 * GAP
        axes.text(
            box.left + PADDING, box.middle, box.text, va="center", bbox=frame | box.style, **font
        )
        for child in box.children:
            axes.text(bend + 0.6 * GAP, child.middle - 3, child.branch, va="bottom", **font)
            ends = (start - PADDING, box.middle), (child.left + PADDING, child.middle)
            lines.append([ends[0], (bend, box.middle), (bend, child.middle), ends[1]])
            thicknesses.append((0.6 + 3.5 * child.weight / root.weight) * scale)
    axes.add_collection(LineCollection(lines, linewidths=thicknesses, colors="#9aa3ad"))
