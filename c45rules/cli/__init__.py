"""The command line. A command is a function, whose docstring is its help."""

from c45rules.cli.app import main

__all__ = ["main"]
