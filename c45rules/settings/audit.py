"""Settings for applying rules to a table, and for measuring and validating them."""

import re
from collections.abc import Sequence
from typing import Any

from c45rules.settings.data import CountSettings, FileSettings
from c45rules.settings.fields import FLAG, NAME, NAMES, SITE, Kind, number, setting, whole
from c45rules.settings.rules import RULES, LearnSettings, RiskSettings

COMPARATOR = Kind(
    "text",
    "a rule file, a column's name or a model with predict_proba",
    lambda value: RULES.accepts(value) or hasattr(value, "predict_proba"),
)
_SHARE = number("a share between 0 and 1, such as 0.02", lambda value: 0 < value < 1)


class ApplySettings(FileSettings):
    """What everything takes that runs finished rules over a table."""

    columns: Any = setting(None, SITE, "A site's mapping file, or an input's column, as in T3=t3.")
    check_ranges: bool = setting(True, FLAG, "Object to an input far outside its usual range.")


class MonitorSettings(ApplySettings, CountSettings):
    by: Sequence[str] | None = setting(None, NAMES, "Also compare each site, or a date's months.")


class PredictSettings(ApplySettings):
    with_hash: bool = setting(False, FLAG, "Add the column logic_sha256, which names the logic.")


class DiffSettings(ApplySettings):
    id_column: str | None = setting(None, NAME, "The column that names each row.")
    max_listed: int = setting(50, whole(0), "The most changed rows to list.")


class RecountSettings(RiskSettings, ApplySettings, CountSettings):
    sort_by_risk: bool = setting(False, FLAG, "Put each group's highest risk first.")


class ReleaseSettings(ApplySettings, CountSettings):
    min_count: int = setting(11, whole(1), "The least count that may be shown.")


class MeasureSettings(RiskSettings, CountSettings):
    by: Sequence[str] | None = setting(
        None, NAMES, "Columns to give figures by, as in sex,age:50:65."
    )
    comparator: Any = setting(
        None, COMPARATOR, "Another rule file, or a column of scores, to compare the rules with."
    )

    @property
    def score_column(self) -> str | None:
        name = self.comparator
        return (
            name if isinstance(name, str) and not re.search(r"(?i)\.(ya?ml|json)$", name) else None
        )


class EvaluateSettings(MeasureSettings, ApplySettings):
    new_patients: bool = setting(False, FLAG, "None of these patients helped to shape the rules.")
    prevalence: float | None = setting(
        None, _SHARE, "The true share of cases, as in 0.02, to restate risks for."
    )


class ValidateSettings(MeasureSettings, LearnSettings):
    """Everything that `validate` takes: the procedure to test, and how to test it."""

    folds: int = setting(10, whole(2), "The parts that the rows are split into.")
    repeats: int = setting(10, whole(1), "How many times the rows are split afresh.")
    size_curve: bool = setting(True, FLAG, "Also try shorter and longer lists.")
