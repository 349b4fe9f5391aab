"""Whether a value is missing, as one more column, for `missing_tests=True`."""

from dataclasses import replace

import numpy as np

from c45rules.data.column import Column
from c45rules.data.ranks import CODE, MISSING
from c45rules.data.table import Table
from c45rules.rules.model import Input


class MissingIndicator(Column):
    """A column whose code is 1 where the input of the same name is missing, and otherwise 0."""


def with_missing_indicators(table: Table) -> Table:
    is_missing = table.codes == MISSING
    seen = set()
    for column, rows in zip(table.columns, is_missing, strict=True):
        # A censored cell is not missing, and the several columns of its input need one indicator.
        if column.is_numeric:
            rows &= table.frame[column.name].isna().to_numpy() & (column.name not in seen)
        seen.add(column.name)
    gapped = np.flatnonzero(is_missing.any(axis=1) & ~is_missing.all(axis=1))
    levels = np.array([False, True], object)
    gaps = [MissingIndicator(Input(table.columns[at].name, "boolean"), levels) for at in gapped]
    codes = np.concatenate([table.codes, is_missing[gapped].astype(CODE)])
    return replace(table, columns=(*table.columns, *gaps), codes=codes)
