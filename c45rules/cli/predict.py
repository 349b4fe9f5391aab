import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from c45rules.cli import common
from c45rules.cli.terminal import say, show, working
from c45rules.errors import C45RulesError
from c45rules.rules.file.overwrite import check_output
from c45rules.rules.file.reader import load
lazy from c45rules.batch.predictions import Outcome, predictions
lazy from c45rules.data.io.writers import format_of, output_file, write_tables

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


class _Screen:
    """Standard output when it is a terminal, which must not obey what a table holds."""

    def write(self, lines: bytes) -> None:
        if lines:
            show(lines.decode().removesuffix("\n"))


def command(
    rules_file: common.RulesFile,
    data: common.Data,
    output: common.OptionalOutput = None,
    carry: Carry = None,
    carry_all: CarryAll = False,
    column_map: common.ColumnMap = None,
    format: Format = None,
    sheet: common.Sheet = None,
    decimal: common.DecimalMark = None,
    check_ranges: common.CheckRanges = True,
    force: common.Force = False,
) -> None:
    """Decide every row of a table, in order. Without -o, the answers go to standard output."""
    path = None if output == Path("-") else output
    if path:
        check_output(path, "a table of answers", [rules_file, data], force)
    rules = load(rules_file)
    columns = common.pairs(column_map, names=rules.inputs_by_name)

    format = format_of(path, format)
    on_screen = path is None and sys.stdout.isatty()
    if on_screen and format == "parquet":
        raise C45RulesError("Parquet cannot be shown in a terminal. Add -o answers.parquet.")
    stdout: Any = _Screen() if on_screen else sys.stdout.buffer
    outcome = Outcome()
    carried = None if carry_all else carry or []
    tables = predictions(
        rules,
        data,
        outcome,
        carry=carried,
        columns=columns,
        sheet=sheet,
        decimal=decimal,
        check_ranges=check_ranges,
    )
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
