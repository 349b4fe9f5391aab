"""The folds of a validation."""

import numpy as np

from c45rules.data.resampling import assign_folds, random_stream
from c45rules.data.table import Table
from c45rules.errors import C45RulesError
from c45rules.settings.audit import ValidateSettings


def repeated_folds(table: Table, settings: ValidateSettings) -> np.ndarray:
    """The fold of each row in each repeat. With few sites, each is left out in turn, once."""
    y, groups, column = table.y, table.groups, table.summary.group_by
    n_groups = len(y) if groups is None else len(np.unique(groups))
    if n_groups < 2:
        unit = "rows" if column is None else f"values of {column!r}"
        raise C45RulesError(f"Validation needs at least two {unit}, so that one can be held out.")
    random = random_stream(settings.random_state)
    repeats = settings.repeats if n_groups > settings.folds else 1
    return np.array([assign_folds(y, groups, settings.folds, random) for _ in range(repeats)])
