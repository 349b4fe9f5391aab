"""What sqlglot cannot translate: how each database reads a cell, and adds columns to a row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from c45rules.export.lookup_tables import ISO_DATE
from c45rules.rules.evaluator import NUMBER

_NUMBER = "^" + NUMBER.replace(r"\.", "[.]") + "$"
_FINITE = "^[+-]?[0-9]*[.]?[0-9]+(e[+-]?[0-9]+)?$"
_CHAINED = "{before},\n{name} AS (SELECT *,\n{columns}\nFROM {previous}%s)"
_JOINED = "SELECT source.*, {answers}\nFROM "
_WITHOUT_STEPS = """WITH c45rules_source AS (SELECT * FROM {table}){stages}
SELECT * %s ({steps}),\n  {answers}\nFROM answers"""
_UNPADDED = "CONCAT({}, '|')"  # for engines that ignore trailing spaces


@dataclass(frozen=True)
class Dialect:
    """Templates of SQL. Each form of a `{cell}` may use the forms above it."""

    sqlglot: str
    text: str = "CAST({cell} AS STRING)"
    trimmed: str = "TRIM({text})"
    word: str = "LOWER({trimmed})"
    # A double, or NULL for NaN. `code` is the same for a column that may be boolean or text.
    number: str = "NULLIF(TRY_CAST({cell} AS DOUBLE), CAST('NaN' AS DOUBLE))"
    code: str = "{number}"
    day: str = "CAST({cell} AS DATE)"
    # Goes round both sides of a comparison, so that no collation takes one text for another.
    exact: str = "{}"
    string: str = "{}"
    # Otherwise it would be a DECIMAL, which need not convert to the nearest double.
    fraction: str = "{}e0"
    date: str = "DATE '{}'"
    character: str = "CHR({})"
    # Besides backslashes, which a server setting can make escapes, those that a client expands.
    spelt_out: str = ""
    not_in_names: Sequence[str] = ()
    has_booleans: bool = True
    has_pipes: bool = True
    folds_to_upper: bool = False
    # The query must fail if the table has a column that could be taken for one of the answers.
    query: str = _WITHOUT_STEPS % "EXCEPT"
    # Each stage is added to the text `{before}` it, which begins as `start`.
    start: str = ""
    stage: str = _CHAINED % " AS source"


TYPED = {
    "sqlite": Dialect(
        "sqlite",
        # The comparison turns text into a number only if all of it is one.
        number="CASE WHEN CAST({cell} AS NUMERIC) = {cell} THEN CAST({cell} AS REAL) END",
        text="CAST({cell} AS TEXT) COLLATE BINARY",
        day="CASE WHEN date(substr({word}, 1, 10), '+0 days') = substr({word}, 1, 10)"
        " AND {word} > '0001' AND date(upper({word})) NOTNULL THEN substr({word}, 1, 10) END",
        date="'{}'",
        character="char({})",
        has_booleans=False,  # TRUE would be taken for a column of that name, if there were one.
        # SQLite has no LATERAL, but json_each is run once for each row, and can carry the answers.
        query="SELECT source.*,\n  {from_json}\nFROM {table} AS source, json_each((\n"
        "WITH c45rules_source AS (SELECT NULL){stages}\n"
        "SELECT json_array(json_array({answers})) FROM answers\n"
        ")) AS answer, (SELECT {nulls})\nWHERE coalesce({answers}) IS NULL",
        # This keeps the planner from copying a step into every place that uses it.
        stage=_CHAINED % " LIMIT -1 OFFSET 0",
    ),
    "duckdb": Dialect(
        "duckdb",
        text='CAST({cell} AS TEXT) COLLATE "C"',
        # A LATERAL join would lose the order of the rows, so each row travels along as a struct.
        query="WITH c45rules_source AS (SELECT struct_pack(*COLUMNS(*)) AS source FROM {table})"
        "{stages}\nSELECT unnest(struct_insert(source, {fields}))\nFROM answers",
        stage=_CHAINED % "",
    ),
    "postgresql": Dialect(
        "postgres",
        number="nullif(CAST({cell} AS float8), 'NaN')",
        code=f"substring({{word}} FROM '{_NUMBER}')::float8",
        text='CAST({cell} AS TEXT) COLLATE "C"',
        fraction="{}::float8",
        query=_JOINED + "{table} AS source CROSS JOIN LATERAL (\n"
        "WITH c45rules_source AS (SELECT NULL){stages}\nSELECT {answers} FROM answers) AS answer",
        stage=_CHAINED % " OFFSET 0",
    ),
    "sqlserver": Dialect(
        "tsql",
        # Blank text would be cast to 0 or the year 1900, and 03/04/2020 as the language says.
        number="CASE WHEN LEN({cell}) > 0 THEN TRY_CAST({cell} AS DOUBLE PRECISION) END",
        day="CASE WHEN {word} > '' AND LEFT({word}, 3) NOT LIKE '%[-./]%'"
        " THEN TRY_CAST({cell} AS DATE) END",
        text="CAST({cell} AS NVARCHAR(4000))",
        exact="HASHBYTES('SHA2_256', {})",
        string="N{}",
        date="CAST('{}' AS DATE)",
        character="CHAR({})",
        spelt_out="$",
        has_booleans=False,
        has_pipes=False,
        # sqlglot writes APPLY as a join without its ON, and then takes this one for it.
        query=_JOINED + "{table} AS source CROSS APPLY ({stages}) AS answers\n"
        "-- This line changes no row. It lets sqlglot translate the query, as for testing.\n"
        "JOIN (SELECT 1 AS c45_a) AS a CROSS JOIN (SELECT 1 AS c45_b) AS b ON 1 = 1",
        start="SELECT 1 AS c45rules_row",
        stage="SELECT *,\n{columns}\nFROM ({before}\n) AS {previous}",
    ),
    "oracle": Dialect(
        "oracle",
        number="NULLIF(CAST({cell} AS BINARY_DOUBLE), CAST('NaN' AS BINARY_DOUBLE))",
        code=f"CASE WHEN REGEXP_LIKE({{word}}, '{_FINITE}') THEN {{number}} END",
        text="CAST({cell} AS VARCHAR2(4000))",
        day="TRUNC(CAST({cell} AS DATE), 'DD')",
        spelt_out="&",
        not_in_names='"',
        has_booleans=False,
        folds_to_upper=True,
        exact=_UNPADDED,
        # One row, as in DUAL, which other databases lack.
        query="WITH c45rules_row AS (SELECT COUNT(*) AS c45rules_none FROM {table} WHERE 1 = 0)\n"
        f"{_JOINED}{{table}} source{{stages}}",
        stage="{before},\nLATERAL (SELECT\n{columns}\nFROM c45rules_row) {name}",
    ),
    "bigquery": Dialect(
        "bigquery",
        number="IF(IS_NAN({cell}), NULL, CAST({cell} AS FLOAT64))",
        code="SAFE_CAST({text} AS FLOAT64)",
        exact="COLLATE({}, '')",
        not_in_names=".`\\\n\r",
    ),
    "snowflake": Dialect(
        "snowflake",
        number="NULLIF(CAST({cell} AS DOUBLE), CAST('NaN' AS DOUBLE))",
        code="TRY_CAST({text} AS DOUBLE)",
        exact="COLLATE({}, '')",
        spelt_out="&",
        folds_to_upper=True,
        query=_WITHOUT_STEPS % "EXCLUDE",
    ),
    "spark": Dialect("spark", exact="ENCODE({}, 'UTF-8')", spelt_out="$", not_in_names=["${"]),
    "mysql": Dialect(
        "mysql",
        # Any other text would be cast to some number or date. HEX lets a BIT through.
        number=f"CASE WHEN {{word}} REGEXP '{_FINITE}' OR HEX({{cell}}) IN ('0', '1')"
        " THEN CAST({cell} AS DOUBLE) END",
        day="CASE WHEN {word} REGEXP '^[0-9]{{4}}-' AND DAYOFYEAR({cell}) > 0"
        " THEN CAST({cell} AS DATE) END",
        text="CONVERT({cell} USING utf8mb4)",
        character="CHAR({} USING utf8mb4) COLLATE utf8mb4_bin",
        has_booleans=False,
        has_pipes=False,
        exact=_UNPADDED,
        query=_JOINED + "{table} AS source{stages}",
        # MariaDB has no LATERAL, but JSON_TABLE can use the tables before it.
        stage="{before}\nCROSS JOIN JSON_TABLE(JSON_ARRAY(\n{values}\n),"
        " '$' COLUMNS (\n{paths}\n)) {name}",
    ),
}
MYSQL_TYPES = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", date: "DATE"}
MYSQL_TYPES[str] = "TEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"

_PLAIN_WORD = "lower(replace(replace(%s, chr(160), ' '), chr(8239), ' '))"
_ISO_DATE = ISO_DATE.replace("{", "{{").replace("}", "}}")
# These also read columns in which everything is text, as after importing a CSV file.
UNTYPED = {
    "sqlite": replace(
        TYPED["sqlite"],
        trimmed="trim({text}, char(32, 9, 10, 13, 160))",
        word=_PLAIN_WORD.replace("chr", "char") % "{trimmed}",
    ),
    "duckdb": replace(
        TYPED["duckdb"],
        trimmed=r"trim({text}, E' \t\n\r' || chr(160))",
        # DuckDB lowers a dotted capital I to a plain i, where Unicode keeps the dot.
        word=_PLAIN_WORD % "replace({trimmed}, chr(304), 'i' || chr(775))",
        # It would take 1_0 and +-1 for numbers.
        number="nullif(CASE WHEN typeof({cell}) IN ('FLOAT', 'DOUBLE', 'BOOLEAN')"
        " THEN TRY_CAST({cell} AS DOUBLE)"
        " ELSE TRY_CAST(regexp_replace({trimmed}, '_|[+]-', '?') AS DOUBLE) END, 'NaN')",
        # Its regular expressions cannot look ahead.
        day=f"CASE WHEN regexp_matches({{word}}, '{_ISO_DATE.replace('(?!0000)', '')}')"
        " AND {word} > '0001' THEN substr({word}, 1, 10) END",
        date="'{}'",
    ),
    "postgresql": replace(
        TYPED["postgresql"],
        trimmed=r"btrim({text}, E' \t\n\r\u00a0')",
        word=_PLAIN_WORD % "{trimmed}",
        # Going through text lets one expression serve a column of any type.
        number="CASE pg_typeof({cell})::text WHEN 'real' THEN nullif({cell}::text::real, 'NaN')"
        f" WHEN 'boolean' THEN {{cell}}::text::boolean::int ELSE {TYPED['postgresql'].code} END",
        day=f"CASE WHEN {{word}} ~ '{_ISO_DATE}' THEN substr({{word}}, 1, 10) END",
        date="'{}'",
    ),
}
