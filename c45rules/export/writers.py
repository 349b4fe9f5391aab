"""The one way in to every export."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from c45rules.errors import C45RulesError
from c45rules.export import common, python
from c45rules.outputs import StrPath, write_text
from c45rules.rules import RuleSet, as_ruleset, at_site, check_output, logic_sha256, values
from c45rules.rules.file.writer import file_content, to_json
lazy from c45rules.export import cql, dmn, pmml, sql

_WRITERS: dict[str, Callable[..., str]] = {
    "sql": lambda rules, **options: sql.to_sql(rules, **options),  # sqlglot is slow to import
    "pmml": lambda rules: pmml.to_pmml(rules),
    "dmn": lambda rules: dmn.to_dmn(rules),
    "cql": lambda rules: cql.to_cql(rules),
    "python": python.to_python,
    "json": to_json,
}
_SUFFIXES = {".py" if name == "python" else f".{name}": name for name in _WRITERS}


def export_rules(
    rules: RuleSet | StrPath,
    to: str | None = None,
    output: StrPath | None = None,
    *,
    dialect: str | None = None,
    table: str | None = None,
    prefix: str | None = None,
    typed: bool = False,
    with_hash: bool = False,
    columns: Any = None,
    force: bool = False,
) -> str:
    """The text of a rule set or rule file as "sql", "cql", "pmml", "dmn", "python" or "json".

    It is also written to `output` if that is given, whose suffix can then stand for `to`.
    For SQL, `dialect` is "sqlite" (the default), "duckdb", "postgresql", "sqlserver", "oracle",
    "bigquery", "snowflake", "spark" or "mysql"; `table` ("data") is what the query reads; `prefix`
    goes before the answers' names; `typed` gives a plainer query in the first three, for columns
    that are not all text; and `with_hash` adds the column `logic_sha256`.
    With `columns`, a mapping file or its dict, the export reads that site's own table.
    """
    language = _language(to, output)
    given = {"dialect": dialect, "table": table, "prefix": prefix}
    options: dict[str, Any] = {k: values.text(v, k) for k, v in given.items() if v is not None}
    options |= {k: True for k, v in {"typed": typed, "with_hash": with_hash}.items() if v}
    if options and language != "sql":
        what = f"a {min(options)}" if min(options) in given else f"the option {min(options)}"
        raise C45RulesError(f"Only SQL takes {what}. Leave it out for {language}.")
    if output is not None:
        kind = "a JSON export" if language == "json" else "an export"
        check_output(output, kind, [rules, columns], force)
    ruleset = at_site(original := as_ruleset(rules), columns, rename=True)
    if options.pop("with_hash", False):
        options["digest"] = logic_sha256(original)
    firm = common.asked_if_missing(ruleset) & ruleset.evaluator.absent.keys()
    if firm and language in ("pmml", "dmn"):
        raise C45RulesError(
            f"A rule asks whether {min(firm)!r} is missing, and {language.upper()} cannot tell "
            "that from an input that the site lacks. Export to SQL or Python."
        )
    file_content(ruleset, as_json=True)  # refuses text that no file could hold
    text = _WRITERS[language](ruleset, **options)
    if output is not None:
        write_text(output, text)
    return text


def _language(to: str | None, output: StrPath | None) -> str:
    if to is not None:
        return values.choice(values.text(to, "to").lower(), tuple(_WRITERS), "The export")
    if output is not None and Path(output).suffix.lower() in _SUFFIXES:
        return _SUFFIXES[Path(output).suffix.lower()]
    raise C45RulesError(f"Say what to export with --to (to= in Python): {', '.join(_WRITERS)}.")
