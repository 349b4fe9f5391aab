"""JSON Lines: an object on each line. Values become text, as a column may mix their types."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from c45rules.data.formats.source import Record, Source, check_names, from_records
from c45rules.errors import C45RulesError


def open_json_lines(path: Path, name: str) -> Source:
    # A key may first appear on any line, and every piece of the table must have the same columns.
    keys = list({key: None for _, row in _objects(path, name) for key in row})
    if not keys:
        raise C45RulesError(f"{name} is empty. Each line should hold one JSON object.")
    check_names(keys, name)

    def records() -> Iterator[Record]:
        for line, row in _objects(path, name):
            values = map(row.get, keys)
            yield line, [v if v is None or isinstance(v, str) else json.dumps(v) for v in values]

    return from_records(keys, records)


def _objects(path: Path, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    decode = json.JSONDecoder(
        parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_unrepeated
    ).decode
    with path.open(encoding="utf-8") as file:
        for line, text in enumerate(file, 1):
            if text.isspace():
                continue
            try:
                if not isinstance(row := decode(text), dict):
                    raise ValueError("not an object")
            except (ValueError, RecursionError) as error:
                raise C45RulesError(
                    f"{name}, line {line}: {getattr(error, 'msg', error)}. Each line of a JSON "
                    'Lines file holds one whole object, such as {"age": 61, "sex": "male"}.'
                ) from None
            yield line, row


def _unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    row = dict(pairs)
    if len(row) < len(pairs):
        repeated = next(key for key, _ in pairs if row.pop(key, row) is row)
        raise ValueError(f"the key {repeated!r} is repeated")
    return row
