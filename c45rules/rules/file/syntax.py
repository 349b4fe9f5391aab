"""Parse YAML or JSON into nodes that keep their text and line, within limits.

PyYAML only finds the structure. It builds no objects and guesses no types: what a scalar means
is left to whoever knows its declared type.
"""

import json
import re
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from c45rules.errors import C45RulesError
from c45rules.rules.evaluator import BOOLEAN_WORDS
from c45rules.rules.file.scalars import quoted, spell
from c45rules.rules.values import MAX_DEPTH, shown

MAX_BYTES = 20_000_000
MAX_ALIASED_VALUES = 200_000
# What may be typed where true or false is expected.
FLAG_WORDS = {**BOOLEAN_WORDS, "on": True, "off": False, "1": True, "0": False}

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_CHARACTERS_A_VALUE = 20
_CONSTANTS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_is_integer = re.compile(r"0|-?[1-9][0-9]{0,99}").fullmatch
_is_decimal = re.compile(
    r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?"
).fullmatch


class LineError(C45RulesError):
    """Takes the number of a line, and the fault that is on it."""

    def __str__(self) -> str:
        return "line {}: {}".format(*self.args)


class Node(NamedTuple):
    """Text, a list of nodes, or a dict of them. A dict's values are on the line of their key."""

    value: Any
    line: int
    bare: bool = False

    @property
    def is_null(self) -> bool:
        return self.bare and _CONSTANTS.get(self.value, False) is None

    @property
    def is_integer(self) -> bool:
        return self.bare and bool(_is_integer(self.value))

    def fault(self, message: object) -> LineError:
        return LineError(self.line, str(message))

    def untyped(self, as_written: bool = False) -> Any:
        """Plain data where no type is declared. `yes`, `010` and dates stay text.

        With `as_written`, so does whatever we would spell otherwise, such as the version `1.10`.
        """
        if isinstance(self.value, dict):
            return {key: node.untyped(as_written) for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.untyped(as_written) for node in self.value]
        value = self.value
        if self.is_integer:
            value = int(value)
        elif self.bare and _is_decimal(value) and abs(float(value)) < float("inf"):
            value = float(value)
        elif self.bare:
            value = _CONSTANTS.get(value, value)
        return self.value if as_written and self.value not in (spell(value), "~") else value


def read_file[Read](path: str | PathLike[str], understand: Callable[[str], Read]) -> Read:
    """What `understand` makes of a file's text. Any fault gets the file's name in front."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        why = getattr(error, "strerror", error)
        raise C45RulesError(f"{path} cannot be read: {why}.") from None
    if len(content) > MAX_BYTES:
        raise C45RulesError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    try:
        return understand(content.decode(json.detect_encoding(content)))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        fault = f", line {line}: This is not UTF-8 text. Save the file as UTF-8."
    except C45RulesError as error:
        fault = f", {error}" if isinstance(error, LineError) else f" {error}"
    raise C45RulesError(f"{path}{fault}")


def events(text: str) -> Iterator[Any]:
    """PyYAML's events. A bare `>50` is text here, where YAML would start a folded block."""
    stand_in = ">" in text and _unused_character(text)
    if stand_in:
        text = re.sub(r">(?==| ?[-+.]?[0-9])", stand_in, text)
    try:
        for event in yaml.parse(text, _LOADER):
            if stand_in and type(event) is yaml.ScalarEvent:
                event.value = event.value.replace(stand_in, ">")
            yield event
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text) from None
    except yaml.YAMLError, ValueError, OverflowError:
        control = re.search(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", text)
        line = text.count("\n", 0, control.start() if control else 0) + 1
        raise LineError(line, "There is a character here that YAML does not allow.") from None


def _unused_character(text: str) -> str | None:
    """One that Unicode sets aside for a program's inner use, and that no escape in `text` gives."""
    folded = text.lower()
    for code in range(0xFDD0, 0xFDF0):
        if not any(each in folded for each in (chr(code), f"000{code:x}", f"u{code:x}")):
            return chr(code)
    return None


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> LineError:
    mark = error.problem_mark or error.context_mark
    line = mark.line + 1 if mark else 1
    context = error.context_mark
    began = f", in what starts on line {context.line + 1}" if context else ""
    if "\t" in "".join(text.splitlines()[line - 1 : line]):
        advice = "Indent with spaces, not tabs."
    elif pasted := re.search(r"(?m)(?:^ *|:)(\u00a0)|^```", text):
        line, began = text.count("\n", 0, pasted.start()) + 1, ""
        advice = "Replace the no-break space with a plain one." if pasted[1] else "Remove the ```."
    else:
        advice = "Check the indentation and brackets, and put text with punctuation in quotes."
    began = "" if context and context.line + 1 == line else began
    return LineError(line, f"This is not valid YAML ({error.problem}{began}). {advice}")


def is_json(text: str) -> bool:
    try:
        return text.lstrip().startswith("{") and json.loads(text) is not None
    except ValueError, RecursionError:
        return False


def _json_as_yaml(text: str) -> str:
    """JSON is YAML but for tabs, some escapes, long keys and 1e+20. Mending those keeps lines."""

    def respell(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0].replace("e", ".0e")
        string = quoted(json.loads(match[1]))
        return f"? {string}{match[2]} " if match[2] else string

    pattern = r'("(?:[^"\\]++|\\.)*+")(\s*:)?|(?<![0-9.])[0-9]e'
    return re.sub(pattern, respell, text).replace("\t", " ")


def parse(text: str) -> Node:
    """The one document in `text`."""
    builder = _Builder(events(_json_as_yaml(text) if is_json(text) else text))
    starts = (event for event in builder.events if type(event) is yaml.DocumentStartEvent)
    documents = (builder.node(next(builder.events), 0) for _ in starts)
    first = next(documents, Node("", 1, bare=True))
    for further in documents:
        if not further.is_null:
            raise further.fault("A second YAML document starts here. Keep only one.")
    return first


class _Builder:
    def __init__(self, source: Iterator[Any]) -> None:
        self.events = source
        self._anchors: dict[str, Node] = {}
        self._aliased_values = 0

    def node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        if depth > MAX_DEPTH:
            raise LineError(line, f"Values are nested more than {MAX_DEPTH} deep.")
        if type(event) is yaml.AliasEvent:
            if (name := str(event.anchor)) not in self._anchors:
                raise LineError(line, f"*{name} names no anchor above it. If it is text, quote it.")
            self._count_aliased(self._anchors[name], line, depth)
            return self._anchors[name]
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise LineError(
                line, f"YAML tags, such as {shown(event.tag)}, are refused. Remove or quote it."
            )
        if type(event) is yaml.ScalarEvent:
            node = Node(event.value, line, not event.style and not event.tag)
        elif type(event) is yaml.SequenceStartEvent:
            node = Node(list(self._children(depth)), line)
        else:
            node = Node(self._entries(depth), line)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        for event in self.events:
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield self.node(event, depth + 1)

    def _entries(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        children = self._children(depth)
        for key in children:
            if not isinstance(key.value, str):
                raise key.fault("A key must be text. Put it in quotes.")
            if key.value in entries:
                raise key.fault(
                    f"The key {shown(key.value)} is repeated from line {entries[key.value].line}. "
                    "Merge the two entries, or remove one."
                )
            value = next(children)
            entries[key.value] = Node(value.value, key.line, value.bare)
        return entries

    def _count_aliased(self, node: Node, line: int, depth: int) -> None:
        """Walk what an alias stands for, so that one that expands too far is refused early."""
        text, children = (node.value, []) if isinstance(node.value, str) else ("", node.value)
        if isinstance(children, dict):
            children = [*children.values(), *(Node(key, line) for key in children)]
        self._aliased_values += 1 + len(text) // _CHARACTERS_A_VALUE
        if self._aliased_values > MAX_ALIASED_VALUES or depth > MAX_DEPTH:
            raise LineError(
                line,
                f"Aliases expand past the limit of {MAX_ALIASED_VALUES:,} values, "
                f"{MAX_DEPTH} deep. Write the values out.",
            )
        for child in children:
            self._count_aliased(child, line, depth + 1)
