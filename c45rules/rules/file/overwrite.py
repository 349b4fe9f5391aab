"""The guard on every output: never over an input, another file, or a person's work."""

import gzip
import hashlib
import json
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from c45rules.errors import C45RulesError
from c45rules.outputs import StrPath, is_stream, writable_path
from c45rules.rules.evaluator import Evaluator
from c45rules.rules.file.comments import CHECKSUM_PREFIX, Comment, find_comments
from c45rules.rules.file.syntax import MAX_BYTES

_JSON_RULES = rb'\s*{\s*"format":\s*"c45rules/'
# The names of the answers, as the last of a header, of a line of JSON, or of a Parquet schema.
_ANSWERS = (
    rb"(.*[,\t])?label[,\t]best_guess[,\t]rule"
    rb'([,\t]("?p_[^,\t\n]*|"p_.*"|needs|problems|risk\w*|band|logic_sha256))+\r?\n'
    rb'|{(?>.*?"label":)(?>.*?"best_guess":)(?>.*?"rule":).*"needs":'
    rb"|(?s:PAR1.*\x05label.{,40}\nbest_guess.{,40}\x04rule)"
)
# How each kind of output is known by its content.
_SIGNATURES = {
    "a rule file": _JSON_RULES + rb"|(?sm:.*^format: c45rules/)",
    "a JSON export": _JSON_RULES,
    "an export": rb'(?s)(-- |// |<\?xml|""").*? exported by c45rules \d',
    "a table of answers": _ANSWERS,
    "a table of examples": rb"(?s).*expected_label.*expected_rule.*expected_needs",
    "a trace": rb"(?s)learned_with:.*\nrules:(\n- id: | \[\]\n)",
    "a validation": rb'{"target": (?>.*?"size_curve": ).*"logic_sha256": ',
    "a report": rb"(?s)\s*<!DOCTYPE html>.*Report made by.{,40}c45rules \d",
    "a picture": rb"(?s)(<\?xml|\x89PNG|%PDF).*Drawn by c45rules",
}
# C4.5's data are in several files, of which the user names one.
_C45_SUFFIXES = (".names", ".data", ".test", ".cases")
_FORCE = "Choose another name, or replace it with --force (force=True in Python)."


def check_output(
    path: StrPath,
    kind: str,
    inputs: Iterable[object] = (),
    force: bool = False,
    keeping: Iterable[Comment] = (),
) -> None:
    """Refuse, before any work is done, an output that cannot or should not be written.

    None of `inputs` is ever replaced (those that are not paths are passed over). Without `force`,
    nor is a file of another `kind`, an edited rule file, or one with comments beyond `keeping`.
    """
    if is_stream(Path(path)):
        return
    final = writable_path(path)
    if not final.exists():
        return
    if any(_is_part_of(each, final) for each in inputs if isinstance(each, str | os.PathLike)):
        raise C45RulesError(f"{path} is also an input. Choose another name.")
    if force or not final.stat().st_size:
        return
    content = _telling_bytes(final)
    if not re.match(_SIGNATURES[kind], content):
        raise C45RulesError(f"{path} exists, and is not {kind} that c45rules wrote. {_FORCE}")
    if kind in ("a rule file", "a JSON export"):
        _refuse_losing_work(path, content, keeping)


def with_checksum(content: bytes) -> bytes:
    """A rule file's bytes, followed by a comment that holds their checksum."""
    return content + f"{CHECKSUM_PREFIX}{hashlib.sha256(content).hexdigest()[:16]}\n".encode()


def json_text(document: Mapping[str, Any]) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _telling_bytes(path: Path) -> bytes:
    """The start of a file, unpacked if it is gzipped. Parquet names its columns at the end."""
    with path.open("rb") as file:
        magic = file.peek(4)[:4]
        if magic == b"PAR1":
            file.seek(max(path.stat().st_size - MAX_BYTES, 0))
            return magic + file.read()
        try:
            return (gzip.open(file) if magic[:2] == b"\x1f\x8b" else file).read(MAX_BYTES)
        except gzip.BadGzipFile, EOFError, zlib.error:
            return b""


def _refuse_losing_work(path: StrPath, content: bytes, keeping: Iterable[Comment]) -> None:
    if re.match(_JSON_RULES, content):
        untouched = _is_untouched_json(content)
    else:
        untouched = content == with_checksum(content.rpartition(CHECKSUM_PREFIX.encode())[0])
    if not untouched:
        raise C45RulesError(f"{path} has been edited, or was not written by c45rules. {_FORCE}")
    present = Counter(text for _, _, text, _ in find_comments(content.decode()))
    if present - Counter(comment.text for comment in keeping):
        raise C45RulesError(f"{path} holds comments that would be lost. {_FORCE}")


def _is_untouched_json(content: bytes) -> bool:
    """JSON has no comment to hold a checksum, but an edit to its layout or logic still shows."""
    try:
        document = json.loads(content)
        return content == json_text(document).encode() and not Evaluator(document).stale
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        return False


def _is_part_of(source: StrPath, final: Path) -> bool:
    """Whether reading `source` may read `final`. Standard input, "-", may be redirected from it."""
    path = Path(source).expanduser()
    parts = [path, *path.rglob("*.parquet")]
    for suffix in {*path.suffixes[-2:]}:
        if suffix.lower() in _C45_SUFFIXES:
            stem = path.name.rpartition(suffix)[0]
            parts += [path.with_name(stem + s) for it in _C45_SUFFIXES for s in (it, it.upper())]
    try:
        found = [os.fstat(0)] if source == "-" else [each.stat() for each in parts if each.exists()]
    except OSError:
        return False
    return any(os.path.samestat(each, final.stat()) for each in found)
