"""Propose example patients from the rules alone, so that none of them is a real one."""

import math
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import groupby, pairwise, product
from pathlib import Path
from typing import Any

lazy import pyarrow as pa

from c45rules.outputs import StrPath
from c45rules.rules import SIDES, RuleBoxes, RuleSet, as_ruleset, check_output, plain_value
from c45rules.rules.evaluator import Reader, as_text
lazy from c45rules.data.io.writers import format_of, output_file, write_tables


def examples(
    rules: RuleSet | StrPath, output: StrPath | None = None, *, force: bool = False
) -> RuleSet:
    """A copy with more examples: each side of each threshold, each level, and missing values.

    An `output` in .yaml or .json gets that copy, and any other a table of the proposed ones alone.
    """
    source, rules = rules, as_ruleset(rules)
    found, table = list(rules.examples), []
    for row in map(dict, dict.fromkeys(tuple(each.items()) for each in _patients(rules))):
        answer = rules.decide(row)
        expected = {"label": answer.label, "rule": answer.rule}
        expected |= {"band": answer.band} if any(it.band for it in rules.evaluator.steps) else {}
        if all(row != each["given"] for each in rules.examples):
            found.append({"given": {n: plain_value(it) for n, it in row.items()}, **expected})
        # A recount can change these two, so only the table gets them.
        expected |= {"needs": ", ".join(answer.needs), "risk": answer.risk}
        table.append(row | {f"expected_{key}": value for key, value in expected.items()})
    copy = replace(rules, examples=tuple(found))
    if output is not None and Path(output).suffix.lower() in (".yaml", ".yml", ".json"):
        check_output(output, "a rule file", [source], force, rules.comments)
        copy.save(output, force)
    elif output is not None:
        check_output(output, "a table of examples", [source], force)
        with output_file(Path(output)) as file:
            write_tables(iter([pa.Table.from_pylist(table)]), file, format_of(Path(output)))
    return copy


def _patients(rules: RuleSet) -> Iterator[dict[str, Any]]:
    """Rows in which one input decides: a rule's tests on the others hold, and no earlier rule."""
    boxes, readers = RuleBoxes(rules.evaluator), rules.evaluator.readers
    bits = {name: _values(rules, name, boxes) for name in readers}
    usable = {name: sum({*bits[name].values()}) for name in bits}
    for at, box in enumerate([*boxes.boxes, {}]):
        sides = [[{n: v} for v in way] for n in box for way in _sides(bits[n], box[n], readers[n])]
        for choices in [[dict[str, Any]()], *sides]:
            for given, rows in product(choices, (boxes.complete_rows, boxes.any_row)):
                rows = {name: usable[name] & box.get(name, rows[name]) for name in bits}
                rows |= {name: bits[name][value] for name, value in given.items()}
                if all(rows.values()) and isinstance(part := boxes.gets_to(at, rows), dict):
                    row = {n: next(it for it in bits[n] if bits[n][it] & part[n]) for n in bits}
                    yield row | given
                    break


def _sides(bits: dict[Any, int], passing: int, reader: Reader) -> list[list[Any]]:
    """Each level, or a walk each way from each threshold: an earlier rule may take the nearest."""
    if reader.levels:
        return [[value] for value in bits]
    rising = sorted(bits.keys() - {None})
    runs = [list(run) for _, run in groupby(rising, lambda value: bits[value] & passing > 0)]
    walks = [walk for low, high in pairwise(runs) for walk in (low[::-1], high)]
    return [*(walks or [rising]), [None]]


def _values(rules: RuleSet, name: str, boxes: RuleBoxes) -> dict[Any, int]:
    """The piece of each usable value worth trying: the roundest first, and a missing one last."""
    reader, tests = rules.evaluator.readers[name], (it for rule in rules.rules for it in rule.when)
    cuts = [it.value for it in tests if it.input == name and it.test in SIDES]
    cuts += [end for end in rules.inputs_by_name[name].valid or () if end is not None]
    values: Any = reader.levels
    if reader.type == "date":
        days = (each.toordinal() + by for by in (0, 1, -1) for each in cuts or [date(2000, 1, 1)])
        values = [date.fromordinal(it).isoformat() for it in days if 0 < it <= date.max.toordinal()]
    elif reader.type == "number":
        # With one more decimal place than any threshold has, a step never passes another.
        exact = [Decimal(as_text(each)) for each in cuts or [1]]
        step = Decimal(10) ** (min(0, *(int(each.as_tuple().exponent) for each in exact)) - 1)
        moves = product((0, 1, -1), exact)
        values = [float(cut + by * max(step, Decimal(math.ulp(cut)))) for by, cut in moves]
    usable = {it: at for it in values if isinstance(at := reader.read(it), int | float)}
    return {value: boxes.piece(name, at) for value, at in (usable | {None: None}).items()}
