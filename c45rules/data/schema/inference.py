"""Choose a column's type: what was declared, else its own dtype, else what its text suggests."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from c45rules.data.cells.decimal_marks import DECIMAL, LEADING_ZERO, looks_numeric, matching
from c45rules.data.formats.source import holds_any
from c45rules.data.ranks import CODE, MISSING
from c45rules.data.schema.categories import read_booleans
from c45rules.data.schema.dates import date_spellings, read_dates
from c45rules.data.schema.numbers import as_numbers, clean_numbers, is_censored, read_numbers
from c45rules.data.schema.raw_column import RawColumn, TypedColumn
from c45rules.rules.evaluator import MISSING_MARKERS, folded

_starts_like_number_or_date = re.compile(r"\W*\d|\w+ \d\d?,? \d{4}").match
_names_codes = re.compile(r"(?i)zip|post|plz|code|fips|icd|site|(?:\b|_)id\b").search
_WITH_UNIT = r"^[-(]?[$€£¥]? ?-?[0-9][0-9.,]*(?: ?[%$€£)]| [\pL°][\pL/°0-9]*)?$"
_GRADE = r"^[0-9](?:\+|[a-cA-C])$"
_TEXTS_TO_JUDGE = 1000
# Up to this many whole numbers may be the names of grades, and beyond it words are codes.
_FEW = 10
# A word among such grades is one of them if it is this common, and else a typing error.
_COMMON_ROWS, _COMMON_SHARE = 5, 0.04
_TICKS = r"^\s*[1-9]?[0-9](?:, ?[1-9]?[0-9])*\s*$"
_ICD9 = r"^\s*(?:\d{3}|V\d\d|E\d{3})\.?\d{0,2}\s*$"
_names_diagnoses = re.compile(
    r"(?i)icd[\W_]?(?:9|10|code|$)|^(?:(?:prim|princ|main|sec|adm|disch)[a-z]*[\W_]?)?"
    r"(?:diag|diagnosis|dx)[\W_]?(?:code)?[\d_ ]*$"
).search
_ROWS_TO_TRY = 1000


def typed_unless_category(raw: RawColumn) -> TypedColumn | None:
    """The column as numbers, dates or booleans. None means that it is a category.

    Levels are left to `read_levels`, so that a million identifiers are never listed.
    """
    kind = raw.declared.type or raw.kind
    if raw.untyped and kind in ("text", "number") and (found := clean_numbers(raw)) is not None:
        return as_numbers(raw, found)
    if kind == "category":
        return None
    if kind == "number":
        return read_numbers(raw)
    if kind == "boolean":
        return read_booleans(raw)
    if kind == "date":
        return read_dates(raw)
    if not _may_hold_numbers(raw):
        words = {folded(text) for text in raw.texts[:_TEXTS_TO_JUDGE].to_pylist()} - MISSING_MARKERS
        if not words:
            return read_numbers(raw)
        return read_booleans(raw) if words <= {"true", "false"} else None
    if spellings := date_spellings(raw):
        return read_dates(raw, spellings)
    return read_numbers(raw) if _is_meant_for_numbers(raw) else None


def boolean_if_binary(raw: RawColumn, typed: TypedColumn) -> TypedColumn:
    """Only 0 and 1 make a boolean, so that another site's 2 is never taken for a 1."""
    said, numbers = raw.declared, typed.positions
    if typed.input.type != "number" or said.type or said.unit or said.valid:
        return typed
    is_zero, is_one = numbers == 0, numbers == 1
    if not (is_zero.any() and is_one.any() and (is_zero | is_one | np.isnan(numbers)).all()):
        return typed
    codes = np.nan_to_num(numbers, nan=MISSING).astype(CODE)
    return replace(typed, input=said.input(raw.name, type="boolean"), positions=codes)


def doubt_about_numbers(raw: RawColumn) -> str | None:
    """A notice for a column that is taken as text, if it might have been meant for numbers."""
    if raw.declared.type or raw.kind == "category" or not _may_hold_numbers(raw):
        return None
    known = ~raw.is_missing(~raw.is_number)
    widths = pc.utf8_length(pc.filter(raw.plain_texts, known)).unique().to_pylist()
    # Ages and pressures are often all of one width too, but they are short and take many values.
    are_even_codes = len(widths) == 1 and (widths[0] > 3 or known.sum() <= _FEW)
    # So are amounts that were padded with zeros, which only their name tells from codes.
    is_padded = matching(raw.plain_texts, LEADING_ZERO)
    if is_padded.any() and not _names_codes(raw.name):
        are_even_codes &= known.sum() <= _FEW and not matching(raw.plain_texts, "^00").any()
    if are_even_codes or 2 * raw.counts[raw.is_number].sum() < raw.counts[known].sum():
        return None
    odd = known & ~raw.is_number | is_padded
    reason = f"it holds {raw.texts[odd.argmax()].as_py()!r}" if odd.any() else "its dtype is text"
    reason += ", with a leading zero" * bool(is_padded[odd.argmax()])
    return (
        f"Column {raw.name!r} is mostly numbers, but is read as a category because "
        f"{reason}. To choose, use --types {raw.name + '=number'!r} or "
        f"{raw.name + '=category'!r} (in Python, types=)."
    )


def _may_hold_numbers(raw: RawColumn) -> bool:
    return any(map(_starts_like_number_or_date, raw.texts[:_TEXTS_TO_JUDGE].to_pylist()))


def _is_meant_for_numbers(raw: RawColumn) -> bool:
    """True also where a few words are among the numbers, so that reading them is refused."""
    texts, counts = raw.plain_texts, raw.counts
    known = ~raw.is_missing(~raw.is_number)
    in_any_notation, censored = looks_numeric(texts), matching(texts, "^[<>≤≥]")
    numbers = known & (raw.is_number | in_any_notation & ~censored)
    if (with_unit := known & matching(texts, _WITH_UNIT)).sum() > _FEW:
        numbers |= with_unit
    if not known.any():
        return True
    if not numbers.any() or matching(pc.filter(texts, numbers), LEADING_ZERO).any():
        return False
    are_whole = bool(matching(pc.filter(texts, numbers), "^-?[0-9]+$").all())
    words = known & ~numbers & ~is_censored(raw) & ~in_any_notation
    if not words.any():
        # pandas would have read these as numbers, had they not been made text on purpose.
        return not (raw.kind == "text" and not raw.untyped and are_whole and numbers.all())
    if are_whole and numbers.sum() <= _FEW and matching(pc.filter(texts, words), _GRADE).all():
        return False
    return not _are_levels(counts[numbers], counts[words], counts[known & ~numbers], are_whole)


def _are_levels(numbers: np.ndarray, words: np.ndarray, rest: np.ndarray, whole: bool) -> bool:
    """Whether a mixture is a category, given the rows of each number, word and other cell."""
    are_mostly_words = len(rest) > len(numbers) and rest.sum() > numbers.sum()
    are_codes = len(words) > 2 * _FEW and _FEW * len(words) > len(numbers)
    are_common = words.min() >= _COMMON_ROWS and words.sum() >= _COMMON_SHARE * numbers.sum()
    are_grades = whole and len(numbers) <= _FEW and are_common
    return bool(are_mostly_words or are_codes or are_grades)


def kind_of_codes(raw: RawColumn) -> str | None:
    if raw.kind != "text" or raw.declared.type or raw.declared.unit or raw.declared.valid:
        return None
    # The first rows spare most columns of numbers a list of their distinct cells.
    first = (cells := raw.arrow_text())[:_ROWS_TO_TRY].drop_null().unique()
    if holds_any(cells, ",") and _rising_lists(first.filter(matching(first, _TICKS)).to_pylist()):
        return "lists of ticked answers" if _are_ticks(raw) else None
    codes = set(map(str.strip, first.filter(matching(first, _ICD9)).to_pylist()))
    if 2 * len(codes) < len(first) or not (stems := {int(c[:3]) for c in codes if c < "A"}):
        return None
    has_letter = holds_any(cells, "VE") and matching(raw.texts, r"^(?:V\d|E\d\d)\d[\d.]*$").any()
    # 345.10 beside 345.1 may be measurements too, but those would fill their range.
    has_twins = any(re.search(r"\.\d0$", code) and code[:-1] in codes for code in codes)
    has_twins &= 10 * len(stems) < max(stems) - min(stems)
    return "diagnosis codes" if _names_diagnoses(raw.name) or has_letter or has_twins else None


def _rising_lists(texts: list[str]) -> list[list[int]]:
    """Each text as a list of numbers, or none at all unless each one rises."""
    lists = [[int(tick) for tick in text.split(",")] for text in texts]
    return lists if all(ticks == sorted(set(ticks)) for ticks in lists) else []


def _are_ticks(raw: RawColumn) -> bool:
    """Ticks rise, and those that follow a comma also begin cells. Decimal places do neither."""
    fits = matching(raw.texts, _TICKS)
    if raw.notation.get(DECIMAL) == "," or not (fits | raw.is_missing(~fits)).all():
        return False
    lists = _rising_lists(raw.texts.filter(fits).to_pylist())
    first, later = {each[0] for each in lists}, {tick for each in lists for tick in each[1:]}
    are_shared = later - {5, 25, 75} and 2 * len(later & first) >= len(later)  # 1,5 is a half.
    return bool(are_shared or any(each[2:] for each in lists))
