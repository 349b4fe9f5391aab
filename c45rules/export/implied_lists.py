"""What unknown rules settle together, in a form that needs only ordinary tests and whole numbers.

Suppose that an input lay in one of its pieces. The rules that this piece passes, less their tests
on that input, are an implied list, and no row gets beyond its first true rule. So a rule is
possible only if, for each input, some piece that passes it gets that far.
"""

from typing import Any

from c45rules.rules import Condition, RuleSet
from c45rules.rules.evaluator import Pieces

# Some implied lists, by number. Its value is the greatest position of their first true rules.
Reach = tuple[int, ...]


class ImpliedLists:
    """Positions count from 1. `last`, that of `otherwise`, also ends a list with no true rule.

    A rule is possible if it is not false, and its position is at most that of the first true rule,
    every reach in `shared`, and every one in `own[position]`. `candidates[then]` are the positions
    of the rules of a class that may be possible, from last to first.
    """

    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self._numbers: dict[tuple[str, tuple[int, ...]], int] = {}
        self.lists: list[list[tuple[int, list[Condition]]]] = []
        self.last = rules.n_rules + 1
        self.shared: list[Reach] = []
        self.own: dict[int, list[Reach]] = {at: [] for at in range(1, self.last + 1)}
        for name, pieces in rules.evaluator.pieces.items():
            self.shared += self._reach(name, pieces, None)
            for at in pieces.passing:
                self.own[at + 1] += self._reach(name, pieces, at)
        self.thens = {at: step.then for at, step in enumerate(rules.evaluator.steps, 1)}
        self.candidates: dict[Any, list[int]] = {then: [] for then in self.thens.values()}
        for at in reversed(self.own):
            if () not in self.own[at]:
                self.candidates[self.thens[at]].append(at)

    def when(self, position: int) -> tuple[Condition, ...]:
        return self._rules.rules[position - 1].when if position < self.last else ()

    def _reach(self, name: str, pieces: Pieces, at: int | None) -> list[Reach]:
        """That of the pieces which pass a step, or of all. None is needed if it can never bind."""
        passing = [each for each in pieces.steps if at is None or at in each]
        earlier = {each: {n for n in each if at is None or n < at} for each in passing}
        if not all(earlier.values()):
            return []
        # A list with all the rules of another never ends later than it.
        kept: list[tuple[int, ...]] = []
        for each in sorted(earlier, key=lambda each: len(earlier[each])):
            if not any(earlier[other] <= earlier[each] for other in kept):
                kept.append(each)
        return [tuple(sorted(self._number(name, each) for each in kept))]

    def _number(self, name: str, steps: tuple[int, ...]) -> int:
        def is_kept(condition: Condition) -> bool:
            return condition.input != name or condition.test == "missing"

        if (name, steps) not in self._numbers:
            self._numbers[name, steps] = len(self.lists)
            rest = [(at + 1, list(filter(is_kept, self.when(at + 1)))) for at in steps]
            self.lists.append(rest)
        return self._numbers[name, steps]
