"""The command line. A command is the function `command` of its module, imported when it runs."""

from c45rules.cli.running import main

__all__ = ["main"]
