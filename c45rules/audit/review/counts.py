"""Refresh the evidence of a rule set after an edit."""

import warnings
from collections.abc import Mapping
from typing import Any

from c45rules.batch.counts import counted
from c45rules.errors import Notice
from c45rules.outputs import StrPath
from c45rules.rules.file.reader import as_ruleset
from c45rules.rules.ruleset import RuleSet


def recount(
    rules: RuleSet | StrPath,
    data: Any,
    columns: Mapping[str, str] | None = None,
    check_ranges: bool = True,
    frequency: str | None = None,
) -> RuleSet:
    """The same rules, ids, notes and comments, with every count taken afresh from `data`.

    `data` is a file, which is streamed, or a pandas, Polars or Dask frame. `columns` maps an
    input's name to its column, where the two differ.
    """
    rules = as_ruleset(rules)
    fresh = counted(rules, data, columns, check_ranges=check_ranges, frequency=frequency)
    if "withheld" in rules.counts or rules.evidence.min_count:
        words = "The counts that were withheld are now in full. Run release before you publish."
        warnings.warn(words, Notice, stacklevel=2)
    return fresh
