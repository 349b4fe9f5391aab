"""Whatever was given becomes a plain file, which can be read more than once."""

import gzip
import os
import shutil
import sys
import zlib
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy from bs4.dammit import UnicodeDammit

from c45rules.errors import C45RulesError

# Tried in this order, after any that a byte-order mark names.
_ENCODINGS = ["utf-8", "windows-1252"]
_BYTES_TO_JUDGE = 16 << 20


def plain_file(data: Any, name: str, stack: ExitStack) -> Path:
    """The uncompressed bytes of a path, a stream or `-`. Any copy lasts as long as `stack`."""
    if not isinstance(data, str | os.PathLike):
        path = _copy(data, stack)
    elif data == "-" or data == Path("-"):
        path = _copy(getattr(sys.stdin, "buffer", sys.stdin), stack)
    elif not (path := Path(data).expanduser()).is_file():
        path = _copy(stack.enter_context(path.open("rb")), stack)
    if first_bytes(path, 2) != b"\x1f\x8b":
        return path
    try:
        return _copy(stack.enter_context(gzip.open(path)), stack)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise C45RulesError(f"{name} is a damaged gzip file ({error}). Fetch it again.") from None


def utf8_file(path: Path, name: str, stack: ExitStack) -> Path:
    """The same text in UTF-8, with no byte-order mark."""
    head = first_bytes(path, _BYTES_TO_JUDGE)
    if len(head) == _BYTES_TO_JUDGE:
        # Stop at the end of a line and after an even number of bytes, so between two characters.
        head = head[: (head.rfind(b"\n") + 1) & ~1]
    text = UnicodeDammit(head or b" ", user_encodings=_ENCODINGS)
    marked = text.detector.sniffed_encoding
    if text.original_encoding not in ([marked] if marked else _ENCODINGS):
        raise not_text(name)
    if text.original_encoding == "utf-8" and not marked:
        return path
    file = stack.enter_context(path.open(encoding=text.original_encoding, newline=""))
    file.read(1 if marked else 0)
    return _copy(file, stack)


def not_text(name: str) -> C45RulesError:
    return C45RulesError(
        f"{name} is not text in one known encoding (UTF-8, UTF-16 or Windows-1252). "
        "Save the table as CSV in UTF-8, or as xlsx or Parquet."
    )


def first_bytes(path: Path, count: int) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


def _copy(stream: Any, stack: ExitStack) -> Path:
    folder = stack.enter_context(TemporaryDirectory(prefix="c45rules-", ignore_cleanup_errors=True))
    path = Path(folder, "table")
    is_text = isinstance(stream.read(0), str)
    with path.open("w", encoding="utf-8", newline="") if is_text else path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return path
