"""A rule set as plain dicts and lists, with the structure of its file."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from c45rules.rules.evaluator import hash_logic
from c45rules.rules.model import Cases, Evidence, Input, Rule
lazy from c45rules.rules.ruleset import RuleSet

FORMAT = "c45rules/1"
# With more classes than this, zeros would bury the counts that matter.
_MOST_CLASSES_WITH_ZEROS = 10


def to_document(rules: RuleSet) -> dict[str, Any]:
    """Dates become ISO text, whole numbers become integers, and unset keys are left out."""
    target, otherwise, evidence = rules.target, rules.otherwise, rules.evidence
    return {
        "format": FORMAT,
        **_present(about=rules.about or None),
        "target": {
            "name": target.name,
            "type": target.type,
            "classes": list(target.classes),
            **_present(positive=target.positive),
            **target.extras,
        },
        "inputs": {each.name: input_entry(each) for each in rules.inputs},
        "groups": [
            {"then": group.then, "rules": list(map(_rule, group.rules)), **group.extras}
            for group in rules.groups
        ],
        "otherwise": {
            "then": otherwise.then,
            **_present(
                cases=_cases(otherwise.cases),
                undetermined=_cases(otherwise.undetermined),
                note=otherwise.note,
            ),
            **otherwise.extras,
        },
        **_present(evidence=_evidence(evidence) or None),
        **rules.extras,
    }


def logic_sha256(rules: RuleSet) -> str:
    """The hash of the logic as it is now, whatever the evidence records."""
    return hash_logic(to_document(rules))


def input_entry(declared: Input) -> dict[str, Any]:
    return _present(
        type=declared.type,
        levels=list(declared.levels) if declared.type == "category" else None,
        ordered=declared.ordered or None,
        unit=declared.unit,
        valid=plain_value(declared.valid),
        missing_codes=plain_value(declared.missing_codes) or None,
        date_format=declared.date_format,
    ) | dict(declared.extras)


def _rule(rule: Rule) -> dict[str, Any]:
    when: dict[str, dict[str, Any]] = {}
    for condition in rule.when:
        when.setdefault(condition.input, {})[condition.test] = plain_value(condition.value)
    entries = _present(
        id=rule.id, locked=rule.locked or None, when=when, cases=_cases(rule.cases), note=rule.note
    )
    return entries | dict(rule.extras)


def _evidence(evidence: Evidence) -> dict[str, Any]:
    return _present(
        class_counts=_cases(evidence.class_counts),
        logic_sha256=evidence.logic_sha256,
        data_sha256=evidence.data_sha256,
        learned_with=evidence.learned_with or None,
        min_count=evidence.min_count,
        quantiles={name: plain_value(each) for name, each in evidence.quantiles.items()} or None,
    ) | dict(evidence.extras)


def _cases(cases: Cases) -> Any:
    if not isinstance(cases, Mapping):
        return cases
    keep_zeros = len(cases) <= _MOST_CLASSES_WITH_ZEROS
    return {label: count for label, count in cases.items() if count or keep_zeros}


def plain_value(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(plain_value, value))
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    return value.isoformat() if isinstance(value, date) else value


def _present(**entries: Any) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value is not None}
