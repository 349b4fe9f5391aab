"""Recognise the columns that must not reach a rule: identifiers, row counters and free text."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow.compute as pc

from c45rules.data.cells.decimal_marks import matching
from c45rules.data.column import Column
from c45rules.data.schema.numbers import are_whole
from c45rules.data.schema.raw_column import RawColumn, TypedColumn

IDENTIFIER = "an identifier"
COUNTER = "a row counter"
FREE_TEXT = "free text"
TIMES = "times of day, which rules can only test as numbers of hours"

_WHO = (
    "(?:patient(?:en)?|pat|pt|subject|subj|participant|person|individual|respondent|member"
    "|customer|client|user|student|employee|case|record|chart|encounter|sample|specimen"
    "|accession|account|hospital|hosp|nhs|serial|passport|phone|social security|medical record)"
)
_PEOPLE = "(?:first|last|full|given|family|sur|fore|patient|subject|customer|client|user)"
# These apply to a name in lower case, with a space between its words.
_names_a_person = re.compile(
    rf"(?:^| )(?:{_WHO} ?(?:id|identifier|no|nr|num|nbr|number|nummer|key|ref|#)"
    rf"|(?:patient|subject|participant) ?code|id {_WHO}|{_PEOPLE} ?name"
    r"|fall ?(?:id|nr|nummer)|name (?:first|last|given|family|middle|full)"
    r"|(?:maiden|middle) ?name"
    r"|mrn|ssn|uuid|guid|usubjid)(?: \d+)?$|^(?:id|identifier|pid|uid|(?:study|unique) ?id)$"
).search
# These need many values as well, since `site_id` and `subject` may be real categories.
_may_name_a_person = re.compile(
    r"(?:^| )(?:id|identifier)(?: |$)"
    r"|^(?:patient|subject|participant|name|e ?mail|subj|rid|ptid|nhs)$"
).search
# These need long numbers, since `visit_no` may count a patient's visits.
_may_name_a_record = re.compile(
    r"(?:^| )(?:admission|episode|visit|stay|study|trial|lab|unit|ur|chi|reg|registration|registry"
    r"|insurance|claim|file|order) ?(?:no|nr|num|nbr|number|key|ref|#)$|\bmrn\b"
    r"|^(?:seqn|eid|chi|urn|medical record)$"
).search
# These need values to match, since `mobile` may say whether a patient walks.
_may_name_a_contact = re.compile(
    r"\b(?:e ?mail|(?:tele|cell ?)?phone|tel|mobile|fax|address|addr|street)\b"
).search
_names_a_counter = re.compile(
    r"(?:row|line|obs|observation|seq|sequence|serial)? ?(?:no|nr|num|number|#|index|idx)?"
    r"|(?:s|sl|sr) ?(?:no|nr|num|number|#)"
    r"|row ?names?|rowid|counter|unnamed \d+|column \d+|level 0|record|case|entry"
).fullmatch
_names_a_measurement = re.compile(
    r"^[a-mo-z] ?\d*$|\b(?:age|day|week|month|year|hour|minute|second|time|dose|score|value)s?\b"
).search
_names_a_kind = re.compile(
    r"\b(?:diag|dx|icd|drg|cpt|snomed|loinc|atc|proc|drug|hosp|site|cent(?:er|re)|clinic|ward|zip"
    r"|post|airport|flight|product|model|type|categor|gene|date|price|cost|income|salary|amount)"
).search
_hints_at_patient = re.compile(r"\b(?:pat(?!h|tern)|pt|subj|partic|person|mrn|nhs)").search
# Values that identify, however few they are: e-mail, telephone numbers and street addresses.
_CONTACT = (
    r"(?i)^\s*(?:[^@\s]+@[^@\s]+\.\pL+|\+\d[\d ().-]{8,}|\(?\d{3}\)?[ .-]?\d{3}[ .-]\d{4}"
    r"|\(?0\d{1,4}\)?[ -]?\d{3,4}[ -]?\d{4}|0\d{4} \d{6}|0\d(?:[ .]\d\d){4}"
    r"|\d+\pL?,? .+ (?:st|street|rd|road|ave|avenue|lane|ln|drive|dr|way|close|blvd)\b.*)\s*$"
)
_PLACE_OR_NUMBER = r"\d\pL?,? \pL{2,} \pL|\pL{4} \d|^[+(]?(?:\d[ ()/-]*){7,}(?:\.0)?$"
_CODE = r"^(?:\pL*[ #]?\d[\d ./_-]*|[\w-]*\d[\w-]*)$"
# Such as v7 or level_12. A P or an S is more likely to stand for a patient or a subject.
_SHORT_LABEL = r"(?i)^(?:[a-oqrt-z]|cat|level|lvl|group|grp|type|class|item)[ _-]?\d\d?$"
_TIME = r"(?i)^\s*(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)? ?(?:[ap]\.?m\.?)?\s*$"
_DIAGNOSIS = r"^(?:[A-Z]\d\d\.?\d{0,2}|[EV]?\d{2,3}\.\d+)$"

# With fewer distinct values than this, their being all different says little.
_ENOUGH = 10
_MANY = 20
_NEARLY_ALL = 0.9
# A code with more rows than this, on average, names something like a site.
_MOST_VISITS = 30
_FEWEST_PATIENTS = 4


def reason_by_name(raw: RawColumn) -> str | None:
    words = _words(raw.name)
    if _may_name_a_record(words) and _are_mostly(raw, "^[^.,]*[0-9]{4}[^.,]*$"):
        return IDENTIFIER
    if _may_name_a_contact(words) and _are_mostly(raw, _PLACE_OR_NUMBER):
        return IDENTIFIER
    if words in ("patient", "subject", "participant") and _are_mostly(raw, "[0-9]$"):
        return IDENTIFIER
    if not _names_a_person(words) and not _may_name_a_person(words):
        return None
    n_values = np.count_nonzero(raw.counts)
    is_many = n_values > _MANY or n_values == len(raw.cells) > 2
    # A flag such as `has_patient_id` names nobody.
    return IDENTIFIER if is_many or (_names_a_person(words) and n_values > 2) else None


def _are_mostly(raw: RawColumn, pattern: str) -> bool:
    """Whether most values match, and they are too many to be the codes of a few kinds."""
    values = pc.filter(raw.texts, raw.counts > 0)
    return len(values) > 3 and matching(values, pattern).mean() > 0.5


def reason_by_text(raw: RawColumn) -> str | None:
    """For a column that would be a category."""
    if _are_mostly(raw, _CONTACT):
        return IDENTIFIER
    if len(raw.texts) < _ENOUGH or (raw.kind == "category" and raw.cells.dtype.ordered):
        return None
    seen = raw.counts > 0
    seen &= ~raw.is_missing(seen & (raw.counts > 1))
    n_values, n_rows = seen.sum(), raw.counts[seen].sum()
    if n_values < _ENOUGH:
        return None
    if raw.kind != "category" and n_values > min(24, n_rows / 3) and _are_mostly(raw, _TIME):
        return TIMES
    spaces = np.mean(pc.count_substring(pc.filter(raw.texts, seen), " ").to_numpy())
    n_once = np.count_nonzero(raw.counts[seen] == 1)
    if spaces >= 3 and 2 * n_once > n_values and 4 * n_values > n_rows:
        return FREE_TEXT
    if n_values >= _NEARLY_ALL * n_rows:
        return IDENTIFIER
    are_patients = _may_be_patients(raw.name, raw.counts[seen]) and _are_codes(raw, seen)
    return IDENTIFIER if are_patients else None


def _are_codes(raw: RawColumn, seen: np.ndarray) -> bool:
    """Whether texts are spelt as patients' codes. Short or categorical ones need a further sign."""
    texts = raw.texts.filter(seen)
    in_blocks = np.count_nonzero(np.diff(raw.codes[raw.codes >= 0])) < len(raw.texts)
    has_sign = bool(in_blocks or _hints_at_patient(_words(raw.name)))
    if matching(texts, _SHORT_LABEL).all() or (raw.kind == "category" and not has_sign):
        return has_sign
    if not _are_mostly(raw, _CODE):
        # Words differ in length, and codes of letters do not.
        width, *others = pc.utf8_length(texts).unique().to_pylist()
        return not others and _are_mostly(raw, r"^[\w-]+$") and (width > 3 or has_sign)
    # P01 is spelt like a diagnosis, but diagnoses come from several chapters.
    n_initials = len(pc.utf8_slice_codeunits(texts, 0, 1).unique())
    return n_initials <= 3 or not _are_mostly(raw, _DIAGNOSIS)


def _may_be_patients(name: str, counts: np.ndarray) -> bool:
    """Whether values have a few rows each. Of real categories, some are far commoner."""
    words = _words(name)
    if len(counts) < _MANY or _names_a_measurement(words) or _names_a_kind(words):
        return False
    mean = counts.mean()
    return bool(1 < mean <= _MOST_VISITS and counts.max() <= max(3 * mean, counts.sum() / _MANY))


def numbers_patients(column: Column, codes: np.ndarray, y: np.ndarray) -> bool:
    """Whether whole numbers that repeat are the codes of patients, and not measurements.

    Measurements thin out toward their ends, and close ones go with like classes.
    """
    values = column.values
    if column.input.type != "number" or len(values) < _MANY:
        return False
    if not 1.2 <= len(y) / len(values) <= 2 * _MOST_VISITS:
        return False
    if not are_whole(values) or values[0] < 0 or (values % 5 == 0).mean() > 0.5:
        return False
    codes, y = codes[codes >= 0], y[codes >= 0]
    if not _may_be_patients(column.name, counts := np.bincount(codes)):
        return False
    span = values[-1] - values[0] + 1
    is_dense, in_blocks = len(values) >= 0.8 * span, np.count_nonzero(np.diff(codes)) < len(values)
    is_wide = values[0] >= 1000 and len(str(values[0])) == len(str(values[-1]))
    is_even = np.ptp(counts) == 0
    is_long = is_wide and values[0] >= 1e6 and not 19e6 < values[0] < 21e6  # as is 20240131
    is_flat = 0.35 < counts[np.abs(values - values[0] - span / 2) < span / 4].sum() / len(y) < 0.65
    if is_long or (in_blocks and is_dense and is_flat and not 2 < values[0] < 1000):
        return True
    if not (in_blocks or is_even or (is_flat and (is_dense or is_wide))):
        return False
    if _words(column.name) == "pt":  # or prothrombin time, whose values are not so spread
        return True
    order = codes.argsort(kind="stable")
    differs, is_next = np.diff(y[order]) != 0, np.diff(codes[order]) != 0
    within, between = differs[~is_next].mean(), differs[is_next].mean()
    return bool(between - within > max(between / 3, 2.5 * np.sqrt(between / len(values))))


def patient_column(identifiers: Iterable[RawColumn]) -> RawColumn | None:
    """Of identifiers that repeat, the one that says which rows are of one patient."""
    ranked = []
    for raw in identifiers:
        is_named = bool(_hints_at_patient(_words(raw.name)))
        n_values = np.count_nonzero(raw.counts)
        if n_values >= (_FEWEST_PATIENTS if is_named else _MANY) and raw.counts.max() > 1:
            # Of visits and the patients who made them, the patients are fewer.
            ranked.append((not is_named, n_values * _MOST_VISITS < len(raw.cells), n_values, raw))
    return min(ranked, key=lambda each: each[:-1])[-1] if ranked else None


def reason_by_numbers(raw: RawColumn, typed: TypedColumn, is_only_input: bool) -> str | None:
    """A sorted measurement can look like a counter, so the column's name has a say."""
    numbers, words = typed.positions, _words(raw.name)
    if typed.input.type != "number" or len(numbers) < _ENOUGH or not are_whole(numbers[:_ENOUGH]):
        return None
    if words and _names_a_counter(words):
        return COUNTER if len(np.unique(numbers)) == len(numbers) else None
    first = numbers[:_MANY]
    # Ten digits that are not round, nor seconds since 1970, are a telephone or a health number.
    is_long = first.min() >= 2e9 and ((numbers >= 2e9) & (numbers < 1e10)).all()
    if is_long and (numbers % 10).any() and not _names_a_kind(words):
        return IDENTIFIER
    is_rising = len(numbers) >= _MANY and (first[1:] > first[:-1]).all()
    if is_only_input or not is_rising or _names_a_measurement(words):
        return None
    # Rows that were left out make gaps in a counter, and the same gaps in the index.
    index = raw.cells.index
    counts_rows = (np.diff(numbers) == 1).all() or (
        index.dtype.kind == "i" and np.array_equal(np.diff(numbers), np.diff(index))
    )
    return COUNTER if counts_rows and not 2 < numbers[0] < 1000 else None


def leak_notice(name: str, missing: np.ndarray, y: np.ndarray) -> str | None:
    """For a column such as the cause of death, which only the rows of one class have."""
    n_missing = np.count_nonzero(missing)
    if min(n_missing, len(y) - n_missing) < _ENOUGH:
        return None
    if not np.array_equal(~missing, y == y[missing.argmin()]):
        return None
    return (
        f"Column {name!r} is filled in for every row of one class and for no other row. If it "
        f"is known only after the outcome, use --ignore {name!r} (in Python, ignore=[{name!r}])."
    )


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))
