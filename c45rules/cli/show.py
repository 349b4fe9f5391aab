from c45rules.cli.common import Json, RulesFile
from c45rules.cli.terminal import show_rules
from c45rules.rules.file.reader import load


def command(path: RulesFile, as_json: Json = False) -> None:
    """Print rules in plain words, each with its cases, its accuracy with an interval, and lift."""
    show_rules(load(path), as_json)
