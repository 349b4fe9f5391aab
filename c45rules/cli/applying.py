"""The commands that run finished rules over a table."""

import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any

import typer

import c45rules
from c45rules.cli import flags
from c45rules.cli.flags import Data, Force, OptionalOutput, Output, RulesFile, Settings
from c45rules.cli.terminal import say, show, working
from c45rules.errors import C45RulesError
from c45rules.rules.file.overwrite import check_output
from c45rules.settings import audit
lazy from c45rules.batch.predictions import Outcome, predictions
lazy from c45rules.data.io.writers import format_of, output_file, write_tables

Earlier = Annotated[Path, typer.Argument(metavar="A", help="The earlier rule file.")]
Later = Annotated[Path, typer.Argument(metavar="B", help="The later rule file.")]
ValidationFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="What validate saved, to include in the page.")
]
OptionalData = Annotated[
    str | None, typer.Option("--data", metavar="DATA", help="Show whose answer changes.")
]
Carry = Annotated[
    list[str] | None,
    typer.Option("--carry", metavar="NAME,...", help="Columns to copy beside the answers."),
]
CarryAll = Annotated[bool, typer.Option("--carry-all", help="Copy every column.")]
Format = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="FORMAT", help="csv, tsv, jsonl or parquet, if OUT's name does not say."
    ),
]
_NOT_ANONYMOUS = "Read its notes before you publish: this does not make it anonymous."


def _to_screen(lines: bytes) -> None:
    """Write to a terminal, which must not obey what a table holds."""
    if lines:
        show(lines.decode().removesuffix("\n"))


@flags.with_settings(audit.PredictSettings)
def predict(
    rules: RulesFile,
    data: Data,
    settings: Settings,
    sources: list[Any],
    output: OptionalOutput = None,
    carry: Carry = None,
    carry_all: CarryAll = False,
    format: Format = None,
    force: Force = False,
) -> None:
    """Decide every row of a table.

    Without -o, the answers go to standard output.
    """
    path = None if output == Path("-") else output
    if path:
        check_output(path, "a table of answers", [rules, *sources], force)
    ruleset = c45rules.load(rules)

    format = format_of(path, format)
    on_screen = path is None and sys.stdout.isatty()
    if on_screen and format == "parquet":
        raise C45RulesError("Parquet cannot be shown in a terminal. Add -o answers.parquet.")
    stdout: Any = SimpleNamespace(write=_to_screen) if on_screen else sys.stdout.buffer
    outcome = Outcome()
    carried = None if carry_all else carry or []
    tables = predictions(ruleset, data, outcome, carried, audit.PredictSettings(**settings))
    # A progress bar would be drawn over rows on the screen.
    with (
        nullcontext() if on_screen else working(),
        output_file(path) if path else nullcontext(stdout) as file,
    ):
        write_tables(tables, file, format)
    sys.stdout.flush()
    say(outcome)
    if path:
        say(f"Saved {path}.")


@flags.with_settings(audit.EvaluateSettings)
def evaluate(rules: RulesFile, data: Data, settings: Settings) -> Any:
    """Measure rules on labelled data: overall, by rule and by subgroup."""
    return c45rules.evaluate(rules, data, **settings)


@flags.with_settings(audit.MonitorSettings)
def monitor(rules: RulesFile, data: Data, settings: Settings) -> Any:
    """Say whether rows have drifted from those counted, and exit with 1 if so."""
    return c45rules.monitor(rules, data, **settings)


@flags.with_settings(audit.EvaluateSettings, output="a report")
def report(
    rules: RulesFile,
    data: Data,
    output: Output,
    settings: Settings,
    validation: ValidationFile = None,
    force: Force = False,
) -> Any:
    """Write one self-contained HTML page for a committee."""
    return c45rules.report(rules, data, output, validation=validation, force=force, **settings)


@flags.with_settings(audit.RecountSettings, output="a rule file")
def recount(
    rules: RulesFile,
    data: Data,
    output: Output,
    settings: Settings,
    sources: list[Any],
    force: Force = False,
) -> Any:
    """Refresh the counts after an edit. Ids, notes and comments are kept."""
    edited = c45rules.load(rules)
    # Recounting in place keeps all of the file but its counts, so --force allows it.
    check_output(
        output, "a rule file", [None if force else rules, *sources], force, edited.comments
    )
    return c45rules.recount(edited, data, **settings)


@flags.with_settings(audit.ReleaseSettings, _NOT_ANONYMOUS, output="a rule file")
def release(
    rules: RulesFile, data: Data, output: Output, settings: Settings, force: Force = False
) -> Any:
    """Write a copy to publish, without small counts and rare levels."""
    return c45rules.release(rules, data, **settings)


@flags.with_settings(audit.DiffSettings)
def diff(rules: Earlier, after: Later, settings: Settings, data: OptionalData = None) -> Any:
    """Compare two rule files and, given data, their answers."""
    return c45rules.diff(rules, after, data, **settings)
