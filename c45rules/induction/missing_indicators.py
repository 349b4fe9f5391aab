"""Whether a value is missing, as one more column, for `missing_tests=True`."""

from dataclasses import replace

import numpy as np

from c45rules.data.column import MissingIndicator
from c45rules.data.ranks import CODE, MISSING
from c45rules.data.table import Table


def with_missing_indicators(table: Table) -> Table:
    is_missing = table.codes == MISSING
    seen = set()
    for column, rows in zip(table.columns, is_missing, strict=True):
        # A censored cell is not missing, and the several columns of its input need one indicator.
        if column.is_numeric:
            rows &= table.frame[column.name].isna().to_numpy() & (column.name not in seen)
        seen.add(column.name)
    gapped = np.flatnonzero(is_missing.any(axis=1) & ~is_missing.all(axis=1))
    gaps = [MissingIndicator.of(table.columns[at].name) for at in gapped]
    codes = np.concatenate([table.codes, is_missing[gapped].astype(CODE)])
    return replace(table, columns=(*table.columns, *gaps), codes=codes)
