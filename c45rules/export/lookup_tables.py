"""How the evaluator reads cells, as look-up tables that SQL and PMML can hold.

Each entry is put to the evaluator's own reader first, so that a table never says otherwise.
"""

import warnings
from collections import Counter
from typing import Any, Literal
from unicodedata import normalize

from c45rules.errors import C45RulesError, Notice
from c45rules.rules.evaluator import BOOLEAN_WORDS, MISSING_MARKERS, Reader, folded, plain_spaces
from c45rules.rules.values import MAX_COUNT

# A cell as it is, without its outer spaces, also in lower case with plain spaces, or as a double.
Form = Literal["text", "trimmed", "word", "number"]

# A day of the calendar, perhaps with a time after it, as a pattern for the cell's "word".
ISO_DATE = (
    "^(?!0000)([0-9]{4}-((0[1-9]|1[0-2])-([01][1-9]|10|2[0-8])|(0[13-9]|1[0-2])-(29|30)"
    "|(0[13578]|1[02])-31)"
    "|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)"
    "([t ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?(z|[+-][0-9]{2}(:?[0-9]{2})?)?)?$"
)


def level_tables(reader: Reader) -> dict[Form, dict[Any, Any]]:
    """For each form of a cell that needs trying, in order, the level that each value stands for."""
    if reader.type == "boolean":
        tables: dict[Form, Any] = {"word": BOOLEAN_WORDS, "number": {0: False, 1: True}}
    elif all(isinstance(level, str) for level in reader.levels):
        tables = _text_tables(reader)
    elif all(abs(level) < MAX_COUNT for level in reader.levels):
        tables = {"number": {level: level for level in reader.levels}}
    else:
        tables = {"word": {str(level): level for level in reader.levels}}
    checked = {
        form: {key: level for key, level in table.items() if _reads_as(reader, form, key, level)}
        for form, table in tables.items()
    }
    return {form: table for form, table in checked.items() if table}


def _text_tables(reader: Reader) -> dict[Form, dict[Any, str]]:
    alike = Counter(folded(level) for level in reader.levels)
    tables: dict[Form, dict[Any, str]] = {"text": {}, "trimmed": {}, "word": {}, "number": {}}
    for code, level in reader.coded.items():
        is_number = code.removeprefix("-").replace(".", "", 1).isdecimal()
        tables["number" if is_number else "trimmed"][float(code) if is_number else code] = level
    for level in reader.levels:
        trimmed = level.strip()
        if alike[folded(level)] == 1:
            tables["word"].update(dict.fromkeys(_lower_cases(trimmed), level))
        elif _reads_as(reader, "trimmed", trimmed, level):
            tables["trimmed"][trimmed] = level
        is_plain = level.isascii() and level == trimmed
        if not (is_plain and _reads_as(reader, "trimmed", level, level)):
            tables["text"][level] = level
    return tables


def _lower_cases(text: str) -> list[str]:
    """What engines make of the usual spellings of a text: some lower only the letters A to Z."""
    cases = (text, text.lower(), text.upper(), text.capitalize())
    spellings = [normalize(form, plain_spaces(each)) for form in ("NFC", "NFD") for each in cases]
    lowered = (each for s in spellings for each in (s.lower(), s.encode().lower().decode()))
    return list(dict.fromkeys(lowered))


def _reads_as(reader: Reader, form: Form, key: Any, level: Any) -> bool:
    return _read(reader, form, key) == reader.index[level]


def _read(reader: Reader, form: Form, key: Any) -> Any:
    # The spaces keep a spelling from passing as the exact text of a level.
    return reader.read(key if form == "text" else f" {key}  ")


def missing_words(reader: Reader) -> list[str]:
    """The words that stand for no value."""
    candidates = {
        word for text in MISSING_MARKERS | reader.missing_words for word in _lower_cases(text)
    }
    return sorted(word for word in candidates if _read(reader, "word", word) is None)


def check_date_format(reader: Reader) -> None:
    """Exports read dates in ISO form only. Say so, and refuse a format that looks the same."""
    if reader.date_format is None or reader.date_format.startswith("%Y-%m-%d"):
        return
    if reader.read("2001-02-03") != reader.position("2001-02-03"):
        raise C45RulesError(
            f"The date_format of {reader.name!r}, {reader.date_format}, cannot be told from the "
            "ISO dates that this export reads. Remove it, and convert the column to dates."
        )
    warnings.warn(
        f"This export reads {reader.name!r} as a date, or as text such as 2001-11-23. Convert "
        f"text of the form {reader.date_format} first, or the tests on it will be unknown.",
        Notice,
        stacklevel=2,
    )
