"""Refresh the evidence of a rule set after an edit."""

import warnings
from dataclasses import replace
from os import PathLike
from typing import Any

from c45rules.audit.review.alarms import sorted_by_risk
from c45rules.batch.counts import counted
from c45rules.data.io.map_reduce import Described
from c45rules.errors import C45RulesError, Notice
from c45rules.outputs import StrPath
from c45rules.rules import RuleSet, as_ruleset, logic_sha256, out_of_band
from c45rules.settings import checked, find_class
from c45rules.settings.audit import RecountSettings


def recount(rules: RuleSet | StrPath, data: Any, columns: Any = None, **settings: Any) -> RuleSet:
    """The same rules, ids, notes and comments, with every count taken afresh from `data`.

    `data` is a file, which is streamed, or a pandas, Polars or Dask frame. `positive` is saved
    as the class whose risk is meant. `sort_by_risk` puts the highest risk first in each group of
    alarms, which changes no label. The other keywords are as in `evaluate`.
    """
    chosen = checked(RecountSettings, {"columns": columns, **settings})
    rules, source = as_ruleset(rules), Described(data, chosen)
    if chosen.sort_by_risk and isinstance(data, str | PathLike) and str(data) == "-":
        raise C45RulesError("sort_by_risk reads the rows several times. Give a file, not -.")
    if chosen.positive is not None:
        positive = rules.target.classes[find_class(rules.target, chosen.positive, "positive")]
        rules = replace(rules, target=replace(rules.target, positive=positive))
    options: Any = {"check_ranges": chosen.check_ranges, "frequency": chosen.frequency}
    fresh = counted(rules, source, columns, **options)
    # A row counts for its first true rule, so each new order has new risks.
    tried = set()
    for _ in range(rules.n_rules if chosen.sort_by_risk else 0):
        tried.add(fresh.evidence.logic_sha256)
        if logic_sha256(moved := sorted_by_risk(fresh)) in tried:
            break
        fresh = counted(moved, source, columns, **options)
    for _, words in out_of_band(fresh):
        warnings.warn(words, Notice, stacklevel=2)
    if "withheld" in rules.counts or rules.evidence.min_count:
        words = "The counts that were withheld are now in full. Run release before you publish."
        warnings.warn(words, Notice, stacklevel=2)
    return fresh
