"""Recognise the columns that must not reach a rule: identifiers, row counters and free text."""

import re

import numpy as np
import pyarrow.compute as pc

from c45rules.data.cells.decimal_marks import matching
from c45rules.data.schema.numbers import are_whole
from c45rules.data.schema.raw_column import RawColumn, TypedColumn

IDENTIFIER = "an identifier"
COUNTER = "a row counter"
FREE_TEXT = "free text"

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
    r"|fall ?(?:id|nr|nummer)"
    r"|mrn|ssn|uuid|guid|usubjid)(?: \d+)?$|^(?:id|identifier|pid|uid|(?:study|unique) ?id)$"
).search
# These need many values as well, since `site_id` and `subject` may be real categories.
_may_name_a_person = re.compile(
    r"(?:^| )(?:id|identifier)(?: |$)|^(?:patient|subject|participant|name|e ?mail)$"
).search
# These need long numbers, since `visit_no` may count a patient's visits.
_may_name_a_record = re.compile(
    r"(?:^| )(?:admission|episode|visit|stay|study|trial|lab|unit|ur|chi|reg|registration|registry"
    r"|insurance|claim|file|order) ?(?:no|nr|num|nbr|number|key|ref|#)$|\bmrn\b"
    r"|^(?:seqn|eid|chi|urn|medical record)$"
).search
_names_a_counter = re.compile(
    r"(?:row|line|obs|observation|seq|sequence|serial)? ?(?:no|nr|num|number|#|index|idx)?"
    r"|(?:s|sl|sr) ?(?:no|nr|num|number|#)"
    r"|row ?names?|rowid|counter|unnamed \d+|column \d+|level 0|record|case|entry"
).fullmatch
_names_a_measurement = re.compile(
    r"^[a-mo-z] ?\d*$|\b(?:age|day|week|month|year|hour|minute|second|time|dose|score|value)s?\b"
).search

# With fewer distinct values than this, their being all different says little.
_ENOUGH = 10
_MANY = 20
_NEARLY_ALL = 0.9


def reason_by_name(raw: RawColumn) -> str | None:
    words = _words(raw.name)
    if _may_name_a_record(words) and _are_mostly(raw, "^[^.,]*[0-9]{4}[^.,]*$"):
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
    if len(raw.texts) < _ENOUGH or (raw.kind == "category" and raw.cells.dtype.ordered):
        return None
    seen = raw.counts > 0
    seen &= ~raw.is_missing(seen & (raw.counts > 1))
    n_values, n_rows = seen.sum(), raw.counts[seen].sum()
    if n_values < _ENOUGH:
        return None
    spaces = np.mean(pc.count_substring(pc.filter(raw.texts, seen), " ").to_numpy())
    n_once = np.count_nonzero(raw.counts[seen] == 1)
    if spaces >= 3 and 2 * n_once > n_values and 4 * n_values > n_rows:
        return FREE_TEXT
    return IDENTIFIER if n_values >= _NEARLY_ALL * n_rows else None


def reason_by_numbers(raw: RawColumn, typed: TypedColumn, is_only_input: bool) -> str | None:
    """A sorted measurement can look like a counter, so the column's name has a say."""
    numbers, words = typed.positions, _words(raw.name)
    if typed.input.type != "number" or len(numbers) < _ENOUGH or not are_whole(numbers[:_ENOUGH]):
        return None
    if words and _names_a_counter(words):
        return COUNTER if len(np.unique(numbers)) == len(numbers) else None
    first = numbers[:_MANY]
    if (
        is_only_input
        or len(numbers) < _MANY
        or not (first[1:] > first[:-1]).all()
        or _names_a_measurement(words)
    ):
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
