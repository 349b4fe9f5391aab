"""Settings for growing and pruning trees, alone and in ensembles."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from c45rules.settings import fields
from c45rules.settings.fields import FLAG, NUMBERS, POSITIVE, Kind, number, one_of, setting, whole

JOBS = Kind("integer", "a whole number other than 0", lambda n: isinstance(n, Integral) and n != 0)
SHARE = number("a number between 0 and 1", lambda value: 0 < value < 1)
PORTION = number("a number above 0 and at most 1", lambda value: 0 < value <= 1)
LINES = Kind(
    "integer", "a whole number from 2 to 1000", lambda n: whole(2).accepts(n) and n <= 1000
)
MIN_CASES_HELP = "The least weight in two branches of every split."


class GrowingSettings(fields.Declared):
    """What every tree learner takes."""

    min_cases: float = setting(2, POSITIVE, MIN_CASES_HELP)
    max_depth: int | None = setting(None, whole(0), "The most tests on a path of a tree.")
    miss_cost: Mapping[Any, Any] | None = setting(
        None,
        NUMBERS,
        "The cost of getting an actual class wrong, or its cost by predicted class. Otherwise 1.",
    )
    random_state: int = setting(0, whole(0), "The seed. The same seed gives the same result.")
    n_jobs: int | None = setting(
        None, JOBS, "Threads to use; all cores by default. The result does not depend on it."
    )


class QuinlanSettings(GrowingSettings):
    """What C4.5, C5.0 and boosting share."""

    confidence: float = setting(
        0.25, SHARE, "The confidence level of pessimistic error. Lower prunes more."
    )
    bound: str = setting(
        "exact",
        one_of("exact", "r8"),
        "Pessimistic error by the exact binomial limit, or by Release 8's approximation.",
    )
    subsets: bool | None = setting(
        None, FLAG, "c45, c50: let levels share a branch. By default only c50 does."
    )
    global_pruning: bool = setting(
        True, FLAG, "c50: prune further, within one standard error of the training errors."
    )
    winnow: bool = setting(False, FLAG, "c50: first drop the inputs that do not seem to help.")


class TreeSettings(QuinlanSettings):
    algorithm: str = setting(
        "c45", one_of("c45", "id3", "cart", "c50", "ctree", "cls"), "The tree learner."
    )
    prune: bool = setting(True, FLAG, "c45, c50, cart: prune the tree once it is grown.")
    criterion: str = setting(
        "gain_ratio", one_of("gain_ratio", "gain"), "c45: choose tests by gain ratio or plain gain."
    )
    pruning_folds: int = setting(
        10, whole(2), "cart: the folds of the cross-validation that decides how far to prune."
    )
    alpha: float = setting(
        0.05, PORTION, "ctree: split only if the adjusted p-value is below this."
    )
    permutations: int | None = setting(
        None, whole(1), "ctree: find p-values from this many shuffles, not from chi-square."
    )
    min_split: float = setting(20, POSITIVE, "ctree: the least weight in a node that is split.")
    min_bucket: float = setting(7, POSITIVE, "ctree: the least weight in each branch.")
    lookahead: int = setting(2, whole(1), "cls: the levels of tests to look ahead.")
    input_cost: Mapping[Any, float] | None = setting(
        None,
        NUMBERS,
        "cls, and rules: the cost of measuring an input once, where an error costs 1.",
    )


class BoostSettings(QuinlanSettings):
    n_estimators: int = setting(10, whole(1), "The most trees, or trials, to boost.")


class ForestSettings(GrowingSettings):
    min_cases: float = setting(1, POSITIVE, MIN_CASES_HELP)
    n_estimators: int = setting(100, whole(1), "The number of trees.")
    column_share: float | None = setting(
        None,
        PORTION,
        "The share of the inputs drawn at each node; 1 gives bagging. "
        "By default, the square root of their number.",
    )


class PlotSettings(fields.Declared):
    max_leaves: int = setting(50, LINES, "The most leaves to draw. Lighter subtrees are folded.")
