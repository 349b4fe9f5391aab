import typer

from c45rules.audit.review.checks import check
from c45rules.cli.common import Json, RulesFile
from c45rules.cli.terminal import show


def command(path: RulesFile, as_json: Json = False) -> None:
    """Find unreachable, redundant and contradictory rules, unused inputs and stale counts.

    The exit status is 0 with no faults, 1 with some, and 2 if the file cannot be read.
    """
    review = check(path)
    show(review, as_json)
    if not review.passed:
        raise typer.Exit(1)
