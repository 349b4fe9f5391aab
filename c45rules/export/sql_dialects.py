"""Where SQLite, DuckDB and PostgreSQL differ."""

import math
from abc import ABC, abstractmethod
from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from typing import Any

from c45rules.errors import C45RulesError
from c45rules.export.lookup_tables import ISO_DATE
from c45rules.rules.evaluator import NUMBER, as_text

# The name of a step of the query, and the columns that it adds to those of the step before.
Step = tuple[str, list[str]]


def quoted(name: str) -> str:
    return '"' + _without_nul(name).replace('"', '""') + '"'


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise C45RulesError(
            f"SQL cannot hold the NUL character in {text!r}. Remove it, or export to Python."
        )
    return text


class Dialect(ABC):
    """The methods that take a `cell` or a `word` take and give SQL expressions."""

    character = "chr"
    least, greatest = "least", "greatest"
    exact_collation = '"C"'
    spaces: str
    # Keeps the planner from copying a step's expressions into every place that uses them.
    fence = ""

    def literal(self, value: Any) -> str:
        if value is None or isinstance(value, bool):
            return {None: "NULL", True: "TRUE", False: "FALSE"}[value]
        if isinstance(value, float):
            return self.double(value)
        if isinstance(value, int):
            return str(value)
        return self._string(value.isoformat() if isinstance(value, date) else value)

    def _string(self, text: str) -> str:
        # A server setting can make a backslash an escape, so it is spelt out as well.
        runs = groupby(_without_nul(text), lambda each: each.isprintable() and each != "\\")
        parts: list[str] = []
        for is_plain, run in runs:
            if is_plain:
                parts.append("'" + "".join(run).replace("'", "''") + "'")
            else:
                parts += (f"{self.character}({ord(each)})" for each in run)
        return f"({' || '.join(parts)})" if len(parts) > 1 else "".join(parts) or "''"

    def double(self, value: float) -> str:
        return as_text(value)

    def text(self, cell: str) -> str:
        return f"CAST({cell} AS TEXT) COLLATE {self.exact_collation}"

    def trimmed(self, cell: str) -> str:
        return f"trim({self.text(cell)}, {self.spaces})"

    def word(self, cell: str) -> str:
        wide, narrow = map(self.literal, "\u00a0\u202f")
        return f"lower(replace(replace({self.trimmed(cell)}, {wide}, ' '), {narrow}, ' '))"

    def column_key(self, name: str) -> bytes:
        """Names with the same key are the same column."""
        return name.encode().lower()

    @abstractmethod
    def number(self, cell: str) -> str:
        """The cell as a double, or NULL if it is NaN or no number."""

    @abstractmethod
    def is_date(self, word: str) -> str:
        """Whether a word is an ISO date, perhaps with a time."""

    @abstractmethod
    def query(self, table: str, steps: list[Step], answers: list[str]) -> list[str]:
        """The lines of a query that adds `answers` to each row of `table`, known as `source`.

        It must fail if the table has such a column already, or that could be taken for ours.
        """

    def _chain(self, steps: list[Step], start: str | None, margin: str) -> list[str]:
        """A WITH clause in which each step selects from the one before."""
        lines = ["WITH"]
        for at, (name, columns) in enumerate(steps):
            lines.append(f"{name} AS (SELECT{' *,' if at else ''}")
            lines += (f"  {line}" for line in columns)
            origin = steps[at - 1][0] if at else start
            ending = f"FROM {origin}{self.fence}" if origin else self.fence.strip()
            lines.append(f"{ending}){',' if at < len(steps) - 1 else ''}")
        return [margin + line for line in lines]


class SQLite(Dialect):
    character = "char"
    least, greatest = "min", "max"
    exact_collation = "BINARY"
    spaces = "char(32, 9, 10, 13, 160)"
    fence = " LIMIT -1 OFFSET 0"

    def literal(self, value: Any) -> str:
        # TRUE would be taken for a column of that name, if there were one.
        return super().literal(int(value) if isinstance(value, bool) else value)

    def double(self, value: float) -> str:
        if _sqlite_reads_exactly(value):
            return as_text(value)
        fraction, exponent = math.frexp(value)
        whole, shift = int(fraction * 2**53), exponent - 53
        shifts = [62] * (abs(shift) // 62) + [abs(shift) % 62]
        scaling = "".join(f" {'*' if shift > 0 else '/'} (1 << {each})" for each in shifts)
        return f"(CAST({whole} AS REAL){scaling} /* exactly {value!r} */)"

    def number(self, cell: str) -> str:
        # The comparison turns text into a number only if all of it is one.
        return f"CASE WHEN CAST({cell} AS NUMERIC) = {cell} THEN CAST({cell} AS REAL) END"

    def is_date(self, word: str) -> str:
        day = f"substr({word}, 1, 10)"
        return f"date({day}, '+0 days') = {day} AND {day} > '0001' AND date(upper({word})) NOTNULL"

    def query(self, table: str, steps: list[Step], answers: list[str]) -> list[str]:
        # SQLite has no LATERAL, but json_each is run once for each row, and can carry all three.
        listed = ", ".join(answers)
        picks = [f"json_extract(answer.value, '$[{at}]') AS {n}" for at, n in enumerate(answers)]
        return [
            "SELECT source.*,",
            *(f"  {pick}," for pick in picks[:-1]),
            f"  {picks[-1]}",
            f"FROM {table} AS source, json_each((",
            *self._chain(steps, None, "  "),
            f"  SELECT json_array(json_array({listed})) FROM {steps[-1][0]}",
            ")) AS answer,",
            "-- Fails, as ambiguous, if the table already has a column with one of these names.",
            f"(SELECT {', '.join(f'NULL AS {name}' for name in answers)})",
            f"WHERE coalesce({listed}) IS NULL;",
        ]


def _sqlite_reads_exactly(value: float) -> bool:
    """SQLite rounds a decimal twice, and so can miss if it is long or nearly halfway."""
    spelt = Decimal(as_text(value))
    _, digits, exponent = spelt.as_tuple()
    error_in_ulps = abs(Fraction(spelt) - Fraction(value)) / Fraction(math.ulp(value))
    return len(digits) <= 15 and abs(int(exponent)) <= 22 and error_in_ulps < 0.499


class DuckDB(Dialect):
    spaces = r"E' \t\n\r' || chr(160)"

    def double(self, value: float) -> str:
        # Without an exponent it would be a DECIMAL, which need not convert to the nearest double.
        text = as_text(value)
        return f"{text}e0" if "." in text and "e" not in text else text

    def word(self, cell: str) -> str:
        # DuckDB lowers a dotted capital I to a plain i, where Unicode keeps the dot.
        return super().word(f"replace({self.text(cell)}, chr(304), 'i' || chr(775))")

    def number(self, cell: str) -> str:
        # DuckDB would take 1_0 and +-1 for numbers.
        text = f"regexp_replace({self.trimmed(cell)}, '_|[+]-', '?')"
        return (
            f"nullif(CASE WHEN typeof({cell}) IN ('FLOAT', 'DOUBLE', 'BOOLEAN')"
            f" THEN TRY_CAST({cell} AS DOUBLE) ELSE TRY_CAST({text} AS DOUBLE) END, 'NaN')"
        )

    def is_date(self, word: str) -> str:
        # Its regular expressions cannot look ahead.
        pattern = ISO_DATE.replace("(?!0000)", "")
        return f"regexp_matches({word}, '{pattern}') AND {word} > '0001'"

    def query(self, table: str, steps: list[Step], answers: list[str]) -> list[str]:
        # A LATERAL join would lose the order of the rows, so each row travels along as a struct.
        (name, columns), *later = steps
        first = (name, ["struct_pack(*COLUMNS(source.*)) AS source_row,", *columns])
        additions = ", ".join(f"{name} := {name}" for name in answers)
        return [
            f"WITH c45rules_source AS (FROM {table}),",
            *self._chain([first, *later], "c45rules_source AS source", "")[1:],
            "-- Fails, as a duplicate, if the table already has a column with one of these names.",
            f"SELECT unnest(struct_insert(source_row, {additions}))",
            f"FROM {steps[-1][0]};",
        ]


class PostgreSQL(Dialect):
    spaces = r"E' \t\n\r\u00a0'"
    fence = " OFFSET 0"
    longest_name = 63

    def column_key(self, name: str) -> bytes:
        return name.encode()[: self.longest_name]

    def number(self, cell: str) -> str:
        # Going through text lets one expression serve a column of any type.
        real, boolean = f"nullif({cell}::text::real, 'NaN')", f"{cell}::text::boolean::int"
        return (
            f"CASE pg_typeof({cell})::text WHEN 'real' THEN {real} WHEN 'boolean' THEN {boolean}"
            f" ELSE substring({self.word(cell)} FROM pattern.number)::float8 END"
        )

    def trimmed(self, cell: str) -> str:
        return f"btrim({self.text(cell)}, {self.spaces})"

    def is_date(self, word: str) -> str:
        return f"{word} ~ '{ISO_DATE}'"

    def query(self, table: str, steps: list[Step], answers: list[str]) -> list[str]:
        listed = ", ".join(answers)
        number = NUMBER.replace(r"\.", "[.]")
        return [
            "-- Fails, as ambiguous, if the table already has a column with one of these names.",
            f"SELECT source.*, {listed}",
            f"FROM {table} AS source CROSS JOIN LATERAL (",
            *self._chain(steps, f"(SELECT text '^{number}$' AS number) AS pattern", "  "),
            f"  SELECT {listed} FROM {steps[-1][0]}",
            ") AS answer;",
        ]


DIALECTS = {"sqlite": SQLite(), "duckdb": DuckDB(), "postgresql": PostgreSQL()}
