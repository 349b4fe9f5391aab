from typing import Annotated

import typer

from c45rules.cli import common
from c45rules.cli.terminal import say, show_rules, working
from c45rules.rules.file.overwrite import check_output
from c45rules.rules.file.reader import load
lazy from c45rules.audit.review.disclosure import release

MinCount = Annotated[int, typer.Option(metavar="N", help="The least count that may be shown.")]


def command(
    path: common.RulesFile,
    data: common.Data,
    output: common.Output,
    min_count: MinCount = 11,
    columns: common.ColumnMap = None,
    sheet: common.Sheet = None,
    decimal: common.DecimalMark = None,
    check_ranges: common.CheckRanges = True,
    frequency: common.Frequency = None,
    force: common.Force = False,
    as_json: common.Json = False,
) -> None:
    """Write a copy to publish, without small counts, what reveals them, or unnamed rare levels."""
    rules = load(path)
    check_output(output, "a rule file", [path, data], force)

    with working():
        rules = release(
            rules,
            common.table_in(data, sheet, decimal),
            min_count,
            common.pairs(columns, names=rules.inputs_by_name),
            check_ranges,
            frequency,
        )
    rules.save(output, force)
    show_rules(rules, as_json)
    say(f"\nSaved {output}. Read its notes before you publish: this does not make it anonymous.")
