"""Reading the columns that figures are broken down by."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from c45rules.data.schema.categories import are_one_word
from c45rules.errors import C45RulesError, suggestion
from c45rules.rules.evaluator import MISSING_MARKERS, as_number, as_text, folded

MOST_LEVELS = 500


def column_names(by: str | Sequence[str] | None) -> list[str]:
    return [by] if isinstance(by, str) else list(dict.fromkeys(map(str, by or ())))


def read_levels(frame: pd.DataFrame, column: str) -> tuple[np.ndarray, list[str]]:
    """A code for each row, and the text of each code. A missing value is the empty text."""
    labels = {str(label): label for label in frame.columns}
    if column not in labels:
        raise C45RulesError(
            f"by names {column!r}, which is not a column of the data." + suggestion(column, labels)
        )
    codes, values = pd.factorize(frame[labels[column]])
    check_levels([(column, value) for value in values[: MOST_LEVELS + 1]])
    # The code of a missing value is -1, which picks the empty text at the end.
    merged, spellings = pd.factorize(np.array([*map(_spelling, values), ""], object))
    return merged[codes], spellings.tolist()


def _spelling(value: Any) -> str:
    """The same text whether a value came from a CSV file or from a typed column."""
    text = re.sub(r"^(-?[0-9]+)\.0+$", r"\1", as_text(value).strip())
    return "" if folded(text) in MISSING_MARKERS else text


def check_levels(columns_and_levels: Collection[tuple[str, Any]]) -> None:
    for column, n_levels in Counter(column for column, _ in columns_and_levels).items():
        if n_levels > MOST_LEVELS:
            raise C45RulesError(
                f"{column!r} has over {MOST_LEVELS} values, which is too many to give figures by. "
                "Add a column that puts them in bands, and name that."
            )


def levels_of(sizes: Mapping[str, int]) -> dict[str | None, list[str]]:
    """The spellings of each level, from the rows with each. None, for no value, comes last."""
    alike: dict[str, list[str]] = defaultdict(list)
    for spelling in sorted(sizes, key=lambda each: (-sizes[each], each)):
        alike[folded(spelling)].append(spelling)
    levels: dict[str, list[str]] = {}
    for spellings in alike.values():
        is_one = are_one_word(spellings, alike)
        levels |= {spellings[0]: spellings} if is_one else {each: [each] for each in spellings}
    return {level or None: levels[level] for level in sorted(levels, key=_order)}


def _order(level: str) -> tuple[bool, bool, float, str]:
    number = as_number(level)
    return not level, number is None, number or 0, level
