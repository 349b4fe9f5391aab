import sys
from pathlib import Path
from typing import Annotated

import typer

from c45rules.cli.common import Force, OptionalOutput, RulesFile
from c45rules.cli.terminal import say, show
from c45rules.export.writers import export_rules

To = Annotated[
    str | None,
    typer.Option(
        "--to", metavar="FORMAT", help="sql, pmml, dmn, python or json, if OUT's name does not say."
    ),
]
Dialect = Annotated[
    str | None,
    typer.Option(
        "--dialect", metavar="NAME", help="For SQL: sqlite (default), duckdb or postgresql."
    ),
]
Table = Annotated[
    str | None,
    typer.Option("--table", metavar="NAME", help="For SQL: the table to read (default: data)."),
]
Prefix = Annotated[
    str | None,
    typer.Option(
        "--prefix", metavar="TEXT", help="For SQL: put before label, best_guess and rule."
    ),
]


def command(
    rules_file: RulesFile,
    to: To = None,
    output: OptionalOutput = None,
    dialect: Dialect = None,
    table: Table = None,
    prefix: Prefix = None,
    force: Force = False,
) -> None:
    """Write rules as SQL, PMML, DMN, Python or JSON. Without -o, they go to standard output."""
    path = None if output == Path("-") else output
    text = export_rules(
        rules_file, to, path, dialect=dialect, table=table, prefix=prefix, force=force
    )
    if path:
        say(f"Saved {path}.")
    elif sys.stdout.isatty():
        show(text.removesuffix("\n"))
    else:
        sys.stdout.buffer.write(text.encode())
