"""The one way in: a file or a frame becomes a Table."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from c45rules.data.column import Column
from c45rules.data.ranking import CODE, rank
from c45rules.data.summary import Summary
from c45rules.data.table import Table
from c45rules.rules.model import Input, Target
from c45rules.settings.reading import ReadSettings


def read_table(path: Any) -> pd.DataFrame:
    """The typed DataFrame that `learn` would use."""
    return read_whole(path)


def load_table(data: Any, target: str | None, settings: ReadSettings | None = None) -> Table:
    """Read and encode a file or a frame."""
    settings, target = settings or ReadSettings(), target or "class"
    frame = read_whole(data)
    frame = frame[frame[target].notna()].reset_index(drop=True)
    left_out = {target, settings.weight, settings.group_by, *(settings.ignore or ())}
    names = [name for name in frame if name not in left_out]
    codes = np.empty((len(names), len(frame)), CODE)
    columns = []
    for at, name in enumerate(names):
        cells = frame[name]
        if cells.dtype.kind in "iuf":
            columns.append(Column(Input(name, "number"), rank(cells.to_numpy(float), codes[at])))
            continue
        levels = pd.Categorical(cells)
        codes[at], listed = levels.codes, tuple(levels.categories.tolist())
        spec = Input(name, "category", listed, bool(levels.ordered))
        spec = Input(name, "boolean") if cells.dtype.kind == "b" else spec
        columns.append(Column(spec, np.array(listed, object)))
    labels = pd.Categorical(frame[target])
    kind: Any = {"i": "integer", "b": "boolean"}.get(labels.categories.dtype.kind, "text")
    return Table(
        Target(target, kind, tuple(labels.categories.tolist())),
        tuple(columns),
        codes,
        labels.codes.astype(CODE),
        frame[settings.weight].to_numpy(float) if settings.weight else np.ones(len(frame)),
        pd.factorize(frame[settings.group_by])[0] if settings.group_by else None,
        frame[[*names, target]],
        Summary(len(frame)),
    )


def table_from_xy(
    X: Any, y: Any, sample_weight: Any = None, settings: ReadSettings | None = None
) -> Table:
    """Encode an estimator's arguments."""
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X).add_prefix("x")
    table = load_table(frame.assign(**{"class": np.asarray(y)}), "class", settings)
    if sample_weight is None:
        return table
    weights = np.asarray(sample_weight, float)
    return replace(table, weights=weights).take(weights > 0)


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
