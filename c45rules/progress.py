"""How long work tells whoever is listening (the command line) where it has got to."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextvars import ContextVar, Token

Listener = Callable[[str, int, int | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(stage: str, done: int = 0, total: int | None = None) -> None:
    """Say that `done` of `total` steps of `stage` are finished."""
    if listener := _listener.get():
        listener(stage, done, total)


def reporting[Rows: Sized](chunks: Iterable[Rows], stage: str) -> Iterator[Rows]:
    """The same chunks, with the number of rows so far reported."""
    n_rows = 0
    for chunk in chunks:
        yield chunk
        report(stage, n_rows := n_rows + len(chunk))


def listening(listener: Listener | None) -> Token[Listener | None]:
    """Within `with`, send this thread's reports to `listener`. None silences inner work."""
    return _listener.set(listener)
