"""From a table to a counted rule set."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from c45rules.batch.counts import counted
from c45rules.data import Described, Table, is_dask, load_table
from c45rules.errors import C45RulesError, Notice
from c45rules.induction.constraints.sensitivity import doubts, flags_everyone, share_caught
from c45rules.induction.decoder import assemble
from c45rules.induction.dispatch import fit_rules
from c45rules.induction.draft import NO_SOURCE, Draft, Source
from c45rules.induction.trace import trace_text
from c45rules.outputs import StrPath, write_text
from c45rules.rules import RuleBoxes, RuleSet, as_ruleset, banded, breaches, check_output, values
from c45rules.rules.document import logic_sha256, plain_value
from c45rules.rules.positive import default_positive
from c45rules.settings import LearnSettings, RuleSettings, checked, find_class
from c45rules.version import VERSION

_WORDS = ("row_name", "outcome_name")
IN_TARGET = ("positive", *_WORDS)


def learn(
    data: Any,
    target: str | None = None,
    *,
    trace: StrPath | None = None,
    force: bool = False,
    **settings: Any,
) -> RuleSet:
    """Learn an ordered rule set that predicts the column `target` of a file or a frame.

    `trace` names a file in which to record how each rule came from a tree, and `force` lets it
    replace another file. The settings are those of
    `c45rules learn --help`, with underscores for hyphens.
    """
    chosen = checked(LearnSettings, settings)
    if trace is not None:
        check_output(trace, "a trace", [data, chosen.start_from], force)
    if chosen.start_from is not None:
        chosen = replace(chosen, start_from=as_ruleset(chosen.start_from))
        _mention_dropped_constraints(chosen)
    rules = induce(load_table(data, target, chosen), chosen, trace=trace)
    # A Dask frame is learned from by sample, but its evidence comes from every row.
    if is_dask(data):
        return banded(counted(rules, Described(data, chosen), frequency=chosen.frequency))
    return rules


def induce(
    table: Table,
    settings: RuleSettings,
    *,
    trace: StrPath | None = None,
    source: Source = NO_SOURCE,
) -> RuleSet:
    """Rules for an encoded table. They come from new trees, unless `source` has some."""
    if settings.start_from is not None:
        settings = replace(settings, start_from=as_ruleset(settings.start_from))
    table = with_positive(table, settings)
    draft, decoder, constraints, ran = fit_rules(table, settings, source)

    def finished(draft: Draft) -> RuleSet:
        rules = _inheriting(assemble(draft, table.target, decoder), settings.start_from)
        return banded(counted(rules, table.frame, learned_with=record))

    record = learned_with(ran)
    if ran.method != settings.method:
        record["requested_method"] = settings.method
    rules = finished(draft)
    for label, target in constraints.min_sensitivity.items():
        if constraints.default is None and flags_everyone(rules, label):
            # The locked rules alone may meet the target, if not the margin that the search adds.
            clear = int(np.bincount(table.y, table.y != label).argmax())
            rules = finished(draft := Draft(constraints.locked, clear))
            if share_caught(rules, table, label) < target:
                rules = finished(draft := Draft(constraints.locked, label))
    while (idle := _idle_rule(draft, rules)) is not None:
        rules = finished(draft := draft.without(idle))
    # The search sees weights or a sample, where the file has plain counts of every row. So two
    # risks that were nearly equal may have changed places.
    while constraints.signs and (breach := next(breaches(rules), None)):
        if not (free := [at for at, rule in enumerate(draft.rules) if not rule.is_locked]):
            raise C45RulesError(
                f"The locked rules of start_from conflict with directions here. {breach.words}."
            )
        rules = finished(draft := draft.without(breach.rule if breach.rule in free else free[-1]))
    for label, target in constraints.min_sensitivity.items():
        for message in doubts(rules, table, label, target):
            warnings.warn(message, Notice, stacklevel=3)
    if trace is not None:
        write_text(trace, trace_text(draft, rules, decoder))
    return rules


def _mention_dropped_constraints(settings: RuleSettings) -> None:
    before = settings.start_from.evidence.learned_with
    names = ("min_sensitivity", "miss_cost", "directions", "round_to", "cuts", "max_inputs")
    recorded = [name for name in (*names, "risk_bands") if name in before]
    if dropped := [name for name in recorded if getattr(settings, name) is None]:
        message = f"start_from was learned with {', '.join(dropped)}. To keep any, give it again."
        warnings.warn(message, Notice, stacklevel=3)


def _idle_rule(draft: Draft, rules: RuleSet) -> int | None:
    """An unlocked rule that no row reaches or, among bands, that changes no label or band."""
    boxes, places = RuleBoxes(rules.evaluator), range(rules.n_rules)
    for at in (at for at in reversed(places) if not draft.rules[at].is_locked):
        if rules.rules[at].is_empty and boxes.is_reached(at) is False:
            return at
        if rules.otherwise.band and boxes.matters(at, boxes.any_row, places) is False:
            return at
    return None


def _inheriting(rules: RuleSet, start: RuleSet | None) -> RuleSet:
    """With what the file that they started from says about itself and its inputs."""
    if start is None:
        return rules
    pairs = [(each, start.inputs_by_name.get(each.name, each)) for each in rules.inputs]
    inputs = [replace(new, extras=old.extras, fhir=old.fhir) for new, old in pairs]
    return replace(rules, inputs=tuple(inputs), about=start.about, examples=start.examples)


def with_positive(table: Table, settings: RuleSettings) -> Table:
    """The table, with the class whose risk is meant, and the words for it, in its target."""
    target, class_counts = table.target, np.bincount(table.y, None, table.n_classes)
    named = settings.positive
    if named is None and settings.start_from is not None:
        named = settings.start_from.target.positive
    at = (
        default_positive(target, learned_with(settings), class_counts)
        if named is None
        else find_class(target, named, "positive")
    )
    positive = None if at is None else target.classes[at]
    start = target if settings.start_from is None else settings.start_from.target
    words: Any = {key: str(getattr(settings, key) or getattr(start, key)) for key in _WORDS}
    return replace(table, target=replace(target, positive=positive, **words))


def learned_with(settings: RuleSettings) -> dict[str, Any]:
    """The version, the method, and the other settings of the learner that are not as by default.

    Some are left to the target, so that the file names them once.
    """
    changed = {
        each.name: _plain(getattr(settings, each.name))
        for each in fields(RuleSettings)
        if each.name not in ("n_jobs", *IN_TARGET) and getattr(settings, each.name) != each.default
    }
    return {"version": VERSION, "method": settings.method, **changed}


def _plain(value: Any) -> Any:
    """A setting in the types of a rule file, the same whether it was typed or passed."""
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, RuleSet):
        return logic_sha256(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(map(_plain, value))
    return plain_value(values.native(value))
