"""Small tables for the tests of reading, and ways to compare what comes of them."""

import numpy as np
import pandas as pd

from c45rules.data.loader import load_table
from c45rules.settings.data import ReadSettings
from tests.support import ROOT

HEART = ROOT / "examples" / "heart.csv"


def load(data, target="y", **settings):
    return load_table(data, target, ReadSettings(**settings))


def written(folder, text, name="table.csv"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def with_classes(**columns):
    frame = pd.DataFrame(columns)
    return frame.assign(y=np.resize(["a", "b"], len(frame)))


def column_file(folder, cells, name="x"):
    """A CSV file of the given cells, beside a target `y`."""
    return written(folder, with_classes(**{name: cells}).to_csv(index=False))


def decoded(table, at=0):
    """What each row's code stands for in one column."""
    return [None if code < 0 else table.columns[at].values[code] for code in table.codes[at]]


def assert_same_table(table, expected):
    assert table.target == expected.target
    assert [each.input for each in table.columns] == [each.input for each in expected.columns]
    for column, other in zip(table.columns, expected.columns, strict=True):
        assert column.values.tolist() == other.values.tolist()
    assert table.codes.tolist() == expected.codes.tolist()
    assert table.y.tolist() == expected.y.tolist()
