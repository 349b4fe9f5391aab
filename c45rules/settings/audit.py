"""Settings for applying rules to a table, and for measuring and validating them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from c45rules.settings.data import CountSettings, FileSettings
from c45rules.settings.fields import FLAG, MAPPING, NAME, NAMES, setting, whole
from c45rules.settings.rules import LearnSettings, RiskSettings


@dataclass(kw_only=True, eq=False, repr=False)
class ApplySettings(FileSettings):
    """What everything takes that runs finished rules over a table."""

    columns: Mapping[str, str] | None = setting(None, MAPPING, "An input's column, as in T3=t3.")
    check_ranges: bool = setting(True, FLAG, "Stop if an input lies far outside its usual range.")


@dataclass(kw_only=True, eq=False, repr=False)
class DiffSettings(ApplySettings):
    id_column: str | None = setting(None, NAME, "The column that names each row.")
    max_listed: int = setting(50, whole(0), "The most changed rows to list.")


@dataclass(kw_only=True, eq=False, repr=False)
class RecountSettings(ApplySettings, CountSettings):
    """What `recount` takes."""


@dataclass(kw_only=True, eq=False, repr=False)
class ReleaseSettings(RecountSettings):
    min_count: int = setting(11, whole(1), "The least count that may be shown.")


@dataclass(kw_only=True, eq=False, repr=False)
class MeasureSettings(RiskSettings, CountSettings):
    by: Sequence[str] | None = setting(None, NAMES, "Columns to give figures by, such as the site.")


@dataclass(kw_only=True, eq=False, repr=False)
class EvaluateSettings(MeasureSettings, ApplySettings):
    new_patients: bool = setting(False, FLAG, "None of these patients helped to shape the rules.")


@dataclass(kw_only=True, eq=False, repr=False)
class ValidateSettings(MeasureSettings, LearnSettings):
    """Everything that `validate` takes: the procedure to test, and how to test it."""

    folds: int = setting(10, whole(2), "The parts that the rows are split into.")
    repeats: int = setting(10, whole(1), "How many times the rows are split afresh.")
    size_curve: bool = setting(True, FLAG, "Also try shorter and longer lists.")
