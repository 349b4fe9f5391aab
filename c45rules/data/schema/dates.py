"""Read a column as calendar days, and find how it spells them."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date

import numpy as np
import pyarrow.compute as pc

from c45rules.data.cells.decimal_marks import matching
from c45rules.data.cells.plain_values import ISO_MOMENT, typed_days
from c45rules.data.cells.reader import reader_of
from c45rules.data.column import EPOCH
from c45rules.data.schema.numbers import with_declared_limits
from c45rules.data.schema.raw_column import RawColumn, TypedColumn
from c45rules.errors import C45RulesError
from c45rules.rules.evaluator import Censored, Unusable
from c45rules.rules.model import Input

# A month's name. The class of all letters, \pL, would take milliseconds to compile at each use.
_MONTH = "[A-Za-z\u00c0-\u052f]{3,9}"
SHAPE = (
    r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/]\d\d?[-/]\d\d"
    rf"|\d\d\.\d\d\.\d\d|\d\d?[- ]?{_MONTH}[- ]?\d\d(?:\d\d)?|{_MONTH} \d\d?,? \d{{4}})(?:$|[ T]\d)"
)
_DAYS = [
    *(mark.join(("%Y", "%m", "%d")) for mark in "-/."),
    *(
        mark.join((*order, year))
        for mark in "/-."
        for order in (("%d", "%m"), ("%m", "%d"))
        for year in ("%Y", "%y")
    ),
    *(mark.join(("%d", "%b", year)) for mark in ("-", " ", "") for year in ("%Y", "%y")),
    *("%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
]
_TIMES = (" %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def date_spellings(raw: RawColumn) -> list[str | None]:
    """The formats that fit some of the cells, if most look like dates. None stands for ISO."""
    shaped = matching(raw.plain_texts, SHAPE)
    n_shaped = raw.counts[shaped].sum()
    if not n_shaped or 2 * n_shaped <= raw.counts[~raw.is_missing(~shaped)].sum():
        return []
    examples = pc.filter(raw.plain_texts, shaped)[:5].to_pylist()
    times = _TIMES if any(":" in text for text in examples) else ("",)
    if not _read(raw, None, examples)[1].any():
        return [None]
    spellings = (day + time for day in _DAYS for time in times)
    return [each for each in spellings if not _read(raw, each, examples)[1].all()]


def months_of(days: Collection[str]) -> dict[str, str]:
    """Each day's month, as 2024-01, if the spellings that fit them all agree. Otherwise empty."""
    found = []
    for spelling in _DAYS:
        with suppress(ValueError):
            found.append({day: f"{date.strptime(day, spelling):%Y-%m}" for day in days})
    return found[0] if found and found.count(found[0]) == len(found) else {}


def read_dates(raw: RawColumn, spellings: Sequence[str | None] = ()) -> TypedColumn:
    """Dates in whichever spelling fits every cell: of those given, declared, or else found."""
    if raw.kind == "date":
        days = typed_days(raw.cells)
        if ((days < (date.min - EPOCH).days) | (days > (date.max - EPOCH).days)).any():
            raise C45RulesError(f"Column {raw.name!r} has dates beyond the years 1 to 9999.")
        return with_declared_limits(raw.declared.input(raw.name, type="date"), days)
    if not spellings:
        said = raw.declared.date_format
        spellings = [said] if said else date_spellings(raw) or [None]
    texts = pc.replace_substring_regex(raw.texts, ISO_MOMENT, r"\1").dictionary_encode()
    distinct, places = texts.dictionary.to_pylist(), texts.indices.to_numpy()
    tried = {each: [found[places] for found in _read(raw, each, distinct)] for each in spellings}
    spelling = min(tried, key=lambda each: tried[each][1].sum())
    days, faulty = tried[spelling]
    if faulty.any():
        raise raw.unreadable(
            faulty,
            f"a date of the form {spelling or 'YYYY-MM-DD'}",
            "If the form is another, give it with --date-format; if these are not dates, "
            f"use --types {raw.name + '=category'!r}.",
        )
    for rival, (rival_days, rival_faulty) in tried.items():
        if not rival_faulty.any() and (differs := np.nan_to_num(days - rival_days) != 0).any():
            raise raw.refusal(
                differs & (differs.cumsum() == 1),
                "clear: day and month cannot be told apart anywhere in the column",
                f"Say which with --date-format {f'{raw.name}={spelling}'!r} or "
                f"{f'{raw.name}={rival}'!r} (in Python, date_format=).",
            )
    input = raw.declared.input(raw.name, type="date", date_format=spelling)
    if "%y" in (spelling or ""):
        readings = list(map(reader_of(input).read, raw.texts.to_pylist()))
        if (unclear := np.array([type(each) is Censored for each in readings])).any():
            raise raw.refusal(
                unclear,
                "clear about its century",
                "Save the years in full, or give the earliest and latest day that can be real, as "
                f"in --valid {raw.name + '=1930-01-01,2029-12-31'!r} (in Python, valid=).",
            )
        for at, day in enumerate(readings):
            days[at] = day if type(day) is int else days[at]
    return with_declared_limits(input, np.append(days, np.nan).take(raw.codes))


def _read(raw: RawColumn, spelling: str | None, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each text in days from 1970, and which could not be read."""
    codes = raw.declared.missing_codes
    reader = reader_of(Input(raw.name, "date", missing_codes=codes, date_format=spelling))
    # Either century serves to compare spellings.
    readings = [day.high if type(day) is Censored else day for day in map(reader.read, texts)]
    days = np.array([None if isinstance(day, Unusable) else day for day in readings], np.float64)
    return days, np.array([isinstance(day, Unusable) for day in readings], bool)
