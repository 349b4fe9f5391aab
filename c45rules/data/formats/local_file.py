"""Whatever was given becomes a plain file, which can be read more than once."""

import codecs
import gzip
import json
import math
import os
import shutil
import sys
import warnings
import zlib
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy import charset_normalizer

from c45rules.errors import C45RulesError, Notice

# What spreadsheet programs write. Rarer encodings would only win by accident.
_CODE_PAGES = [f"cp{number}" for number in (*range(1250, 1258), 932, 949, 950)] + ["gb18030"]
_LINES_TO_JUDGE = 1000
_MARGIN = 0.5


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


def utf8_file(path: Path, name: str, stack: ExitStack, encoding: str | None) -> tuple[Path, str]:
    """The same text in UTF-8, with no byte-order mark, and the encoding that it had."""
    try:
        marked = json.detect_encoding(first_bytes(path, 4))
        if encoding is None or codecs.lookup(encoding).name == "utf-8":
            encoding = marked if encoding or marked != "utf-8" else _unmarked_encoding(path, name)
        if encoding == "utf-8":
            return path, encoding
        return _copy(stack.enter_context(path.open(encoding=encoding, newline="")), stack), encoding
    except LookupError:
        raise C45RulesError(f"There is no encoding {encoding!r}. Try utf-8 or cp1252.") from None


def _unmarked_encoding(path: Path, name: str) -> str:
    with suppress(UnicodeError), path.open(encoding="utf-8", newline="") as text:
        while text.read(1 << 20):
            pass
        return "utf-8"
    with path.open("rb") as file:
        sample = b"".join(islice((line for line in file if not line.isascii()), _LINES_TO_JUDGE))
    matches = charset_normalizer.from_bytes(sample, threshold=math.inf, cp_isolation=_CODE_PAGES)
    # A few accents or signs fit many code pages, so only a far better fit displaces the commonest.
    western = min((m.chaos for m in matches if "cp1252" in m.could_be_from_charset), default=1.0)
    plausible = (m for m in matches if m.coherence or not m.multi_byte_usage)
    encoding = next((m.encoding for m in plausible if m.chaos < western - _MARGIN), "cp1252")
    advice = "If letters look wrong, save it as UTF-8, or give --encoding (encoding=)."
    warnings.warn(f"{name} is not UTF-8, and is read as {encoding}. {advice}", Notice, stacklevel=2)
    return encoding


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
