"""The command line. A command is the function `command` of its module, imported when it runs."""

from c45rules.cli.app import main

__all__ = ["main"]
