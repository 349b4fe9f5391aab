"""A rule set as one SELECT, which adds the answers to each row of a table.

The query reads each input as a usable value or NULL. From there, SQL's own three-valued logic is
the evaluator's.
"""

import re
from collections.abc import Iterable
from typing import Any

from c45rules.errors import C45RulesError, suggestion
from c45rules.export import common, lookup_tables
from c45rules.export.lookup_tables import Form
from c45rules.export.sql_dialects import DIALECTS, Dialect, Step, quoted
from c45rules.rules.model import Condition, Input, Rule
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
        f"Adds {rule} (the first true rule), {best_guess} (its class) and {label}, which is NULL",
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

    def build(self) -> list[Step]:
        inputs = common.used_inputs(self.rules)
        asked = common.asked_if_missing(self.rules)
        values = [self._value(each) for each in inputs]
        flags = [self._is_missing(each) for each in inputs if each.name in asked]
        steps = {
            "cells": self.cells,
            "usable_or_null": values,
            "missing_or_not": flags,
            "first_true_rule": [self._first_true_rule()],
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
            expression = getattr(self.engine, form)(f"source.{quoted(name)}")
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
        literal, whens = self.engine.literal, []
        for rule, then in common.rules_with_classes(self.rules):
            whens.append(f"-- {common.described(rule, then, self.rules)}")
            whens.append(f"WHEN {self._tests(rule)} THEN {literal(rule.id)}")
        return _case(whens, literal(common.OTHERWISE), self.rule)

    def _best_guess(self) -> Column:
        literal = self.engine.literal
        whens = [
            f"WHEN {self._among(self.rule, (rule.id for rule in group.rules))} "
            f"THEN {literal(group.then)}"
            for group in self.rules.groups
            if group.rules
        ]
        return _case(whens, literal(self.rules.otherwise.then), self.best_guess)

    def _label(self) -> Column:
        """Down the list again, as far as the deciding rule, for a rival that is unknown."""
        whens = []
        for group in self.rules.groups:
            if group.rules:
                decided_here = self._among(self.rule, (rule.id for rule in group.rules))
                rival = f"{self.best_guess} <> {self.engine.literal(group.then)}"
                whens.append(f"WHEN {decided_here} THEN {self.best_guess}")
                whens += (
                    f"WHEN {rival} AND ({self._tests(rule)}) IS NULL THEN NULL"
                    for rule in group.rules
                )
        return _case(whens, self.best_guess, self.label)

    def _tests(self, rule: Rule) -> str:
        return " AND ".join(map(self._test, rule.when))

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


def _case(whens: list[str], otherwise: str, alias: str) -> Column:
    if not whens:
        return [f"{otherwise} AS {alias}"]
    ending = [] if otherwise == "NULL" else [f"ELSE {otherwise}"]
    return ["CASE", *(f"  {line}" for line in whens + ending), f"END AS {alias}"]


def _with_commas(columns: list[Column]) -> list[str]:
    *others, last = columns
    return [line for *lines, end in others for line in (*lines, f"{end},")] + last
