"""Tables that are already in memory become pandas frames."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from c45rules.data.formats.source import check_names
from c45rules.errors import C45RulesError


def is_dask(data: Any) -> bool:
    return _is_a(data, "dask.dataframe", "DataFrame")


def as_frame(data: Any) -> pd.DataFrame:
    """A pandas, Polars or Arrow table, an array, a list of rows or a mapping of columns.

    The column names of the result are text, and those of an array are x0, x1 and so on.
    """
    frame = data if isinstance(data, pd.DataFrame) else _converted(data)
    names = frame.columns.tolist()
    if not all(type(name) is str for name in names):
        names = [str(name) for name in names]
        frame = frame.set_axis(names, axis=1)
    check_names(names, "The table")
    return frame


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """Text is not copied, and whole numbers do not turn into floats where one is missing."""
    if any(usual_type(kind) != kind for kind in table.schema.types):
        table = table.cast(pa.schema((each.name, usual_type(each.type)) for each in table.schema))
    return table.to_pandas(ignore_metadata=True, types_mapper=_kept_type, split_blocks=True)


def usual_type(kind: pa.DataType) -> pa.DataType:
    """A type for the same values that pandas can take, as it cannot views or unsigned indices."""
    if pa.types.is_dictionary(kind):
        return pa.dictionary(pa.int32(), kind.value_type, kind.ordered)
    views = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return views.get(kind, kind)


def _kept_type(kind: pa.DataType) -> pd.ArrowDtype | None:
    native = (pa.types.is_dictionary, pa.types.is_floating, pa.types.is_timestamp)
    return None if any(test(kind) for test in native) else pd.ArrowDtype(kind)


def _converted(data: Any) -> pd.DataFrame:
    if _is_a(data, "polars", "DataFrame") or _is_a(data, "polars", "LazyFrame"):
        polars = sys.modules["polars"]
        # The levels of a Polars Categorical have no order of their own, unlike those of an Enum.
        data = data.lazy().cast({polars.Categorical: polars.String}).collect().to_arrow()
    if isinstance(data, pa.Table):
        return from_arrow(data)
    problem = f"it is of type {type(data).__name__}"
    if isinstance(data, np.ndarray | Mapping | list | tuple):
        try:
            frame = pd.DataFrame(data)
        except (TypeError, ValueError) as error:
            problem = str(error)
        else:
            is_unnamed = isinstance(frame.columns, pd.RangeIndex) and not isinstance(data, Mapping)
            return frame.add_prefix("x") if is_unnamed else frame
    raise C45RulesError(
        f"The data is not a table: {problem}. Give a path, a pandas, Polars or Dask frame, "
        "or a two-dimensional array."
    )


def _is_a(data: Any, module: str, class_name: str) -> bool:
    # Whoever holds such a frame has imported its library already, and nobody else should pay.
    return module in sys.modules and isinstance(data, getattr(sys.modules[module], class_name))
