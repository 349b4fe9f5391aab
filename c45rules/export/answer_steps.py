"""The answers of `decide` as named sqlglot expressions, for a language with three-valued logic.

They use only `Case`, `And`, `Or`, `Not`, `Paren`, comparisons, `In`, `Is` (null), `Least`,
`Greatest`, `ConcatWs` (which passes over nulls), columns and literals. No step is a boolean, since
SQL Server and Oracle have no such values.
"""

from collections.abc import Callable, Iterable
from typing import Any

from sqlglot import exp

from c45rules.export import common
from c45rules.export.implied_lists import ImpliedLists
from c45rules.rules import Condition, RuleSet

_COMPARISONS = {"above": exp.GT, "at_least": exp.GTE, "below": exp.LT, "at_most": exp.LTE}
# Oracle has room for 1,000 columns. Past this many, a rule's test is written out where it is used.
_MOST_STEPS = 700


class AnswerSteps:
    """`stages` hold named steps, which use only those of earlier stages. `answers` come last.

    The caller defines `values[input]`, the usable value or null, and `flags[input]`, which is 1 if
    the input is missing, 0 if it is usable, and else null. `new_name` makes a name its own, and
    `literal` spells a threshold, level, class, risk or text, though `level` may spell an input's
    levels instead. Positions count rules from 1.
    """

    def __init__(
        self,
        rules: RuleSet,
        new_name: Callable[[str], str],
        literal: Callable[[Any], exp.Expr],
        level: Callable[[str, Any], exp.Expr] | None = None,
    ) -> None:
        self._level = level or (lambda _, value: literal(value))
        self._rules, self._new_name, self._literal = rules, new_name, literal
        self._implied = ImpliedLists(rules)
        self._steps = dict(enumerate(rules.evaluator.steps, 1))
        readers, asked = rules.evaluator.readers, common.asked_if_missing(rules)
        self.values = {name: new_name(f"{name} usable") for name in readers}
        self.flags = {name: new_name(f"{name} is missing") for name in readers if name in asked}
        self.stages: dict[str, dict[str, exp.Expr]] = {}

        first = self._add("first_true", "first true rule", self._first_true_rule())
        self._possible = self._possible_rules(first)
        last, deciding = self._last_and_deciding(first)
        doubt = self._add("in_doubt", "last rule in doubt", self._last_in_doubt(last))
        self.answers = {
            "label": self._unless_in_doubt("then"),
            "best_guess": self._of_rule(deciding, "then"),
            "rule": self._of_rule(deciding, "id"),
            "needs": self._needs(doubt),
        }
        if rules.target.positive is not None and any(rules.counts):
            risk = self._of_rule(last, "risk")
            # SQL Server refuses a CASE that can give nothing but null.
            self.answers["risk"] = risk if risk == exp.null() else case([(doubt.eq(0), risk)])
        if any(step.band for step in self._steps.values()):
            self.answers["band"] = self._unless_in_doubt("band")

    def _add(self, stage: str, name: str, step: exp.Expr) -> exp.Expr:
        self.stages.setdefault(stage, {})[name := self._new_name(name)] = step
        return column(name)

    def _first_true_rule(self) -> exp.Expr:
        whens = []
        for at, rule in enumerate(self._rules.rules, 1):
            whens.append((self._tests(rule.when), position := exp.convert(at)))
            position.meta["words"] = common.described(self._rules, at)
        return case(whens, self._implied.last)

    def _possible_rules(self, first: exp.Expr) -> dict[int, exp.Expr]:
        """For each rule that can ever decide, 1 if it could for this row, and else 0."""
        implied, ends, possible = self._implied, [], {}
        for number, rules in enumerate(implied.lists, 1):
            end = case([(self._tests(when), at) for at, when in rules], implied.last)
            ends.append(self._add("first_true", f"implied list {number}", end))

        def reaches(parts: list[tuple[int, ...]]) -> list[exp.Expr]:
            return [_extreme(exp.Greatest, [ends[number] for number in part]) for part in parts]

        if implied.shared:
            furthest = _extreme(exp.Least, [first, *reaches(implied.shared)])
            first = self._add("furthest", "furthest rule", furthest)
        for at, step in self._steps.items():
            if () in implied.own[at]:
                continue
            limits = [first, *reaches(implied.own[at])] if at > 1 else []
            ways: list[exp.Expr] = [limit < at for limit in limits]
            ways += [exp.not_(self._tests(implied.when(at)))] if implied.when(at) else []
            possible[at] = case([(exp.or_(*ways), 0)] if ways else [], 1)
            if len(ends) + at <= _MOST_STEPS:
                possible[at] = self._add("possible", f"{step.id} possible", possible[at])
        return possible

    def _last_and_deciding(self, first: exp.Expr) -> tuple[exp.Expr, exp.Expr]:
        """The last possible rule, and the first true one unless its class is impossible."""
        if not self._implied.lists and len(self._possible) == len(self._steps):
            return first, first
        whens = [(flag.eq(1), at) for at, flag in reversed(self._possible.items())]
        last = self._add("last_possible", "last possible rule", case(whens))
        firsts = [
            (exp.and_(among(first, places), among(exp.convert(1), flags)), first)
            for places in self._places("then").values()
            if (flags := [self._possible[at] for at in places if at in self._possible])
        ]
        return last, self._add("in_doubt", "deciding rule", case(firsts, last))

    def _last_in_doubt(self, last: exp.Expr) -> exp.Expr:
        """The last possible rule whose class, risk or band is not the very last one's, or 0."""
        alike = self._places("answer")
        whens = [
            (exp.and_(flag.eq(1), among(last, alike[self._steps[at].answer], negated=True)), at)
            for at, flag in reversed(self._possible.items())
            if at < self._implied.last
        ]
        return case(whens, 0)

    def _places(self, field: str) -> dict[Any, list[int]]:
        """For each class, id, risk or band, the positions of the rules that have it."""
        places: dict[Any, list[int]] = {}
        for at, step in self._steps.items():
            places.setdefault(getattr(step, field), []).append(at)
        return places

    def _of_rule(self, position: exp.Expr, field: str) -> exp.Expr:
        places = self._places(field).items()
        return case((among(position, ats), self._literal(v)) for v, ats in places if v is not None)

    def _unless_in_doubt(self, field: str) -> exp.Expr:
        """A class or band, if no rule with another is possible."""
        whens = []
        for value, places in self._places(field).items():
            others = [flag for at, flag in self._possible.items() if at not in places]
            if not others:
                return self._literal(value)
            if value is not None:
                whens.append((among(exp.convert(1), others, negated=True), self._literal(value)))
        return case(whens)

    def _needs(self, doubt: exp.Expr) -> exp.Expr:
        """The inputs that a possible rule waits for, up to the last rule in doubt."""
        parts = []
        for name, value in self.values.items():
            whens: list[tuple[exp.Expr, Any]] = [(~column(value).is_(exp.null()), None)]
            for at, flag in self._possible.items():
                tests = {each.test for each in self._implied.when(at) if each.input == name}
                waits = exp.and_(flag.eq(1), doubt >= at)
                if tests == {"missing"}:
                    waits = exp.and_(waits, column(self.flags[name]).is_(exp.null()))
                whens += [(waits, self._literal(name))] if tests else []
            parts += [case(whens)] if whens[1:] else []
        return exp.ConcatWs(expressions=[self._literal(", "), *parts], coalesce=True)

    def _tests(self, when: Iterable[Condition]) -> exp.Expr:
        return exp.and_(*[self._test(each) for each in when] or [exp.convert(1).eq(1)])

    def _test(self, condition: Condition) -> exp.Expr:
        if condition.test == "missing":
            return column(self.flags[condition.input]).eq(int(condition.value))
        value = column(self.values[condition.input])
        reader = self._rules.evaluator.readers[condition.input]
        levels, negated = condition.value, condition.test == "not_in"
        if condition.test in _COMPARISONS:
            if not reader.levels:
                return bound(value, condition.test, self._literal(condition.value))
            passing = common.passing_levels(condition, reader)  # no engine knows their order
            levels, negated = passing or reader.levels, not passing
        return among(value, (self._level(condition.input, each) for each in levels), negated)


def column(name: str) -> exp.Expr:
    return exp.column(name, quoted=True)


def bound(value: exp.Expr, test: str, limit: exp.Expr) -> exp.Expr:
    return _COMPARISONS[test](this=value.copy(), expression=limit)


def among(value: exp.Expr, choices: Iterable[Any], negated: bool = False) -> exp.Expr:
    first, *others = choices
    if not others:
        return value.neq(first) if negated else value.eq(first)
    return exp.Not(this=value.isin(first, *others)) if negated else value.isin(first, *others)


def case(whens: Iterable[tuple[exp.Expr, Any]], otherwise: Any = None) -> exp.Expr:
    ifs = [exp.If(this=test, true=exp.convert(then, copy=True)) for test, then in whens]
    default = exp.convert(otherwise, copy=True)
    return exp.Case(ifs=ifs, default=None if otherwise is None else default) if ifs else default


def _extreme(function: type[exp.Func], arguments: list[exp.Expr]) -> exp.Expr:
    first, *others = (each.copy() for each in arguments)
    return function(this=first, expressions=others) if others else first
