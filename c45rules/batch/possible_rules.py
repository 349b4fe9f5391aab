"""The rows that each rule could decide: the evaluator's `_possible`, on every row at once."""

from functools import lru_cache

import numpy as np

from c45rules.batch.three_valued import Truths
from c45rules.rules.evaluator import Evaluator, IsMissing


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
