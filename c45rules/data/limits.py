"""The largest tables that are accepted."""

from c45rules.errors import C45RulesError

MAX_COLUMNS = 100_000
MAX_LEVELS = 100_000
MAX_CLASSES = 1_000
# Of a table whose rows are repeated by their frequencies.
MAX_CASES, MAX_CELLS = 10_000_000, 200_000_000


def check_levels(count: int, column: str) -> None:
    advice = "Ignore the column, or merge its rare levels."
    check_limit(count, MAX_LEVELS, f"Column {column!r}", "levels", advice)


def check_limit(count: int, limit: int, owner: str, things: str, advice: str) -> None:
    if count > limit:
        raise C45RulesError(f"{owner} has {count:,} {things}, and the limit is {limit:,}. {advice}")
