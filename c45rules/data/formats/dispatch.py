"""Tell which format a file has, and open it."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from c45rules.data.formats.arff import open_arff
from c45rules.data.formats.c45_names import SUFFIXES, open_names
from c45rules.data.formats.delimited import open_delimited
from c45rules.data.formats.jsonl import open_json_lines
from c45rules.data.formats.labelled import SIGNATURES, open_labelled
from c45rules.data.formats.local_file import first_bytes, not_text, plain_file, utf8_file
from c45rules.data.formats.parquet import open_parquet
from c45rules.data.formats.source import GIVE_NAMES, Source
from c45rules.data.formats.xlsx import XLS_START, open_workbook
from c45rules.errors import C45RulesError, suggestion
from c45rules.settings.data import FileSettings


def is_file(data: Any) -> bool:
    """Whether `data` is a path, `-` for standard input, or an open file."""
    return isinstance(data, str | os.PathLike) or callable(getattr(type(data), "read", None))


def name_of(data: Any) -> str:
    """What messages call a file or a frame."""
    if not isinstance(data, str | os.PathLike):
        return "The table"
    return "Standard input" if str(data) == "-" else os.fspath(data)


@contextmanager
def opened(data: Any, settings: FileSettings, wanted: Collection[str]) -> Iterator[Source]:
    """A file as a Source. `wanted` are the columns by which to know a workbook's sheet."""
    name = name_of(data)
    with ExitStack() as stack:
        try:
            try:
                source = _open(plain_file(data, name, stack), name, stack, settings, wanted)
            except FileNotFoundError:
                beside = [path.name for path in Path(name).expanduser().parent.glob("*")]
                near = suggestion(Path(name).name, beside)
                raise C45RulesError(f"There is no file {name}.{near}") from None
            except OSError as error:
                why = error.strerror or error
                raise C45RulesError(f"Cannot read {error.filename or name}: {why}.") from None
            yield source
        except UnicodeError:
            raise not_text(name) from None


def _open(
    path: Path, name: str, stack: ExitStack, settings: FileSettings, wanted: Collection[str]
) -> Source:
    if path.is_dir() or (start := first_bytes(path, 32)).startswith(b"PAR1"):
        return open_parquet(path, name)
    if start.startswith((b"PK\x03\x04", XLS_START)):
        return open_workbook(path, name, stack, settings, wanted)
    for kind, signature in SIGNATURES.items():
        if re.match(signature, start) or name.lower().endswith(f".{kind}"):
            return open_labelled(path, name, kind, settings.encoding)
    path, encoding = utf8_file(path, name, stack, settings.encoding)
    given, head = Path(name.removesuffix(".gz")), first_bytes(path, 1 << 16)
    suffix, is_described = given.suffix.lower(), settings.names or settings.header_rows is not None
    if suffix == ".names" and is_described:
        raise C45RulesError(f"With names or header_rows, give the .data file in place of {name}.")
    if suffix in SUFFIXES and not is_described:
        source = _open_pair(path, name, given, stack, settings.encoding)
    elif suffix in (".jsonl", ".ndjson", ".json") or re.match(rb'\s*\{\s*"', head):
        source = open_json_lines(path, name)
    elif suffix == ".arff" or re.match(rb"(?:\s|%.*)*+@relation\s", head, re.IGNORECASE):
        source = open_arff(path, name)
    else:
        source = open_delimited(path, name, settings, wanted)
    notes = () if encoding.startswith("utf-8") else (f"The text was read as {encoding}.",)
    return replace(source, notes=(*notes, *source.notes))


def _open_pair(
    path: Path, name: str, given: Path, stack: ExitStack, encoding: str | None
) -> Source:
    """A .names file and a file of cases, of which `path` is one and the other lies beside it."""
    is_names = given.suffix.lower() == ".names"
    suffix = ".data" if is_names else ".names"
    other = given.with_suffix(suffix.upper() if given.suffix.isupper() else suffix)
    if not other.expanduser().exists():
        raise C45RulesError(
            f"{name} is read as C4.5 data, which needs {other} beside it. "
            f"If it has a row of column names, give --header-rows 1. If not, {GIVE_NAMES}"
        )
    other_path, _ = utf8_file(plain_file(other, str(other), stack), str(other), stack, encoding)
    if is_names:
        return open_names(path, name, other_path, str(other))
    return open_names(other_path, str(other), path, name)
