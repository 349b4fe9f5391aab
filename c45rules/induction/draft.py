"""A rule list while it is being learned: still in a table's codes, and not yet counted."""

from typing import NamedTuple

import numpy as np

from c45rules.induction.generalisation import Generalised
from c45rules.induction.kernels.conditions import NONE
from c45rules.induction.paths import Paths


class DraftRule(NamedTuple):
    conditions: np.ndarray
    label: int
    path: int  # the index of the path that it came from


class Origins(NamedTuple):
    paths: Paths
    generalised: Generalised


class Draft(NamedTuple):
    """The rules in firing order, each class's together, and where they came from."""

    rules: list[DraftRule]
    default: int
    origins: Origins | None = None


def draft_rule(paths: Paths, generalised: Generalised, path: int) -> DraftRule:
    kept = generalised.kept[path]
    return DraftRule(paths.conditions[kept[kept != NONE]], int(paths.label[path]), int(path))
