"""The rows of a table that two rule sets answer differently, found in bounded memory."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

# Lazy, so that comparing two files without data does not wait for pandas.
lazy import numpy as np
lazy import pandas as pd

from c45rules.audit.blocks import Grid, Paragraph, Section
from c45rules.errors import C45RulesError, suggestion
from c45rules.rules.evaluator import as_text
from c45rules.rules.model import Label
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.text.phrases import counted_noun, value_words
from c45rules.rules.text.summary import percent
from c45rules.settings.audit import DiffSettings
lazy from c45rules.batch.decisions import answer
lazy from c45rules.batch.ranges import Histograms, histograms
lazy from c45rules.data.cells.column_map import column_of, find_columns
lazy from c45rules.data.cells.reader import read_classes
lazy from c45rules.data.io.map_reduce import Described, map_and_merge


@dataclass(frozen=True)
class Answer:
    best_guess: Label | None
    undetermined: bool

    def __str__(self) -> str:
        guess = value_words(self.best_guess)
        return f"undetermined ({guess})" if self.undetermined else guess


@dataclass(frozen=True)
class Shift:
    """Rows that go from one answer to another. `actual` is their class, if the table has it."""

    before: Answer
    after: Answer
    actual: Label | None
    n_rows: int

    def cells(self) -> list[str]:
        actual = "not known" if self.actual is None else value_words(self.actual)
        return [str(self.before), str(self.after), actual, f"{self.n_rows:,}"]


@dataclass(frozen=True)
class ChangedRow:
    """`row` counts the rows of data from 1."""

    row: int
    id: str | None
    before: Answer
    after: Answer
    rule_before: str
    rule_after: str


@dataclass(frozen=True)
class ChangedAnswers:
    n_rows: int
    n_changed: int
    shifts: tuple[Shift, ...]
    rows: tuple[ChangedRow, ...]

    def section(self) -> Section:
        share = f" ({percent(self.n_changed / self.n_rows)})" if self.n_changed else ""
        total = counted_noun(self.n_rows, "row")
        blocks: list[Paragraph | Grid] = [
            Paragraph(f"The answer changes for {self.n_changed:,} of {total}{share}.")
        ]
        if self.shifts:
            cells = [each.cells() for each in self.shifts]
            blocks.append(Grid(["Before", "After", "Actual class", "Rows"], cells, n_words=3))
        if self.rows:
            blocks.append(Grid(["Row", "Before", "After"], list(map(_cells, self.rows)), n_words=3))
        if 0 < len(self.rows) < self.n_changed:
            blocks.append(Paragraph(f"Those are the first {len(self.rows):,}."))
        return Section("Answers", blocks)


def _cells(row: ChangedRow) -> list[str]:
    return [
        str(row.row) if row.id is None else f"{row.row} ({row.id})",
        f"{row.before} by {row.rule_before}",
        f"{row.after} by {row.rule_after}",
    ]


class _ChangeCounts(NamedTuple):
    n_rows: int
    shifts: Counter[tuple[Answer, Answer, Label | None]]
    rows: list[ChangedRow]
    histograms: Any  # to name its class here would import numpy


def changed_answers(
    before: RuleSet, after: RuleSet, data: Any, chosen: DiffSettings
) -> ChangedAnswers:
    """A change is one of best guess, or between determined and undetermined."""
    known = _names(before) | _names(after)
    for name in chosen.columns or ():
        if name not in known:
            raise C45RulesError(f"Neither file has an input {name!r}.{suggestion(name, known)}")
    work, merge = partial(_count_changes, before, after, chosen), partial(_merge, chosen.max_listed)
    wanted = [column_of(name, chosen.columns) for name in sorted(known)]
    wanted += [] if chosen.id_column is None else [chosen.id_column]
    changes = map_and_merge(Described(data, chosen), work, merge, "Comparing rows", wanted)
    if chosen.check_ranges:
        changes.histograms.check(before)
        changes.histograms.check(after)
    ranked = sorted(changes.shifts.items(), key=lambda each: (-each[1], repr(each[0])))
    shifts = tuple(Shift(was, now, actual, n_rows) for (was, now, actual), n_rows in ranked)
    return ChangedAnswers(changes.n_rows, changes.shifts.total(), shifts, tuple(changes.rows))


def _names(rules: RuleSet) -> set[str]:
    return {rules.target.name, *rules.inputs_by_name}


def _count_changes(
    before: RuleSet, after: RuleSet, chosen: DiffSettings, frame: pd.DataFrame
) -> _ChangeCounts:
    columns, id_column = chosen.columns or {}, chosen.id_column
    labels = list(dict.fromkeys([*before.target.classes, *after.target.classes, None]))
    answers = [Answer(label, undetermined) for label in labels for undetermined in (False, True)]
    (old, old_ids, old_seen), (new, new_ids, new_seen) = (
        _codes(each, labels, frame, columns) for each in (before, after)
    )
    changed = np.flatnonzero(old != new)
    has_target = find_columns(frame, [], columns, optional=[before.target.name])
    actual = read_classes(frame, before.target, columns) if has_target else np.full(len(frame), -1)
    classes = [*before.target.classes, None]
    found = Counter(zip(*(each[changed].tolist() for each in (old, new, actual)), strict=True))
    shifts = Counter({(answers[a], answers[b], classes[at]): n for (a, b, at), n in found.items()})
    ids = None if id_column is None else frame[find_columns(frame, [id_column], None)[id_column]]
    rows = [
        ChangedRow(
            at + 1,
            None if ids is None else as_text(ids.iloc[at]),
            answers[old[at]],
            answers[new[at]],
            old_ids[at],
            new_ids[at],
        )
        for at in changed[: chosen.max_listed].tolist()
    ]
    return _ChangeCounts(
        len(frame), shifts, rows, Histograms(old_seen.by_input | new_seen.by_input)
    )


def _codes(
    rules: RuleSet, labels: list[Any], frame: pd.DataFrame, columns: Mapping[str, str]
) -> tuple[np.ndarray, np.ndarray, Histograms]:
    """For each row, twice its best guess's place in `labels`, plus 1 if undetermined; its rule."""
    own_columns = {name: column for name, column in columns.items() if name in _names(rules)}
    answers = answer(rules, frame, own_columns)
    steps = rules.evaluator.steps
    guesses = np.array([labels.index(step.then) for step in steps])
    ids = np.array([step.id for step in steps], object)
    codes = 2 * guesses[answers.rule] + answers.undetermined
    return codes, ids[answers.rule], histograms(rules, answers.cells)


def _merge(max_listed: int, first: _ChangeCounts, second: _ChangeCounts) -> _ChangeCounts:
    later = [replace(each, row=each.row + first.n_rows) for each in second.rows]
    return _ChangeCounts(
        first.n_rows + second.n_rows,
        first.shifts + second.shifts,
        (first.rows + later)[:max_listed],
        first.histograms + second.histograms,
    )
