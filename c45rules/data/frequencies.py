"""Rows that stand for several cases are repeated, so that all else can count rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from c45rules.data.limits import check_limit
from c45rules.data.roles import read_amounts
from c45rules.data.schema.declarations import Declared, named_column
from c45rules.data.schema.raw_column import RawColumn
from c45rules.errors import C45RulesError

MAX_CASES, MAX_CELLS = 10_000_000, 200_000_000


def read_frequencies(
    frame: pd.DataFrame, name: str, place: Callable[[Any], str] = "index {}".format
) -> np.ndarray:
    name = named_column(name, frame.columns, "frequency")
    raw = RawColumn(name, frame[name].astype("string"), Declared(), True, frame.attrs, place)
    counts = read_amounts(raw)
    if (faulty := ~((counts >= 0) & (counts == counts.round()))).any():
        raise C45RulesError(
            f"{raw.where(faulty)}: a frequency must be a whole number of 0 or more, and cannot be "
            "missing. For a row's importance, use weight."
        )
    most = max(len(frame), min(MAX_CASES, MAX_CELLS // frame.shape[1]))
    advice = "Divide the frequencies, or give them as weight."
    check_limit(int(counts.clip(max=1e18).sum()), most, f"Column {name!r}", "cases", advice)
    return counts.astype(np.int64)


def repeated(frame: pd.DataFrame, name: str | None, *place: Callable[[Any], str]) -> pd.DataFrame:
    """Each row as many times as the column `name` says, if there is one."""
    if name is None:
        return frame
    return frame.take(np.arange(len(frame)).repeat(read_frequencies(frame, name, *place)))
