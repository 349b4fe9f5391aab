"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from c45rules.errors import C45RulesError

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A new file to write, with the same suffixes, which takes the place of `path` on success."""
    if is_stream(Path(path)):
        yield Path(path)
        return
    final = writable_path(path)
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


def is_stream(path: Path) -> bool:
    """A pipe or a device such as /dev/null must be written to, not replaced."""
    try:
        return path.is_fifo() or path.is_char_device()
    except OSError as error:
        raise C45RulesError(f"Cannot write {path}: {error.strerror}.") from None


def writable_path(path: StrPath) -> Path:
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
