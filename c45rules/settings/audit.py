"""Settings for measuring and validating rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from c45rules.settings.data import CountSettings
from c45rules.settings.fields import FLAG, NAMES, setting, whole
from c45rules.settings.rules import LearnSettings, RiskSettings


@dataclass(kw_only=True, eq=False, repr=False)
class MeasureSettings(RiskSettings, CountSettings):
    by: Sequence[str] | None = setting(None, NAMES, "Columns to give figures by, such as the site.")


@dataclass(kw_only=True, eq=False, repr=False)
class ValidateSettings(MeasureSettings, LearnSettings):
    """Everything that `validate` takes: the procedure to test, and how to test it."""

    folds: int = setting(10, whole(2), "The parts that the rows are split into.")
    repeats: int = setting(10, whole(1), "How many times the rows are split afresh.")
    size_curve: bool = setting(True, FLAG, "Also try shorter and longer lists.")
