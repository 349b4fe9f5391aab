"""The commands that need only a rule file."""

import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

import c45rules
from c45rules.cli import terminal
from c45rules.cli.flags import Force, Json, OptionalOutput, RulesFile, pairs
from c45rules.errors import Notice, suggestion

Values = Annotated[
    list[str] | None,
    typer.Argument(metavar="[INPUT=VALUE]...", help="Such as age=61. A bare age= is missing."),
]
To = Annotated[str | None, typer.Option(metavar="FORMAT", help="sql, pmml, dmn, python or json.")]
Dialect = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="For SQL: sqlite (default), duckdb or postgresql."),
]
Table = Annotated[str | None, typer.Option(metavar="NAME", help="For SQL: read this, not data.")]
Prefix = Annotated[str | None, typer.Option(metavar="TEXT", help="For SQL: the answers' prefix.")]


def show(path: RulesFile, as_json: Json = False) -> None:
    """Print rules in plain words."""
    terminal.show_rules(c45rules.load(path), as_json)


def explain(path: RulesFile, values: Values = None, as_json: Json = False) -> None:
    """Show each test on the way to one answer."""
    rules = c45rules.load(path)
    row = pairs(values, "age=61", rules.inputs_by_name)
    not_given = [name for name in rules.inputs_by_name if name not in row]
    for name in row:
        if name not in rules.inputs_by_name:
            hint = suggestion(name, not_given)
            warnings.warn(f"The rules do not use {name!r}.{hint}", Notice, stacklevel=1)
    terminal.show(c45rules.explain(rules, row), as_json)


def check(path: RulesFile, as_json: Json = False) -> None:
    """Find faults in a rule file.

    They are unreachable, redundant and contradictory rules, unused inputs and stale counts.
    The exit status is 0 with no faults, 1 with some, and 2 if the file cannot be read.
    """
    review = c45rules.check(path)
    terminal.show(review, as_json)
    if not review.passed:
        raise typer.Exit(1)


def export(
    rules: RulesFile,
    to: To = None,
    output: OptionalOutput = None,
    dialect: Dialect = None,
    table: Table = None,
    prefix: Prefix = None,
    force: Force = False,
) -> None:
    """Write rules as SQL, PMML, DMN, Python or JSON.

    Without -o, they go to standard output.
    """
    path = None if output == Path("-") else output
    text = c45rules.export_rules(
        rules, to, path, dialect=dialect, table=table, prefix=prefix, force=force
    )
    if path:
        terminal.say(f"Saved {path}.")
    elif sys.stdout.isatty():
        terminal.show(text.removesuffix("\n"))
    else:
        sys.stdout.buffer.write(text.encode())
