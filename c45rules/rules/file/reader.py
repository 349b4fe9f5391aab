"""Read a rule file. Each scalar is read by its declared type, and each fault names its line."""

import re
from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from itertools import count
from os import PathLike
from typing import Any

from c45rules.errors import C45RulesError, suggestion
from c45rules.rules import values
from c45rules.rules.checks import find_input, fitted_cases, fitted_condition, refuse_empty_range
from c45rules.rules.document import FORMAT
from c45rules.rules.evaluator import BOUNDS
from c45rules.rules.file.comments import placed_comments
from c45rules.rules.file.syntax import FLAG_WORDS, LineError, Node, parse, read_file
from c45rules.rules.model import TESTS, Condition, Evidence, Group, Input, Otherwise, Rule, Target
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.values import shown

# What messages call each part, and the keys that it must have.
PARTS: dict[type, tuple[str, tuple[str, ...]]] = {
    RuleSet: ("the file", ("format", "target", "inputs", "groups", "otherwise")),
    Target: ("target", ("name", "classes")),
    Input: ("an input", ("type",)),
    Group: ("a group", ("then", "rules")),
    Rule: ("a rule", ("when",)),
    Otherwise: ("otherwise", ("then",)),
    Evidence: ("evidence", ()),
}
_NOT_KEYS = ("name", "extras", "comments", "column")
_NO_LIMIT = {"-.inf": float("-inf"), ".inf": float("inf"), "+.inf": float("inf")}


def load(path: str | PathLike[str]) -> RuleSet:
    """The rule set in a YAML rule file, or in its JSON export."""
    if not isinstance(path, str | PathLike):
        raise C45RulesError(f"Expected the path of a rule file, not a {type(path).__name__}.")
    return read_file(path, from_text)


def as_ruleset(rules: RuleSet | str | PathLike[str]) -> RuleSet:
    """The rule set itself, or the one in the file that it names."""
    return rules if isinstance(rules, RuleSet) else load(rules)


def from_text(text: str) -> RuleSet:
    root = parse(text)
    _check_format(root)
    file = _Part(root, RuleSet)
    target = _target(file["target"])
    declared = _mapping(file["inputs"], "inputs")
    inputs = {name: _input(name, node) for name, node in declared.items()}
    groups = _groups(file["groups"], target, inputs)
    examples = _list(file["examples"], "examples")
    return file.build(
        target=target,
        inputs=tuple(inputs.values()),
        groups=groups,
        otherwise=_otherwise(file["otherwise"], target, file["target"]),
        evidence=_Part(file["evidence"], Evidence, target).build(),
        about=_free(file["about"], "about", as_written=True),
        examples=[_at(each, values.example, each.untyped(as_written=True)) for each in examples],
        comments=placed_comments(text, root, groups),
    )


def _at[Built](node: Node, build: Callable[..., Built], *arguments: Any, **keywords: Any) -> Built:
    """Call `build`, and put the node's line on any fault that it finds."""
    try:
        return build(*arguments, **keywords)
    except C45RulesError as error:
        raise node.fault(error) from None


def keys_of(kind: Any) -> tuple[str, ...]:
    """The keys that a part may have. An input's name is not one, but the key of the whole part."""
    own = [key.name for key in fields(kind) if key.name not in _NOT_KEYS]
    return tuple(dict.fromkeys([*PARTS[kind][1], *own]))


class _Part:
    """A mapping with the keys of a part of the model. A key that is left out reads as null."""

    def __init__(self, node: Node, kind: type, target: Any = None) -> None:
        what, required = PARTS[kind]
        self._kind, self._target, self._entries = kind, target, _mapping(node, what)
        self._absent = Node("", node.line, bare=True)
        known = keys_of(kind)
        for key, value in self._entries.items():
            if key not in known and not key.startswith("x-"):
                raise _unknown_key(key, value, f"a key of {what}", known)
        for key in required:
            if key not in self._entries:
                raise node.fault(f"{what.capitalize()} needs the key {key}.")

    def __getitem__(self, key: str) -> Node:
        return self._entries.get(key, self._absent)

    def text(self, key: str) -> str | None:
        return None if self[key].is_null else _text(self[key], key)

    def build(self, **given: Any) -> Any:
        """The part. Each optional key that is not given is read in the way that its check needs."""
        readers: dict[Any, Callable[[Node, str], Any]] = {
            values.text: _text,
            values.flag: _flag,
            values.free_mapping: _free,
            values.missing_codes: lambda node, what: list(map(_missing_code, _list(node, what))),
            values.counts: lambda node, what: _cases(node, what, self._target),
        }
        for key in fields(self._kind):
            if key.metadata and key.name not in given and not (node := self[key.name]).is_null:
                read = readers.get(key.metadata["check"])
                given[key.name] = read(node, key.name) if read else node.untyped()
        extras = {key: each.untyped() for key, each in self._entries.items() if key[:2] == "x-"}
        # A fault is put on the line of the part's id, or else on its first.
        return _at(self["id"], self._kind, **given, extras=extras)


def _unknown_key(key: str, node: Node, what: str, known: tuple[str, ...]) -> LineError:
    hint = suggestion(key, known)
    if node.is_null and key.isdigit():
        hint = " Write numbers with a decimal point, and with no commas."
    elif re.match(r"\w+:\S", key):
        hint = " Put a space after the colon."
    return node.fault(f"{shown(key)} is not {what} ({', '.join(known)}).{hint}")


def _mapping(node: Node, what: str) -> dict[str, Node]:
    if not (node.is_null or isinstance(node.value, dict)):
        raise node.fault(f"Expected {what} to hold key: value entries.")
    return {} if node.is_null else node.value


def _list(node: Node, what: str) -> list[Node]:
    if not (node.is_null or isinstance(node.value, list)):
        raise node.fault(f"Expected {what} to be a list, in [ ] or with dashes.")
    return [] if node.is_null else node.value


def _text(node: Node, what: str) -> str:
    if not isinstance(node.value, str) or (node.bare and not node.value):
        raise node.fault(f"Expected one value for {what}. Put text with punctuation in quotes.")
    return node.value


def _flag(node: Node, what: str) -> bool:
    text = _text(node, what)
    return _at(node, values.flag, FLAG_WORDS.get(text.lower(), text), what)


def _free(node: Node, what: str, as_written: bool = False) -> dict[str, Any]:
    return {key: value.untyped(as_written) for key, value in _mapping(node, what).items()}


def _check_format(root: Node) -> None:
    node = root.value.get("format") if isinstance(root.value, dict) else None
    if node is None:
        raise C45RulesError(f"is not a rule file: it lacks the line 'format: {FORMAT}'.")
    if (found := _text(node, "format")) != FORMAT:
        later = re.fullmatch(r"c45rules/[0-9.]+", found)
        advice = " Upgrade c45rules to read it." if later else ""
        raise node.fault(f"The format is {shown(found)}, and this version reads {FORMAT}.{advice}")


def _target(node: Node) -> Target:
    part = _Part(node, Target)
    kind: Any = part.text("type") or "text"
    classes = [_typed_label(each, kind) for each in _list(part["classes"], "classes")]
    target = part.build(name=_text(part["name"], "name"), type=kind, classes=classes)
    if _names_no_class(part["positive"], node):
        return target
    return replace(target, positive=_label(part["positive"], target))


def _names_no_class(node: Node, target_node: Node) -> bool:
    """A null names none, unless a class was itself typed as a bare null."""
    bare_classes = [each.value for each in target_node.value["classes"].value if each.bare]
    return node.is_null and node.value not in bare_classes


def _typed_label(node: Node, kind: str) -> Any:
    text = _text(node, "a class")
    if kind == "integer" and re.fullmatch(r"[+-]?[0-9]{1,100}", text):
        return int(text)
    return FLAG_WORDS.get(text.lower(), text) if kind == "boolean" else text


def _label(node: Node, target: Target) -> Any:
    return _at(node, target.label, _typed_label(node, target.type))


def _cases(node: Node, what: str, target: Target) -> Any:
    if not isinstance(node.value, dict):
        return _at(node, values.counts, node.untyped(), what)
    labels = [_label(Node(key, each.line), target) for key, each in node.value.items()]
    _at(node, values.distinct, labels, f"In {what}, the class")
    counts = dict(zip(labels, node.untyped().values(), strict=True))
    return fitted_cases(_at(node, values.counts, counts, what), target)


def _input(name: str, node: Node) -> Input:
    part = _Part(node, Input)
    kind = _text(part["type"], "type")
    levels = _list(part["levels"], "levels")
    if kind == "category" and part["levels"].is_null:
        raise node.fault(f"The category {shown(name)} needs levels: [a, b, ...].")
    integer_coded = all(level.is_integer for level in levels)
    named = [int(each.value) if integer_coded else _text(each, "a level") for each in levels]
    valid = None if part["valid"].is_null else list(map(_end, _list(part["valid"], "valid")))
    return part.build(name=name, type=kind, levels=named, valid=valid)


def _end(node: Node) -> Any:
    return None if node.is_null else _NO_LIMIT.get(_text(node, "valid").lower(), node.value)


def _missing_code(node: Node) -> Any:
    text = _text(node, "a missing code")
    value = node.untyped(as_written=True)
    return value if type(value) in (int, float) else text


def _groups(node: Node, target: Target, inputs: dict[str, Input]) -> list[Group]:
    groups = [_Part(each, Group) for each in _list(node, "groups")]
    members = [[_Part(each, Rule, target) for each in _list(g["rules"], "rules")] for g in groups]
    spare_ids = _spare_ids([rule for rules in members for rule in rules])

    def rule(part: _Part) -> Rule:
        tested = _mapping(part["when"], "when").items()
        when = [each for name, tests in tested for each in _conditions(name, tests, inputs)]
        return part.build(id=next(spare_ids) if part["id"].is_null else part.text("id"), when=when)

    return [
        group.build(then=_label(group["then"], target), rules=tuple(map(rule, rules)))
        for group, rules in zip(groups, members, strict=True)
    ]


def _conditions(name: str, node: Node, inputs: dict[str, Input]) -> list[Condition]:
    declared = _at(node, find_input, name, inputs)
    if not (isinstance(node.value, dict) and node.value):
        example = "{above: 5}" if declared.type in ("number", "date") else "{in: [...]}"
        raise node.fault(f"Expected tests on {shown(name)}, such as {example}.")
    conditions = [_condition(declared, *test) for test in node.value.items()]
    _at(node, refuse_empty_range, conditions, declared)
    return conditions


def _spare_ids(rules: list[_Part]) -> Iterator[str]:
    """Ids for the rules that have none. Those that are given must differ."""
    lines: dict[str | None, int] = {}
    for rule in rules:
        if (name := rule.text("id")) is not None and name in lines:
            problem = f"The id {shown(name)} is repeated from line {lines[name]}. Change one."
            raise rule["id"].fault(problem)
        lines[name] = rule["id"].line
    return (f"R{number}" for number in count(1) if f"R{number}" not in lines)


def _condition(declared: Input, test: str, node: Node) -> Condition:
    if test not in TESTS:
        raise _unknown_key(test, node, "a test", TESTS)
    value: Any
    if test == "missing":
        value = _flag(node, test)
    elif test in BOUNDS:
        value = _text(node, test)
    else:
        read = _flag if declared.type == "boolean" else _text
        value = [read(each, test) for each in (node.value if type(node.value) is list else [node])]
    return _at(node, fitted_condition, _at(node, Condition, declared.name, test, value), declared)


def _otherwise(node: Node, target: Target, target_node: Node) -> Otherwise:
    part = _Part(node, Otherwise, target)
    then = part["then"]
    # A blank is more likely a slip than a wish for no answer, so it is left for _label to refuse.
    no_answer = then.value and _names_no_class(then, target_node)
    return part.build(then=None if no_answer else _label(then, target))
