"""A rule set as one SELECT, which adds the answers to each row of a table.

The query reads each input as a usable value or NULL. From there, SQL's own three-valued logic is
the evaluator's.
"""

import re
from collections.abc import Iterable
from typing import Any

from c45rules.errors import C45RulesError, suggestion
from c45rules.export import common, lookup_tables
from c45rules.export.implied_lists import ImpliedLists, Reach
from c45rules.export.lookup_tables import Form
from c45rules.export.sql_dialects import DIALECTS, Dialect, Step, quoted
from c45rules.rules.model import Condition, Input
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.text.phrases import printable

_NAME_PART = r'"(?:[^"]|"")+"|[^."]+'
# PostgreSQL cuts names at 63 bytes, and ours must still differ once they have their endings.
_MOST_ALIAS_BYTES = 40

# The lines of one column of a SELECT.
Column = list[str]


def to_sql(rules: RuleSet, dialect: str = "sqlite", table: str = "data", prefix: str = "") -> str:
    engine = _find_dialect(dialect)
    _refuse_same_column(common.used_inputs(rules), engine)
    answers = common.answer_names([*rules.inputs_by_name, rules.target.name], prefix)
    label, best_guess, rule = map(printable, answers)
    comments = [
        *common.heading(rules),
        f"Adds {rule} (the deciding rule), {best_guess} (its class) and {label}, which is NULL",
        "where a missing or unusable value could change the answer.",
    ]
    steps = _Steps(rules, engine, answers).build()
    query = engine.query(_table_name(table), steps, list(map(quoted, answers)))
    return "\n".join([*(f"-- {line}" for line in comments), *query]) + "\n"


def _find_dialect(name: str) -> Dialect:
    key = {"postgres": "postgresql"}.get(name.lower(), name.lower())
    if key not in DIALECTS:
        raise C45RulesError(
            f"The dialect must be one of {', '.join(DIALECTS)}, not {name!r}."
            + suggestion(name, DIALECTS)
        )
    return DIALECTS[key]


def _table_name(table: str) -> str:
    """Dots part a schema from a table, except within double quotes."""
    if not table.strip():
        raise C45RulesError("The name of the table is empty.")
    if not re.fullmatch(rf"(?:{_NAME_PART})(?:\.(?:{_NAME_PART}))*", table):
        return quoted(table)
    parts = re.findall(_NAME_PART, table)
    return ".".join(quoted(p[1:-1].replace('""', '"') if p[0] == '"' else p) for p in parts)


def _refuse_same_column(inputs: list[Input], engine: Dialect) -> None:
    seen: dict[bytes, str] = {}
    for each in inputs:
        other = seen.setdefault(engine.column_key(each.name), each.name)
        if other != each.name:
            raise C45RulesError(
                f"{type(engine).__name__} takes {other!r} and {each.name!r} for the same column. "
                "Rename one of these inputs in the rule file."
            )


class _Steps:
    """Builds the steps of the query, each of which may use the columns of those before it."""

    def __init__(self, rules: RuleSet, engine: Dialect, answers: list[str]) -> None:
        self.rules = rules
        self.engine = engine
        self.readers = rules.evaluator.readers
        self.label, self.best_guess, self.rule = map(quoted, answers)
        # SQLite silently renames a subquery's column if it is called true or false.
        self.names = common.Names([*answers, "source", "source_row", "true", "false"])
        self.cells: list[Column] = []
        self.forms: dict[tuple[str, Form], str] = {}
        self.values = {name: self._alias(name) for name in self.readers}
        self.flags = {name: self._alias(name, " is missing") for name in self.readers}
        self.implied = implied = ImpliedLists(rules)
        self.first, self.reach = self._alias("first true rule"), self._alias("furthest rule")
        self.deciding = self._alias("deciding rule")
        self.ends = [self._alias(f"implied list {at + 1}") for at in range(len(implied.lists))]
        self.lasts = {then: self._alias(f"last possible {then}") for then in implied.candidates}

    def build(self) -> list[Step]:
        inputs = common.used_inputs(self.rules)
        asked = common.asked_if_missing(self.rules)
        values = [self._value(each) for each in inputs]
        flags = [self._is_missing(each) for each in inputs if each.name in asked]
        steps = {
            "cells": self.cells,
            "usable_or_null": values,
            "missing_or_not": flags,
            "first_true_rule": [self._first_true_rule(), *map(self._end, range(len(self.ends)))],
            "furthest_rule": [self._furthest_rule()],
            "possible_classes": list(map(self._last_possible, self.lasts)),
            "deciding_rule": [self._deciding_rule()],
            "its_id": [self._id()],
            "its_class": [self._best_guess()],
            "unless_in_doubt": [self._label()],
        }
        return [(name, _with_commas(columns)) for name, columns in steps.items() if columns]

    def _alias(self, name: str, ending: str = "") -> str:
        start = printable(name).encode()[:_MOST_ALIAS_BYTES].decode(errors="ignore")
        return quoted(self.names.new(start + ending))

    def _cell(self, name: str, form: Form) -> str:
        """The column that holds one form of an input's cell, added when first asked for."""
        if (name, form) not in self.forms:
            alias = self.forms[name, form] = self._alias(name, f" as {form}")
            is_absent = name in self.rules.evaluator.absent
            cell = "CAST('(not recorded)' AS TEXT)" if is_absent else f"source.{quoted(name)}"
            expression = getattr(self.engine, form)(cell)
            self.cells.append([f"{expression} AS {alias}"])
        return self.forms[name, form]

    def _value(self, declared: Input) -> Column:
        name, reader, literal = declared.name, self.readers[declared.name], self.engine.literal
        if declared.type in ("number", "date"):
            return [f"{self._usable_point(declared)} AS {self.values[name]}"]
        whens = []
        for form, table in lookup_tables.level_tables(reader).items():
            cell = self._cell(name, form)
            if form != "word" and all(key is level for key, level in table.items()):
                whens.append(f"WHEN {self._among(cell, table)} THEN {cell}")
                continue
            keys_by_level: dict[Any, list[Any]] = {}
            for key, level in table.items():
                keys_by_level.setdefault(level, []).append(key)
            whens += [
                f"WHEN {self._among(cell, keys)} THEN {literal(level)}"
                for level, keys in keys_by_level.items()
            ]
        # A NULL with no type would not compare with a level.
        nothing = f"WHEN 1 = 0 THEN {literal(next(iter(reader.levels), ''))}"
        return _case(whens or [nothing], "NULL", self.values[name])

    def _usable_point(self, declared: Input) -> str:
        point, tests = self._point(declared)
        tests += [self._bound(point, bound) for bound in common.valid_range(declared)]
        if codes := common.missing_points(self.readers[declared.name]):
            tests.append(self._among(point, codes, negated=True))
        return f"CASE WHEN {' AND '.join(tests)} THEN {point} END" if tests else point

    def _point(self, declared: Input) -> tuple[str, list[str]]:
        """The cell as a day (for a date) or a number, and the tests that show it to be one."""
        if declared.type != "date":
            return self._cell(declared.name, "number"), []
        lookup_tables.check_date_format(self.readers[declared.name])
        word = self._cell(declared.name, "word")
        return f"substr({word}, 1, 10)", [self.engine.is_date(word)]

    def _is_missing(self, declared: Input) -> Column:
        name, reader, literal = declared.name, self.readers[declared.name], self.engine.literal
        word = self._cell(name, "word")
        ways = [f"{word} IS NULL", self._among(word, lookup_tables.missing_words(reader))]
        if codes := common.missing_points(reader):
            point, tests = self._point(declared)
            ways.append(" AND ".join([*tests, self._among(point, codes)]))
        whens = [f"WHEN {self.values[name]} IS NOT NULL THEN {literal(False)}"]
        whens += (f"WHEN {way} THEN {literal(True)}" for way in ways)
        return _case(whens, "NULL", self.flags[name])

    def _first_true_rule(self) -> Column:
        whens = []
        for at, (rule, then) in enumerate(common.rules_with_classes(self.rules), 1):
            whens.append(f"-- {common.described(rule, then, self.rules)}")
            whens.append(f"WHEN {self._tests(rule.when)} THEN {at}")
        return _case(whens, str(self.implied.last), self.first)

    def _end(self, number: int) -> Column:
        whens = [f"WHEN {self._tests(when)} THEN {at}" for at, when in self.implied.lists[number]]
        return _case(whens, str(self.implied.last), self.ends[number])

    def _reach(self, reach: Reach) -> str:
        return _call(self.engine.greatest, [self.ends[number] for number in reach])

    def _furthest_rule(self) -> Column:
        limits = [self.first, *map(self._reach, self.implied.shared)]
        return [f"{_call(self.engine.least, limits)} AS {self.reach}"]

    def _last_possible(self, then: Any) -> Column:
        whens = []
        for at in self.implied.candidates[then]:
            limits = [self.reach, *map(self._reach, self.implied.own[at])]
            tests = [f"{limit} >= {at}" for limit in limits]
            if when := self.implied.when(at):
                tests.append(f"CASE WHEN NOT ({self._tests(when)}) THEN 0 ELSE 1 END = 1")
            whens.append(f"WHEN {' AND '.join(tests)} THEN {at}")
        return _case(whens, "0", self.lasts[then])

    def _deciding_rule(self) -> Column:
        """The first true rule if its class is possible, and else the last possible rule."""
        whens = [
            f"WHEN {self._gives(self.first, then)} AND {last} > 0 THEN {self.first}"
            for then, last in self.lasts.items()
        ]
        return _case(whens, _call(self.engine.greatest, [*self.lasts.values()]), self.deciding)

    def _id(self) -> Column:
        whens = [
            f"WHEN {self.deciding} = {at} THEN {self.engine.literal(rule.id)}"
            for at, rule in enumerate(self.rules.rules, 1)
        ]
        return _case(whens, self.engine.literal(common.OTHERWISE), self.rule)

    def _best_guess(self) -> Column:
        literal, default = self.engine.literal, self.rules.otherwise.then
        whens = [
            f"WHEN {self._gives(self.deciding, then)} THEN {literal(then)}"
            for then in self.lasts
            if then != default
        ]
        return _case(whens, literal(default), self.best_guess)

    def _label(self) -> Column:
        lasts = list(self.lasts.values())
        only_one = f"{' + '.join(lasts)} = {_call(self.engine.greatest, lasts)}"
        return _case([f"WHEN {only_one} THEN {self.best_guess}"], "NULL", self.label)

    def _gives(self, position: str, then: Any) -> str:
        places = (str(at) for at, each in self.implied.thens.items() if each == then)
        return f"{position} IN ({', '.join(places)})"

    def _tests(self, when: Iterable[Condition]) -> str:
        return " AND ".join(map(self._test, when)) or "1 = 1"

    def _test(self, condition: Condition) -> str:
        name = condition.input
        if condition.test == "missing":
            return self.flags[name] if condition.value else f"NOT {self.flags[name]}"
        condition = common.without_level_order(condition, self.readers[name])
        if condition.test in common.SIGNS:
            return self._bound(self.values[name], condition)
        return self._among(self.values[name], condition.value, condition.test == "not_in")

    def _bound(self, point: str, bound: Condition) -> str:
        return f"{point} {common.SIGNS[bound.test]} {self.engine.literal(bound.value)}"

    def _among(self, column: str, values: Iterable[Any], negated: bool = False) -> str:
        literals = list(map(self.engine.literal, values))
        if len(literals) == 1:
            return f"{column} {'<>' if negated else '='} {literals[0]}"
        return f"{column} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"


def _call(function: str, arguments: list[str]) -> str:
    """The least or greatest of some values. SQLite takes at most 127 arguments."""
    first, *others = arguments
    if len(others) > 100:
        others[100:] = [_call(function, others[100:])]
    return f"{function}({', '.join([first, *others])})" if others else first


def _case(whens: list[str], otherwise: str, alias: str) -> Column:
    if not whens:
        return [f"{otherwise} AS {alias}"]
    ending = [] if otherwise == "NULL" else [f"ELSE {otherwise}"]
    return ["CASE", *(f"  {line}" for line in whens + ending), f"END AS {alias}"]


def _with_commas(columns: list[Column]) -> list[str]:
    *others, last = columns
    return [line for *lines, end in others for line in (*lines, f"{end},")] + last
