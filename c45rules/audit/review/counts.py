"""Refresh the evidence of a rule set after an edit."""

import warnings
from collections.abc import Mapping
from typing import Any

from c45rules.batch.counts import counted
from c45rules.data.io.map_reduce import Described
from c45rules.errors import Notice
from c45rules.outputs import StrPath
from c45rules.rules.file.reader import as_ruleset
from c45rules.rules.ruleset import RuleSet
from c45rules.settings.audit import RecountSettings
from c45rules.settings.fields import checked


def recount(
    rules: RuleSet | StrPath, data: Any, columns: Mapping[str, str] | None = None, **settings: Any
) -> RuleSet:
    """The same rules, ids, notes and comments, with every count taken afresh from `data`.

    `data` is a file, which is streamed, or a pandas, Polars or Dask frame. `columns` maps an
    input's name to its column, where the two differ. The other keywords are as in `evaluate`.
    """
    chosen = checked(RecountSettings, {"columns": columns, **settings})
    rules, data = as_ruleset(rules), Described(data, chosen)
    fresh = counted(
        rules, data, columns, check_ranges=chosen.check_ranges, frequency=chosen.frequency
    )
    if "withheld" in rules.counts or rules.evidence.min_count:
        words = "The counts that were withheld are now in full. Run release before you publish."
        warnings.warn(words, Notice, stacklevel=2)
    return fresh
