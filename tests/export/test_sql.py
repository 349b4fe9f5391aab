import random
import sqlite3
from contextlib import closing
from datetime import date, datetime

import duckdb
import numpy as np
import psycopg
import pymysql
import pytest
from sqlfluff.core import FluffConfig, Linter

from c45rules import load
from c45rules.errors import C45RulesError, Notice
from c45rules.export.writers import export_rules
from c45rules.rules.document import logic_sha256
from c45rules.rules.model import Input
from tests.export import cases
from tests.export.cases import assert_agree, build, rows_for
from tests.export.databases import Database, Translated, graded, graded_sets
from tests.support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::c45rules.errors.Notice")

ERRORS = (sqlite3.Error, duckdb.Error, psycopg.Error, pymysql.Error)
UNTYPED = ["sqlite", "duckdb", "postgresql"]
RUN = [*UNTYPED, *(f"{each} typed" for each in UNTYPED), "mysql"]
TRANSLATED = ["sqlserver", "oracle", "bigquery", "snowflake", "spark"]


def on(*engines):
    return pytest.mark.parametrize("database", engines, indirect=True)


@pytest.fixture(params=RUN)
def database(request):
    dialect, _, typed = request.param.partition(" ")
    if dialect == "postgresql":
        connection = psycopg.connect(request.getfixturevalue("postgres_server"))
    elif dialect == "mysql":
        address = request.getfixturevalue("mariadb_server")
        connection = pymysql.connect(unix_socket=address, user="test")
        for statement in ("CREATE OR REPLACE DATABASE lab", "USE lab"):
            connection.cursor().execute(statement)
    else:
        connection = (sqlite3 if dialect == "sqlite" else duckdb).connect(":memory:")
    # Nothing is committed, so each test finds PostgreSQL empty.
    with closing(connection):
        cursor = connection if isinstance(connection, duckdb.DuckDBPyConnection) else None
        kind = Translated if dialect in TRANSLATED else Database
        yield kind(dialect, cursor or connection.cursor(), bool(typed) or dialect not in UNTYPED)


@on(*UNTYPED, "mysql")
def test_typed_columns_agree_with_decide(database, rules):
    database.check(rules, database.rows_for(rules, 300))


@on(*TRANSLATED)
def test_the_translation_of_an_example_agrees_with_decide(database):
    for name in ("heart", "thyroid"):
        rules = load(ROOT / f"examples/{name}.yaml")
        database.check(rules, database.rows_for(rules, 200))


@on(*RUN, *TRANSLATED)
def test_generated_rule_sets_agree_with_decide(database):
    generated = graded_sets(20 if database.dialect in ("sqlite", "mysql") else 6)
    for rules in [graded(cases.every_kind()), graded(cases.either_way()), *generated]:
        if database.can_hold(rules):
            database.check(rules, database.rows_for(rules, 80))


@pytest.mark.parametrize("dialect", TRANSLATED)
def test_sqlfluff_parses_the_query(dialect):
    inputs = [
        Input("T3", "number", valid=(0, 20)),
        Input("it's [a] ward", "category", ("A&E", "a&e", "o'\\$(x)")),
        Input("seen", "date"),
    ]
    listed = [
        (True, [("T3", "above", 1.1), (inputs[1].name, "in", ["A&E"])]),
        (True, [("T3", "at_most", 1.1), ("seen", "below", date(2020, 1, 1))]),
        (False, [("seen", "missing", True)]),
    ]
    query = export_rules(graded(build(inputs, listed, False)), "sql", dialect=dialect)
    name = {"sqlserver": "tsql", "spark": "sparksql"}.get(dialect, dialect)
    config = FluffConfig(overrides={"dialect": name, "templater": "raw"})
    parsed = Linter(config=config).parse_string(query)
    assert parsed.violations == []
    assert len(list(parsed.tree.recursive_crawl("statement", recurse_into=False))) == 1


@on(*UNTYPED)
def test_columns_of_text_agree_with_decide(database):
    rules = cases.every_kind()
    database.check(rules, rows_for(rules, 800, cases.text_values))


@on(*RUN, *TRANSLATED)
def test_users_text_stays_text(database):
    levels = [*cases.ESCAPED_LEVELS, "bell\a", "\u2028x", "${x}", "R&D", "*/ /*!", "{a}"]
    names = [each for each in [*cases.ODD_NAMES, "a]b", "a`b", "{c}"] if database.can_name(each)]
    rules = cases.named(names, levels)
    database.check(rules, rows_for(rules, 200))


@on("mysql")
@pytest.mark.parametrize("mode", ["NO_BACKSLASH_ESCAPES", "ANSI", "ONLY_FULL_GROUP_BY,TRADITIONAL"])
def test_mysqls_modes_change_nothing(database, mode):
    rules = cases.named(["a", "b"], ["back\\", "o'\\'; --", "é"])
    database.fill(rows := rows_for(rules, 40))
    database.cursor.execute(f"SET sql_mode = '{mode}', collation_connection = utf8mb4_unicode_ci")
    assert_agree(rules, rows, [row[-4:-1] for row in database.query(rules)[1]])


@on("mysql", "sqlserver", "spark")
def test_text_is_never_cast_to_a_number_or_to_false(database):
    inputs = [Input("x", "number"), Input("b", "boolean")]
    rules = build(inputs, [(1, [("x", "below", 1)]), (2, [("b", "in", [False])])], 0)
    texts = ["", "0.5", "3", "high", "3 mg"]
    database.check(rules, [{"x": x, "b": b} for x in texts for b in ("Y", "N", "0")])


@on("mysql")
def test_mysqls_bits_and_zero_dates(database):
    inputs = [Input("b", "boolean"), Input("d", "date")]
    rules = build(inputs, [(1, [("b", "in", [True]), ("d", "below", date(2020, 1, 1))])], 0)
    rows = [{"b": b, "d": d} for b in (True, False, None) for d in ("0000-00-00", "2019-12-31")]
    database.check(rules, rows, {"b": "BIT(1)", "d": "DATE"})


@on(*RUN, *TRANSLATED)
def test_a_mapped_site_may_lack_an_input_and_rows_may_carry_the_hash(database):
    inputs = [Input("x", "number"), Input("d", "date"), Input("g", "category", ("a", "b"))]
    listed = [(1, [("x", "above", 1)]), (2, [("d", "missing", True), ("g", "in", ["a"])])]
    rules = build(inputs, listed, 0)
    site = {"x": {"column": "x10", "divide_by": 10}, "d": {"absent": True}, "g": {"absent": True}}
    database.fill([{"x10": 11.0}, {"x10": 9.0}])
    names, rows = database.query(rules, columns=site, with_hash=True)
    digest = logic_sha256(rules)
    assert names[-1] == "logic_sha256"
    assert sorted(rows) == [
        (0, 11, 1, 1, "R1", "", digest),
        (1, 9, None, 0, "otherwise", "d, g", digest),
    ]


def test_an_input_named_risk_renames_only_the_later_answers(database):
    rules = graded(build([Input("risk", "number")], [(1, [("risk", "above", 1)])], 0))
    database.fill([{"risk": 2.0}])
    names = ["n", "risk", *cases.ANSWERS, "c45_needs", "c45_risk", "c45_band"]
    assert database.query(rules)[0] == names


@pytest.mark.parametrize("dialect", ["oracle", "snowflake"])
def test_plain_names_are_folded_as_the_engine_folds_them(dialect):
    inputs = [Input("level", "number"), Input("heart rate", "number")]
    rules = build(inputs, [(1, [(each.name, "above", 1) for each in inputs])], 0)
    query = export_rules(rules, "sql", dialect=dialect, table='lab."Panels"')
    for part in ('source."LEVEL"', 'source."heart rate"', '"LAB"."Panels"', " AS label"):
        assert part in query


def test_a_comment_cannot_swallow_the_next_line_or_name_a_variable():
    rules = build([Input("${x}", "number")], [("a\\", [("${x}", "above", 1)])], "b")
    lines = export_rules(rules, "sql").splitlines()
    [comment] = [line for line in lines if "-- R1" in line]
    assert not comment.endswith("\\") and "${" not in comment


@on("sqlserver", "spark")
def test_a_databases_collation_does_not_merge_levels(database):
    levels = ("AA", "aa", "É", "é", "e", "$", "b", "b ")
    listed = [(at, [("g", "in", [level])]) for at, level in enumerate(levels, 1)]
    rules = build([Input("g", "category", levels)], listed, 0)
    database.run("SET default_collation = 'nocase'")
    database.check(rules, [{"g": g} for g in (*levels, "Aa")])


def test_sql_server_is_given_unicode():
    rules = build([Input("g", "category", ("é", "$"))], [(1, [("g", "in", ["é", "$"])])], 0)
    query = export_rules(rules, "sql", dialect="sqlserver")
    assert "N'é'" in query and "CONCAT(N'', CHAR(36))" in query


@on("mysql", "oracle")
def test_levels_that_differ_in_trailing_spaces_are_told_apart(database):
    rules = build([Input("g", "category", ("a", "a "))], [(1, [("g", "in", ["a"])])], 0)
    database.check(rules, [{"g": g} for g in ("a", "a ", "a  ", " a", "a|", None)])


@on(*UNTYPED)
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


@on(*UNTYPED)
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
    collations = {"postgresql": '"POSIX"', "mysql": "utf8mb4_general_ci"}
    collation = collations.get(database.dialect, "NOCASE")
    database.check(
        rules, [{"g": g} for g in ("AA", "aa", "Aa")], {"g": f"TEXT COLLATE {collation}"}
    )


@on("sqlite", "sqlite typed")
def test_text_in_sqlites_numeric_columns_is_no_number(database):
    rules = build([Input("x", "number")], [(1, [("x", "above", 1.1)])], 0)
    database.check(rules, [{"x": x} for x in (2.0, "", "high", "3", "3 mg")])


@on(*UNTYPED, "mysql")
def test_a_censored_number_is_unusable(database):
    database.fill([{"x": "<0.01"}])
    rules = build([Input("x", "number")], [(1, [("x", "below", 1)])], 0)
    assert database.query(rules)[1] == [(0, "<0.01", None, 0, "otherwise", "x")]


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
    assert names == ["n", "rule", "Label", "c45_label", "c45_best_guess", "c45_rule", "needs"]
    assert rows == [(0, 2, 3, 1, 1, "R1", "")]


@pytest.mark.parametrize("name", ["label", "risk"])
def test_another_column_is_never_taken_for_an_answer(database, name):
    rules = graded(build([], [], "well"))
    database.fill([{name: "theirs"}])
    assert database.query(rules, prefix="our_")[1][0][:4] == (0, "theirs", "well", "well")
    with pytest.raises(ERRORS, match=rf"(?i)(ambiguous|duplicate).*{name}|{name}.*ambiguous"):
        database.query(rules)


@pytest.mark.parametrize(
    ("given", "created"),
    [("my table", "my table"), ('"a.b"', "a.b"), ('x"; --', 'x"; --'), ("usable", "usable")],
)
def test_the_query_makes_a_view_of_any_table(database, given, created):
    database.fill([{"x": 2.0}], table=created)
    rules = build([Input("x", "number")], [(1, [("x", "above", 1)])], 0)
    database.run(f"CREATE VIEW decided AS {database.export(rules, table=given)}")
    assert database.run("SELECT rule FROM decided")[1] == [("R1",)]


def test_a_table_may_name_its_schema(database):
    database.fill([{}])
    schema = {"postgresql": "public", "mysql": "lab"}.get(database.dialect, "main")
    assert len(database.query(build([], [], "a"), table=f"{schema}.data")[1]) == 1


@pytest.mark.parametrize(
    ("dialect", "names", "message"),
    [
        ("sqlite", ["T3", "t3"], "same column"),
        ("postgresql", ["x" * 63 + "a", "x" * 63 + "b"], "same column"),
        ("duckdb", ["a\0b"], "cannot hold"),
        ("spark", ["${x}"], "cannot hold"),
        ("oracle", ['a"b'], "cannot hold"),
        ("bigquery", ["a\\"], "cannot hold"),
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


@on(*UNTYPED)
def test_a_dotted_capital_i_is_no_plain_i(database):
    ward = Input("ward", "category", ("klinik", "İzmir"))
    rules = build([ward], [(1, [("ward", "in", ["klinik"])])], 0)
    database.check(rules, [{"ward": each} for each in ("KLİNİK", "KLINIK", "İZMIR", "İzmir")])


@on(*UNTYPED)
def test_error_values_and_no_break_spaces_agree_with_decide(database):
    inputs = [Input("x", "category", levels=("very ill", "quite\u00a0well", "well"))]
    listed = [(2, [("x", "missing", True)]), (1, [("x", "in", ("very ill", "quite\u00a0well"))])]
    cells = ["Very\u00a0ill", "quite well", "well", "#DIV/0!", "#NULL!", r"\N", "other"]
    database.check(build(inputs, listed, 0), [{"x": cell} for cell in cells])
