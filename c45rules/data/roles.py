"""The columns that are not inputs: the target, case weights, frequencies and groups."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from c45rules.data.cells.decimal_marks import LEADING_ZERO, matching
from c45rules.data.limits import MAX_CASES, MAX_CELLS, MAX_CLASSES, check_limit
from c45rules.data.ranks import MISSING, recode
from c45rules.data.schema.categories import is_like_codes, read_booleans, read_levels
from c45rules.data.schema.declarations import Declared, named_column
from c45rules.data.schema.numbers import are_whole, read_numbers
from c45rules.data.schema.raw_column import RawColumn, TypedColumn
from c45rules.errors import C45RulesError, Notice
from c45rules.rules import MISSING_MARKERS, counted_noun, folded
from c45rules.rules.model import Target, TargetType

# A target of numbers is taken for a measurement if it has more of them than: with fractions,
# with under three rows to each, with gaps between them, and in any case.
_MOST_FRACTIONS, _MOST_SPARSE, _MOST_SCATTERED, _MOST_NUMBERS = 20, 50, 100, 250


def read_target(raw: RawColumn) -> TypedColumn:
    if raw.declared.type in (None, "number") and raw.kind != "category":
        _refuse_measurements(raw)
    advice = "Is this the right target?"
    check_limit(len(raw.texts), 4 * MAX_CLASSES, f"The target {raw.name!r}", "values", advice)
    typed = read_booleans(raw) if _is_boolean(raw) else read_levels(raw)
    check_limit(len(typed.levels), MAX_CLASSES, f"The target {raw.name!r}", "classes", advice)
    _refuse_marker_like_class(raw, typed)
    return typed


def target_of(typed: TypedColumn) -> Target:
    kinds: dict[type, TargetType] = {bool: "boolean", int: "integer", str: "text"}
    input, levels = typed.input, typed.levels
    return Target(input.name, kinds[type(levels[0])], levels, codes=input.codes)


def _read_amounts(raw: RawColumn) -> np.ndarray:
    """Numbers, with NaN for any that is not known exactly."""
    typed = read_numbers(replace(raw, declared=replace(raw.declared, levels=(), ordered=False)))
    return np.where(np.isin(typed.usable, list(typed.stand_ins.values())), np.nan, typed.usable)


def read_weights(raw: RawColumn, as_c50: bool) -> np.ndarray:
    """Weights of 0 or more. C5.0 scales its own to a mean of 1, and gives 1 to the unusable."""
    weights = _read_amounts(raw)
    if as_c50:
        positive = (weights > 0) & np.isfinite(weights)
        mean = weights[positive].mean() if positive.any() else 1.0
        return np.where(positive, weights / mean, 1.0)
    if (faulty := ~((weights >= 0) & np.isfinite(weights))).any():
        raise C45RulesError(
            f"{raw.where(faulty)}: a weight must be a number of 0 or more, and cannot be missing. "
            "Give 0 to leave a row out."
        )
    return weights


def repeated(
    frame: pd.DataFrame, name: str | None, place: Callable[[Any], str] = "index {}".format
) -> pd.DataFrame:
    """Each row as many times as the column `name` says, if any, so that all else can count rows."""
    if name is None:
        return frame
    name = named_column(name, frame.columns, "frequency")
    raw = RawColumn(name, frame[name].astype("string"), Declared(), True, frame.attrs, place)
    counts = _read_amounts(raw)
    if (faulty := ~((counts >= 0) & (counts == counts.round()))).any():
        raise C45RulesError(
            f"{raw.where(faulty)}: a frequency must be a whole number of 0 or more, and cannot be "
            "missing. For a row's importance, use weight."
        )
    most = max(len(frame), min(MAX_CASES, MAX_CELLS // frame.shape[1]))
    advice = "Divide the frequencies, or give them as weight."
    check_limit(int(counts.clip(max=1e18).sum()), most, f"Column {name!r}", "cases", advice)
    return frame.take(np.arange(len(frame)).repeat(counts.astype(np.int64)))


def read_groups(raw: RawColumn) -> np.ndarray:
    """A number from 0 for each row's group. A row that names none is a group of its own."""
    known = ~raw.is_missing(np.ones(len(raw.texts), bool)) & (raw.counts > 0)
    names = pc.utf8_trim_whitespace(pc.filter(raw.texts, known))
    numbers = np.full(len(known), MISSING)
    numbers[known] = pc.rank(names, tiebreaker="dense").to_numpy().astype(int) - 1
    groups = recode(raw.codes, numbers)
    if count := int((alone := groups == MISSING).sum()):
        groups[alone] = groups.max() + 1 + np.arange(count)
        message = f"Column {raw.name!r} is missing in {counted_noun(count, 'row')}."
        warnings.warn(f"{message} Each is taken as a group of its own.", Notice, stacklevel=2)
    return groups


def _refuse_marker_like_class(raw: RawColumn, typed: TypedColumn) -> None:
    """`null` beside `alt` alone, or `NA` among `EU` and `AS`, may well be a class."""
    classes = [level for level in typed.levels if isinstance(level, str)]
    if raw.declared.levels or not classes:
        return
    markers = MISSING_MARKERS - raw.gap_reader.missing_words
    for text in map(str.strip, raw.texts.filter(raw.counts > 0).to_pylist()):
        if not text.isalpha() or folded(text) not in markers or text in classes:
            continue
        if len(classes) == 1 or is_like_codes(text, classes):
            raise C45RulesError(
                f"The target {raw.name!r} holds {text!r}, which may be a class or a missing value. "
                f"Say which, with --levels {raw.name + '=' + ','.join([*classes, text])!r} or "
                f"--missing-codes {raw.name + '=' + text!r} (in Python, levels= or missing_codes=)."
            )


def _is_boolean(raw: RawColumn) -> bool:
    if raw.declared.type or raw.kind == "boolean":
        return (raw.declared.type or raw.kind) == "boolean"
    words = {folded(text) for text in raw.texts.to_pylist()} - MISSING_MARKERS
    return raw.untyped and bool(words) and words <= {"true", "false"}


def _refuse_measurements(raw: RawColumn) -> None:
    if len(raw.texts) <= _MOST_FRACTIONS or 2 * raw.is_number.sum() < len(raw.texts):
        return
    texts = pc.filter(raw.plain_texts, raw.is_number)
    numbers = np.unique(texts.cast("float64"))
    if not are_whole(numbers):
        most = _MOST_FRACTIONS
    elif matching(texts, LEADING_ZERO).any():
        return
    elif (np.diff(numbers) == 1).all():
        most = _MOST_NUMBERS if len(raw.cells) >= 2 * len(numbers) else _MOST_SPARSE
    else:
        most = _MOST_SCATTERED if len(raw.cells) >= 3 * len(numbers) else _MOST_SPARSE
    if len(numbers) > most:
        raise C45RulesError(
            f"The target {raw.name!r} has {len(numbers):,} distinct numbers, but c45rules is a "
            "classifier: it predicts classes, not amounts. Cut the target into a few bands. If "
            f"the numbers do name classes, use --types {raw.name + '=category'!r} "
            "(in Python, types=)."
        )
