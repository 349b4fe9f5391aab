"""Recognise codes that would pass for numbers: lists of ticked answers, and diagnoses."""

import re

from c45rules.data.cells.decimal_marks import DECIMAL, matching
from c45rules.data.formats.source import holds_any
from c45rules.data.schema.raw_column import RawColumn

_TICKS = r"^\s*[1-9]?[0-9](?:, ?[1-9]?[0-9])*\s*$"
_ICD9 = r"^\s*(?:\d{3}|V\d\d|E\d{3})\.?\d{0,2}\s*$"
_names_diagnoses = re.compile(
    r"(?i)icd[\W_]?(?:9|10|code|$)|^(?:(?:prim|princ|main|sec|adm|disch)[a-z]*[\W_]?)?"
    r"(?:diag|diagnosis|dx)[\W_]?(?:code)?[\d_ ]*$"
).search
_ROWS_TO_TRY = 1000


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
