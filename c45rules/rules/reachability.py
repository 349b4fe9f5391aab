"""Which rows a rule could ever match, worked out from its conditions alone."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable

from c45rules.rules.evaluator import Among, Check, Evaluator, IsMissing, Within, piece_starts

# An input's values fall into pieces that no test tells apart. A box has, for each input that it
# narrows, a bit for each piece that it holds. The lowest bit stands for a missing value.
Box = dict[str, int]
_MISSING = 1
# Whether boxes cover one another is NP-hard, so one search looks at no more boxes than this.
MAX_BOXES = 300_000


class RuleBoxes:
    """The box of each rule, and searches among them."""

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

    def is_reached(self, *together: int) -> Box | bool | None:
        """Whether some complete row meets all these rules, and none above the first of them."""
        rows = dict(self.complete_rows)
        for name, pieces in (each for at in together for each in self.boxes[at].items()):
            rows[name] &= pieces
        above = ((self.boxes[at], False) for at in range(together[0]))
        return all(rows.values()) and can_reach(rows, list(above), True)

    def gives_only(self, is_given: list[bool]) -> bool:
        """Whether every complete row is decided by one of these steps."""
        others = [(box, not given) for box, given in zip(self.boxes, is_given, strict=False)]
        return can_reach(self.complete_rows, others, not is_given[-1]) is False

    def matters(self, at: int, rows: Box, among: Iterable[int]) -> Box | bool | None:
        """Whether, of these rules, this one gives some row a label or band that the rest do not."""
        differs = [answer != self.answers[at] for answer in self.answers]
        others = [(self.boxes[i], i > at and differs[i]) for i in among if i != at]
        return can_reach(rows | self.boxes[at], others, differs[-1])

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


def holds(outer: Box, inner: Box) -> bool:
    return all(not inner[name] & ~pieces for name, pieces in outer.items())


def can_reach(box: Box, rules: list[tuple[Box, bool]], otherwise: bool) -> Box | bool | None:
    """Whether some row of `box`, which names every input, first matches a rule marked True.

    A row that matches none gets `otherwise`. For yes, the answer is the part of `box` in which
    the row was found. It is None if the search grew too long.
    """
    pending, boxes_left = [(box, [*rules, ({}, otherwise)])], MAX_BOXES
    while pending:
        if boxes_left < 0:
            return None
        box, rules = pending.pop()
        boxes_left -= len(rules)
        rules = _overlapping(box, rules)
        marks = [mark for _, mark in rules]
        if marks[0]:
            return box
        if any(marks):
            obstacles = [other for other, _ in rules[: marks.index(True)]]
            pending += [(half, rules) for half in _halves(box, obstacles)]
    return False


def _overlapping(box: Box, rules: list[tuple[Box, bool]]) -> list[tuple[Box, bool]]:
    """The rules that overlap `box`, as far as the first that holds it whole."""
    found = []
    for rule in rules:
        for name, pieces in rule[0].items():
            if not box[name] & pieces:
                break
        else:
            found.append(rule)
            if holds(rule[0], box):
                break
    return found


def _halves(box: Box, obstacles: list[Box]) -> list[Box]:
    """`box` cut along the obstacle that splits it on fewest inputs. The outer half comes last."""
    splits = (
        [(name, pieces) for name, pieces in other.items() if box[name] & ~pieces]
        for other in obstacles
    )
    name, pieces = min(splits, key=len)[0]
    return [box | {name: box[name] & pieces}, box | {name: box[name] & ~pieces}]
