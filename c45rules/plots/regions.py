"""The regions into which a tree or a rule set divides the plane of two inputs."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.ndimage import distance_transform_edt

from c45rules.batch.decisions import answer
from c45rules.data import named_column, random_stream, table_from_xy
from c45rules.data.cells.reader import NO_CLASS, read_classes, read_inputs
from c45rules.errors import C45RulesError
from c45rules.outputs import StrPath
from c45rules.plots.canvas import INK, canvas, class_colour, shortened
from c45rules.rules import Input, RuleSet, Target, value_words
from c45rules.settings.data import ReadSettings
from c45rules.trees.from_sklearn import as_model, frame_for
from c45rules.trees.predictor import leaf_means
from c45rules.trees.tree import Model, Tree

STEPS = 480  # along each axis of the grid on which the model is evaluated
MOST_POINTS, MOST_LEVELS, MOST_NAMED = 5000, 60, 26
MARKERS = "os^Dv"


class _GridAxis(NamedTuple):
    """One axis. Coordinates on it are numbers, days from 1970, or the positions of levels."""

    input: Input
    points: np.ndarray
    edges: np.ndarray

    @property
    def centres(self) -> np.ndarray:
        return (self.edges[:-1] + self.edges[1:]) / 2


def plot_regions(
    model: Any,
    X: Any,
    y: Any,
    path: StrPath | None = None,
    *,
    inputs: Sequence[str] | None = None,
    at: Mapping[str, Any] | None = None,
    ax: Axes | None = None,
    force: bool = False,
) -> Figure:
    """Colour the plane of two `inputs` by a rule set's or a tree's answer, under the rows of `X`.

    Any other input that the model tests is held at its value in `at`, or else at its median or
    commonest level. The picture is saved if `path` names an SVG, PNG or PDF file.
    """
    frame = frame_for(model, X)
    source = getattr(model, "rules_", model)
    source = source if isinstance(source, RuleSet) else as_model(model, frame)
    tested = _tested_inputs(source)
    names = _two_names(inputs, tested, frame)
    untested = [name for name in names if name not in tested]
    table = table_from_xy(frame[untested], y, None, ReadSettings(keep=untested))
    declared = tested | {each.name: each.input for each in table.columns}
    across, up = (_grid_axis(declared.get(name, Input(name, "number")), frame) for name in names)
    held = _held([each for each in tested.values() if each.name not in names], at or {}, frame)
    classes, regions = _predict_grid(source, across, up, held)
    actual = read_classes(pd.DataFrame({source.target.name: np.asarray(y)}), source.target)

    with canvas(path, ax, (7.5, 5.5), force) as axes:
        if ax is None:
            axes.figure.figure.set_layout_engine("constrained")
        _draw_regions(axes, across, up, classes, regions)
        if isinstance(source, RuleSet):
            _name_regions(axes, across, up, regions, [step.id for step in source.evaluator.steps])
        _draw_points(axes, across, up, actual, source.target)
        _label_axis(axes.xaxis, across.input)
        _label_axis(axes.yaxis, up.input)
        axes.set_title(_held_words(held), size="small", loc="left")
    return axes.figure.figure


def _tested_inputs(source: RuleSet | Model) -> dict[str, Input]:
    if isinstance(source, RuleSet):
        return {name: source.inputs_by_name[name] for name in source.evaluator.readers}
    return {source.columns[at].name: source.columns[at].input for at in source.encoding.cuts}


def _two_names(
    given: Sequence[str] | None, tested: Mapping[str, Input], frame: pd.DataFrame
) -> list[str]:
    if given is None:
        given = [name for name in frame.columns if name in tested or frame.shape[1] == 2]
    if isinstance(given, str) or len(set(given)) != 2 or len(given) != 2:
        raise C45RulesError(
            "Choose two inputs to draw, with inputs=(across, up). The model tests "
            f"{shortened(', '.join(map(repr, tested)), 300) or 'none'}."
        )
    return [named_column(name, frame.columns, "inputs") for name in given]


def _levels(declared: Input) -> tuple[Any, ...]:
    return (False, True) if declared.type == "boolean" else declared.levels


def _coordinates(declared: Input, frame: pd.DataFrame) -> np.ndarray:
    return read_inputs(frame, [declared])[declared.name].values


def _grid_axis(declared: Input, frame: pd.DataFrame) -> _GridAxis:
    coordinates, n_levels = _coordinates(declared, frame), len(_levels(declared))
    if n_levels > MOST_LEVELS:
        raise C45RulesError(f"{declared.name!r} has over {MOST_LEVELS} levels: too many to draw.")
    if n_levels:
        # Points are spread across their level's band, so that they do not hide one another.
        random = np.random.default_rng(list(declared.name.encode()))
        spread = random.uniform(-0.3, 0.3, len(coordinates))
        edges = np.linspace(-0.5, n_levels - 0.5, STEPS // n_levels * n_levels + 1)
        return _GridAxis(declared, coordinates + spread, edges)
    known = coordinates[np.isfinite(coordinates)]
    if not len(known):
        raise C45RulesError(f"{declared.name!r} has no values to draw.")
    margin = np.ptp(known) / 20 or 1
    edges = np.linspace(known.min() - margin, known.max() + margin, STEPS)
    return _GridAxis(declared, coordinates, edges)


def _values(declared: Input, coordinates: np.ndarray) -> np.ndarray:
    """What coordinates on an axis stand for, as a table would hold it."""
    if declared.type == "number":
        return coordinates
    whole = np.round(coordinates).astype(np.int64)
    if declared.type == "date":
        return whole.astype("datetime64[D]")
    return np.array(_levels(declared), object)[whole]


def _held(others: list[Input], at: Mapping[str, Any], frame: pd.DataFrame) -> dict[str, Any]:
    given = {named_column(name, frame.columns, "at"): value for name, value in at.items()}
    return {
        each.name: given[each.name] if each.name in given else _typical(each, frame)
        for each in others
    }


def _typical(declared: Input, frame: pd.DataFrame) -> Any:
    coordinates = pd.Series(_coordinates(declared, frame)).dropna()
    if coordinates.empty:
        return None
    is_unordered = _levels(declared) and not declared.ordered
    typical = coordinates.mode()[0] if is_unordered else coordinates.quantile(interpolation="lower")
    return _values(declared, np.array([typical])).tolist()[0]


def _predict_grid(
    source: RuleSet | Model, across: _GridAxis, up: _GridAxis, held: Mapping[str, Any]
) -> tuple[np.ndarray, np.ndarray]:
    """The class of each cell of the grid, and its rule or leaf. An ensemble has only classes."""
    x, y = np.meshgrid(across.centres, up.centres)
    axes = (across.input, x.ravel()), (up.input, y.ravel())
    grid = pd.DataFrame({each.name: _values(each, at) for each, at in axes} | dict(held))
    if isinstance(source, RuleSet):
        answers = answer(source, grid)
        classes, regions = answers.label, np.where(answers.undetermined, -1, answers.rule)
    else:
        classes = regions = source.class_indices(grid)
    if isinstance(source, Tree):
        # Given proportions of its own, each leaf can be known by them.
        marks = np.column_stack([np.arange(source.n_nodes), np.ones(source.n_nodes)])
        regions = leaf_means(source.nodes, source.encoding.codes(grid), marks)[:, 0]
    return classes.reshape(x.shape), regions.reshape(x.shape)


def _draw_regions(
    axes: Axes, across: _GridAxis, up: _GridAxis, classes: np.ndarray, regions: np.ndarray
) -> None:
    tints = np.array([*(class_colour(at, 0.2) for at in range(classes.max() + 1)), (1, 1, 1)])
    x, y = across.edges, up.edges
    extent = (x[0], x[-1], y[0], y[-1])
    axes.imshow(tints[classes], origin="lower", extent=extent, aspect="auto", interpolation="none")
    borders = [[(x[at], y[start]), (x[at], y[stop])] for at, start, stop in _borders(regions.T)]
    borders += [[(x[start], y[at]), (x[stop], y[at])] for at, start, stop in _borders(regions)]
    axes.add_collection(LineCollection(borders, colors=INK, linewidths=0.7))
    axes.set(xlim=extent[:2], ylim=extent[2:])


def _borders(regions: np.ndarray) -> np.ndarray:
    """Each run of cells that differ from those in the row before: the row, its start and stop."""
    differs = np.pad(regions[1:] != regions[:-1], ((1, 0), (1, 1)))
    rows, ends = np.nonzero(np.diff(differs, axis=1))
    return np.column_stack([rows[::2], ends[::2], ends[1::2]])


def _name_regions(
    axes: Axes, across: _GridAxis, up: _GridAxis, regions: np.ndarray, ids: Sequence[str]
) -> None:
    """Write the ids of the rules with the largest regions, each far from its borders."""
    for region in pd.Series(regions.ravel()).value_counts().index[:MOST_NAMED]:
        depth = distance_transform_edt(np.pad(regions == region, 1))[1:-1, 1:-1]
        deepest = np.argwhere(depth == depth.max())
        row, column = deepest[len(deepest) // 2]
        words = "undetermined" if region < 0 else shortened(value_words(ids[region]), 20)
        frame = {"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 1.5}
        x, y = across.centres[column], up.centres[row]
        axes.text(x, y, words, ha="center", va="center", color=INK, bbox=frame, zorder=4)


def _draw_points(
    axes: Axes, across: _GridAxis, up: _GridAxis, actual: np.ndarray, target: Target
) -> None:
    rows = np.flatnonzero((actual != NO_CLASS) & np.isfinite(across.points + up.points))
    drawn = random_stream(0).permutation(rows)[:MOST_POINTS]
    size = np.clip(12_000 / max(len(drawn), 1), 6, 30)
    handles = []
    for at in range(len(target.classes)):
        own = drawn[actual[drawn] == at]
        # Markers can be seen through, so that a later class does not hide an earlier one.
        colour, marker = class_colour(at), MARKERS[at % len(MARKERS)]
        style: dict[str, Any] = {"facecolor": (*colour, 0.35), "edgecolor": colour}
        style |= {"marker": marker, "linewidth": size / 30, "zorder": 3}
        handles.append(axes.scatter(across.points[own], up.points[own], size, **style))
    title = shortened(value_words(target.name), 24)
    title += f"\n{len(drawn):,} of {len(actual):,} rows" if len(drawn) < len(actual) else ""
    names = [shortened(value_words(label), 24) for label in target.classes[:MOST_NAMED]]
    axes.legend(
        handles[:MOST_NAMED],
        names,
        title=title,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize="small" if len(names) > 15 else None,
        markerscale=(30 / size) ** 0.5,
    )


def _label_axis(axis: Axis, declared: Input) -> None:
    unit = f" ({value_words(declared.unit)})" if declared.unit else ""
    axis.set_label_text(shortened(value_words(declared.name) + unit, 60), parse_math=False)
    if declared.type == "date":
        axis.axis_date()
    elif levels := _levels(declared):
        words = [shortened(value_words(level), 24) for level in levels]
        axis.set_ticks(range(len(levels)), words, parse_math=False)
    if isinstance(axis, XAxis) and (declared.type == "date" or len(str(_levels(declared))) > 70):
        axis.set_tick_params(labelrotation=90)


def _held_words(held: Mapping[str, Any]) -> str:
    words = ", ".join(
        f"{value_words(name)} is {'missing' if value is None else value_words(value)}"
        for name, value in held.items()
    )
    return textwrap.fill(f"Where {words}", 90, max_lines=3, placeholder=" …") if held else ""
