"""Runs exported queries, and compares every answer with that of `decide`."""

import math
import random
from dataclasses import replace
from datetime import date

import pytest
import sqlglot

from c45rules.export.sql_dialects import TYPED
from c45rules.export.writers import export_rules
from tests.export import cases

TYPES = {float: "DOUBLE PRECISION", int: "BIGINT", bool: "BOOLEAN", date: "DATE", str: "TEXT"}


def graded(rules, seed=0):
    """The same rules with a positive class, bands, and counts of which some are equal."""
    rng = random.Random(seed)

    def grade(rule):
        counts = dict.fromkeys(rules.target.classes, 5) | {positive: rng.choice([1, 7])}
        return replace(rule, cases=counts, band=rng.choice(["low", "o'er"]))

    positive = rules.target.classes[0]
    return replace(
        rules,
        target=replace(rules.target, positive=positive),
        groups=tuple(replace(each, rules=tuple(map(grade, each.rules))) for each in rules.groups),
        otherwise=grade(rules.otherwise),
    )


def graded_sets(count):
    return [
        graded(each, at) if at % 3 else each for at, each in enumerate(cases.generated_sets(count))
    ]


class Database:
    def __init__(self, dialect, cursor, is_typed):
        self.dialect, self.cursor, self.is_typed = dialect, cursor, is_typed

    def can_name(self, name):
        if self.dialect == "mysql":
            return name == name.rstrip() and max(name) <= "\uffff" and len(name) <= 64
        return not any(each in name for each in TYPED[self.dialect].not_in_names)

    def can_hold(self, rules):
        return all(map(self.can_name, rules.evaluator.readers))

    def rows_for(self, rules, count):
        def values(rules, declared):
            found = cases.untidy_values(rules, declared)
            if self.is_typed:  # which trims only spaces
                found = [v.replace("\t", " ") if v == f" {str(v)[1:-1]}\t" else v for v in found]
            if self.dialect in ("mysql", "sqlserver"):  # which have neither NaN nor infinity
                found = [v for v in found if not isinstance(v, float) or math.isfinite(v)]
            return found

        return cases.rows_for(rules, count, values)

    def quoted(self, name):
        mark = "`" if self.dialect == "mysql" else '"'
        return mark + name.replace(mark, mark * 2) + mark

    def fill(self, rows, types=None, table="data"):
        rows = [{"n": at, **row} for at, row in enumerate(rows)]
        columns = []
        for name in rows[0]:
            kind = next((type(row[name]) for row in rows if row[name] is not None), str)
            columns.append(f"{self.quoted(name)} {(types or {}).get(name) or TYPES[kind]}")
        self.cursor.execute(f"CREATE TABLE {self.quoted(table)} ({', '.join(columns)})")
        values = [value for row in rows for value in row.values()]
        if self.dialect == "sqlite":
            values = [str(value) if isinstance(value, date) else value for value in values]
        marks = ", ".join(["%s" if self.dialect in ("postgresql", "mysql") else "?"] * len(columns))
        tuples = ", ".join([f"({marks})"] * len(rows))
        self.cursor.execute(f"INSERT INTO {self.quoted(table)} VALUES {tuples}", values)

    def export(self, rules, **options):
        return export_rules(rules, "sql", dialect=self.dialect, typed=self.is_typed, **options)

    def run(self, statement):
        self.cursor.execute(statement)
        names = [column[0] for column in self.cursor.description or ()]
        return names, list(self.cursor.fetchall()) if names else []

    def query(self, rules, **options):
        return self.run(self.export(rules, **options))

    def check(self, rules, rows, types=None):
        self.fill(rows, types)
        names, found = self.query(rules)
        if self.dialect not in ("sqlite", "duckdb"):  # which alone keep the order of the rows
            found.sort(key=lambda row: row[0])
        start = 1 + len(rows[0])
        answers = [name.removeprefix("c45_") for name in names[start:]]
        table = rules.decide_table([dict.fromkeys(rules.inputs_by_name)])
        assert names[:start] == ["n", *rows[0]]
        assert answers == [*cases.ANSWERS, *(n for n in ("needs", "risk", "band") if n in table)]
        for row, given in zip(rows, found, strict=True):
            decision = rules.decide(row)
            wanted = decision._asdict() | {"needs": ", ".join(decision.needs)}
            if self.dialect == "sqlite" and decision.risk is not None:  # which gives 15 digits
                wanted["risk"] = pytest.approx(decision.risk, rel=1e-14)
            assert list(given[start:]) == [wanted[name] for name in answers], row
        self.run("DROP TABLE data")


class Translated(Database):
    """DuckDB, running sqlglot's translation of a dialect whose own engine is not at hand."""

    def export(self, rules, **options):
        query = super().export(rules, **options)
        [translated] = sqlglot.transpile(query, read=TYPED[self.dialect].sqlglot, write="duckdb")
        return translated
