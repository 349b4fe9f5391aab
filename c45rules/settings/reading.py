"""Settings for reading a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from c45rules.settings.declaring import NAME, NAMES, setting


@dataclass(kw_only=True, eq=False, repr=False)
class ReadSettings:
    ignore: Sequence[str] | None = setting(None, NAMES, "Columns to leave out.")
    weight: str | None = setting(None, NAME, "The column of case weights.")
    group_by: str | None = setting(
        None, NAME, "The column naming the patient or site, which folds must not split."
    )
