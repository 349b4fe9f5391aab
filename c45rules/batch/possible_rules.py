"""The rows that each rule could decide: the evaluator's `_possible`, on every row at once."""

import numpy as np

from c45rules.batch.three_valued import Truths
from c45rules.rules.evaluator import Evaluator, IsMissing


def possible_rows(
    evaluator: Evaluator, truths: Truths, tried: list[np.ndarray]
) -> list[np.ndarray]:
    """`tried[at]` are the packed rows that reach a step and do not fail it. It is overwritten."""
    for name in truths.gaps.keys() & evaluator.readers.keys():
        pieces, known = evaluator.pieces[name], ~truths.gaps[name]
        bits = range(len(pieces.steps))
        # For each piece, the rows whose value may lie in it and that no step has taken yet.
        left = [truths.gaps[name]] * len(bits)
        rows, codes, readings = truths.cells[name].censored
        if readings:
            masks, may_lie = list(map(pieces.of, readings)), truths.unpack(left[0])
            for bit in bits:
                may_lie[rows] = np.array([mask >> bit & 1 for mask in masks], bool)[codes]
                left[bit] = np.packbits(may_lie)
        going_on = None
        for at, step in enumerate(evaluator.steps):
            if at in pieces.passing:
                others = (c for c in step.checks if c.input != name or type(c) is IsMissing)
                untaken, reached = ~truths.of_all(others).true, known.copy()
                for bit in bits:
                    if pieces.passing[at] >> bit & 1:
                        reached |= left[bit]
                        left[bit] = left[bit] & untaken
                tried[at] &= reached
                going_on = known.copy()
                for each in left:
                    going_on |= each
            elif going_on is not None:
                tried[at] &= going_on
    return tried
