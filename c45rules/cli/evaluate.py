from typing import Any

from c45rules.cli.common import (
    CheckRanges,
    ColumnMap,
    Data,
    DecimalMark,
    Json,
    NewPatients,
    RulesFile,
    Sheet,
    pairs,
    table_in,
)
from c45rules.cli.flags import with_settings
from c45rules.cli.terminal import show, working
from c45rules.settings.audit import MeasureSettings
lazy from c45rules.audit.evaluation import evaluate


@with_settings(MeasureSettings)
def command(
    rules: RulesFile,
    data: Data,
    settings: dict[str, Any],
    columns: ColumnMap = None,
    sheet: Sheet = None,
    decimal: DecimalMark = None,
    new_patients: NewPatients = False,
    check_ranges: CheckRanges = True,
    as_json: Json = False,
) -> None:
    """Measure a rule file on a labelled table: overall, by rule and by subgroup."""
    with working():
        evaluation = evaluate(
            rules,
            table_in(data, sheet, decimal),
            columns=pairs(columns),
            new_patients=new_patients,
            check_ranges=check_ranges,
            **settings,
        )
    show(evaluation, as_json)
