"""The error that a user's mistake raises, and the warning for what they should know."""

from collections.abc import Iterable
lazy from difflib import get_close_matches


class C45RulesError(ValueError):
    """Bad input. The message says what is wrong, where, and what to do about it."""


class Notice(UserWarning):
    """Something that the user should know, although the work went on."""


def suggestion(word: object, choices: Iterable[object]) -> str:
    """A sentence to append to a message, naming the choice nearest to a misspelt word, if any."""
    by_folded = {str(choice).casefold(): choice for choice in choices}
    near = get_close_matches(str(word).casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[near[0]]!r}?" if near else ""
