"""Write files whole or not at all, and never over an input or over a person's work."""

import hashlib
import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from c45rules.errors import C45RulesError
from c45rules.rules.comments import SEAL, Comment, find_comments
from c45rules.rules.evaluator import Evaluator
from c45rules.rules.parsing import MAX_BYTES

StrPath = str | os.PathLike[str]

_YAML_RULES = re.compile(rb"^format: c45rules/|^" + re.escape(SEAL.encode()), re.MULTILINE)
_JSON_RULES = re.compile(rb'\s*{\s*"format":\s*"c45rules/')
_FORCE = "Choose another name, or replace it with --force (force=True in Python)."


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A new file to write, with the same suffixes, which takes the place of `path` on success."""
    if _is_stream(Path(path)):
        yield Path(path)
        return
    final = _writable(path)
    draft = final.with_name(f".{os.urandom(6).hex()}.{final.name[-100:]}")
    try:
        draft.touch(exist_ok=False)
        if final.exists():
            shutil.copymode(final, draft)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(final)
    except OSError as error:
        if isinstance(error, BrokenPipeError) or error.filename not in (None, str(draft)):
            raise
        raise C45RulesError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    """Replace `path` with UTF-8 text, with the same bytes on every platform."""
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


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
    if _is_stream(Path(path)):
        return
    final = _writable(path)
    if force or not final.exists():
        return
    for source in inputs:
        if isinstance(source, str | os.PathLike) and _is_same_file(source, final):
            raise C45RulesError(f"{path} is also an input. {_FORCE}")
    _refuse_losing_work(path, keeping)


def sealed(content: bytes) -> bytes:
    """A rule file's bytes, followed by a comment that holds their checksum."""
    return content + f"{SEAL}{hashlib.sha256(content).hexdigest()[:16]}\n".encode()


def json_text(document: Mapping[str, Any]) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _refuse_losing_work(path: StrPath, keeping: Iterable[Comment]) -> None:
    with Path(path).open("rb") as file:
        content = file.read(MAX_BYTES)
    is_yaml = Path(path).suffix.lower() in (".yaml", ".yml") and content.strip()
    if is_yaml or _YAML_RULES.search(content):
        untouched = content == sealed(content.rpartition(SEAL.encode())[0])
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


def _is_stream(path: Path) -> bool:
    """A pipe or a device such as /dev/null must be written to, not replaced."""
    try:
        return path.is_fifo() or path.is_char_device()
    except OSError as error:
        raise C45RulesError(f"Cannot write {path}: {error.strerror}.") from None


def _writable(path: StrPath) -> Path:
    """The file that `path` leads to, so that a symbolic link stays one."""
    if str(path) == "-":
        raise C45RulesError("This output cannot go to standard output (-). Name a file.")
    final = Path(os.path.realpath(path))
    if final.is_dir():
        raise C45RulesError(f"Cannot write {path}: it is a folder. Give the name of a file.")
    if not final.parent.is_dir():
        raise C45RulesError(f"Cannot write {path}: there is no folder {Path(path).parent}.")
    if not all(os.access(each, os.W_OK) for each in (final.parent, final) if each.exists()):
        raise C45RulesError(f"Cannot write {path}: permission denied.")
    return final
