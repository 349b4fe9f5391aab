"""A rule set as plain dicts and lists, with the structure of its file."""

from dataclasses import fields
from datetime import date
from typing import Any

from c45rules.rules import values
from c45rules.rules.evaluator import hash_logic
from c45rules.rules.model import Input, Rule
lazy from c45rules.rules.ruleset import RuleSet

FORMAT = "c45rules/1"
# With more classes than this, zeros would bury the counts that matter.
_MOST_CLASSES_WITH_ZEROS = 10
_FIRST_KEYS = ("id", "then", "band", "locked")


def to_document(rules: RuleSet) -> dict[str, Any]:
    """Dates become ISO text, whole numbers become integers, and unset keys are left out."""
    quantiles = {name: plain_value(each) for name, each in rules.evidence.quantiles.items()}
    return {
        "format": FORMAT,
        **({"about": rules.about} if rules.about else {}),
        "target": _entry(rules.target),
        "inputs": {each.name: input_entry(each) for each in rules.inputs},
        "groups": [_entry(group, rules=list(map(_rule, group.rules))) for group in rules.groups],
        "otherwise": _entry(rules.otherwise),
        **({"evidence": found} if (found := _entry(rules.evidence, quantiles=quantiles)) else {}),
        **({"examples": list(rules.examples)} if rules.examples else {}),
        **rules.extras,
    }


def logic_sha256(rules: RuleSet) -> str:
    """The hash of the logic as it is now, whatever the evidence records."""
    return hash_logic(to_document(rules))


def input_entry(declared: Input) -> dict[str, Any]:
    # An empty list, unlike the default, is written: a category always states its levels.
    entry = _entry(declared, levels=list(declared.levels) if declared.type == "category" else ())
    del entry["name"]
    return entry


def _rule(rule: Rule) -> dict[str, Any]:
    when: dict[str, dict[str, Any]] = {}
    for condition in rule.when:
        when.setdefault(condition.input, {})[condition.test] = plain_value(condition.value)
    return _entry(rule, when=when)


def _entry(part: Any, **instead: Any) -> dict[str, Any]:
    """The keys of a part that are set, in order, and then its extras."""
    entry = {}
    for key in fields(part):
        value = instead.get(key.name, getattr(part, key.name))
        if key.name != "extras" and value not in (key.default, {}):
            if key.metadata.get("check") is values.counts and value != "withheld":
                keep_zeros = len(value) <= _MOST_CLASSES_WITH_ZEROS
                value = {label: count for label, count in value.items() if count or keep_zeros}
            entry[key.name] = plain_value(value)
    return {key: entry[key] for key in _FIRST_KEYS if key in entry} | entry | part.extras


def plain_value(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(plain_value, value))
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    return value.isoformat() if isinstance(value, date) else value
