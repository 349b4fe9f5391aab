"""Write files whole or not at all, and never over an input or over a person's work."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from c45rules.errors import C45RulesError
from c45rules.outputs import StrPath, is_stream, writable_path
from c45rules.rules.evaluator import Evaluator
from c45rules.rules.file.comments import CHECKSUM_PREFIX, Comment, find_comments
from c45rules.rules.file.syntax import MAX_BYTES

_YAML_RULES = re.compile(
    rb"^format: c45rules/|^" + re.escape(CHECKSUM_PREFIX.encode()), re.MULTILINE
)
_JSON_RULES = re.compile(rb'\s*{\s*"format":\s*"c45rules/')
_FORCE = "Choose another name, or replace it with --force (force=True in Python)."


def check_output(
    path: StrPath,
    inputs: Iterable[object] = (),
    force: bool = False,
    keeping: Iterable[Comment] = (),
) -> None:
    """Refuse, before any work is done, an output that cannot or should not be written.

    Without `force`, that includes any of `inputs` (those that are not paths are passed over), a
    rule file that is not as we wrote it, and one with comments other than those in `keeping`.
    """
    if is_stream(Path(path)):
        return
    final = writable_path(path)
    if force or not final.exists():
        return
    for source in inputs:
        if isinstance(source, str | os.PathLike) and _is_same_file(source, final):
            raise C45RulesError(f"{path} is also an input. {_FORCE}")
    _refuse_losing_work(path, keeping)


def with_checksum(content: bytes) -> bytes:
    """A rule file's bytes, followed by a comment that holds their checksum."""
    return content + f"{CHECKSUM_PREFIX}{hashlib.sha256(content).hexdigest()[:16]}\n".encode()


def json_text(document: Mapping[str, Any]) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _refuse_losing_work(path: StrPath, keeping: Iterable[Comment]) -> None:
    with Path(path).open("rb") as file:
        content = file.read(MAX_BYTES)
    is_yaml = Path(path).suffix.lower() in (".yaml", ".yml") and content.strip()
    if is_yaml or _YAML_RULES.search(content):
        untouched = content == with_checksum(content.rpartition(CHECKSUM_PREFIX.encode())[0])
    elif _JSON_RULES.match(content):
        untouched = _is_untouched_json(content)
    else:
        return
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


def _is_same_file(source: StrPath, final: Path) -> bool:
    """Standard input, named "-", may have been redirected from the file."""
    try:
        return os.path.samestat(os.fstat(0) if source == "-" else Path(source).stat(), final.stat())
    except OSError:
        return False
