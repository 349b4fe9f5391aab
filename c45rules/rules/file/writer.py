"""Write a rule set as JSON, or as YAML for people to read, with its comments in their places."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from c45rules.errors import C45RulesError
from c45rules.outputs import StrPath, replacing
from c45rules.rules.document import to_document
from c45rules.rules.file.comments import Place, place_of
from c45rules.rules.file.overwrite import check_output, json_text, with_checksum
from c45rules.rules.file.reader import load
from c45rules.rules.file.scalars import spell
from c45rules.rules.file.syntax import MAX_BYTES
lazy from c45rules.rules.ruleset import RuleSet

_WIDTH = 100
# YAML wants a `?` before a key of more than 1024 characters, which some readers count in bytes.
_LONGEST_SIMPLE_KEY = 250
# Under these, each entry gets a line of its own, however short they are.
_STRUCTURE = [["about"], ["inputs"], ["groups"], ["otherwise"], ["evidence"], ["examples"]]
_STRUCTURE += [["groups", "rules"], ["groups", "rules", "when"]]


def save(rules: RuleSet, path: StrPath, force: bool = False) -> None:
    as_json = Path(path).suffix.lower() == ".json"
    content = file_content(rules, as_json)
    try:
        check_output(path, "a rule file", keeping=rules.comments)
    except C45RulesError:
        existing = _if_same_but_for_counts(path, rules)
        if not force and existing != rules:
            raise
        if existing and not as_json:
            # The person's edits live on only here. A checksum would let `learn` write over them.
            content = to_yaml(rules).encode()
    with replacing(path) as draft:
        draft.write_bytes(content)


def to_json(rules: RuleSet) -> str:
    """The same structure as the YAML. Classes that are not text become text where they are keys."""
    return json_text(to_document(rules))


def file_content(rules: RuleSet, as_json: bool = False) -> bytes:
    """The bytes of the rule file, unless `load` would refuse them."""
    text = json.dumps(to_document(rules), ensure_ascii=False)
    try:
        text.encode()
    except UnicodeEncodeError as error:
        near = text[max(error.start - 20, 0) : error.end + 20]
        raise C45RulesError(f"The rules hold text that is not valid Unicode: {near!a}.") from None
    content = to_json(rules).encode() if as_json else with_checksum(to_yaml(rules).encode())
    if len(content) > MAX_BYTES:
        raise C45RulesError(
            f"The rule file would pass the limit of {MAX_BYTES // 10**6} MB. "
            "Learn fewer rules (max_rules), or leave out inputs with very many levels."
        )
    return content


def _if_same_but_for_counts(path: StrPath, rules: RuleSet) -> RuleSet | None:
    """The rule set in the file, if it has the logic, words and comments of `rules`."""
    try:
        existing = load(path)
    except C45RulesError:
        return None
    if (existing.n_rules, existing.target) != (rules.n_rules, rules.target):
        return None
    recounted = existing.with_counts(rules.counts, **vars(rules.evidence))
    return existing if recounted == rules and existing.comments == rules.comments else None


class _Entry(NamedTuple):
    """A key or list item as written. `rest` are the further lines of a long value."""

    path: Place
    line: str
    rest: tuple[str, ...] = ()


def to_yaml(rules: RuleSet) -> str:
    entries = list(_block(to_document(rules), (), ""))
    places = [place_of(entry.path, rules.groups) for entry in entries]
    comments, known = defaultdict(list), {*places, ()}
    for comment in rules.comments:
        # A comment whose entry is gone, or has no line of its own, goes to the entry around it.
        around = (comment.place[:n] for n in range(len(comment.place), -1, -1))
        comments[next(filter(known.__contains__, around))].append(comment)
    lines: list[str] = []
    deepest = _WIDTH
    for place, entry in zip([*places, ()], [*entries, _Entry((), "")], strict=True):
        above, line = comments.pop(place, []), entry.line
        if above and above[-1].ends_line and line:
            last = above.pop()
            line = f"{line}  ".ljust(last.column) + last.text
        indent = len(entry.line) - len(entry.line.lstrip())
        for comment in above:
            column = indent if comment.ends_line else comment.column
            lines.append(" " * min(column, deepest) + comment.text)
        lines += [line, *entry.rest]
        # Under a block of text, an indented comment would become part of it.
        deepest = indent if entry.rest else _WIDTH
    return "\n".join(lines)


def _block(value: Any, path: Place, indent: str) -> Iterator[_Entry]:
    if isinstance(value, dict):
        for key, item in value.items():
            head = f"{indent}{spell(key)}:"
            if len(spell(key)) > _LONGEST_SIMPLE_KEY:
                yield _Entry((*path, key), f"{indent}? {spell(key)}")
                head = f"{indent}:"
            yield from _entry(head, item, (*path, key), indent + "  ")
        return
    for at, item in enumerate(value):
        if isinstance(item, dict) and item:
            first, *others = _block(item, (*path, at), indent + "  ")
            yield _Entry((*path, at), f"{indent}- {first.line.lstrip()}", first.rest)
            yield from others
        else:
            yield from _entry(f"{indent}-", item, (*path, at), indent + "  ")


def _entry(head: str, value: Any, path: Place, indent: str) -> Iterator[_Entry]:
    is_structure = [key for key in path if not isinstance(key, int)] in _STRUCTURE
    if isinstance(value, str) and _suits_a_block(value):
        lines = tuple(line and indent + line for line in value.splitlines())
        yield _Entry(path, f"{head} {'|' if value[-1:].isspace() else '|-'}", lines)
    elif not isinstance(value, dict | list):
        yield _Entry(path, f"{head} {spell(value, in_flow=False)}")
    elif not value or (not is_structure and len(f"{head} {_flow(value)}") <= _WIDTH):
        yield _Entry(path, f"{head} {_flow(value)}")
    elif isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
        yield _Entry(path, f"{head} [", (*_filled(value, indent), indent + "]"))
    else:
        yield _Entry(path, head)
        yield from _block(value, path, indent)


def _suits_a_block(text: str) -> bool:
    lines = text.removesuffix("\n").split("\n")
    return (
        len(lines) > 1
        and all(line.isprintable() and line == line.rstrip() for line in lines)
        and bool(lines[0][:1].strip() and lines[-1])
    )


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{spell(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(_flow, value)) + "]" if isinstance(value, list) else spell(value)


def _filled(items: list[Any], indent: str) -> list[str]:
    lines: list[str] = []
    for word in map(spell, items):
        if lines and len(lines[-1]) + len(word) + 2 <= _WIDTH:
            lines[-1] += f" {word},"
        else:
            lines.append(f"{indent}{word},")
    return lines
