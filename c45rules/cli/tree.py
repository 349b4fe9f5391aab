from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from c45rules.cli.common import Data, Force, Json, TargetColumn
from c45rules.cli.flags import with_settings
from c45rules.cli.terminal import say, show, show_json, working
from c45rules.rules.file.overwrite import check_output
from c45rules.rules.text.phrases import counted_noun
from c45rules.settings.data import ReadSettings
from c45rules.settings.fields import checked
from c45rules.settings.plots import PlotSettings
from c45rules.settings.trees import TreeSettings
lazy from c45rules.data.loader import load_table
lazy from c45rules.plots.canvas import check_format
lazy from c45rules.plots.tree import plot_tree
lazy from c45rules.trees.learners.dispatch import fit_tree
lazy from c45rules.trees.plain_data import as_plain_data

Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Draw the tree in a .svg, .png or .pdf file.")
]


@dataclass(kw_only=True, eq=False, repr=False)
class _Settings(TreeSettings, ReadSettings, PlotSettings):
    pass


@with_settings(_Settings)
def command(
    data: Data,
    settings: dict[str, Any],
    sources: list[Any],
    target: TargetColumn = None,
    plot: Plot = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Grow one decision tree from a table, and print it."""
    if plot:
        check_format(plot)
        check_output(plot, "a picture", [data, *sources], force)

    chosen = checked(_Settings, settings)
    with working(compiles=True):
        table = load_table(data, target, chosen)
        say(f"{table.summary}\n")
        tree = fit_tree(table, chosen)
    if plot:
        plot_tree(tree, plot, max_leaves=chosen.max_leaves, force=force)
    if as_json:
        show_json({"algorithm": chosen.algorithm, **as_plain_data(tree)})
    else:
        leaves = "1 leaf" if tree.n_leaves == 1 else f"{tree.n_leaves:,} leaves"
        show(f"{tree}\n\n{counted_noun(tree.n_nodes, 'node')}, {leaves}, depth {tree.depth}.")
    if plot:
        say(f"Saved {plot}.")
