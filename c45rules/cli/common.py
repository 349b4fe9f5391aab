"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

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
Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]
