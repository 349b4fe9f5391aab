"""Doing the same work on each piece of a table: chunks in this process, partitions under Dask."""

import operator
from collections.abc import Callable, Collection
from functools import partial, reduce
from itertools import batched, chain
from typing import Any, NamedTuple

import pandas as pd
lazy from dask import delayed

from c45rules.data.cells.decimal_marks import with_decimal
from c45rules.data.io.chunks import read_chunks
from c45rules.data.io.frames import is_dask
from c45rules.data.roles import repeated
from c45rules.progress import reporting
from c45rules.settings.data import FileSettings

# A column of this many floats stays in the processor's cache while its conditions are tested.
_MOST_ROWS = 1 << 17
# How many partitions' results one Dask task merges.
_FAN_IN = 8


class Described(NamedTuple):
    """A source, with what the user has said about how it is to be read."""

    data: Any
    settings: FileSettings


def map_and_merge[Result](
    data: Any,
    work: Callable[[pd.DataFrame], Result],
    merge: Callable[[Result, Result], Result] = operator.add,
    stage: str = "Counting rows",
    wanted: Collection[str] | None = None,
    frequency: str | None = None,
) -> Result:
    """The results of `work` on each piece of any source, merged from first to last.

    `wanted` names all the columns that `work` reads; they also pick the sheet of a workbook.
    Dask may repeat a task after losing a worker, so neither function may change its arguments.
    """
    data, settings = data if isinstance(data, Described) else (data, FileSettings())
    if wanted and frequency is not None:
        wanted = [*wanted, str(frequency)]

    def job(frame: pd.DataFrame) -> Result:
        return work(repeated(with_decimal(frame, settings.decimal), frequency))

    if is_dask(data):
        results = [delayed(job)(partition) for partition in narrowed(data, wanted).to_delayed()]
        while len(results) > 1:
            groups = batched(results, _FAN_IN, strict=False)
            results = [delayed(partial(reduce, merge))(list(each)) for each in groups]
        return results[0].compute()
    pieces = chain.from_iterable(map(_sliced, read_chunks(data, wanted, settings)))
    return reduce(merge, map(job, reporting(pieces, stage)))


def narrowed(data: Any, wanted: Collection[str] | None) -> Any:
    """A Dask frame with only the wanted columns, if it has them all, so that no others are read."""
    if wanted and set(wanted) <= set(data.columns) and data.columns.is_unique:
        return data[list(dict.fromkeys(wanted))]
    return data


def _sliced(frame: pd.DataFrame) -> list[pd.DataFrame]:
    starts = range(0, len(frame), _MOST_ROWS)
    return [frame.iloc[at : at + _MOST_ROWS] for at in starts] if len(starts) > 1 else [frame]
