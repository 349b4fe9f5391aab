"""Settings for drawing a tree."""

from dataclasses import dataclass

from c45rules.settings.fields import Kind, setting, whole

LINES = Kind(
    "integer", "a whole number from 2 to 1000", lambda n: whole(2).accepts(n) and n <= 1000
)


@dataclass(kw_only=True, eq=False, repr=False)
class PlotSettings:
    max_leaves: int = setting(50, LINES, "The most leaves to draw. Lighter subtrees are folded.")
