"""A column before it has a type and after, and the cells that fit none."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from c45rules.data.cells.decimal_marks import looks_numeric, matching, rewritten, spelt
from c45rules.data.formats.source import holds_any
from c45rules.data.ranks import CODE, MISSING
from c45rules.data.schema.declarations import Declared
from c45rules.errors import C45RulesError
from c45rules.rules.evaluator import NUMBER, Reader, as_text, plain_spaces
from c45rules.rules.model import Input
from c45rules.rules.values import native, shown


@dataclass(frozen=True, eq=False)
class RawColumn:
    """Cells as they came. `untyped` ones are text from a file, whatever they stand for.

    Work on text is done on `texts`, which holds each distinct cell once.
    """

    name: str
    cells: pd.Series
    declared: Declared
    untyped: bool
    notation: Mapping[Any, Any]
    place: Callable[[Any], str]

    @cached_property
    def kind(self) -> str:
        """What the cells' own dtype says: number, boolean, date, category, text or mixed."""
        dtype = self.cells.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            is_flag = dtype.categories.inferred_type == "boolean" and not self.declared.type
            return "boolean" if is_flag else "category"
        if dtype.kind in "mc":
            raise C45RulesError(
                f"Column {self.name!r} is of type {dtype}, which rules cannot test. Turn it into "
                "plain numbers (for durations, with .dt.total_seconds()), or ignore it."
            )
        if dtype.kind in _KINDS:
            return _KINDS[dtype.kind]
        if pd.api.types.is_object_dtype(dtype):
            return _INFERRED.get(pd.api.types.infer_dtype(self.cells), "mixed")
        return "text" if pd.api.types.is_string_dtype(dtype) else "mixed"

    @property
    def texts(self) -> pa.Array:
        return self._distinct[0]

    @property
    def codes(self) -> np.ndarray:
        """Each row's place in `texts`, or MISSING."""
        return self._distinct[1]

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of rows that hold each of `texts`."""
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    @cached_property
    def plain_texts(self) -> pa.Array:
        """`texts` without outer spaces, decimal commas, thousands marks and a unit of %."""
        texts = pc.utf8_trim_whitespace(rewritten(self.texts, self.name, self.notation))
        return pc.replace_substring_regex(texts, _PERCENT, r"\1") if self.unit == "%" else texts

    @cached_property
    def unit(self) -> str | None:
        """The declared unit, or else % if every number is written with that sign."""
        if self.declared.unit or self.kind not in ("text", "mixed"):
            return self.declared.unit
        if not holds_any(self.texts, "%") or not (signed := matching(self.texts, _PERCENT)).any():
            return None
        bare = ~signed & looks_numeric(self.texts) & (self.counts > 0)
        return None if (bare & ~self.is_missing(bare)).any() else "%"

    @cached_property
    def is_number(self) -> np.ndarray:
        return matching(self.plain_texts, f"(?i)^(?:{NUMBER})$")

    @cached_property
    def gap_reader(self) -> Reader:
        """Reads a missing marker or a declared missing code as None."""
        return Reader(self.name, {"type": "category", "missing_codes": self.declared.missing_codes})

    def is_missing(self, among: np.ndarray) -> np.ndarray:
        """Which of the marked `texts` stand for no value."""
        read = self.gap_reader.read
        missing = np.zeros(len(among), bool)
        # No marker but #DIV/0! has a digit, which spares a look at each of a million identifiers.
        if not self.declared.missing_codes:
            among = among & ~matching(self.texts, "^[^#]*[0-9]")
        missing[among] = [read(text) is None for text in pc.filter(self.texts, among).to_pylist()]
        return missing

    def where(self, rows: np.ndarray) -> str:
        """The column, and the place of the first of the marked rows."""
        return f"Column {shown(self.name)}, {self.place(self.cells.index[rows.argmax()])}"

    def refusal(self, faulty: np.ndarray, fault: str, advice: str) -> C45RulesError:
        """An error about the first row that holds one of the marked `texts`."""
        rows = np.append(faulty, False)[self.codes]
        first = self.texts[self.codes[rows.argmax()]].as_py()
        others = [shown(t) for t in self.texts.filter(faulty)[:5].to_pylist() if t != first]
        more = f" (nor is {', '.join(others)})" if others else ""
        return C45RulesError(f"{self.where(rows)}: {shown(first)} is not {fault}{more}. {advice}")

    def unreadable(self, faulty: np.ndarray, fault: str, cure: str = "") -> BadCells:
        """A refusal of cells that do not fit the column's type, with the settings that help."""
        cure = cure or f"If these are names or codes, use --types {self.name + '=category'!r}."
        words = [plain_spaces(text).strip() for text in self.texts.filter(faulty).to_pylist()]
        can_list = len(words) <= _MOST_CODES and all(map(str.isprintable, words))
        codes = list(dict.fromkeys([*self.declared.missing_codes, *words])) if can_list else []
        return BadCells(str(self.refusal(faulty, fault, cure)), {self.name: codes})

    @cached_property
    def _distinct(self) -> tuple[pa.Array, np.ndarray]:
        try:
            if self.kind == "text":
                encoded = self.arrow_text().dictionary_encode().combine_chunks()
                return encoded.dictionary, encoded.indices.fill_null(MISSING).to_numpy()
            if self.kind == "category":
                codes, distinct = self.cells.array.codes, self.cells.array.categories
            else:
                codes, distinct = pd.factorize(self.cells)
        except UnicodeError:
            raise C45RulesError(f"Column {self.name!r} holds text that is not Unicode.") from None
        except TypeError, pa.ArrowException:
            raise C45RulesError(
                f"Column {self.name!r} holds lists or other nested values. Each cell must be "
                "one number, text, date or truth value: flatten the column, or ignore it."
            ) from None
        if distinct.dtype.kind in "iu":
            return pa.array(distinct.to_numpy()).cast(pa.string()), codes.astype(CODE)
        notation = self.notation if self.kind == "mixed" else {}
        texts = [spelt(native(value), notation) for value in distinct.tolist()]
        return pa.array(texts, pa.string()), codes.astype(CODE)

    def arrow_text(self) -> pa.ChunkedArray:
        """The cells of a text column."""
        texts = pa.array(self.cells.array, from_pandas=True)
        return texts if isinstance(texts, pa.ChunkedArray) else pa.chunked_array([texts])


# A column with more bad words than this is not cured by listing them.
_MOST_CODES = 50
_PERCENT = r"([0-9])[\s\pZ]*%\s*$"
_KINDS = {"i": "number", "u": "number", "f": "number", "b": "boolean", "M": "date"}
_INFERRED = {
    "string": "text",
    "boolean": "boolean",
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal"), "number"),
}


@dataclass(frozen=True, eq=False)
class TypedColumn:
    """`positions` are float64 for numbers and dates (NaN if missing), and else codes of levels.

    A censored cell's position is the number in `stand_ins`, just inside its range. `outside`
    marks the rows beyond the valid range. `remarks` are for the summary, and a `notice` is what
    the user must not miss.
    """

    input: Input
    positions: np.ndarray
    stand_ins: Mapping[str, float] = frozendict()
    outside: np.ndarray | None = None
    remarks: tuple[str, ...] = ()
    notice: str | None = None

    @property
    def levels(self) -> tuple[Any, ...]:
        return (False, True) if self.input.type == "boolean" else self.input.levels

    @property
    def usable(self) -> np.ndarray:
        """The positions, with those beyond the valid range missing."""
        if self.outside is None:
            return self.positions
        return np.where(self.outside, np.nan, self.positions)

    def as_pandas(self, positions: np.ndarray) -> Any:
        """Positions as an array of the dtype that suits the input."""
        if self.input.type == "number":
            return positions
        if self.input.type == "date":
            return positions.astype("datetime64[D]").astype("datetime64[s]")
        if self.input.type == "boolean":
            is_true, missing = positions == 1, positions == MISSING
            return pd.arrays.BooleanArray(is_true, missing) if missing.any() else is_true
        kind = _categorical(self.levels, self.input.ordered)
        return pd.Categorical.from_codes(positions, dtype=kind, validate=False)


@lru_cache(maxsize=64)
def _categorical(levels: tuple[Any, ...], ordered: bool) -> pd.CategoricalDtype:
    """Making a dtype costs more than encoding a short column, and many columns share theirs."""
    return pd.CategoricalDtype(pd.Index(levels), ordered)


class BadCells(C45RulesError):
    """Takes a message, and the missing codes that each column needs. With none, it is ignored."""

    def __str__(self) -> str:
        message, needs = self.args
        codes = {name: words for name, words in needs.items() if words}
        ignored = [name for name in needs if name not in codes]
        cells = ('"' + n.replace('"', '""') + '"' if set(n) & set(',"') else n for n in ignored)
        flags = ["--ignore", ",".join(cells)] * bool(ignored)
        for name, words in codes.items():
            listed = ",".join(as_text(word).replace(",", r"\,") for word in words)
            flags += ["--missing-codes", f"{name}={listed}"]
        keywords = [f"missing_codes={codes}"] * bool(codes) + [f"ignore={ignored}"] * bool(ignored)
        advice = f"Correct the table, or leave these values out (in Python, {', '.join(keywords)})"
        return f"{message}\n{advice}:\n  {shlex.join(flags)}"
