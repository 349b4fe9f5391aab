from typing import Annotated

import typer

from c45rules.cli.common import (
    CheckRanges,
    ColumnMap,
    Data,
    DecimalMark,
    Force,
    Json,
    Output,
    RulesFile,
    Sheet,
    pairs,
    table_in,
)
from c45rules.cli.terminal import say, show_rules, working
from c45rules.rules.file.overwrite import check_output
from c45rules.rules.file.reader import load
lazy from c45rules.audit.review.disclosure import release

MinCount = Annotated[int, typer.Option(metavar="N", help="The least count that may be shown.")]


def command(
    path: RulesFile,
    data: Data,
    output: Output,
    min_count: MinCount = 11,
    columns: ColumnMap = None,
    sheet: Sheet = None,
    decimal: DecimalMark = None,
    check_ranges: CheckRanges = True,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write a copy to publish, without small counts, what reveals them, or unnamed rare levels."""
    rules = load(path)
    check_output(output, "a rule file", [path, data], force)

    with working():
        rules = release(
            rules,
            table_in(data, sheet, decimal),
            min_count,
            pairs(columns, names=rules.inputs_by_name),
            check_ranges,
        )
    rules.save(output, force)
    show_rules(rules, as_json)
    say(f"\nSaved {output}. Read its notes before you publish: this does not make it anonymous.")
