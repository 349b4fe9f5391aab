"""Any file or frame, as pandas frames."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

CHUNK_ROWS = 100_000


def read_chunks(
    data: Any, columns: Collection[str] | None = None, *, as_typed: Collection[str] = ()
) -> Iterator[pd.DataFrame]:
    """The rows of any source, in order and in bounded memory."""
    if isinstance(data, pd.DataFrame):
        yield data
    else:
        yield from pd.read_csv(data, dtype=str, keep_default_na=False, chunksize=CHUNK_ROWS)


def read_whole(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    path = Path(data)
    if path.suffix not in (".names", ".data", ".test"):
        return pd.read_csv(path, keep_default_na=False, na_values=[""])

    def lines(file: Path) -> list[str]:
        return [line.split("|")[0].strip().rstrip(".") for line in file.read_text().splitlines()]

    entries: list[str] = []
    for line in filter(None, lines(path.with_suffix(".names"))):
        if entries and entries[-1].endswith(","):
            entries[-1] += line
        else:
            entries.append(line)
    declared = [entry.split(":") for entry in entries[1:]] + [["class", entries[0]]]
    cases = lines(path.with_suffix(".data") if path.suffix == ".names" else path)
    frame = pd.DataFrame(
        [[cell.strip() for cell in line.split(",")] for line in cases if line],
        columns=[name.strip() for name, _ in declared],
    )
    for name, (_, kind) in zip(list(frame), declared, strict=True):
        levels = [level.strip() for level in kind.split(",")]
        if levels == ["continuous"]:
            frame[name] = pd.to_numeric(frame[name], errors="coerce")
        elif levels == ["ignore"]:
            del frame[name]
        else:
            frame[name] = pd.Categorical(frame[name].where(frame[name] != "?"), levels)
    return frame
