from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from c45rules.audit.review.difference import diff
from c45rules.cli.common import CheckRanges, ColumnMap, DecimalMark, Json, Sheet, pairs, table_in
from c45rules.cli.terminal import show, working


def command(
    before: Annotated[Path, typer.Argument(metavar="A", help="The earlier rule file.")],
    after: Annotated[Path, typer.Argument(metavar="B", help="The later rule file.")],
    data: Annotated[
        str | None,
        typer.Option("--data", metavar="DATA", help="A table, to show whose answer changes."),
    ] = None,
    id_column: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column that names each row.")
    ] = None,
    max_listed: Annotated[
        int, typer.Option(metavar="N", help="The most changed rows to list.")
    ] = 50,
    columns: ColumnMap = None,
    sheet: Sheet = None,
    decimal: DecimalMark = None,
    check_ranges: CheckRanges = True,
    as_json: Json = False,
) -> None:
    """Pair up the similar rules of two files and, given data, show whose answer changes."""
    with working() if data else nullcontext():
        difference = diff(
            before,
            after,
            table_in(data, sheet, decimal),
            columns=pairs(columns),
            id_column=id_column,
            max_listed=max_listed,
            check_ranges=check_ranges,
        )
    show(difference, as_json)
