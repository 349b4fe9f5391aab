"""The cells of a column that need no second look: plain numbers, and typed dates."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from c45rules.rules.evaluator import NUMBER, Reader


def plain_values(column: pd.Series, reader: Reader) -> np.ndarray | None:
    """Float64 positions, with NaN for every other cell. None if the column has no quick way."""
    if reader.type == "number":
        return _numbers(column)
    if reader.type == "date" and column.dtype.kind == "M":
        return _days(column)
    return None


def _numbers(column: pd.Series) -> np.ndarray | None:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return np.ascontiguousarray(column.to_numpy(), np.float64)
    if column.dtype.kind in "iufb":
        return column.to_numpy(np.float64, na_value=np.nan)
    if column.dtype == object:
        return _among_objects(column.to_numpy())
    if pd.api.types.is_string_dtype(column.dtype):
        return _parsed(pa.array(column.array))
    return None


def _among_objects(cells: np.ndarray) -> np.ndarray:
    types = np.frompyfunc(type, 1, 1)(cells)
    is_float, is_text = (types == np.array(kind, object) for kind in (float, str))
    values = np.full(len(cells), np.nan)
    values[is_float] = cells[is_float]
    values[is_text] = _parsed(pa.array(cells[is_text], pa.large_string()))
    return values


def _parsed(text: pa.Array) -> np.ndarray:
    text = pc.ascii_trim_whitespace(text)
    # Digits and signs sort below ":", and `?`, `NA` and `<0.01` above it. That sieve is several
    # times quicker than the pattern, and nearly always enough.
    likely = pc.and_(pc.less(text, ":"), pc.not_equal(text, ""))
    try:
        numbers = pc.if_else(likely, text, None).cast(pa.float64())
    except pa.ArrowInvalid:
        plain = pc.match_substring_regex(text, f"^{NUMBER}$")
        numbers = pc.if_else(plain, text, None).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False)


def _days(column: pd.Series) -> np.ndarray:
    """The calendar day as written, whatever the time zone."""
    if column.dtype.type is date:
        moments = pa.array(column.array).to_numpy(zero_copy_only=False)
    else:
        moments = pd.DatetimeIndex(column).tz_localize(None).to_numpy()
    days = moments.astype("datetime64[D]")
    return np.where(np.isnat(days), np.nan, days.view(np.int64))
