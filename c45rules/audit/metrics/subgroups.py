"""Reading the columns that figures are broken down by."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from c45rules.data import named_column, plain_numbers
from c45rules.data.schema.categories import are_one_word
from c45rules.data.schema.dates import SHAPE, months_of
from c45rules.errors import C45RulesError
from c45rules.rules import Input, Site
from c45rules.rules.evaluator import MISSING_MARKERS, NUMBER, as_number, as_text, folded

MOST_LEVELS, _MOST_NUMBERS, _MOST_UNBANDED = 500, 100_000, 12
# The numbers in such a column are names, which it makes no sense to band.
_CODES = re.compile(r"(?i)(site|hosp(ital)?|cent(er|re)|clinic|ward|zip|code|patient|(\b|_)id)$")
_match_day = re.compile(SHAPE).match


class By(NamedTuple):
    """A column, and where its later bands begin. `title` has those cuts if it is named twice."""

    name: str
    cuts: tuple[float, ...]
    title: str
    order: tuple[str, ...]  # The levels of an ordered input.


def column_names(by: str | Sequence[str] | None, inputs: Iterable[Input]) -> Iterator[By]:
    """From names such as `sex`, or `age:50:65` with cuts."""
    given = [by] if isinstance(by, str) else map(str, by or ())
    names = {typed: re.sub(rf"(:{NUMBER})+\Z", "", typed) for typed in given}
    orders = {each.name: tuple(map(as_text, each.levels)) for each in inputs if each.ordered}
    for typed, name in names.items():
        cuts = tuple(sorted({*map(float, typed[len(name) :].split(":")[1:])}))
        yield By(
            name, cuts, typed if [*names.values()].count(name) > 1 else name, orders.get(name, ())
        )


def read_levels(frame: pd.DataFrame, by: By, site: Site, inputs: Mapping[str, Input]) -> np.ndarray:
    """The text of each row, in the rules' words. A missing value is the empty text."""
    entry = site[by.name]
    if known := inputs.get(by.name):
        labelled = entry.codes or {code: as_text(level) for code, level in known.codes.items()}
        entry = replace(entry, missing_codes=known.missing_codes, codes=labelled)
    labels = {str(label): label for label in frame.columns}
    label = labels[named_column(entry.column or by.name, labels, "by")]
    codes, values = pd.factorize(plain_numbers(frame, label) if by.cuts else frame[label])
    texts = [entry.meaning(_spelling(value)) for value in values]
    if by.cuts:  # One number stands for its whole band, which keeps the counts few.
        starts = ["-inf", *map(str, by.cuts)]
        texts = [at if (x := as_number(at)) is None else starts[bisect(by.cuts, x)] for at in texts]
    check_levels({(by, text) for text in texts})
    # The code of a missing value is -1, which picks the empty text at the end.
    return np.array([*texts, ""], object)[codes]


def _spelling(value: Any) -> str:
    """The same text whether a value came from a CSV file or from a typed column."""
    text = re.sub(r"^(-?[0-9]+)\.0+$", r"\1", as_text(value).strip())
    text = re.sub(r"^([0-9]{4}-[0-9]{2})-[0-9]{2}([T ][0-9].*)?$", r"\1", text)  # A date's month.
    # Other dates keep their day, since only the whole column shows which number is the month.
    text = day[1] if (day := _match_day(text)) else text
    return "" if folded(text) in MISSING_MARKERS else text


def check_levels(levels: Collection[tuple[By, str]]) -> None:
    kinds = Counter((by.name, _is_measured(by, at) or bool(_match_day(at))) for by, at in levels)
    for (name, is_banded), n_levels in kinds.items():
        if n_levels > (most := _MOST_NUMBERS if is_banded else MOST_LEVELS):
            raise C45RulesError(
                f"{name!r} has over {most:,} values, which is too many to give figures by. "
                f"If they are numbers, say where to cut them, as in --by {name}:50:65."
            )


def _is_measured(by: By, level: str) -> bool:
    return as_number(level) is not None and bool(by.cuts or not _CODES.search(by.name))


def _bands(sizes: Mapping[str, float], by: By) -> dict[str, list[str]]:
    """The spellings in each band, if cuts are stated or the numbers are many."""
    numbers = {at: float(at) for at in sorted(sizes, key=_order) if _is_measured(by, at)}
    if not (cuts := list(by.cuts)):
        if len(numbers) <= _MOST_UNBANDED:
            return {}
        # Round numbers near the quartiles. The least value is left out, as it is often most rows'.
        rest = [at for at in numbers if np.isfinite(numbers[at])][1:]
        values, rows = [numbers[at] for at in rest], [sizes[at] for at in rest]
        found = np.quantile(values, (0.25, 0.5, 0.75), weights=rows, method="inverted_cdf")
        places = -int(np.floor(np.log10(np.ptp(found) or np.ptp(values) or 1)))
        cuts = np.unique(found.round(places)).tolist()
    ends = list(map(as_text, cuts))
    inner = (f"{low} to under {high}" for low, high in pairwise(ends))
    names = [f"under {ends[0]}", *inner, f"{ends[-1]} or more"]
    bands = groupby(numbers, lambda at: names[bisect(cuts, numbers[at])])
    return {name: list(spellings) for name, spellings in bands}


def levels_of(sizes: Mapping[str, float], by: By) -> dict[str | None, list[str]]:
    """The spellings of each level, from the rows with each. None, for no value, comes last."""
    if bands := _bands(sizes, by):
        sizes = {at: n_rows for at, n_rows in sizes.items() if not _is_measured(by, at)}
    alike: dict[str, list[str]] = defaultdict(list)
    for spelling in sorted(sizes, key=lambda each: (-sizes[each], each)):
        alike[folded(spelling)].append(spelling)
    months = months_of([*filter(_match_day, sizes)])
    levels: dict[str, list[str]] = defaultdict(list)
    for spellings in alike.values():
        is_one = are_one_word(spellings, alike)
        for each in spellings:
            levels[months.get(each, spellings[0] if is_one else each)].append(each)
    names = sorted(levels, key=lambda at: ((*by.order, at).index(at), _order(at)))
    return {at or None: (bands | levels)[at] for at in (*bands, *names)}


def _order(level: str) -> tuple[bool, bool, float, str]:
    number = as_number(level)
    return not level, number is None, number or 0, level
