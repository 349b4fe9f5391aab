"""Read a column as calendar days, and find how it spells them."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from c45rules.data.cells.decimal_marks import matching
from c45rules.data.cells.reader import reader_of
from c45rules.data.column import EPOCH
from c45rules.data.schema.numbers import within_valid
from c45rules.data.schema.raw_column import RawColumn, TypedColumn
from c45rules.errors import C45RulesError
from c45rules.rules.evaluator import Censored, Unusable
from c45rules.rules.model import Input

# A month's name. The class of all letters, \pL, would take milliseconds to compile at each use.
_MONTH = r"[A-Za-z\x{c0}-\x{52f}]{3,9}"
_SHAPE = (
    r"^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?[-/]\d\d?[-/]\d\d"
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
# The evaluator reads these as their first ten characters, and there are far fewer days than times.
_ISO_MOMENT = r"^(\d{4}-\d\d-\d\d)[ T](?:[01]\d|2[0-3])(?::[0-5]\d){1,2}(?:\.\d{1,6})?Z?$"


def date_spellings(raw: RawColumn) -> list[str | None]:
    """The formats that fit some of the cells, if most look like dates. None stands for ISO."""
    shaped = matching(raw.plain_texts, _SHAPE)
    n_shaped = raw.counts[shaped].sum()
    if not n_shaped or 2 * n_shaped <= raw.counts[~raw.is_missing(~shaped)].sum():
        return []
    examples = pc.filter(raw.plain_texts, shaped)[:5].to_pylist()
    times = _TIMES if any(":" in text for text in examples) else ("",)
    is_iso = [not isinstance(day, Unusable) for day in _readings(raw, None, examples)]
    if all(is_iso):
        return [None]
    return [
        spelling
        for spelling in (day + time for day in _DAYS for time in times)
        if any(not isinstance(day, Unusable) for day in _readings(raw, spelling, examples))
    ]


def read_dates(raw: RawColumn, spellings: list[str | None]) -> TypedColumn:
    """Dates in whichever of the spellings fits every cell."""
    if raw.kind == "date":
        return _own_dates(raw)
    tried = {spelling: _days(raw, spelling) for spelling in spellings}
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
    return within_valid(input, np.append(days, np.nan).take(raw.codes))


def _days(raw: RawColumn, spelling: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Each of the distinct texts in days from 1970, and which could not be read."""
    texts = pc.replace_substring_regex(raw.texts, _ISO_MOMENT, r"\1").dictionary_encode()
    readings = _readings(raw, spelling, texts.dictionary.to_pylist())
    faulty = np.array([isinstance(day, Unusable) for day in readings], bool)
    # Either century serves to compare spellings.
    readings = [day.high if type(day) is Censored else day for day in readings]
    days = np.array([None if isinstance(day, Unusable) else day for day in readings], np.float64)
    return days[texts.indices.to_numpy()], faulty[texts.indices.to_numpy()]


def _readings(raw: RawColumn, spelling: str | None, cells: list) -> list:
    codes = raw.declared.missing_codes
    reader = reader_of(Input(raw.name, "date", missing_codes=codes, date_format=spelling))
    return [reader.read(cell) for cell in cells]


def _own_dates(raw: RawColumn) -> TypedColumn:
    moments = pd.DatetimeIndex(raw.cells).tz_localize(None).to_numpy()
    codes, distinct = pd.factorize(moments.astype("datetime64[D]").view(np.int64))
    try:
        days = [None if n == pd.NaT.value else EPOCH + timedelta(n) for n in distinct.tolist()]
    except OverflowError:
        raise C45RulesError(f"Column {raw.name!r} has dates beyond the years 1 to 9999.") from None
    positions = np.array(_readings(raw, None, days), np.float64).take(codes)
    return within_valid(raw.declared.input(raw.name, type="date"), positions)
