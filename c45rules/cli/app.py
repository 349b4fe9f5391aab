"""Pick the command, run it, and turn whatever ends it into a message and an exit status."""

import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from functools import wraps
from typing import Any, NoReturn

import typer

from c45rules.cli import applying, learning, rule_files
from c45rules.cli.terminal import say
from c45rules.errors import C45RulesError, Notice, suggestion
from c45rules.version import VERSION

COMMANDS: dict[str, Any] = {
    each.__name__: each
    for each in (
        *(learning.learn, rule_files.show, rule_files.explain, applying.predict, learning.tree),
        *(applying.evaluate, learning.validate, rule_files.check, applying.recount, applying.diff),
        *(applying.release, applying.report, rule_files.card, rule_files.export),
        *(rule_files.examples, applying.monitor),
    )
}
MISTAKE = 2
# The shell's statuses for death by SIGINT and SIGPIPE.
INTERRUPTED, PIPE_CLOSED = 130, 141


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # An exception, unlike sudden death, clears away a half-written output.
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT"):
        # Under nohup, SIGHUP is to stay ignored.
        if (each := getattr(signal, name, None)) and signal.getsignal(each) != signal.SIG_IGN:
            signal.signal(each, lambda number, _: sys.exit(128 + number))
    # Looking for garbage among the modules, as they load and at exit, took a third of a short run.
    gc.set_threshold(50_000)
    status = run(sys.argv[1:])
    gc.freeze()
    if status in (INTERRUPTED, PIPE_CLOSED):
        # Do not wait for kernels on other threads, or flush into a closed pipe.
        os._exit(status)
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit status."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", Notice)
            warnings.showwarning = _show_warning
            status = _dispatch(list(arguments))
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except typer.TyperException as error:
        problem = f"{error.format_message()}\nSee c45rules {arguments[0]} --help."
    except (C45RulesError, OSError) as error:
        problem = str(error)
    except MemoryError:
        problem = "There is not enough memory. Try fewer rows or columns."
    say(f"Error: {problem}")
    return MISTAKE


def _dispatch(arguments: list[str]) -> int:
    name = arguments[0] if arguments else "--help"
    if name in ("--help", "-h", "--version"):
        print(f"c45rules {VERSION}" if name == "--version" else _overview())
        return 0
    if name not in COMMANDS:
        hint = suggestion(name, COMMANDS) or " See c45rules --help."
        raise C45RulesError(f"There is no command {name!r}.{hint}")
    command = COMMANDS[name]

    @wraps(command)
    def guarded(**options: Any) -> None:
        try:
            command(**options)
        except BrokenPipeError:  # Typer would exit with 1, which for check means faults
            raise typer.Exit(PIPE_CLOSED) from None
        except SystemError as error:  # how Ctrl-C comes out of compiled code
            if not isinstance(error.__cause__, KeyboardInterrupt):
                raise
            raise KeyboardInterrupt from None

    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(context_settings={"help_option_names": ["-h", "--help"]})(guarded)
    parsed = typer.main.get_command(app)
    return parsed.main(arguments[1:], f"c45rules {name}", standalone_mode=False) or 0


def _overview() -> str:
    commands = "\n".join(
        f"  {name:9} {each.__doc__.splitlines()[0]}" for name, each in COMMANDS.items()
    )
    return (
        "Usage: c45rules COMMAND [ARGUMENTS]\n\n"
        "Learn short, ordered rule sets that people can audit, edit and run.\n\n"
        f"Commands:\n{commands}\n\n"
        "Start with: c45rules learn DATA --target COLUMN -o rules.yaml\n"
        "See also:   c45rules COMMAND --help, c45rules --version"
    )


def _show_warning(message: Any, category: type[Warning], *_: Any, **__: Any) -> None:
    say(f"{'Note' if issubclass(category, Notice) else category.__name__}: {message}")
