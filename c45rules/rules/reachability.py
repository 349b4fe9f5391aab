"""Which rows a rule could ever match, worked out from its conditions alone."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from c45rules.rules.evaluator import Among, Check, Evaluator, IsMissing, Within, piece_starts

# An input's values fall into pieces that no test tells apart. A box has, for each input that it
# narrows, a bit for each piece that it holds. The lowest bit stands for a missing value.
Box = dict[str, int]
_MISSING = 1
# Whether boxes cover one another is NP-hard, so one search looks at no more boxes than this.
MAX_BOXES = 20_000


class RuleBoxes:
    """The box of each rule, and searches among them. A set of steps has a bit for each."""

    def __init__(self, evaluator: Evaluator) -> None:
        checks = defaultdict(list)
        for step in evaluator.steps:
            for check in step.checks:
                checks[check.input].append(check)
        self._starts = {
            name: piece_starts(evaluator.readers[name], checks[name]) for name in checks
        }
        self.any_row = {name: (2 << len(starts)) - 1 for name, starts in self._starts.items()}
        # Where a rule asks `missing:`, being missing is one more value of that input.
        self.complete_rows = {
            name: pieces if IsMissing in map(type, checks[name]) else pieces & ~_MISSING
            for name, pieces in self.any_row.items()
        }
        self.boxes = [self._box(step.checks) for step in evaluator.steps[:-1]]
        self.answers = [(step.then, step.band) for step in evaluator.steps]
        self._testing: dict[str, dict[int, int]] = {name: defaultdict(int) for name in checks}
        for at, box in enumerate(self.boxes):
            for name, pieces in box.items():
                self._testing[name][pieces] |= 1 << at
        self.failing = cache(self._failing)

    def is_reached(self, *together: int) -> Box | bool | None:
        """Whether some complete row meets all these rules, and none above the first of them."""
        rows = dict(self.complete_rows)
        for name, pieces in (each for at in together for each in self.boxes[at].items()):
            rows[name] &= pieces
        return all(rows.values()) and self.gets_to(together[0], rows)

    def gets_to(self, at: int, rows: Box) -> Box | bool | None:
        """Whether some of these rows meet no rule above this step."""
        return self.can_reach(rows, (1 << at) - 1, -1 << at)

    def gives_only(self, is_given: list[bool]) -> bool:
        """Whether every complete row is decided by one of these steps."""
        return self.can_reach(self.complete_rows, -1, ~steps_where(is_given)) is False

    def matters(self, at: int, rows: Box, among: Iterable[int]) -> Box | bool | None:
        """Whether, of these rules, this one gives some row a label or band that the rest do not."""
        differing = steps_where(answer != self.answers[at] for answer in self.answers)
        others = sum(1 << other for other in among if other != at)
        return self.can_reach(rows | self.boxes[at], others, differing & -1 << at)

    def can_reach(self, box: Box, among: int, wanted: int) -> Box | bool | None:
        """Whether some row of `box` is decided by a `wanted` step, if only `among` are tried.

        `otherwise` is always tried, and tests on an input that `box` lacks are passed. For yes,
        the answer is the part of `box` in which the row was found. None means too long a search.
        """
        pending = [box]
        for _ in range(MAX_BOXES):
            box, steps = pending.pop(), among | 1 << len(self.boxes)
            # The steps that cut through the box on at least one input, two and three.
            once = twice = thrice = 0
            for name, pieces in box.items():
                apart, cutting = self.failing(name, pieces)
                steps &= ~apart
                thrice |= twice & cutting
                twice |= once & cutting
                once |= cutting
            steps &= 2 * _first(steps & ~once) - 1
            if _first(steps) & wanted:
                return box
            if steps & wanted:
                # Cut along an obstacle that is nearly passed, and try the outer half first.
                above = steps & _first(steps & wanted) - 1
                nearest = _first(above & ~twice or above & ~thrice or above)
                tests = self.boxes[nearest.bit_length() - 1].items()
                name, half = next((name, it) for name, it in tests if box.get(name, 0) & ~it)
                pending += [box | {name: box[name] & half}, box | {name: box[name] & ~half}]
            if not pending:
                return False
        return None

    def _failing(self, name: str, pieces: int) -> tuple[int, int]:
        """The steps that fail all of these pieces of an input, and those that fail any."""
        testing = self._testing[name].items()
        fail_all = sum(steps for passing, steps in testing if not pieces & passing)
        return fail_all, sum(steps for passing, steps in testing if pieces & ~passing)

    def piece(self, name: str, position: float | None) -> int:
        return _MISSING if position is None else 1 << bisect_right(self._starts[name], position)

    def _box(self, checks: Iterable[Check]) -> Box:
        box: Box = {}
        for check in checks:
            box[check.input] = box.get(check.input, -1) & self._pieces(check)
        return box

    def _pieces(self, check: Check) -> int:
        starts, present = self._starts[check.input], self.any_row[check.input] & ~_MISSING
        if isinstance(check, Within):
            first, end = bisect_left(starts, check.low), bisect_right(starts, check.high)
            return (2 << end) - (2 << first)
        if isinstance(check, Among):
            named = sum(2 << int(position) for position in check.positions)
            return named if check.wanted else present & ~named
        return _MISSING if check.wanted else present


def steps_where(flags: Iterable[bool]) -> int:
    return sum(1 << at for at, flag in enumerate(flags) if flag)


def _first(steps: int) -> int:
    return steps & -steps
