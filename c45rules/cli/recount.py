from c45rules.cli import common
from c45rules.cli.terminal import say, show_rules, working
from c45rules.rules.file.overwrite import check_output
from c45rules.rules.file.reader import load
lazy from c45rules.audit.review.counts import recount


def command(
    path: common.RulesFile,
    data: common.Data,
    output: common.Output,
    columns: common.ColumnMap = None,
    sheet: common.Sheet = None,
    decimal: common.DecimalMark = None,
    check_ranges: common.CheckRanges = True,
    frequency: common.Frequency = None,
    force: common.Force = False,
    as_json: common.Json = False,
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
            common.table_in(data, sheet, decimal),
            common.pairs(columns, names=rules.inputs_by_name),
            check_ranges,
            frequency,
        )
    rules.save(output, force)
    show_rules(rules, as_json)
    say(f"\nSaved {output}.")
