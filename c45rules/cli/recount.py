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
lazy from c45rules.audit.review.counts import recount


def command(
    path: RulesFile,
    data: Data,
    output: Output,
    columns: ColumnMap = None,
    sheet: Sheet = None,
    decimal: DecimalMark = None,
    check_ranges: CheckRanges = True,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Count the cases of each rule again, after an edit. Ids, notes and comments are kept."""
    rules = load(path)
    # Recounting in place keeps all of the file but its counts, so --force allows it.
    check_output(
        output, "a rule file", [data, None if force else path], force, keeping=rules.comments
    )

    with working():
        rules = recount(
            rules,
            table_in(data, sheet, decimal),
            pairs(columns, names=rules.inputs_by_name),
            check_ranges,
        )
    rules.save(output, force)
    show_rules(rules, as_json)
    say(f"\nSaved {output}.")
