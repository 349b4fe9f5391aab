"""The arguments that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer
lazy import pandas as pd

from c45rules.errors import C45RulesError
from c45rules.settings.data import FREQUENCY_HELP
lazy from c45rules.data.cells.decimal_marks import with_decimal
lazy from c45rules.data.io.chunks import read_chunks

RulesFile = Annotated[Path, typer.Argument(metavar="RULES", help="A rule file.")]
Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A table's file, or - for standard input.")
]
TargetColumn = Annotated[
    str | None,
    typer.Option(
        "--target", "-t", metavar="COLUMN", help="The column to predict, unless the file names it."
    ),
]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="OUT", help="The file to write.")]
OptionalOutput = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="OUT", help="The file to write.")
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that this command did not write.")
]
CheckRanges = Annotated[
    bool, typer.Option(help="Stop if an input lies far outside its usual range, as in other units.")
]
NewPatients = Annotated[
    bool, typer.Option("--new-patients", help="None of these patients helped to shape the rules.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]
ColumnMap = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="INPUT=COLUMN", help="The column of an input. Repeatable."),
]
Frequency = Annotated[str | None, typer.Option(metavar="NAME", help=FREQUENCY_HELP)]
Sheet = Annotated[
    str | None, typer.Option("--sheet", metavar="NAME", help="The sheet of a workbook to read.")
]
DecimalMark = Annotated[
    str | None,
    typer.Option(
        "--decimal", metavar="MARK", help="The decimal mark, where the file does not show it."
    ),
]


def table_in(path: str | None, sheet: str | None, decimal: str | None) -> Any:
    """The path, to be streamed, or its rows if the user has said how they are to be read."""
    if path is None or (sheet is None and decimal is None):
        return path
    return with_decimal(pd.concat(read_chunks(path, sheet=sheet)), decimal)


def pairs(
    items: Iterable[str] | None, example: str = "T3=t3_nmol", names: Iterable[str] = ()
) -> dict[str, str]:
    """NAME=VALUE items, split at the first = unless one of `names` holds an = of its own."""
    awkward = sorted((name for name in names if "=" in name), key=len, reverse=True)
    found: dict[str, str] = {}
    for item in items or ():
        if "=" not in item:
            raise C45RulesError(f"Expected NAME=VALUE, such as {example}, not {item!r}.")
        name = next((name for name in awkward if item.startswith(f"{name}=")), item.split("=")[0])
        if name in found:
            raise C45RulesError(f"{name!r} is given twice. Keep one.")
        found[name] = item[len(name) + 1 :]
    return found
