"""Deciding a file of any size, piece by piece, and carrying some of its columns along."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from c45rules.batch.answer_frame import mention_if_stale, tabulate
from c45rules.batch.answers import Answers
from c45rules.batch.decisions import answer, needed_columns
from c45rules.batch.ranges import Histograms, histograms
from c45rules.data import NO_CLASS, usual_type, with_decimal
from c45rules.data.io.chunks import read_chunks
from c45rules.errors import C45RulesError, Notice, suggestion
from c45rules.progress import reporting
from c45rules.rules import RuleSet, at_site, counted_noun, logic_sha256, value_words
from c45rules.settings.audit import PredictSettings

_MOST_LISTED = 5
# While the rows so far seem to be in other units, up to this many wait for the rest to settle it.
_MOST_HELD = 500_000


@dataclass
class Outcome:
    """What became of the rows so far, for the summary."""

    labels: Counter[Any] = field(default_factory=Counter)
    n_undetermined: int = 0
    n_open: int = 0  # rows with a label, whose risk or band a missing value could change
    needs: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    @property
    def n_rows(self) -> int:
        return self.labels.total() + self.n_undetermined

    def add(self, rules: RuleSet, answers: Answers) -> None:
        for name in rules.evaluator.readers:
            rows, codes, readings = answers.cells[name].faults
            if readings:
                self.faults[name] += len(rows)
                example = f"{readings[codes[0]].problem} (row {self.n_rows + rows[0] + 1:,})"
                self.examples.setdefault(name, example)
        counts = np.bincount(answers.best_guess[~answers.undetermined] - NO_CLASS).tolist()
        self.labels += Counter(dict(zip((None, *rules.target.classes), counts, strict=False)))
        self.n_undetermined += int(answers.undetermined.sum())
        self.n_open += int((answers.is_open & ~answers.undetermined).sum())
        self.needs.update({name: int(rows.sum()) for name, rows in answers.needs.items()})

    def __str__(self) -> str:
        lines = [
            counted_noun(self.n_rows, "row") + (f": {_most(self.labels)}." if self.labels else ".")
        ]
        if self.n_undetermined:
            lines.append(f"{self.n_undetermined:,} undetermined.")
        if self.n_open:
            lines.append(f"{self.n_open:,} with a label, but no firm risk.")
        if self.needs:
            lines.append(f"To settle them, collect {_most(self.needs)}.")
        if self.faults:
            lines.append(f"{counted_noun(self.faults.total(), 'value')} could not be used:")
            for name, count in self.faults.most_common(_MOST_LISTED):
                more = f", and {count - 1:,} more" if count > 1 else ""
                lines.append(f"  {self.examples[name]}{more}")
            if len(self.faults) > _MOST_LISTED:
                lines.append("  The column `problems` has those of other inputs.")
        return "\n".join(lines)


def predictions(
    rules: RuleSet, data: Any, outcome: Outcome, carry: Sequence[str] | None, how: PredictSettings
) -> Iterator[pa.Table]:
    """Pieces of the carried columns (all, if None) and the answers. `outcome` counts them."""
    mention_if_stale(rules)
    stamp = {"logic_sha256": logic_sha256(rules)} if how.with_hash else {}
    rules = at_site(rules, how.columns)
    wanted = None if carry is None else [*carry, *needed_columns(rules)]
    carried, seen, held = None, Histograms(), []
    for chunk in reporting(read_chunks(data, wanted, how), "Deciding rows"):
        answers = answer(rules, with_decimal(chunk, how.decimal))
        outcome.add(rules, answers)
        table = tabulate(rules, answers, chunk.index).assign(**stamp)
        if carried is None:
            carried = _carried_names(list(chunk.columns), carry, list(table.columns))
        arrays = {new: _as_arrow(chunk[name]) for name, new in carried.items()}
        held.append(pa.table(arrays | {name: _as_arrow(table[name]) for name in table.columns}))
        if how.check_ranges:
            seen += histograms(rules, answers.cells)
        if not seen.strays(rules) or outcome.n_rows > _MOST_HELD:
            seen.check(rules)
            yield from held
            held.clear()
    seen.check(rules)


def _carried_names(
    present: list[str], carry: Sequence[str] | None, answer_names: list[str]
) -> dict[str, str]:
    """The output name of each carried column. Those of the answers never change their meaning."""
    listed = ([each] if each in present else each.split(",") for each in carry or ())
    names = {name: name for name in (present if carry is None else chain(*listed))}
    if absent := names.keys() - present:
        name = min(absent)
        raise C45RulesError(
            f"The table has no column {name!r} to carry.{suggestion(name, present)}"
        )
    for name in filter(names.__contains__, answer_names):
        new = f"input_{name}"
        while new in names.values():
            new = f"input_{new}"
        names[name] = new
        message = f"The answers have a column {name!r}, so the table's own is written as {new!r}."
        warnings.warn(message, Notice, stacklevel=2)
    return names


def _as_arrow(column: pd.Series) -> pa.Array:
    """With a type that is the same in every piece, even one in which all the cells are null."""
    array = pa.array(column, pa.string() if column.dtype == object else None, from_pandas=True)
    return array.cast(usual_type(array.type))


def _most(counts: Counter[Any]) -> str:
    listed = [f"{value_words(key)} ({count:,})" for key, count in counts.most_common(_MOST_LISTED)]
    return ", ".join(listed) + (" and others" if len(counts) > _MOST_LISTED else "")
