"""The commands that learn from a table."""

from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from c45rules import progress
from c45rules.cli.flags import Data, Force, OptionalOutput, Settings, TargetColumn, with_settings
from c45rules.cli.terminal import say
from c45rules.rules.text.phrases import counted_noun
from c45rules.settings import LearnSettings, ReadSettings, ValidateSettings, checked
from c45rules.settings.trees import PlotSettings, TreeSettings
lazy from c45rules.audit.validation import validate_table
lazy from c45rules.data.loader import load_table
lazy from c45rules.induction.learner import induce
lazy from c45rules.plots.canvas import check_format
lazy from c45rules.plots.tree import plot_tree
lazy from c45rules.trees.learners.dispatch import fit_tree
lazy from c45rules.trees.tree import as_plain_data

Trace = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Record each rule's source and its dropped conditions."),
]
Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Draw the tree in a .svg, .png or .pdf file.")
]


class _Settings(TreeSettings, ReadSettings, PlotSettings):
    pass


class _Grown(NamedTuple):
    tree: Any
    algorithm: str

    def to_dict(self) -> dict[str, Any]:
        return {"algorithm": self.algorithm, **as_plain_data(self.tree)}

    def __str__(self) -> str:
        tree = self.tree
        leaves = "1 leaf" if tree.n_leaves == 1 else f"{tree.n_leaves:,} leaves"
        return f"{tree}\n\n{counted_noun(tree.n_nodes, 'node')}, {leaves}, depth {tree.depth}."


@with_settings(LearnSettings, output="a rule file", trace="a trace")
def learn(
    data: Data,
    settings: Settings,
    target: TargetColumn = None,
    output: OptionalOutput = None,
    trace: Trace = None,
    force: Force = False,
) -> Any:
    """Learn rules from a table.

    The defaults suit most tables. The settings most often changed are --ignore and --max-rules,
    --min-sensitivity sick=0.9 for a screen, and --risk-bands low=0.1,high=1 for bands of risk.
    """
    chosen = checked(LearnSettings, settings)
    table = _table(data, target, chosen)
    progress.report("Learning rules")
    return induce(table, chosen, trace=trace)


@with_settings(_Settings, plot="a picture")
def tree(
    data: Data,
    settings: Settings,
    target: TargetColumn = None,
    plot: Plot = None,
    force: Force = False,
) -> Any:
    """Grow a decision tree, and print or draw it."""
    if plot:
        check_format(plot)
    chosen = checked(_Settings, settings)
    tree = fit_tree(_table(data, target, chosen), chosen)
    if plot:
        plot_tree(tree, plot, max_leaves=chosen.max_leaves, force=force)
    return _Grown(tree, chosen.algorithm)


@with_settings(ValidateSettings, output="a validation")
def validate(
    data: Data,
    settings: Settings,
    target: TargetColumn = None,
    output: OptionalOutput = None,
    force: Force = False,
) -> Any:
    """Cross-validate the whole way of learning.

    Save the result with -o, for a report.
    """
    chosen = checked(ValidateSettings, settings)
    return validate_table(_table(data, target, chosen), chosen)


def _table(data: str, target: str | None, settings: ReadSettings) -> Any:
    table = load_table(data, target, settings)
    say(f"{table.summary}\n")
    return table
