"""Deciding every row of a table at once, exactly as the evaluator decides one."""

from functools import lru_cache, reduce
from typing import Any

import numpy as np
import pandas as pd

from c45rules.batch.answer_frame import mention_if_stale, tabulate
from c45rules.batch.answers import Answers, place_probabilities
from c45rules.batch.ranges import Histograms, histograms
from c45rules.batch.three_valued import Truths
from c45rules.data import column_of, find_columns, is_dask, narrowed, with_decimal
from c45rules.data.cells.reader import NO_CLASS, Cells, absent_cells, read_column, reader_of
from c45rules.data.io.chunks import read_chunks
from c45rules.rules import RuleSet, at_site
from c45rules.rules.evaluator import Evaluator, IsMissing
from c45rules.settings import ApplySettings, checked
from c45rules.threads import in_threads

# Arrow releases the interpreter lock while it reads text, which is most of the work.
_ROWS_FOR_THREADS = 200_000


def decide_table(rules: RuleSet, data: Any, **settings: Any) -> Any:
    """A row of answers for each row, with the same index. A Dask frame gives a lazy Dask frame."""
    mention_if_stale(rules)
    chosen = checked(ApplySettings, settings)
    rules = at_site(rules, chosen.columns)

    def decide(frames: Any) -> pd.DataFrame:
        """Of one frame, or of all the pieces of a file."""
        tables, seen = [], Histograms()
        for frame in [frames] if isinstance(frames, pd.DataFrame) else frames:
            answers = answer(rules, with_decimal(frame, chosen.decimal))
            tables.append(tabulate(rules, answers, frame.index))
            if chosen.check_ranges:
                seen += histograms(rules, answers.cells)
        seen.check(rules)
        return pd.concat(tables) if len(tables) > 1 else tables[0]

    if isinstance(data, pd.DataFrame):
        return decide(data)
    wanted = needed_columns(rules)
    if is_dask(data):
        data = narrowed(data, wanted)
        empty = decide(data._meta)
        # Unless it is told that these objects are text, Dask cannot write them to Parquet.
        text = [name for name, dtype in empty.dtypes.items() if dtype == np.dtype(object)]
        return data.map_partitions(decide, meta=empty.astype(dict.fromkeys(text, "string")))
    return decide(read_chunks(data, wanted, chosen))


def needed_columns(rules: RuleSet) -> list[str]:
    return [column_of(each) for each in rules.inputs if each.name in rules.evaluator.readers]


def answer(rules: RuleSet, frame: pd.DataFrame) -> Answers:
    """The deciding rule of each row, and whether an unknown rule above it could overturn it."""
    truths = _truths(rules, frame)
    steps = rules.evaluator.steps
    position = {label: at for at, label in enumerate(rules.target.classes)}
    thens = [position.get(step.then, NO_CLASS) for step in steps]

    remaining = truths.every_row
    choices, tried, has_unknown = [], [], False
    for at, step in enumerate(steps):
        truth = truths.of_all(step.checks)
        has_unknown |= truth.possible is not truth.true
        tried.append(remaining & truth.possible)
        choices.append((at, decided := remaining & truth.true))
        remaining = remaining ^ decided

    possible, undetermined = [], np.zeros_like(remaining)
    if has_unknown:
        possible = possible_rows(rules.evaluator, truths, tried)
        could_be = {then: np.zeros_like(remaining) for then in set(thens)}
        for then, rows in zip(thens, possible, strict=True):
            could_be[then] |= rows
        seen = np.zeros_like(remaining)
        for rows in could_be.values():
            undetermined, seen = undetermined | seen & rows, seen | rows
        # Rows whose first true rule has an impossible class go to the last rule that is possible.
        moving = reduce(np.bitwise_or, (rows & ~could_be[thens[at]] for at, rows in choices))
        if moving.any():
            choices = [(at, rows & moving) for at, rows in enumerate(possible)][::-1] + choices
    rule = truths.first_of(choices)
    best_guess = np.array(thens)[rule]
    return Answers(steps, rule, best_guess, truths.unpack(undetermined), truths, possible)


def rule_truths(rules: RuleSet, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Where each rule, taken alone, is true, and where it is unknown, by [rule, row]."""
    truths = _truths(rules, frame)
    packed = np.array([truths.of_all(step.checks) for step in rules.evaluator.steps])[:-1]
    return truths.unpack(packed[:, 0]), truths.unpack(packed[:, 0] ^ packed[:, 1])


def probabilities(rules: RuleSet, answers: Answers) -> np.ndarray:
    """By [row, class], also for undetermined rows: from the counts of the row's place."""
    return place_probabilities(rules)[answers.place]


def _truths(rules: RuleSet, frame: pd.DataFrame) -> Truths:
    readers, absent = rules.evaluator.readers, rules.evaluator.absent
    # Inputs that no rule tests any longer still help to recognise the training table.
    recorded = [each for each in rules.inputs if not each.absent]
    found = find_columns(frame, [each for each in recorded if each.name in readers], recorded)

    def read(name: str) -> Cells:
        reader = readers.get(name) or reader_of(rules.inputs_by_name[name])
        return read_column(frame, found[name], reader)

    cells = in_threads(read, found, None if len(frame) >= _ROWS_FOR_THREADS else 1)
    unknown = {name: absent_cells(len(frame), reading) for name, reading in absent.items()}
    return Truths(dict(zip(found, cells, strict=True)) | unknown, len(frame))


def possible_rows(
    evaluator: Evaluator, truths: Truths, tried: list[np.ndarray]
) -> list[np.ndarray]:
    """`tried[at]` are the packed rows that reach a step and do not fail it. It is overwritten."""
    for name in truths.gaps.keys() & evaluator.readers.keys():
        pieces, known = evaluator.pieces[name], ~truths.gaps[name]
        # For each piece, the rows whose value may lie in it and that no step has taken yet.
        left = np.tile(truths.gaps[name], (len(pieces.steps), 1))
        rows, codes, readings = truths.cells[name].censored
        if readings:
            masks, may_lie = list(map(pieces.of, readings)), truths.unpack(left[0])
            for bit in range(len(left)):
                may_lie[rows] = np.array([mask >> bit & 1 for mask in masks], bool)[codes]
                left[bit] = np.packbits(may_lie)
        going_on, tested = None, 0
        for at, step in enumerate(evaluator.steps):
            if (passing := pieces.passing.get(at)) is not None:
                others = (c for c in step.checks if c.input != name or type(c) is IsMissing)
                chosen = _pieces_in(passing)
                # An untested piece is still left to every row, unless some rows are censored.
                if not passing & ~tested or readings:
                    tried[at] &= known | np.bitwise_or.reduce(left[chosen])
                left[chosen] &= ~truths.of_all(others).true
                tested |= passing
                if tested == pieces.every or readings:
                    going_on = known | np.bitwise_or.reduce(left)
            elif going_on is not None:
                tried[at] &= going_on
    return tried


@lru_cache(maxsize=4096)
def _pieces_in(mask: int) -> slice | list[int]:
    """As a slice if they are neighbours, as those of a number are, since that copies nothing."""
    bits = [bit for bit in range(mask.bit_length()) if mask >> bit & 1]
    return slice(bits[0], bits[-1] + 1) if bits and bits[-1] - bits[0] < len(bits) else bits
