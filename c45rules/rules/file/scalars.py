"""Spell single values so that every YAML 1.1 or 1.2 reader finds the same ones."""

import re
from typing import Any

# YAML 1.1 reads these as booleans or null.
_RESERVED = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}
_is_word = re.compile(r"[^\W\d_][\w .()/+%'<>=-]*(?<! )").fullmatch
_is_prose = re.compile(r"[^\W\d_][\w .()/+%'<>=,;?!\"-]*(?<! )").fullmatch


def spell(value: Any, in_flow: bool = True) -> str:
    """A scalar, bare where that is safe. Commas are safe only outside brackets and braces."""
    if isinstance(value, str):
        is_bare = _is_word if in_flow else _is_prose
        return value if is_bare(value) and value.lower() not in _RESERVED else quoted(value)
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    # YAML 1.1 takes 1e-05 for text: it wants a point.
    text = repr(value)
    return text if "." in text else text.replace("e", ".0e")


def quoted(text: str) -> str:
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(character: str) -> str:
    if character in _ESCAPES or character.isprintable():
        return _ESCAPES.get(character, character)
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
