"""The rows of a table that two rule sets answer differently, found in bounded memory."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

# Lazy, so that comparing two files without data does not wait for pandas.
lazy import numpy as np
lazy import pandas as pd

from c45rules.audit.blocks import Grid, Paragraph
from c45rules.rules import Label, RuleSet, as_text, positive_position, read_site
from c45rules.rules.text.phrases import percent, row_count, value_words
from c45rules.settings.audit import DiffSettings
lazy from c45rules.batch.decisions import answer
lazy from c45rules.batch.ranges import Histograms, histograms
lazy from c45rules.data.cells.column_map import columns_of, find_columns
lazy from c45rules.data.cells.reader import read_classes
lazy from c45rules.data.io.map_reduce import Described, map_and_merge

_MOST_SHIFTS = 20


@dataclass(frozen=True)
class Answer:
    best_guess: Label | None
    undetermined: bool

    def __str__(self) -> str:
        guess = value_words(self.best_guess)
        return f"undetermined ({guess})" if self.undetermined else guess


@dataclass(frozen=True)
class Shift:
    """Rows that go from one answer, or risk in words, to another. `actual` is their class."""

    before: Answer | str
    after: Answer | str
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

    def cells(self) -> list[str]:
        row = str(self.row) if self.id is None else f"{self.row} ({self.id})"
        return [row, f"{self.before} by {self.rule_before}", f"{self.after} by {self.rule_after}"]


@dataclass(frozen=True)
class ChangedAnswers:
    """`missed` and `flagged` are before and after, if there are cases, and a positive class."""

    n_rows: int
    n_changed: int
    shifts: tuple[Shift, ...]
    rows: tuple[ChangedRow, ...]
    risk_shifts: tuple[Shift, ...]
    cases: int
    missed: tuple[int, ...]
    flagged: tuple[int, ...]
    rows_in_words: str

    def blocks(self) -> Iterator[Paragraph | Grid]:
        total = self.rows_in_words
        if self.missed:
            was, now = (percent(1 - each / self.cases) for each in self.missed)
            missed = f"{_change(*self.missed)} of {self.cases:,}"
            yield Paragraph(f"Cases missed: {missed}. Sensitivity was {was}, and is now {now}.")
        if self.flagged:
            yield Paragraph(f"Flagged: {_change(*self.flagged)} of {total}.")
        for what, shifts in (("answer", self.shifts), ("risk or band", self.risk_shifts)):
            if n_rows := sum(each.n_rows for each in shifts):
                share = percent(n_rows / self.n_rows)
                more = " These are the commonest changes." * (len(shifts) > _MOST_SHIFTS)
                yield Paragraph(f"The {what} changes for {n_rows:,} of {total} ({share}).{more}")
                cells = [each.cells() for each in shifts[:_MOST_SHIFTS]]
                yield Grid(["Before", "After", "Actual class", "Rows"], cells, n_words=3)
            elif what == "answer":
                yield Paragraph(f"The answer changes for 0 of {total}.")
        if self.rows:
            yield Grid(["Row", "Before", "After"], [each.cells() for each in self.rows], n_words=3)
        if 0 < len(self.rows) < self.n_changed:
            yield Paragraph(f"Those are the first {len(self.rows):,} whose answer changes.")


def _change(before: int, after: int) -> str:
    return f"{after - before:+,}, from {before:,} to {after:,}"


class _ChangeCounts(NamedTuple):
    cells: Counter[tuple[int, int, int]]  # the `_codes` before and after, and the actual class
    rows: list[ChangedRow]
    histograms: Any  # to name its class here would import numpy


def changed_answers(
    before: RuleSet, after: RuleSet, data: Any, chosen: DiffSettings
) -> ChangedAnswers:
    """A change is one of best guess, or between determined and undetermined."""
    site = read_site(chosen.columns, before, after)
    before, after = site.restate(before), site.restate(after)
    work, merge = partial(_count_changes, before, after, chosen), partial(_merge, chosen.max_listed)
    wanted = columns_of(before) + columns_of(after)
    wanted += [] if chosen.id_column is None else [chosen.id_column]
    changes = map_and_merge(Described(data, chosen), work, merge, "Comparing rows", wanted)
    if chosen.check_ranges:
        changes.histograms.check(before)
        changes.histograms.check(after)
    classes, cells = [*before.target.classes, None], changes.cells
    sizes = np.bincount([at % len(classes) for *_, at in cells], list(cells.values()), len(classes))
    at = positive_position(before, sizes[:-1].tolist())
    positive = None if at is None else classes[at]
    # An edited file has no risks until it is recounted, which is no change for each row.
    have_risks = all(any(at.probabilities for at in of.evaluator.steps) for of in (before, after))
    risk_of = positive if have_risks else None
    answers: Counter[Any] = Counter()
    risks: Counter[Any] = Counter()
    for (old, new, actual), n_rows in cells.items():
        answers[_answer(before, old), _answer(after, new), classes[actual]] += n_rows
        risks[_risk(before, old, risk_of), _risk(after, new, risk_of), classes[actual]] += n_rows
    cases, missed, flagged = 0 if at is None else int(sizes[at]), [0, 0], [0, 0]
    for (*pair, actual), n_rows in answers.items():
        for side, each in enumerate(pair):
            flagged[side] += n_rows * (each.best_guess == positive)
            missed[side] += n_rows * (actual == positive != each.best_guess)
    shifts = _ranked(answers)
    return ChangedAnswers(
        cells.total(),
        sum(each.n_rows for each in shifts),
        shifts,
        tuple(changes.rows),
        _ranked(risks),
        cases,
        tuple(missed) if cases else (),
        () if at is None else tuple(flagged),
        row_count(cells.total(), after.target),
    )


def _ranked(counts: Counter[Any]) -> tuple[Shift, ...]:
    """The changes, commonest first."""
    ranked = sorted(counts.items(), key=lambda each: (-each[1], repr(each)))
    return tuple(Shift(was, now, actual, n) for (was, now, actual), n in ranked if was != now)


def _count_changes(
    before: RuleSet, after: RuleSet, chosen: DiffSettings, frame: pd.DataFrame
) -> _ChangeCounts:
    id_column = chosen.id_column
    (old, old_seen), (new, new_seen) = (_codes(each, frame) for each in (before, after))
    has_target = find_columns(frame, [], [before.target])
    actual = read_classes(frame, before.target) if has_target else np.full(len(frame), -1)
    cells = Counter(zip(old.tolist(), new.tolist(), actual.tolist(), strict=True))
    width = 4 * len(after.evaluator.steps)
    moved = [a * width + b for a, b, _ in cells if _answer(before, a) != _answer(after, b)]
    ids = None if id_column is None else frame[find_columns(frame, [id_column])[id_column]]
    rows = [
        ChangedRow(
            at + 1,
            None if ids is None else as_text(ids.iloc[at]),
            _answer(before, old[at]),
            _answer(after, new[at]),
            before.evaluator.steps[old[at] // 4].id,
            after.evaluator.steps[new[at] // 4].id,
        )
        for at in np.flatnonzero(np.isin(old * width + new, moved))[: chosen.max_listed].tolist()
    ]
    return _ChangeCounts(cells, rows, Histograms(old_seen.by_input | new_seen.by_input))


def _codes(rules: RuleSet, frame: pd.DataFrame) -> tuple[np.ndarray, Histograms]:
    """For each row, 4 times its rule's position, 2 if its risk is open, and 1 if undetermined."""
    answers = answer(rules, frame)
    codes = 4 * answers.rule + 2 * answers.is_open + answers.undetermined
    return codes, histograms(rules, answers.cells)


def _answer(rules: RuleSet, code: int) -> Answer:
    return Answer(rules.evaluator.steps[code // 4].then, bool(code & 1))


def _risk(rules: RuleSet, code: int, positive: Label | None) -> str:
    """In words, so that risks which read the same are no change."""
    step = rules.evaluator.steps[code // 4]
    risk = None if code & 2 else (step.probabilities or {}).get(positive)
    words = "not known" if risk is None else percent(risk)
    return words if step.band is None else f"{words} ({step.band})"


def _merge(max_listed: int, first: _ChangeCounts, second: _ChangeCounts) -> _ChangeCounts:
    later = [replace(each, row=each.row + first.cells.total()) for each in second.rows]
    rows = (first.rows + later)[:max_listed]
    return _ChangeCounts(first.cells + second.cells, rows, first.histograms + second.histograms)
