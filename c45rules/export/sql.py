"""A rule set as one SELECT, which adds the answers to each row of a table.

The query reads each input as a usable value or NULL. From there, SQL's own three-valued logic is
the evaluator's.
"""

import math
import re
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any

from sqlglot import exp

from c45rules.errors import C45RulesError
from c45rules.export import common, lookup_tables
from c45rules.export.answer_steps import AnswerSteps, among, bound, case, column
from c45rules.export.sql_dialects import MYSQL_TYPES, TYPED, UNTYPED, Dialect
from c45rules.rules import Input, RuleSet, as_text, listed, printable, values

_NAME_PART = r'"(?:[^"]|"")+"|[^."]+'
_is_plain_name = re.compile(r"[A-Za-z][A-Za-z0-9_]*").fullmatch
# By the type of an input that has no levels, the form of its cell that bounds are tested on.
_POINT_FORMS = {"number": "number", "date": "day"}
# A value of each form of a cell, which shows its type.
_SAMPLES = {"number": 0.0, "code": 0.0, "day": date.min, "text": "", "trimmed": "", "word": ""}


def to_sql(
    rules: RuleSet,
    dialect: str = "sqlite",
    table: str = "data",
    prefix: str = "",
    typed: bool = False,
    digest: str = "",
) -> str:
    aliases = {"postgres": "postgresql", "mssql": "sqlserver", "mariadb": "mysql"}
    key = values.choice(aliases.get(dialect.lower(), dialect.lower()), tuple(TYPED), "The dialect")
    query = _Query(rules, (TYPED if typed else TYPED | UNTYPED)[key], prefix, digest)
    label, *others = map(printable, query.stages["answers"])
    comments = [
        *common.heading(rules),
        f"Adds {label}, which is NULL where a missing or unusable value could change it, and",
        f"{listed(others, 'and')}. Fails if the table has a column with one of these names.",
    ]
    return "\n".join([*map(_comment, comments), query.text(table)]) + ";\n"


class _Query:
    """Holds the stages of the query, each of which may use the columns of those before it."""

    def __init__(self, rules: RuleSet, dialect: Dialect, prefix: str, digest: str) -> None:
        self.rules, self.dialect = rules, dialect
        taken = [*rules.inputs_by_name, rules.target.name]
        self.names = common.Names(taken)
        readers = rules.evaluator.readers
        self.tables = {name: lookup_tables.level_tables(each) for name, each in readers.items()}
        self.steps = AnswerSteps(rules, self._new_name, self._literal, self._spelt)
        self.stages: dict[str, dict[str, exp.Expr]] = {"cells": {}, "days": {}, "usable": {}}
        self.stages |= {"missing_or_not": {}, **self.steps.stages}
        self.cells: dict[tuple[str, str], exp.Expr] = {}
        self._refuse_same_column()
        for each in common.used_inputs(rules):
            self.stages["usable"][self.steps.values[each.name]] = self._usable(each)
            if flag := self.steps.flags.get(each.name):
                self.stages["missing_or_not"][flag] = self._is_missing(each)
        answers = self.steps.answers | {"needs": self._needs()}
        answers |= {"logic_sha256": self._literal(digest)} if digest else {}
        # An input called risk is no reason to rename the label.
        names = common.answer_names(taken, prefix)
        names += common.answer_names(taken, prefix, [*answers][len(names) :])
        self.stages["answers"] = dict(zip(names, answers.values(), strict=True))

    def text(self, table: str) -> str:
        text, previous = self.dialect.start, "c45rules_source"
        steps: list[str] = []
        for stage, columns in filter(lambda each: each[1], self.stages.items()):
            names = [self._name(name, is_answer=stage == "answers") for name in columns]
            lines = list(map(self._lines, columns.values()))
            types = [MYSQL_TYPES[type(_sample(step))] for step in columns.values()]
            paths = (f"  {name} {types[at]} PATH '$[{at}]'" for at, name in enumerate(names))
            fields = {
                "columns": ",\n".join(f"{lines[at]} AS {name}" for at, name in enumerate(names)),
                "values": ",\n".join(lines),
                "paths": ",\n".join(paths),
            }
            text = self.dialect.stage.format(before=text, name=stage, previous=previous, **fields)
            previous, steps = stage, steps + names
        picks = (f"json_extract(answer.value, '$[{at}]') AS {n}" for at, n in enumerate(names))
        return self.dialect.query.format(
            table=self._table(table),
            stages=text,
            steps=", ".join(steps),
            answers=", ".join(names),
            from_json=",\n  ".join(picks),
            nulls=", ".join(f"NULL AS {name}" for name in names),
            fields=", ".join(f"{name} := {name}" for name in names),
        )

    def _lines(self, step: exp.Expr) -> str:
        """A CASE has a line for each WHEN, and the words of a rule go above its test."""
        if not isinstance(step, exp.Case):
            return f"  {self._sql(step)}"
        lines = ["  CASE"]
        for test, then in ((each.this, each.args["true"]) for each in step.args["ifs"]):
            lines += [_comment(then.meta["words"])] if "words" in then.meta else []
            lines.append(f"WHEN {self._sql(test)} THEN {self._sql(then)}")
        lines += [f"ELSE {self._sql(default)}"] if (default := step.args.get("default")) else []
        return "\n    ".join(lines) + "\n  END"

    def _sql(self, node: exp.Expr) -> str:
        return node.sql(self.dialect.sqlglot)

    def _new_name(self, wanted: str) -> str:
        # PostgreSQL cuts names at 63 bytes, and every engine takes these characters.
        start = re.sub(r"[^\w ]|[^\0-\uffff]", "_", wanted).encode()[:55]
        return self.names.new(start.decode(errors="ignore").strip())

    def _name(self, name: str, is_answer: bool = False, folds: bool = False) -> str:
        """Where the engine folds a plain name to capitals, a user's name is folded likewise."""
        if unfit := [each for each in ("\0", *self.dialect.not_in_names) if each in name]:
            raise C45RulesError(
                f"This dialect cannot hold {min(unfit)!r} in the name {name!r}. "
                "Rename it, or give the column's own name with --map."
            )
        is_folded = self.dialect.folds_to_upper and _is_plain_name(name)
        if is_folded and is_answer:
            return name
        return self._sql(column(name.upper() if is_folded and folds else name))

    def _table(self, table: str) -> str:
        """Dots part a schema from a table, except within double quotes, which keep the case."""
        if not table.strip():
            raise C45RulesError("The name of the table is empty.")
        if not re.fullmatch(rf"(?:{_NAME_PART})(?:\.(?:{_NAME_PART}))*", table):
            return self._name(table)
        return ".".join(
            self._name(p[1:-1].replace('""', '"')) if p[0] == '"' else self._name(p, folds=True)
            for p in re.findall(_NAME_PART, table)
        )

    def _refuse_same_column(self) -> None:
        seen: dict[bytes, str] = {}
        is_cut = self.dialect.sqlglot == "postgres"  # which alone tells cases apart
        for name in self.steps.values:
            key = name.encode()[:63] if is_cut else name.encode().lower()
            if (other := seen.setdefault(key, name)) != name:
                raise C45RulesError(
                    f"This dialect takes {other!r} and {name!r} for the same column. "
                    "Rename one of these inputs in the rule file."
                )

    def _literal(self, value: Any) -> exp.Expr:
        if value is None:
            return exp.null()
        if isinstance(value, str):
            return _verbatim(self._string(value), value)
        if isinstance(value, date):
            return _verbatim(self.dialect.date.format(value.isoformat()), value)
        if isinstance(value, float):
            return _verbatim(self._double(value), value)
        is_word = isinstance(value, bool) and self.dialect.has_booleans
        return _verbatim(str(value).upper() if is_word else str(int(value)), value)

    def _string(self, text: str) -> str:
        if "\0" in text:
            raise C45RulesError(f"SQL cannot hold the NUL in {text!r}. Export to Python instead.")
        runs = re.split(rf"([\x01-\x1f\x7f\\{self.dialect.spelt_out}])", text)
        parts = [
            self.dialect.character.format(ord(run))
            if at % 2
            else self.dialect.string.format(self._sql(exp.Literal.string(run)))
            for at, run in enumerate(runs)
            if run or not at  # the first gives the whole its type
        ]
        return self._joined(parts)

    def _joined(self, parts: list[str]) -> str:
        form, between = ("({})", " || ") if self.dialect.has_pipes else ("CONCAT({})", ", ")
        return form.format(between.join(parts)) if parts[1:] else parts[0]

    def _double(self, value: float) -> str:
        text = as_text(value)
        if self.dialect.sqlglot == "sqlite":
            return _sqlite_double(value)
        if self.dialect.sqlglot == "oracle" and value and not 1e-120 < abs(value) < 1e120:
            return f"CAST('{text}' AS BINARY_DOUBLE)"
        return self.dialect.fraction.format(text) if "." in text and "e" not in text else text

    def _form(self, name: str, form: str) -> exp.Expr:
        forms = {"cell": f"source.{self._name(name, folds=True)}"}
        for each in ("text", "trimmed", "word", "number", "code"):
            forms[each] = getattr(self.dialect, each).format(**forms)
        if form == "day" and "{word}" in self.dialect.day:
            forms["word"] = self._sql(self._cell(name, "word"))
        return _verbatim(getattr(self.dialect, form).format(**forms), _SAMPLES[form])

    def _cell(self, name: str, form: str) -> exp.Expr:
        """The column that holds one form of an input's cell, added when first asked for."""
        if (name, form) not in self.cells:
            alias, step = self._new_name(f"{name} as {form}"), self._form(name, form)
            self.stages["days" if form == "day" else "cells"][alias] = step
            self.cells[name, form] = _verbatim(self._name(alias), _SAMPLES[form])
        return self.cells[name, form]

    def _usable(self, declared: Input) -> exp.Expr:
        name, reader = declared.name, self.rules.evaluator.readers[declared.name]
        form = _POINT_FORMS.get(declared.type)
        # A NULL with no type would not compare with a threshold or a level.
        sample = _SAMPLES[form] if form else next(iter(reader.levels), "")
        nothing = case([(_verbatim("1 = 0"), self._spelt(name, sample))])
        if declared.absent:
            return nothing
        if form is None:
            return self._level(name, nothing)
        lookup_tables.check_date_format(reader)
        limits, codes = common.valid_range(declared), common.missing_points(reader)
        if not (limits or codes):
            return self._form(name, form)
        point = self._cell(name, form)
        tests = [bound(point, each.test, self._literal(each.value)) for each in limits]
        tests += [among(point, map(self._literal, codes), negated=True)] if codes else []
        return case([(exp.and_(*tests), point)])

    def _level(self, name: str, nothing: exp.Expr) -> exp.Expr:
        whens = []
        for form, table in self.tables[name].items():
            cell = self._spelt(name, self._cell(name, "code" if form == "number" else form))
            keys: dict[Any, list[exp.Expr]] = {}
            for key, level in table.items():
                keys.setdefault(level, []).append(self._spelt(name, key))
            whens += [(among(cell, keys[level]), self._spelt(name, level)) for level in keys]
        return case(whens) if whens else nothing

    def _spelt(self, name: str, value: Any) -> exp.Expr:
        """A cell or level, in an exact form if a collation could merge the input's levels."""
        node = value if isinstance(value, exp.Expr) else self._literal(value)
        if isinstance(_sample(node), str) and self.tables[name].keys() & {"text", "trimmed"}:
            return _verbatim(self.dialect.exact.format(self._sql(node)), "")
        return node

    def _is_missing(self, declared: Input) -> exp.Expr:
        name, reader = declared.name, self.rules.evaluator.readers[declared.name]
        if declared.absent:
            return case([(_verbatim("1 = 0"), 0)])
        word = self._cell(name, "word")
        words = map(self._literal, lookup_tables.missing_words(reader))
        ways = [word.is_(exp.null()), among(word, words)]
        if codes := common.missing_points(reader):
            point = self._cell(name, _POINT_FORMS.get(declared.type, "code"))
            ways.append(among(point, map(self._literal, codes)))
        is_usable = ~column(self.steps.values[name]).is_(exp.null())
        return case([(is_usable, 0), *((way, 1) for way in ways)])

    def _needs(self) -> exp.Expr:
        """Each name with a comma before it, less the first. Not every engine has CONCAT_WS."""
        parts, length = [], 0
        for step in self.steps.answers["needs"].expressions[1:]:
            text, blank = f", {_sample(step)}", self._literal("")
            (is_usable, _), *waits = ((each.this, self._literal(text)) for each in step.args["ifs"])
            parts.append("\n" + self._lines(case([(is_usable, blank), *waits], blank)))
            length += len(text.encode())
        joined = _verbatim(self._joined(parts or [self._string("")]))
        return _verbatim(self._sql(exp.func("substring", joined, "3", str(length))), "")


def _comment(line: str) -> str:
    """Spark and some clients expand variables in a comment, and act on its last character."""
    return "-- " + re.sub(r"\$(?=[({])|[\\;]$", r"\g<0>.", line)


def _verbatim(sql: str, value: Any = None) -> exp.Expr:
    """SQL that is in its dialect already, and the value that it has, or one of the same type."""
    node = exp.Var(this=sql)
    node.meta["value"] = value
    return node


def _sample(step: exp.Expr) -> Any:
    result = step.args["ifs"][-1].args["true"] if isinstance(step, exp.Case) else None
    return _sample(result) if result else step.meta.get("value", 0)


def _sqlite_double(value: float) -> str:
    """SQLite rounds a decimal twice, and so can miss if it is long or nearly halfway."""
    spelt = Decimal(as_text(value))
    _, digits, power = spelt.as_tuple()
    error_in_ulps = abs(Fraction(spelt) - Fraction(value)) / Fraction(math.ulp(value))
    if len(digits) <= 15 and abs(int(power)) <= 22 and error_in_ulps < 0.499:
        return as_text(value)
    fraction, exponent = math.frexp(value)
    whole, shift = int(fraction * 2**53), exponent - 53
    shifts = [62] * (abs(shift) // 62) + [abs(shift) % 62]
    scaling = "".join(f" {'*' if shift > 0 else '/'} (1 << {each})" for each in shifts)
    return f"(CAST({whole} AS REAL){scaling} /* exactly {value!r} */)"
