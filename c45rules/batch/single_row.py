"""One row of a table, as values that `decide` reads as `decide_table` would."""

from collections.abc import Mapping
from datetime import date
from numbers import Integral
from typing import Any

from c45rules.batch.decisions import answer, needed_columns
from c45rules.batch.ranges import histograms
from c45rules.data import find_columns, plain_numbers, with_decimal
from c45rules.data.io.chunks import read_chunks
from c45rules.errors import C45RulesError
from c45rules.rules.evaluator import EPOCH
from c45rules.rules.ruleset import RuleSet
from c45rules.settings import ApplySettings, checked


def read_row(rules: RuleSet, data: Any, number: Any, settings: Mapping[str, Any]) -> dict[str, Any]:
    """`number` counts the rows of data from 1. A file is read no further than it must be."""
    chosen, n_rows = checked(ApplySettings, settings), 0
    if not isinstance(number, Integral) or number < 1:
        raise C45RulesError("With a table, give the number of a row, counting from 1: --row 1.")
    for chunk in read_chunks(data, needed_columns(rules), chosen):
        if (at := int(number) - 1 - n_rows) < len(chunk):
            break
        n_rows += len(chunk)
    else:
        raise C45RulesError(f"There is no row {number}. The table has {n_rows:,}.")
    frame = with_decimal(chunk, chosen.decimal)
    cells = answer(rules, frame).cells
    if chosen.check_ranges:
        histograms(rules, cells).check(rules)

    def value(name: str, column: Any) -> Any:
        reader, position = rules.evaluator.readers[name], float(cells[name].values[at])
        if cells[name].missing[at]:
            return None
        if position != position:  # It is only a bound, or unusable.
            typed = plain_numbers(frame, column) if reader.type == "number" else frame[column]
            return typed.iloc[at]
        if reader.type == "date":
            return date.fromordinal(int(position) + EPOCH)
        return reader.levels[int(position)] if reader.levels else position

    tested = [rules.inputs_by_name[name] for name in rules.evaluator.readers]
    found = find_columns(frame, [each for each in tested if not each.absent])
    return {name: value(name, column) for name, column in found.items()}
