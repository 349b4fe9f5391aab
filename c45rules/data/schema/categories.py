"""Read a column as the levels of a category, or as true and false."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np

from c45rules.data.cells.decimal_marks import mark_of, matching
from c45rules.data.cells.reader import reader_of
from c45rules.data.limits import check_levels
from c45rules.data.ranks import MISSING, recode
from c45rules.data.schema.declarations import whole_if_all
from c45rules.data.schema.raw_column import RawColumn, TypedColumn
from c45rules.errors import C45RulesError, suggestion
from c45rules.rules import Input, listed
from c45rules.rules.evaluator import MISSING_MARKERS, Unusable, folded, plain_spaces
from c45rules.rules.values import shown

# Sodium and a first name, which only look like the missing markers NA and NaN.
_NOT_MARKERS = ("Na", "Nan")
# Short answers, whose letter case means nothing, unlike that of a genotype.
_ANSWERS = {"no", "ok", "ja", "si"}
_INITIALS = ({"y", "n", "u"}, {"m", "f", "u"}, {"t", "f"})
# A spelling in less than this share of its level's rows is a typing error.
_COMMON = 0.05


def read_booleans(raw: RawColumn) -> TypedColumn:
    return _read(raw, raw.declared.input(raw.name, type="boolean"), "true or false")


def read_levels(raw: RawColumn) -> TypedColumn:
    check_levels(len(raw.texts), raw.name)
    found: dict[str, Any] = {"type": "category"}
    if not raw.declared.levels:
        found["levels"] = _own_levels(raw) if raw.kind == "category" else _seen_levels(raw)
        found["ordered"] = raw.kind == "category" and raw.cells.dtype.ordered
    typed = _read(raw, raw.declared.input(raw.name, **found), "one of the declared levels")
    is_guessed = raw.kind == "text" and not raw.declared.levels
    return replace(typed, notice=_doubt(raw, typed.levels)) if is_guessed else typed


def is_like_codes(marker: str, levels: list[str]) -> bool:
    """Whether a missing marker would pass for one more of these codes, as NA does beside EU."""
    return marker == "NA" and bool(levels) and all(len(t) == 2 and t.isupper() for t in levels)


def _doubt(raw: RawColumn, levels: tuple[Any, ...]) -> str | None:
    """A notice about levels that may have been told apart, or left out, by mistake."""
    texts = [str(level) for level in levels]
    if is_like_codes("NA", texts) and "NA" in raw.texts.to_pylist():
        return (
            f"In column {raw.name!r}, 'NA' is read as missing. If it is a level, list it among "
            "the others with --levels (in Python, levels=)."
        )
    by_look: dict[str, str] = {}
    for text in texts:
        look = " ".join(normalize("NFKC", text).casefold().rstrip(".").split())
        if by_look.setdefault(look, text) != text:
            return (
                f"Column {raw.name!r} has the levels {shown(by_look[look])} and {shown(text)}, "
                "which look alike but are kept apart. If they are one level, spell them alike."
            )
    return None


def _read(raw: RawColumn, input: Input, expected: str) -> TypedColumn:
    reader, texts = reader_of(input), _level_texts(raw)
    readings = [reader.read(text) for text in texts]
    faulty = np.array([isinstance(reading, Unusable) for reading in readings], bool)
    if faulty.any() and (faulty := faulty & (raw.counts > 0)).any():
        near = suggestion(texts[faulty.argmax()], reader.levels)
        cure = f"The levels are {shown(list(reader.levels))}.{near}"
        raise raw.unreadable(faulty, expected, cure)
    codes = [reading if isinstance(reading, int) else MISSING for reading in readings]
    markers = {text.strip() for text, at in zip(texts, readings, strict=True) if at is None} - {""}
    remarks = [f"{listed(map(shown, sorted(markers)), 'and')} read as missing"] if markers else []
    if raw.kind == "text" and input.type == "category":
        pairs = zip(texts, codes, strict=True)
        merged = [(text.strip(), input.levels[at]) for text, at in pairs if at != MISSING]
        remarks += [f"{shown(a)} read as {shown(b)}" for a, b in merged if a != str(b)][:3]
    return TypedColumn(input, recode(raw.codes, np.array(codes)), remarks=tuple(remarks))


def _level_texts(raw: RawColumn) -> list[str]:
    """The distinct cells, with `1,0` as `1.0` in a column of whole numbers with decimal commas."""
    has_text_levels = any(isinstance(level, str) for level in raw.declared.levels)
    if raw.untyped and mark_of(raw.name, raw.notation) == "," and not has_text_levels:
        is_whole = matching(raw.plain_texts, r"^(?:0|-?[1-9][0-9]*)(?:\.0*)?$")
        if (is_whole | raw.is_missing(~is_whole)).all():
            return raw.plain_texts.to_pylist()
    return raw.texts.to_pylist()


def _own_levels(raw: RawColumn) -> tuple[Any, ...]:
    """The categories of a pandas categorical, in their order and even those without rows."""
    texts = [
        text
        for text in dict.fromkeys(raw.texts.to_pylist())
        if text.strip() and folded(text) not in raw.gap_reader.missing_words
    ]
    is_numeric = raw.cells.dtype.categories.inferred_type in ("integer", "floating")
    return whole_if_all(texts) if is_numeric else tuple(texts)


def _seen_levels(raw: RawColumn) -> tuple[Any, ...]:
    """The sorted levels, each in its commonest spelling."""
    spellings: dict[str, dict[str, int]] = {}
    for text, count in zip(_level_texts(raw), raw.counts.tolist(), strict=True):
        text, key = plain_spaces(text).strip(), folded(text)
        may_be_missing = key in MISSING_MARKERS or raw.declared.missing_codes
        if not may_be_missing or text in _NOT_MARKERS or raw.gap_reader.read(text) is not None:
            counts = spellings.setdefault(key, {})
            counts[text] = counts.get(text, 0) + count
    levels = [_one_spelling(raw, counts, spellings) for counts in spellings.values()]
    keeps_text = raw.kind == "text" and not raw.untyped
    return tuple(sorted(set(levels if keeps_text else whole_if_all(levels))))


def _one_spelling(raw: RawColumn, counts: dict[str, int], all_levels: Collection[str]) -> str:
    ranked = sorted(counts, key=lambda text: (-counts[text], text))
    least = max(2, _COMMON * sum(counts.values()))
    common = [text for text in ranked if counts[text] >= least]
    if len(common) > 1 and not are_one_word(common, all_levels):
        raise C45RulesError(
            f"Column {raw.name!r} spells a level as {listed(map(shown, common), 'and')}. Each is "
            "common, so they may be different levels. To choose, list all the column's levels, "
            f"with each of these to keep them apart (--levels {raw.name + '=' + ','.join(common)!r}"
            "; in Python, levels= or a categorical dtype), or with one of them to merge them."
        )
    return ranked[0]


def are_one_word(spellings: list[str], all_levels: Collection[str]) -> bool:
    """Whether the spellings differ only as typists' habits do: Yes, yes and YES."""
    word = folded(spellings[0])
    if len(word) <= 2:
        is_initial = len(all_levels) <= 3 and any(set(all_levels) <= each for each in _INITIALS)
        return word in _ANSWERS or is_initial
    usual = (str.lower, str.upper, str.capitalize, str.title)
    return " " in word or all(any(case(text) == text for case in usual) for text in spellings)
