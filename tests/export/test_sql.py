import random
import sqlite3
from contextlib import closing
from datetime import date, datetime

import duckdb
import numpy as np
import psycopg
import pytest

from c45rules.errors import C45RulesError, Notice
from c45rules.export.writers import export_rules
from c45rules.rules.model import Input
from tests.export import cases
from tests.export.cases import assert_agree, build, rows_for

pytestmark = pytest.mark.filterwarnings("ignore::c45rules.errors.Notice")

ERRORS = (sqlite3.Error, duckdb.Error, psycopg.Error)
TYPES = {float: "DOUBLE PRECISION", int: "BIGINT", bool: "BOOLEAN", date: "DATE", str: "TEXT"}


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def fill(self, rows, types=None, table="data"):
        rows = [{"n": at, **row} for at, row in enumerate(rows)]
        columns = []
        for name in rows[0]:
            kind = next((type(row[name]) for row in rows if row[name] is not None), str)
            quoted = '"' + name.replace('"', '""') + '"'
            columns.append(f"{quoted} {(types or {}).get(name) or TYPES[kind]}")
        self.connection.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
        values = [value for row in rows for value in row.values()]
        if self.dialect == "sqlite":
            values = [str(value) if isinstance(value, date) else value for value in values]
        marks = ", ".join(["%s" if self.dialect == "postgresql" else "?"] * len(columns))
        tuples = ", ".join([f"({marks})"] * len(rows))
        self.connection.execute(f"INSERT INTO {table} VALUES {tuples}", values)

    def query(self, rules, **options):
        cursor = self.connection.execute(
            export_rules(rules, "sql", dialect=self.dialect, **options)
        )
        return [column[0] for column in cursor.description], cursor.fetchall()

    def check(self, rules, rows, types=None):
        self.fill(rows, types)
        names, found = self.query(rules)
        if self.dialect == "postgresql":  # which stores a short row wherever it fits
            found.sort(key=lambda row: row[0])
        prefix = "c45_" if {"label", "rule"} & {*rows[0], rules.target.name} else ""
        assert names == ["n", *rows[0], *(prefix + each for each in cases.ANSWERS)]
        assert_agree(rules, rows, [row[-3:] for row in found])
        self.connection.execute("DROP TABLE data")


@pytest.fixture(params=["sqlite", "duckdb", "postgresql"])
def database(request):
    if request.param == "postgresql":
        connection = psycopg.connect(request.getfixturevalue("postgres_server"))
    else:
        connection = {"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(":memory:")
    # Nothing is committed, so each test finds the server empty.
    with closing(connection):
        yield Database(request.param, connection)


def test_typed_columns_agree_with_decide(database, rules):
    database.check(rules, rows_for(rules, 300, cases.untidy_values))


def test_generated_rule_sets_agree_with_decide(database):
    for rules in cases.generated_sets(30):
        database.check(rules, rows_for(rules, 60, cases.untidy_values))


def test_columns_of_text_agree_with_decide(database):
    rules = cases.every_kind()
    database.check(rules, rows_for(rules, 800, cases.text_values))


def test_users_text_stays_text(database):
    rules = cases.named(cases.ODD_NAMES, [*cases.ESCAPED_LEVELS, "bell\a", "\u2028x"])
    database.check(rules, rows_for(rules, 200))


def test_hundreds_of_rules(database):
    rules = cases.long_list(300)
    database.check(rules, rows_for(rules, 100))


def test_thresholds_are_read_to_the_last_bit(database):
    rng = random.Random(0)
    limits = [5e-324, 1e-300, 1.7e308, 2.0**53, 1e22, 1e23, -0.1, 123456789.12345679]
    limits += [rng.random() * 10 ** rng.randint(-30, 30) for _ in range(20)]
    # Short decimals that are nearly halfway between two doubles, which SQLite has misread.
    limits += [0.002877, 0.005754, 0.011227]
    rules = build([Input("x", "number")], [(1, [("x", "at_most", x)]) for x in sorted(limits)], 0)
    database.check(rules, [{"x": x} for x in cases.typed_values(rules, rules.inputs[0])])


@pytest.mark.parametrize(
    ("column_type", "values"),
    [
        ("REAL", [float(np.float32(x)) for x in (1.1, 0.7, 1, "nan")]),
        ("DECIMAL(30, 10)", ["1.1", "0.7", "1.1000000001", "0.6999999999"]),
        ("INTEGER", [0, 1, 2]),
        ("BOOLEAN", [False, True]),
    ],
)
def test_other_numeric_types_are_compared_as_doubles(database, column_type, values):
    rules = build([Input("x", "number")], [(1, [("x", "at_least", 0.7), ("x", "at_most", 1.1)])], 0)
    database.check(rules, [{"x": x} for x in values], {"x": column_type})


def test_a_timestamp_is_its_calendar_day(database):
    rules = build([Input("t", "date")], [(1, [("t", "at_most", date(2020, 1, 1))])], 0)
    times = [datetime(2020, 1, 1, 23, 59, 59, 5), datetime(2020, 1, 2), None]
    database.check(rules, [{"t": t} for t in times], {"t": "TIMESTAMP"})


def test_long_integer_codes_are_told_apart(database):
    codes = (2**60, 2**60 + 1)
    rules = build([Input("code", "category", codes)], [(1, [("code", "in", codes[:1])])], 0)
    database.check(rules, [{"code": code} for code in (*codes, 2**60 + 2)])


def test_a_columns_collation_does_not_merge_levels(database):
    rules = build([Input("g", "category", ("AA", "aa"))], [(1, [("g", "in", ["AA"])])], 0)
    collation = '"POSIX"' if database.dialect == "postgresql" else "NOCASE"
    database.check(
        rules, [{"g": g} for g in ("AA", "aa", "Aa")], {"g": f"TEXT COLLATE {collation}"}
    )


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_text_in_sqlites_numeric_columns_is_no_number(database):
    rules = build([Input("x", "number")], [(1, [("x", "above", 1.1)])], 0)
    database.check(rules, [{"x": x} for x in (2.0, "", "high", "3", "3 mg")])


def test_a_censored_number_is_unusable(database):
    database.fill([{"x": "<0.01"}])
    rules = build([Input("x", "number")], [(1, [("x", "below", 1)])], 0)
    assert database.query(rules)[1] == [(0, "<0.01", None, 0, "otherwise")]


def test_a_lacking_column_is_an_error(database):
    database.fill([{"y": 1.0}])
    with pytest.raises(ERRORS, match="x"):
        database.query(build([Input("x", "number")], [(1, [("x", "above", 1)])], 0))


def test_answers_keep_clear_of_inputs_with_their_names(database):
    inputs = [Input("rule", "number"), Input("Label", "number")]
    rules = build(inputs, [(1, [("rule", "above", 1), ("Label", "above", 1)])], 0)
    database.fill([{"rule": 2.0, "Label": 3.0}])
    with pytest.warns(Notice, match="c45_label, c45_best_guess and c45_rule"):
        names, rows = database.query(rules)
    assert names == ["n", "rule", "Label", "c45_label", "c45_best_guess", "c45_rule"]
    assert rows == [(0, 2, 3, 1, 1, "R1")]


def test_another_column_named_label_is_never_taken_for_the_answer(database):
    rules = build([], [], "well")
    database.fill([{"label": "theirs"}])
    assert database.query(rules, prefix="our_")[1] == [(0, "theirs", "well", "well", "otherwise")]
    with pytest.raises(ERRORS, match=r"(?i)(ambiguous|duplicate).*label|label.*ambiguous"):
        database.query(rules)


@pytest.mark.parametrize(
    ("given", "created"),
    [("my table", '"my table"'), ('"a.b"', '"a.b"'), ('x"; --', '"x""; --"'), ("cells", "cells")],
)
def test_the_query_makes_a_view_of_any_table(database, given, created):
    database.fill([{"x": 2.0}], table=created)
    rules = build([Input("x", "number")], [(1, [("x", "above", 1)])], 0)
    query = export_rules(rules, "sql", dialect=database.dialect, table=given)
    database.connection.execute(f"CREATE VIEW decided AS {query}")
    assert database.connection.execute("SELECT rule FROM decided").fetchall() == [("R1",)]


def test_a_table_may_name_its_schema(database):
    database.fill([{}])
    schema = "public" if database.dialect == "postgresql" else "main"
    assert len(database.query(build([], [], "a"), table=f"{schema}.data")[1]) == 1


@pytest.mark.parametrize(
    ("dialect", "names", "message"),
    [
        ("sqlite", ["T3", "t3"], "same column"),
        ("postgresql", ["x" * 63 + "a", "x" * 63 + "b"], "same column"),
        ("duckdb", ["a\0b"], "NUL"),
    ],
)
def test_names_that_an_engine_cannot_hold_are_refused(dialect, names, message):
    inputs = [Input(name, "number") for name in names]
    rules = build(inputs, [(1, [(name, "above", 1) for name in names])], 0)
    with pytest.raises(C45RulesError, match=message):
        export_rules(rules, "sql", dialect=dialect)


def test_dates_in_another_format_are_never_misread():
    def dated(form):
        return build([Input("d", "date", date_format=form)], [(1, [("d", "missing", True)])], 0)

    with pytest.warns(Notice, match="%d/%m/%Y"):
        export_rules(dated("%d/%m/%Y"), "sql")
    with pytest.raises(C45RulesError, match="cannot be told"):
        export_rules(dated("%Y-%d-%m"), "sql")


def test_a_dotted_capital_i_is_no_plain_i(database):
    ward = Input("ward", "category", ("klinik", "İzmir"))
    rules = build([ward], [(1, [("ward", "in", ["klinik"])])], 0)
    database.check(rules, [{"ward": each} for each in ("KLİNİK", "KLINIK", "İZMIR", "İzmir")])


def test_error_values_and_no_break_spaces_agree_with_decide(database):
    inputs = [Input("x", "category", levels=("very ill", "quite\u00a0well", "well"))]
    listed = [(2, [("x", "missing", True)]), (1, [("x", "in", ("very ill", "quite\u00a0well"))])]
    cells = ["Very\u00a0ill", "quite well", "well", "#DIV/0!", "#NULL!", r"\N", "other"]
    database.check(build(inputs, listed, 0), [{"x": cell} for cell in cells])
