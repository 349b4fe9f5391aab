"""Settings for learning rules."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from c45rules.rules import RuleSet, are_band_ends
from c45rules.settings import fields
from c45rules.settings.data import ReadSettings
from c45rules.settings.fields import FLAG, MAPPING, NAME, NAMES, NUMBERS, POSITIVE, setting, whole
from c45rules.settings.trees import TreeSettings

RULES = fields.Kind(
    "text", "a rule file", lambda value: isinstance(value, str | PathLike | RuleSet)
)
BANDS = fields.Kind(
    "numbers", "names with different risks above 0, the last being 1", are_band_ends
)


class RiskSettings(fields.Declared):
    positive: str | int | None = setting(
        None,
        NAME,
        "The class whose risk is meant. By default the one in the rule file, the one that costs "
        "or a sensitivity target favour, or the rarer of two.",
    )


class RuleSettings(RiskSettings, TreeSettings):
    method: str = setting(
        "compact",
        fields.one_of("compact", "c45"),
        "compact draws on many trees for a short list; c45 is the classic recipe from one tree.",
    )
    max_rules: int | None = setting(None, whole(0), "The most rules in the list.")
    max_total_conditions: int | None = setting(None, whole(0), "The most conditions in the list.")
    max_rule_length: int | None = setting(None, whole(1), "The most conditions in one rule.")
    brevity: float = setting(1.0, POSITIVE, "More gives a shorter list, at some cost in accuracy.")
    effort: float = setting(1.0, POSITIVE, "More spends longer searching for a compact list.")
    missing_tests: bool = setting(False, FLAG, "Let rules ask whether a value is missing.")
    class_order: Sequence[Any] | None = setting(
        None, NAMES, "The order in which the classes' rules are tried. Classes left out follow."
    )
    default_class: str | int | None = setting(None, NAME, "The answer when no rule is true.")
    min_sensitivity: Mapping[Any, float] | None = setting(
        None, NUMBERS, "The share of a class's cases to catch on new data."
    )
    risk_bands: Mapping[str, float] | None = setting(
        None, BANDS, "A band of risk, and where it ends, as in low=0.1. The last ends at 1."
    )
    directions: Mapping[str, str] | None = setting(
        None,
        MAPPING,
        "The way in which an input is worse, as in age=up. Risk never falls that way.",
    )
    round_to: Mapping[str, float] | None = setting(
        None, NUMBERS, "An input's thresholds are multiples of this, as in age=5."
    )
    cuts: Mapping[str, Any] | None = setting(
        None, MAPPING, "An input's thresholds come from this list, as in nodes=0,3,9."
    )
    max_inputs: int | None = setting(None, whole(0), "The most inputs that the rules may use.")
    start_from: Any = setting(
        None, RULES, "A rule file to begin with. Its locked rules stay as they are."
    )
    row_name: str | None = setting(None, NAME, "What the rows are: patients, or child/children.")
    outcome_name: str | None = setting(None, NAME, "What the positive class had: 'a stroke'.")


class LearnSettings(RuleSettings, ReadSettings):
    """Everything that `learn` takes: how to read the table, and how to learn from it."""
