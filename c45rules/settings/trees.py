"""Settings for growing and pruning trees."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from c45rules.settings.declaring import MAPPING, POSITIVE, SHARE, Kind, one_of, setting, whole

JOBS = Kind("integer", "a whole number other than 0", lambda n: isinstance(n, Integral) and n != 0)


@dataclass(kw_only=True, eq=False, repr=False)
class TreeSettings:
    algorithm: str = setting(
        "c45", one_of("c45", "id3", "cart", "c50", "ctree", "cls"), "The tree learner."
    )
    confidence: float = setting(
        0.25, SHARE, "The confidence level of pessimistic error. Lower prunes more."
    )
    min_cases: float = setting(2, POSITIVE, "The least weight in two branches of every split.")
    max_depth: int | None = setting(None, whole(0), "The most tests on a path of a tree.")
    bound: str = setting(
        "exact",
        one_of("exact", "r8"),
        "Pessimistic error by the exact binomial limit, or by Release 8's approximation.",
    )
    miss_cost: Mapping[Any, Any] | None = setting(
        None,
        MAPPING,
        "The cost of getting an actual class wrong, or its cost by predicted class. Otherwise 1.",
    )
    random_state: int = setting(0, whole(0), "The seed. The same seed gives the same result.")
    n_jobs: int | None = setting(
        None, JOBS, "Threads to use; all cores by default. The result does not depend on it."
    )
