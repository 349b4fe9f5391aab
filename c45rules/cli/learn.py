from pathlib import Path
from typing import Annotated, Any

import typer

from c45rules import progress
from c45rules.cli.common import Data, Force, Json, OptionalOutput, TargetColumn
from c45rules.cli.flags import with_settings
from c45rules.cli.terminal import say, show_rules, working
from c45rules.errors import C45RulesError
from c45rules.rules.file.overwrite import check_output
from c45rules.settings.fields import checked
from c45rules.settings.rules import LearnSettings
lazy from c45rules.data.loader import load_table
lazy from c45rules.induction.learner import induce

Trace = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Record each rule's source and its dropped conditions."),
]


@with_settings(LearnSettings)
def command(
    data: Data,
    settings: dict[str, Any],
    sources: list[Any],
    target: TargetColumn = None,
    output: OptionalOutput = None,
    trace: Trace = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Learn an ordered list of rules from a table, print it, and save it with -o.

    The defaults suit most tables. The settings most often changed are --ignore, --miss-cost,
    --min-sensitivity and --max-rules.
    """
    if output and trace and output.resolve() == trace.resolve():
        raise C45RulesError("--output and --trace name the same file. Give each its own.")
    for path, kind in ((output, "a rule file"), (trace, "a trace")):
        if path:
            check_output(path, kind, [data, *sources], force)

    chosen = checked(LearnSettings, settings)
    with working(compiles=True):
        table = load_table(data, target, chosen)
        say(f"{table.summary}\n")
        progress.report("Learning rules")
        rules = induce(table, chosen, trace=trace)
    if output:
        rules.save(output, force)
    show_rules(rules, as_json)
    say(f"\nSaved {output}." if output else "\nNot saved: add -o rules.yaml to keep these rules.")
