from typing import Any

from c45rules.cli.common import Data, Force, Json, OptionalOutput, TargetColumn
from c45rules.cli.flags import with_settings
from c45rules.cli.terminal import say, show, working
from c45rules.rules.file.overwrite import check_output
from c45rules.settings.audit import ValidateSettings
from c45rules.settings.fields import checked
lazy from c45rules.audit.validation import validate_table
lazy from c45rules.data.loader import load_table


@with_settings(ValidateSettings)
def command(
    data: Data,
    settings: dict[str, Any],
    sources: list[Any],
    target: TargetColumn = None,
    output: OptionalOutput = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Cross-validate what learn would do with a table. Save it with -o for a report."""
    if output:
        check_output(output, "a validation", [data, *sources], force)

    chosen = checked(ValidateSettings, settings)
    with working(compiles=True):
        table = load_table(data, target, chosen)
        say(f"{table.summary}\n")
        validation = validate_table(table, chosen)
    if output:
        validation.save(output, force)
    show(validation, as_json)
    if output:
        say(f"\nSaved {output}.")
