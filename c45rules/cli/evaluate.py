from typing import Any

from c45rules.cli import common
from c45rules.cli.flags import with_settings
from c45rules.cli.terminal import show, working
from c45rules.settings.audit import MeasureSettings
lazy from c45rules.audit.evaluation import evaluate


@with_settings(MeasureSettings)
def command(
    rules: common.RulesFile,
    data: common.Data,
    settings: dict[str, Any],
    columns: common.ColumnMap = None,
    sheet: common.Sheet = None,
    decimal: common.DecimalMark = None,
    new_patients: common.NewPatients = False,
    check_ranges: common.CheckRanges = True,
    as_json: common.Json = False,
) -> None:
    """Measure a rule file on a labelled table: overall, by rule and by subgroup."""
    with working():
        evaluation = evaluate(
            rules,
            common.table_in(data, sheet, decimal),
            columns=common.pairs(columns),
            new_patients=new_patients,
            check_ranges=check_ranges,
            **settings,
        )
    show(evaluation, as_json)
