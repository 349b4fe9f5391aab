from c45rules.cli.common import Json, RulesFile
from c45rules.cli.terminal import show, show_json
from c45rules.rules.listing import as_plain_data
from c45rules.rules.loading import load


def command(path: RulesFile, as_json: Json = False) -> None:
    """Print rules in plain words, each with its cases, its accuracy with an interval, and lift."""
    rules = load(path)
    if as_json:
        show_json(as_plain_data(rules))
    else:
        show(rules)
