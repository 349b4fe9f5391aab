"""Whatever was given becomes a plain file, which can be read more than once."""

import codecs
import gzip
import os
import shutil
import sys
import warnings
import zlib
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy import chardet

from c45rules.errors import C45RulesError, Notice

# A few accents fit every code page of one byte, so only the commonest of those is on offer.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp932 cp949 gb18030"


def plain_file(data: Any, name: str, stack: ExitStack) -> Path:
    """The uncompressed bytes of a path, a stream or `-`. Any copy lasts as long as `stack`."""
    if not isinstance(data, str | os.PathLike):
        path = _copy(data, stack)
    elif data == "-" or data == Path("-"):
        path = _copy(getattr(sys.stdin, "buffer", sys.stdin), stack)
    elif (path := Path(data).expanduser()).is_dir():
        return path
    elif not path.is_file():
        path = _copy(stack.enter_context(path.open("rb")), stack)
    if first_bytes(path, 2) != b"\x1f\x8b":
        return path
    try:
        return _copy(stack.enter_context(gzip.open(path)), stack)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise C45RulesError(f"{name} is a damaged gzip file ({error}). Fetch it again.") from None


def utf8_file(path: Path, name: str, stack: ExitStack, encoding: str | None) -> tuple[Path, str]:
    """The same text in UTF-8, with no byte-order mark, and the encoding that it had."""
    try:
        chosen = codecs.lookup(encoding or _likely_encoding(path)).name
        if chosen in ("ascii", "utf-8") and first_bytes(path, 3) != codecs.BOM_UTF8:
            return path, "utf-8"
        text = path.open(encoding="utf-8-sig" if chosen == "utf-8" else chosen, newline="")
    except LookupError:
        raise C45RulesError(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.") from None
    if not encoding and not chosen.startswith("utf"):
        advice = "If letters look wrong, name its encoding with --encoding (in Python, encoding=)."
        warnings.warn(f"{name} is read as {chosen}. {advice}", Notice, stacklevel=2)
    return _copy(stack.enter_context(text), stack), chosen


def _likely_encoding(path: Path) -> str:
    """From the first lines that are not ASCII, however far into the file."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(1 << 20) + file.readline(), b"")
        lines = (line for block in blocks if not block.isascii() for line in block.splitlines(True))
        sample = b"".join(islice((line for line in lines if not line.isascii()), 1000))
    sample = sample or first_bytes(path, 1000)
    return chardet.detect(sample, include_encodings=_ENCODINGS.split())["encoding"] or "utf-8"


def not_text(name: str) -> C45RulesError:
    return C45RulesError(
        f"{name} is not text in the expected encoding. Save the table as CSV in UTF-8, or as xlsx "
        "or Parquet, or name its encoding with --encoding (in Python, encoding=)."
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
