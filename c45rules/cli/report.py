from pathlib import Path
from typing import Annotated, Any

import typer

from c45rules.cli import common
from c45rules.cli.flags import with_settings
from c45rules.cli.terminal import say, show, working
from c45rules.rules.file.overwrite import check_output
from c45rules.settings.audit import MeasureSettings
lazy from c45rules.audit.page.builder import report

ValidationFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="What validate saved, to include in the page.")
]


@with_settings(MeasureSettings)
def command(
    rules: common.RulesFile,
    data: common.Data,
    output: common.Output,
    settings: dict[str, Any],
    sources: list[Any],
    validation: ValidationFile = None,
    columns: common.ColumnMap = None,
    sheet: common.Sheet = None,
    decimal: common.DecimalMark = None,
    new_patients: common.NewPatients = False,
    check_ranges: common.CheckRanges = True,
    force: common.Force = False,
    as_json: common.Json = False,
) -> None:
    """Write one self-contained HTML page about a rule file, to hand to a committee."""
    check_output(output, "a report", [data, *sources], force)

    with working():
        page = report(
            rules,
            common.table_in(data, sheet, decimal),
            output,
            validation=validation,
            columns=common.pairs(columns),
            new_patients=new_patients,
            check_ranges=check_ranges,
            force=force,
            **settings,
        )
    show(page, as_json)
    say(f"\nSaved {output}.")
