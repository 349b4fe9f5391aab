"""Results go to standard output, and all else to standard error. Users' text stays text."""

import json
import shutil
import sys
import textwrap
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO

lazy from numba.core import event
lazy from rich import progress as bars
lazy from rich.console import Console

from c45rules import progress
from c45rules.rules import RuleSet, printable
from c45rules.rules.text.summary import as_plain_data

COMPILING = "Compiling for this machine. This happens once, and takes up to half a minute."
_SECONDS_BETWEEN_LOG_LINES = 5


def show(result: Any, as_json: bool = False) -> None:
    """Print a result as text, or as JSON, in ASCII so that it is safe in any terminal or pipe."""
    if as_json:
        plain = as_plain_data(result) if isinstance(result, RuleSet) else result.to_dict()
        print(json.dumps(plain, indent=2, allow_nan=False))
    else:
        _write(str(result), sys.stdout)


def say(message: object) -> None:
    """Print a summary, notice or error."""
    _write(str(message), sys.stderr)


def _write(text: str, stream: TextIO) -> None:
    lines = [printable(line) for line in text.split("\n")]
    if stream.isatty():
        width = max(shutil.get_terminal_size().columns, 20)
        lines = [_folded(line, width) for line in lines]
    print("\n".join(lines), file=stream, flush=True)


def _folded(line: str, width: int) -> str:
    """Break a long line between words, rather than let the terminal break it within one."""
    if len(line) <= width or line.startswith("  --"):  # Flags must stay fit to paste.
        return line
    indent = " " * min(len(line) - len(line.lstrip()) + 2, width // 2)
    return textwrap.fill(
        line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


@contextmanager
def working(compiles: bool = False) -> Iterator[None]:
    """Show the progress of the work inside. With `compiles`, say so if numba has to compile."""
    with ExitStack() as stack:
        listener = stack.enter_context(_progress_bar()) if sys.stderr.isatty() else _progress_log()
        stack.enter_context(progress.listening(listener))
        if compiles:
            stack.enter_context(_compile_notice())
        yield


@contextmanager
def _progress_bar() -> Iterator[progress.Listener]:
    stage_column = bars.TextColumn("{task.description}", markup=False)
    columns = stage_column, bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeElapsedColumn()
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    # Rows on their way to a pipe or a file must not pass through Rich.
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        shown, task = None, bar.add_task("Working", total=None)

        def listener(stage: str, done: int, total: int | None) -> None:
            nonlocal shown, task
            if stage != shown:
                bar.remove_task(task)
                shown, task = stage, bar.add_task("", total=total)
            words = _progress_words(stage, done if total is None else 0, None)
            bar.update(task, description=printable(words), completed=done, total=total)

        yield listener


def _progress_log() -> progress.Listener:
    """Where there is no terminal to redraw, a line now and then, and none for short work."""
    due = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES

    def listener(stage: str, done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES
            say(_progress_words(stage, done, total) + " ...")

    return listener


def _progress_words(stage: str, done: int, total: int | None) -> str:
    if total:
        return f"{stage}: {done / total:.0%}"
    return f"{stage}: {done:,}" if done else stage


def _compile_notice() -> Any:
    class Announcer(event.Listener):
        """Kernels that load from the cache raise no event."""

        first = threading.Lock()

        def on_start(self, _: Any) -> None:
            if self.first.acquire(blocking=False):
                say(COMPILING)

        def on_end(self, _: Any) -> None:
            pass

    return event.install_listener("numba:compile", Announcer())
