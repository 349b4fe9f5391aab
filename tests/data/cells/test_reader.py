from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from c45rules import C45RulesError, Input, Target
from c45rules.data.cells.reader import read_classes, read_column, reader_of

INPUTS = [
    Input("x", "number"),
    Input("x", "number", valid=(0, 100), missing_codes=(-999, 2, "pending")),
    Input("x", "boolean"),
    Input("x", "category", (0, 1, 2**60 + 1), missing_codes=(9,)),
    Input("x", "category", ("None", "yes", "1", "AA", "aa", "01")),
    Input("x", "date"),
    Input("x", "date", missing_codes=(date(1969, 12, 31), 18321)),
    Input("x", "date", valid=(date(2000, 1, 1), None), date_format="%d/%m/%Y"),
]
TEXTS = [
    *["", " ", "?", ".", "NA", "nan", "-nan", "None", "pending", "Yes ", "Aa", None],
    *["1", "01", "1.0", " 2 ", "-999", "+.5", "1e3", "1E3", "1e999", "-inf", "Infinity", "-0"],
    *["<0.01", ">90", ">200", "12..5", "1,5", "0x10", "1_000", "\u0663", "\u00a05", "-", "1e"],
    *["2020-02-29", "29/02/2020", "01/01/1999", "2021-02-29", "2020-02-29T23:30:00-05:00"],
]
ISO_DATES = [
    *["1969-12-31", "2020-02-29 23:59", "2020-02-29T23:59:59.1234567Z", "9999-12-31", None],
    *["2020-02-29 25:00", "0000-01-01", "2020-02-29\n", "?"],
]
NUMBERS = [0.0, 1.0, 0.1, -999.0, 2.0, 9.0, 100.0, 101.0, np.inf, -np.inf, np.nan]
WHOLE = [0, 1, 2, 9, -999, 2**60, 2**60 + 1]
MOMENTS = pd.to_datetime(["2020-02-29 23:30", "1969-12-31 12:00", None])
EAST = timezone(timedelta(hours=5))
COLUMNS = {
    **{
        f"text as {dtype}": pd.Series(TEXTS, dtype=dtype)
        for dtype in [object, "string[python]", "string[pyarrow]", "category"]
    },
    "arrow text": pd.Series(TEXTS, dtype=pd.ArrowDtype(pa.string())),
    "arrow dictionary": pd.Series(
        pd.arrays.ArrowExtensionArray(pa.array(TEXTS).dictionary_encode())
    ),
    **{
        f"ISO dates as {dtype}": pd.Series(ISO_DATES, dtype=dtype)
        for dtype in [object, "string", pd.ArrowDtype(pa.string())]
    },
    "clean text": pd.Series(["1", "2.5", "NA", None, "-999", "1e-3"], dtype="string"),
    **{
        f"numbers as {dtype}": pd.Series(NUMBERS, dtype=dtype)
        for dtype in ["float64", "float32", "Float64", "double[pyarrow]", object, "category"]
    },
    "sparse": pd.Series(NUMBERS, dtype=pd.SparseDtype(float)),
    "arrow NaN": pd.Series(pd.arrays.ArrowExtensionArray(pa.array([1.0, np.nan, None]))),
    "int64": pd.Series(WHOLE),
    "uint8": pd.Series([0, 1, 255], dtype="uint8"),
    **{
        f"whole numbers as {dtype}": pd.Series([*WHOLE, None], dtype=dtype)
        for dtype in ["Int64", "int64[pyarrow]", object]
    },
    "ordered": pd.Series(pd.Categorical([2, 0, None], [2, 1, 0], ordered=True)),
    "bool": pd.Series([True, False]),
    **{
        f"booleans as {dtype}": pd.Series([True, False, None], dtype=dtype)
        for dtype in ["boolean", "bool[pyarrow]", object]
    },
    "datetime": pd.Series(MOMENTS),
    "zoned datetime": pd.Series(MOMENTS.tz_localize("America/New_York")),
    "arrow timestamp": pd.Series(MOMENTS).astype("timestamp[ms][pyarrow]"),
    "zoned arrow timestamp": pd.Series(MOMENTS.tz_localize("America/New_York")).convert_dtypes(
        dtype_backend="pyarrow"
    ),
    "arrow date": pd.Series([date(2020, 2, 29), date(1, 1, 1), None], dtype="date32[pyarrow]"),
    "one moment, two days": pd.Series(
        [datetime(2020, 1, 1, 23, tzinfo=UTC), datetime(2020, 1, 2, 4, tzinfo=EAST)], dtype=object
    ),
    "decimal": pd.Series([Decimal("1.10"), None], dtype=pd.ArrowDtype(pa.decimal128(5, 2))),
    "durations": pd.Series(pd.to_timedelta([1, None], "D")),
    "all null": pd.Series([None, None], dtype=pd.ArrowDtype(pa.null())),
    "anything": pd.Series(
        [1, True, 1.0, "1", [1], {}, pd.NA, pd.NaT, 10**400, Decimal(1), date(2020, 1, 1), b"1"]
    ),
}


def readings(cells):
    """What the evaluator should have said of each cell."""
    found = [None if np.isnan(value) else value for value in cells.values.tolist()]
    for marked in (cells.censored, cells.faults):
        for row, code in zip(marked.rows, marked.codes, strict=True):
            found[row] = marked.readings[code]
    return found


def assert_read_like_the_evaluator(column, declared):
    reader = reader_of(declared)
    cells = read_column(column.to_frame("x"), "x", reader)
    given = column.to_numpy() if column.dtype == np.float32 else column.tolist()
    expected = [reader.read(cell) for cell in given]
    assert readings(cells) == expected
    assert cells.missing.tolist() == [reading is None for reading in expected]


@pytest.mark.parametrize("name", COLUMNS)
def test_every_dtype_is_read_as_the_evaluator_reads_its_cells(name):
    for declared in INPUTS:
        assert_read_like_the_evaluator(COLUMNS[name], declared)
        assert_read_like_the_evaluator(COLUMNS[name][:0], declared)


@pytest.mark.parametrize("text", TEXTS)
def test_arrow_takes_no_text_for_a_number_that_the_evaluator_would_not(text):
    assert_read_like_the_evaluator(pd.Series(["1", text], dtype="string"), INPUTS[0])


@given(st.text("0123456789+-.eEinfa xd_", max_size=6) | st.floats().map(repr))
def test_text_gives_the_very_float_that_python_gives(text):
    assert_read_like_the_evaluator(pd.Series([text], dtype="string"), INPUTS[0])


@pytest.mark.parametrize(
    ("target", "cells", "expected"),
    [
        (Target("y", "text", ("no", "NA")), ["NA", " No", "", None, "?"], [1, 0, -1, -1, -1]),
        (Target("y", "integer", (5, 1)), ["1", 5.0, "1.0", None], [1, 0, 1, -1]),
        (Target("y", "boolean", (True, False)), ["FALSE", True, None], [1, 0, -1]),
    ],
)
def test_classes(target, cells, expected):
    assert read_classes(pd.DataFrame({"y": cells}), target).tolist() == expected


def test_an_unknown_class_is_refused():
    with pytest.raises(C45RulesError, match=r"'y' holds 'sik'.*Did you mean 'sick'"):
        read_classes(pd.DataFrame({"y": ["well", "sik"]}), Target("y", "text", ("well", "sick")))


def test_a_code_spelt_none_does_not_take_in_other_text():
    target = Target("y", "text", ("None", "Severe"), codes={"0": "None", "1": "Severe"})
    frame = pd.DataFrame({"y": ["0", "1.0", "None", "", "?"]})
    assert read_classes(frame, target).tolist() == [0, 1, 0, -1, -1]
    with pytest.raises(C45RulesError, match="holds 'Sevre'"):
        read_classes(pd.DataFrame({"y": ["Sevre"]}), target)
