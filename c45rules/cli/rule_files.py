"""The commands that need only a rule file."""

import sys
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

import c45rules
from c45rules.cli import flags, terminal
from c45rules.cli.flags import Force, Json, OptionalOutput, RulesFile, Settings
from c45rules.errors import C45RulesError, Notice, suggestion
from c45rules.rules.site import at_site
from c45rules.settings.audit import ApplySettings

Values = Annotated[
    list[str] | None,
    typer.Argument(metavar="[INPUT=VALUE]...", help="Such as age=61. A bare age= is missing."),
]
RowData = Annotated[str | None, typer.Option("--data", metavar="DATA", help="The table of --row.")]
RowNumber = Annotated[int | None, typer.Option(metavar="N", help="A row of data, counting from 1.")]
Map = Annotated[list[str] | None, typer.Option(metavar="FILE", help="A site's mapping file.")]
To = Annotated[str | None, typer.Option(metavar="NAME", help="sql, cql, pmml, dmn, python, json.")]
_DIALECTS = "sqlite (default), duckdb, postgresql, sqlserver, oracle, bigquery, snowflake, spark"
Dialect = Annotated[str | None, typer.Option(metavar="NAME", help=f"For SQL: {_DIALECTS}, mysql.")]
Typed = Annotated[bool, typer.Option("--typed", help="For SQL: plainer, for typed columns only.")]
WithHash = Annotated[bool, typer.Option("--with-hash", help="For SQL: add logic_sha256 to rows.")]
Table = Annotated[str | None, typer.Option(metavar="NAME", help="For SQL: the table to read.")]
Prefix = Annotated[str | None, typer.Option(metavar="TEXT", help="For SQL: the answers' prefix.")]


def show(path: RulesFile, map: Map = None, as_json: Json = False) -> None:
    """Print rules in plain words, and with --map in a site's names, units and codes."""
    rules = at_site(c45rules.load(path), flags.site_mapping(map, path), rename=True, digits=6)
    terminal.show(rules, as_json)


@flags.with_settings(ApplySettings)
def explain(
    rules: RulesFile,
    settings: Settings,
    values: Values = None,
    data: RowData = None,
    row: RowNumber = None,
) -> Any:
    """Give one answer, the reason for it, and what to collect.

    Type the values, or take them from a table with --data and --row.
    """
    if row is not None and data is None and values and "=" not in values[0]:  # as predict takes it
        data, *values = values
    ruleset = at_site(c45rules.load(rules), settings.pop("columns", None), rename=data is None)
    if row is not None and values:
        raise C45RulesError("--row takes every value from the table. Type none with it.")
    typed = flags.pairs(values, "age=61", ruleset.inputs_by_name)
    not_given = [name for name in ruleset.inputs_by_name if name not in typed]
    for name in typed:
        if name not in ruleset.inputs_by_name:
            hint = suggestion(name, not_given)
            warnings.warn(f"The rules do not use {name!r}.{hint}", Notice, stacklevel=1)
    return c45rules.explain(ruleset, typed if row is None else row, data, **settings)


def check(path: RulesFile, as_json: Json = False) -> None:
    """Find faults in a rule file.

    They are rules that cannot or need not decide, failed examples, one answer and stale counts.
    The exit status is 0 with no faults, 1 with some, and 2 if the file cannot be read.
    """
    review = c45rules.check(path)
    terminal.show(review, as_json)
    if not review.passed:
        raise typer.Exit(1)


def examples(rules: RulesFile, output: flags.Output, force: Force = False) -> None:
    """Propose example patients, as a table or in a copy of the rule file (.yaml)."""
    c45rules.examples(rules, output, force=force)
    terminal.say(f"Saved {output}.")


def card(rules: RulesFile, output: flags.Output, force: Force = False) -> None:
    """Draw the rules as a one-page flow chart, in PDF, SVG or PNG."""
    c45rules.card(rules, output, force=force)
    terminal.say(f"Saved {output}.")


def export(
    rules: RulesFile,
    to: To = None,
    output: OptionalOutput = None,
    dialect: Dialect = None,
    table: Table = None,
    prefix: Prefix = None,
    typed: Typed = False,
    with_hash: WithHash = False,
    map: Map = None,
    force: Force = False,
) -> None:
    """Write rules as SQL, CQL, PMML, DMN, Python or JSON.

    Without -o, they go to standard output.
    """
    path = None if output == Path("-") else output
    how: Any = {"dialect": dialect, "table": table, "prefix": prefix, "force": force}
    how |= {"typed": typed, "with_hash": with_hash}
    text = c45rules.export_rules(rules, to, path, columns=flags.site_mapping(map, rules), **how)
    if path:
        terminal.say(f"Saved {path}.")
    elif sys.stdout.isatty():
        terminal.show(text.removesuffix("\n"))
    else:
        sys.stdout.buffer.write(text.encode())
