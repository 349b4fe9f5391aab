import warnings
from typing import Annotated

import typer

from c45rules.cli.common import Json, RulesFile, pairs
from c45rules.cli.terminal import show
from c45rules.errors import Notice, suggestion
from c45rules.rules.file.reader import load
from c45rules.rules.text.explanation import explain

Values = Annotated[
    list[str] | None,
    typer.Argument(metavar="[INPUT=VALUE]...", help="Such as age=61. A bare age= is missing."),
]


def command(path: RulesFile, values: Values = None, as_json: Json = False) -> None:
    """Show each test on the way to one answer, and what is missing."""
    rules = load(path)
    row = pairs(values, "age=61", rules.inputs_by_name)
    not_given = [name for name in rules.inputs_by_name if name not in row]
    for name in row:
        if name not in rules.inputs_by_name:
            hint = suggestion(name, not_given)
            warnings.warn(f"The rules do not use {name!r}.{hint}", Notice, stacklevel=1)
    explanation = explain(rules, row)
    show(explanation, as_json)
