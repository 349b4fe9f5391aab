"""From a table to a counted rule set."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from c45rules.batch.counts import counted
from c45rules.data.io.frames import is_dask
from c45rules.data.loader import load_table
from c45rules.data.table import Table
from c45rules.induction.dispatch import fit_rules
from c45rules.induction.draft import NO_SOURCE, Source
from c45rules.induction.sensitivity import fit_for_sensitivity
from c45rules.induction.trace import trace_text
from c45rules.outputs import StrPath, write_text
from c45rules.rules.file.overwrite import check_output
from c45rules.rules.ruleset import RuleSet
from c45rules.settings.costs import default_positive, find_class
from c45rules.settings.fields import checked
from c45rules.settings.rules import LearnSettings, RuleSettings
from c45rules.version import VERSION


def learn(
    data: Any, target: str | None = None, *, trace: StrPath | None = None, **settings: Any
) -> RuleSet:
    """Learn an ordered rule set that predicts the column `target` of a file or a frame.

    `trace` names a file in which to record how each rule came from a tree. The settings are those
    of `c45rules learn --help`, with underscores for hyphens.
    """
    chosen = checked(LearnSettings, settings)
    if trace is not None:
        check_output(trace, [data])
    rules = induce(load_table(data, target, chosen), chosen, trace=trace)
    # A Dask frame is learned from by sample, but its evidence comes from every row.
    return counted(rules, data, decimal=chosen.decimal) if is_dask(data) else rules


def induce(
    table: Table,
    settings: RuleSettings,
    *,
    trace: StrPath | None = None,
    source: Source = NO_SOURCE,
) -> RuleSet:
    """Rules for an encoded table. They come from new trees, unless `source` has some."""
    table = with_positive(table, settings)
    fit = fit_for_sensitivity if settings.min_sensitivity else fit_rules
    fitted = fit(table, settings, source)
    rules = counted(fitted.rules, table.frame, learned_with=learned_with(settings))
    if trace is not None:
        write_text(trace, trace_text(fitted.draft, rules, fitted.decoder))
    return rules


def with_positive(table: Table, settings: RuleSettings) -> Table:
    """The table, with the class whose risk is meant in its target."""
    target, class_counts = table.target, np.bincount(table.y, None, table.n_classes)
    at = (
        default_positive(target, learned_with(settings), class_counts)
        if settings.positive is None
        else find_class(target, settings.positive, "positive")
    )
    positive = None if at is None else target.classes[at]
    return replace(table, target=replace(target, positive=positive))


def learned_with(settings: RuleSettings) -> dict[str, Any]:
    """The version, the method, and the other settings of the learner that are not as by default.

    `positive` is left to the target, so that the file names it once.
    """
    changed = {
        each.name: _plain(getattr(settings, each.name))
        for each in fields(RuleSettings)
        if each.name not in ("n_jobs", "positive") and getattr(settings, each.name) != each.default
    }
    return {"version": VERSION, "method": settings.method, **changed}


def _plain(value: Any) -> Any:
    """A setting in the types of a rule file, the same whether it was typed or passed."""
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if isinstance(value, float) and value.is_integer() else value
