"""The cells of a column that can be read in bulk: plain numbers, and typed or ISO dates."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from c45rules.rules.evaluator import NUMBER, Reader

# The key, in a frame's attrs, of the value labels of each column.
CODES = "c45rules.codes"
_NARROW = frozenset({np.float32, np.float16})
_ISO_FORMAT = "%Y-%m-%d"
# The evaluator reads these as their first ten characters, and there are far fewer days than times.
ISO_MOMENT = r"^([1-9]\d{3}-\d\d-\d\d)(?:[ T](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?Z?)?$"


def plain_values(column: pd.Series, reader: Reader) -> np.ndarray | None:
    """Float64 positions, with NaN for every other cell. None if the column has no quick way."""
    if reader.type == "number":
        return _numbers(column)
    if reader.type != "date":
        return None
    if column.dtype.kind == "M":
        return typed_days(column)
    is_iso = (reader.date_format or _ISO_FORMAT).startswith(_ISO_FORMAT)
    if is_iso and pd.api.types.infer_dtype(column) == "string":
        return _iso_days(pa.array(column, from_pandas=True).cast(pa.large_string()))
    return None


def widened(column: pd.Series) -> pd.Series:
    """The column with each float32 or float16 as the shortest decimal that it prints as."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype.kind == "f":
        return column.cat.rename_categories(widened(dtype.categories.to_series()).to_numpy())
    if dtype.kind == "f" and (size := getattr(dtype, "subtype", dtype).itemsize) < 8:
        narrow = column.to_numpy(f"f{size}", na_value=np.nan)
        # Arrow prints several times faster than NumPy, but gives a float16 too many digits.
        texts = pa.array(narrow).cast(pa.string()) if size == 4 else pa.array(narrow.astype(str))
        return pd.Series(texts.cast(pa.float64()).to_numpy(), column.index, name=column.name)
    if dtype == np.dtype(object) and not _NARROW.isdisjoint(map(type, column.to_numpy())):
        cells = [float(str(cell)) if type(cell) in _NARROW else cell for cell in column]
        return pd.Series(cells, column.index, object, column.name)
    return column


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
    # Digits and signs sort below ":", and `?`, `NA` and `<0.01` above it. That test is several
    # times quicker than the pattern, and nearly always enough.
    likely = pc.and_(pc.less(text, ":"), pc.not_equal(text, ""))
    try:
        numbers = pc.if_else(likely, text, None).cast(pa.float64())
    except pa.ArrowInvalid:
        plain = pc.match_substring_regex(text, f"^{NUMBER}$")
        numbers = pc.if_else(plain, text, None).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False)


def typed_days(column: pd.Series) -> np.ndarray:
    """The calendar day as written, whatever the time zone."""
    if column.dtype.type is date:
        return _days(pa.array(column.array).to_numpy(zero_copy_only=False))
    return _days(pd.DatetimeIndex(column).tz_localize(None).to_numpy())


def _iso_days(text: pa.Array) -> np.ndarray | None:
    is_moment = pc.match_substring_regex(text, ISO_MOMENT)
    day_parts = pc.if_else(is_moment, pc.utf8_slice_codeunits(text, 0, 10), None)
    try:
        return _days(day_parts.cast(pa.date32()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:  # such as the 30th of February
        return None


def _days(moments: np.ndarray) -> np.ndarray:
    days = moments.astype("datetime64[D]")
    return np.where(np.isnat(days), np.nan, days.view(np.int64))


def as_codes(cells: pd.Series, codes: Mapping[str, str]) -> pd.Series:
    """A column of value labels as the codes that its file holds."""
    code_of = {level: code for code, level in codes.items()}
    return cells.map(lambda level: code_of.get(level, level), na_action="ignore").astype("str")
