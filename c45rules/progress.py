"""How long work tells whoever is listening (the command line) where it has got to."""

from collections.abc import Callable
from contextvars import ContextVar, Token

Listener = Callable[[str, int, int | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(stage: str, done: int = 0, total: int | None = None) -> None:
    """Say that `done` of `total` steps of `stage` are finished."""
    if listener := _listener.get():
        listener(stage, done, total)


def listening(listener: Listener | None) -> Token[Listener | None]:
    """Within `with`, send this thread's reports to `listener`. None silences inner work."""
    return _listener.set(listener)
