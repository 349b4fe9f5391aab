"""Reading a column as the evaluator reads each of its cells.

Plain numbers and dates are converted all at once. Every other distinct cell goes to the
evaluator's own reader, so the two cannot disagree about what is missing or unusable.
"""

import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from c45rules.data.cells.column_map import find_columns
from c45rules.data.cells.decimal_marks import plain_numbers
from c45rules.data.cells.plain_values import CODES, as_codes, plain_values, widened
from c45rules.errors import C45RulesError, Notice, suggestion
from c45rules.rules import Input, Target, input_entry
from c45rules.rules.evaluator import Censored, Reader, Reading, Unusable, as_text

NO_CLASS = -1
# Object columns of one such kind can be told apart by equality. Among others, 1 equals True.
_UNIFORM_KINDS = ("string", "boolean", "integer", "floating", "empty")


class Marked(NamedTuple):
    """A few cells of a column: row `rows[i]` was read as `readings[codes[i]]`."""

    rows: np.ndarray
    codes: np.ndarray
    readings: list[Any]


_NONE_MARKED = Marked(np.empty(0, np.intp), np.empty(0, np.intp), [])


@dataclass(frozen=True, eq=False)
class Cells:
    """`values` are float64: a number, a day counted from 1970, or the position of a level.

    They are NaN where a cell is missing, is `censored` (`<0.01`) or is one of the `faults`.
    """

    values: np.ndarray
    censored: Marked = _NONE_MARKED
    faults: Marked = _NONE_MARKED

    @cached_property
    def codes(self) -> np.ndarray:
        """The positions of levels as integers, and -1 for no value."""
        return np.fmax(self.values, -1).astype(np.intp)

    @cached_property
    def missing(self) -> np.ndarray:
        missing = np.isnan(self.values)
        missing[self.censored.rows] = missing[self.faults.rows] = False
        return missing

    @cached_property
    def unusable(self) -> np.ndarray:
        unusable = np.zeros(len(self.values), bool)
        unusable[self.faults.rows] = True
        return unusable


def read_inputs(frame: pd.DataFrame, inputs: Collection[Input]) -> dict[str, Cells]:
    found = find_columns(frame, inputs)
    return {each.name: read_column(frame, found[each.name], reader_of(each)) for each in inputs}


def absent_cells(n_rows: int, reading: Unusable) -> Cells:
    every_row = Marked(np.arange(n_rows), np.zeros(n_rows, np.intp), [reading])
    return Cells(np.full(n_rows, np.nan), faults=every_row if n_rows else _NONE_MARKED)


def mention_faults(cells: Mapping[str, Cells]) -> None:
    """For answers that have no column of `problems`."""
    for name, (rows, _, readings) in ((name, each.faults) for name, each in cells.items()):
        if readings:
            message = f"{len(rows):,} of the values of {name!r} could not be used"
            warnings.warn(
                f"{message}, and were taken as missing: {readings[0].problem}", Notice, stacklevel=2
            )


def reader_of(declared: Input) -> Reader:
    return Reader(declared.name, input_entry(declared))


def read_column(frame: pd.DataFrame, label: Any, reader: Reader) -> Cells:
    # Rules that know none of a file's labels were written for its codes.
    codes = frame.attrs.get(CODES, {}).get(label)
    if codes and not any(type(reader.read(level)) is int for level in codes.values()):
        return _read(as_codes(frame[label], codes), reader)
    # A file with decimal commas may spell the level or class 1 as `1,0`.
    is_numeric = reader.type == "number" or (reader.levels and type(reader.levels[0]) is int)
    return _read(widened(plain_numbers(frame, label) if is_numeric else frame[label]), reader)


def read_classes(frame: pd.DataFrame, target: Target) -> np.ndarray:
    """The position of each row's class, or NO_CLASS where the target is missing."""
    column = frame[find_columns(frame, [target])[target.name]]
    is_boolean = target.type == "boolean"
    entry: Any = {"type": "boolean" if is_boolean else "category", "levels": target.classes}
    position: dict[Any, int] = {label: at for at, label in enumerate(target.classes)}
    if codes := target.codes:
        # A code comes before a class that is spelt alike, as where 1 and 2 stand for 0 and 1.
        position = {as_text(label): at for label, at in position.items()}
        position |= {code: position.get(str(label), NO_CLASS) for code, label in codes.items()}
        entry = {"type": "category", "levels": position, "codes": {code: code for code in position}}
        entry["missing_codes"] = [code for code, label in codes.items() if label == ""]
    cells = read_column(frame, column.name, reader := Reader(target.name, entry))
    classes = np.array([*(position.get(level, NO_CLASS) for level in reader.levels), NO_CLASS])
    y = classes[cells.codes]
    strangers = (y == NO_CLASS) & ~cells.missing
    if strangers.any():
        text = as_text(column.iloc[strangers.argmax()])[:80]
        raise C45RulesError(
            f"The column {column.name!r} holds {text!r}, which is not one of the rules' classes "
            f"({', '.join(map(repr, target.classes[:20]))}).{suggestion(text, target.classes)} "
            "Correct it, blank it, recode it with --map, or add it to the rule file's classes."
        )
    return y


def _read(column: pd.Series, reader: Reader) -> Cells:
    values = plain_values(column, reader)
    if values is None:
        return _read_distinct(column, reader)
    if reader.missing_numbers or reader.valid != (None, None):
        codes = np.array(list(reader.missing_numbers), float)
        in_doubt = (values < reader.low) | (values > reader.high)
        values = np.where(in_doubt | np.isin(values, codes), np.nan, values)
    elif column.dtype.kind in "iufb":
        return Cells(values)
    gaps = np.isnan(values)
    if not gaps.any() or not len(rows := np.flatnonzero(gaps & column.notna().to_numpy())):
        return Cells(values)
    rest = _read_distinct(column.iloc[rows], reader)
    values = values.copy()
    values[rows] = rest.values
    censored, faults = (
        each._replace(rows=rows[each.rows]) for each in (rest.censored, rest.faults)
    )
    return Cells(values, censored, faults)


def _read_distinct(column: pd.Series, reader: Reader) -> Cells:
    codes, distinct = _factorize(column)
    is_date = reader.type == "date"
    readings = [
        _read_date_text(reader, cell) if is_date and type(cell) is str else reader.read(cell)
        for cell in distinct
    ]
    # The code of a null cell is -1.
    readings.append(None)
    values = np.array([np.nan if isinstance(each, tuple) else each for each in readings], float)
    return Cells(
        values[codes], _marked(codes, readings, Censored), _marked(codes, readings, Unusable)
    )


@lru_cache(maxsize=1 << 16)
def _read_date_text(reader: Reader, text: str) -> Reading:
    """Parsing a date is slow, and each chunk of a long file brings the same days again."""
    return reader.read(text)


def _factorize(column: pd.Series) -> tuple[np.ndarray, list[Any]]:
    if column.dtype != object or pd.api.types.infer_dtype(column) in _UNIFORM_KINDS:
        codes, distinct = pd.factorize(column.to_numpy() if column.dtype == object else column)
        return codes, distinct.tolist()
    cells = column.to_numpy()
    codes, spellings = pd.factorize(np.frompyfunc(repr, 1, 1)(cells))
    examples = np.empty(len(spellings), object)
    examples[codes] = cells
    return codes, examples.tolist()


def _marked(codes: np.ndarray, readings: list[Reading], kind: type) -> Marked:
    is_kind = [type(reading) is kind for reading in readings]
    if not any(is_kind):
        return _NONE_MARKED
    rows = np.flatnonzero(np.array(is_kind)[codes])
    renumbered = np.cumsum(is_kind) - 1
    return Marked(rows, renumbered[codes[rows]], [each for each in readings if type(each) is kind])
