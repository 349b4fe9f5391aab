"""The folds of a validation, and the groups of rows that they must not split."""

from typing import NamedTuple

import numpy as np

from c45rules.data.resampling import assign_folds, random_stream
from c45rules.data.roles import read_groups
from c45rules.data.schema.declarations import Declared
from c45rules.data.schema.raw_column import RawColumn
from c45rules.data.table import Table
from c45rules.errors import C45RulesError
from c45rules.settings.audit import ValidateSettings

# An identifier with fewer values than this names something like a site, rather than a patient.
_LEAST_PATIENTS = 20


class Grouping(NamedTuple):
    """The column whose groups of rows no fold splits, and the group of each row."""

    column: str | None = None
    groups: np.ndarray | None = None


def find_grouping(table: Table, settings: ValidateSettings) -> Grouping:
    """By `group_by`, or else by a patient number that repeats, which would leak across folds."""
    if settings.group_by is not None:
        return Grouping(str(settings.group_by), table.groups)
    sizes = {name: table.frame[name].nunique() for name in table.summary.repeated_identifiers}
    candidates = [name for name, size in sizes.items() if size >= _LEAST_PATIENTS]
    if not candidates:
        return Grouping()
    # Of visits and the patients who made them, the patients are fewer.
    column = min(candidates, key=sizes.__getitem__)
    cells = table.frame[column].astype("string")
    return Grouping(column, read_groups(RawColumn(column, cells, Declared(), True, {}, str)))


def repeated_folds(y: np.ndarray, grouping: Grouping, settings: ValidateSettings) -> np.ndarray:
    """The fold of each row in each repeat. With few sites, each is left out in turn, once."""
    n_groups = len(y) if grouping.groups is None else len(np.unique(grouping.groups))
    if n_groups < 2:
        unit = "rows" if grouping.column is None else f"values of {grouping.column!r}"
        raise C45RulesError(f"Validation needs at least two {unit}, so that one can be held out.")
    random = random_stream(settings.random_state)
    repeats = settings.repeats if n_groups > settings.folds else 1
    return np.array(
        [assign_folds(y, grouping.groups, settings.folds, random) for _ in range(repeats)]
    )
