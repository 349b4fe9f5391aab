"""The commands that learn from a table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from c45rules import progress
from c45rules.cli.flags import Data, Force, Json, OptionalOutput, TargetColumn, with_settings
from c45rules.cli.terminal import say, show, show_json, show_rules, working
from c45rules.errors import C45RulesError
from c45rules.rules.file.overwrite import check_output
from c45rules.rules.text.phrases import counted_noun
from c45rules.settings.audit import ValidateSettings
from c45rules.settings.data import ReadSettings
from c45rules.settings.fields import checked
from c45rules.settings.rules import LearnSettings
from c45rules.settings.trees import PlotSettings, TreeSettings
lazy from c45rules.audit.validation import validate_table
lazy from c45rules.data.loader import load_table
lazy from c45rules.induction.learner import induce
lazy from c45rules.plots.canvas import check_format
lazy from c45rules.plots.tree import plot_tree
lazy from c45rules.trees.learners.dispatch import fit_tree
lazy from c45rules.trees.plain_data import as_plain_data

Trace = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Record each rule's source and its dropped conditions."),
]
Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Draw the tree in a .svg, .png or .pdf file.")
]


@dataclass(kw_only=True, eq=False, repr=False)
class _Settings(TreeSettings, ReadSettings, PlotSettings):
    pass


@with_settings(LearnSettings)
def learn(
    data: Data,
    settings: dict[str, Any],
    sources: list[Any],
    target: TargetColumn = None,
    output: OptionalOutput = None,
    trace: Trace = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Learn rules from a table.

    The defaults suit most tables. The settings most often changed are --ignore, --miss-cost,
    --min-sensitivity and --max-rules.
    """
    if output and trace and output.resolve() == trace.resolve():
        raise C45RulesError("--output and --trace name the same file. Give each its own.")
    for path, kind in ((output, "a rule file"), (trace, "a trace")):
        if path:
            check_output(path, kind, [data, *sources], force)

    chosen = checked(LearnSettings, settings)
    with working(compiles=True):
        table = _table(data, target, chosen)
        progress.report("Learning rules")
        rules = induce(table, chosen, trace=trace)
    if output:
        rules.save(output, force)
    show_rules(rules, as_json)
    say(f"\nSaved {output}." if output else "\nNot saved: add -o rules.yaml to keep these rules.")


@with_settings(_Settings)
def tree(
    data: Data,
    settings: dict[str, Any],
    sources: list[Any],
    target: TargetColumn = None,
    plot: Plot = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Grow a decision tree, and print or draw it."""
    if plot:
        check_format(plot)
        check_output(plot, "a picture", [data, *sources], force)

    chosen = checked(_Settings, settings)
    with working(compiles=True):
        tree = fit_tree(_table(data, target, chosen), chosen)
    if plot:
        plot_tree(tree, plot, max_leaves=chosen.max_leaves, force=force)
    if as_json:
        show_json({"algorithm": chosen.algorithm, **as_plain_data(tree)})
    else:
        leaves = "1 leaf" if tree.n_leaves == 1 else f"{tree.n_leaves:,} leaves"
        show(f"{tree}\n\n{counted_noun(tree.n_nodes, 'node')}, {leaves}, depth {tree.depth}.")
    if plot:
        say(f"Saved {plot}.")


@with_settings(ValidateSettings)
def validate(
    data: Data,
    settings: dict[str, Any],
    sources: list[Any],
    target: TargetColumn = None,
    output: OptionalOutput = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Cross-validate the whole way of learning.

    Save the result with -o, for a report.
    """
    if output:
        check_output(output, "a validation", [data, *sources], force)

    chosen = checked(ValidateSettings, settings)
    with working(compiles=True):
        validation = validate_table(_table(data, target, chosen), chosen)
    if output:
        validation.save(output, force)
    show(validation, as_json)
    if output:
        say(f"\nSaved {output}.")


def _table(data: str, target: str | None, settings: ReadSettings) -> Any:
    table = load_table(data, target, settings)
    say(f"{table.summary}\n")
    return table
