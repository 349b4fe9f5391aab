"""SPSS, Stata and SAS files. Value labels become levels, and declared missing values null."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import count
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
lazy import pyreadstat

from c45rules.data.formats.source import Source, refusing_damage
from c45rules.data.schema.declarations import Declared
from c45rules.rules.evaluator import as_number, as_text

# By pyreadstat's name for each format, how its files begin.
SIGNATURES = {
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB|\*\*COMPRESSED\*\*",  # The second is refused.
}
# Chunks are large, since the library passes over all earlier rows to reach each one.
_CELLS_IN_CHUNK = 20_000_000
_means_no_answer = re.compile(
    r"(?i)[\W\d]*(refus|declined|missing|unknown|no answer|n/?a\b|dk\b|do(n.?t| not) know|"
    r"not (know|app|ask|answer|ascertain|avail|done|measur|record|stated))"
).match


def open_labelled(path: Path, name: str, kind: str, encoding: str | None) -> Source:
    read = partial(getattr(pyreadstat, f"read_{kind}"), path, encoding=encoding)
    refusing = partial(refusing_damage, name, "an SPSS, Stata or SAS file")
    given = Path(name.removesuffix(".gz")).expanduser()
    catalogues = [given.with_name(f"{stem}.sas7bcat") for stem in (given.stem, "formats")]
    with refusing():
        if kind == "xport" and path.stat().st_size % 80:  # It states no number of rows.
            raise ValueError("its last record is cut short")
        meta = read(metadataonly=True, **({"user_missing": True} if kind == "sav" else {}))[1]
        labels = meta.variable_value_labels
        if kind in ("sas7bdat", "xport") and (found := next(filter(Path.exists, catalogues), None)):
            sets = pyreadstat.read_sas7bcat(found, encoding=encoding)[1].value_labels
            forms = meta.original_variable_types
            labels = {n: sets.get((f or "").rstrip("0123456789."), {}) for n, f in forms.items()}
        size = _CELLS_IN_CHUNK // meta.number_columns
        first = read(row_limit=size)[0]
        unmasked = read(row_limit=10_000, user_missing=True)[0] if meta.missing_ranges else first
    declared = {n: _declared(first[n], unmasked[n], labels.get(n, {}), meta) for n in first}

    def tables() -> Iterator[pa.Table]:
        with refusing():
            for offset in count(0, size):
                frame = read(row_limit=size, row_offset=offset)[0] if offset else first
                if len(frame) or not offset:
                    yield pa.table({n: _cells(frame[n], declared[n], meta) for n in frame})
                if len(frame) < size or offset + size == meta.number_rows:
                    return

    return Source(tables, declared=declared)


def _declared(cells: pd.Series, unmasked: pd.Series, labels: dict[Any, str], meta: Any) -> Declared:
    is_text = meta.readstat_variable_types[cells.name] == "string"
    ranges = [(each["lo"], each["hi"]) for each in meta.missing_ranges.get(cells.name, ())]
    ranges = [ends for ends in ranges if isinstance(ends[0], str | int | float)]  # Not of dates.
    # A rule file lists codes, so a range becomes those that are known to be in use.
    known = (*sum(ranges, ()), *labels, *(unmasked.dropna().unique().tolist() if ranges else ()))
    missing = [c for c in known if c not in (-inf, inf) and any(a <= c <= b for a, b in ranges)]
    # Among numbers, a code that is a letter is one of Stata's or SAS's missing values.
    kept = sorted(c for c in labels if c not in missing and (is_text or as_number(c) == c))
    seen = set(cells.dropna().unique() if kept else ())
    unanswered = [code for code in kept if _means_no_answer(labels[code])]
    # A measurement may have a label or two, such as those at the ends of a scale.
    if not is_text and len(seen - {*kept}) >= max(1, len(seen & {*kept} - {*unanswered})):
        kept, missing = [], missing + unanswered
    codes = {as_text(code): labels[code].strip() or as_text(code) for code in kept}
    return Declared(
        missing_codes=tuple(dict.fromkeys(missing)),
        description=meta.column_names_to_labels.get(cells.name) or None,
        # A label that spells another code would be mistaken for it in a table of codes.
        codes={c: f"{to} (code {c})" if to != c and to in codes else to for c, to in codes.items()},
    )


def _cells(cells: pd.Series, declared: Declared, meta: Any) -> pa.Array:
    is_text = meta.readstat_variable_types[cells.name] == "string"
    if not declared.codes:
        cells = cells.mask(cells.isin(declared.missing_codes)) if declared.missing_codes else cells
        return pa.array(cells, pa.large_string() if is_text else None, from_pandas=True)
    places, seen = pd.factorize(cells.mask(cells == ""), sort=True)
    # A code that has no label is its own level.
    level_of = {as_text(code): as_text(code) for code in seen.tolist()} | dict(declared.codes)
    in_order = sorted(level_of, key=str if is_text else float)
    levels = pd.Index(map(level_of.get, in_order)).unique()
    positions = levels.get_indexer([level_of[as_text(code)] for code in seen.tolist()])
    indices = pa.array(positions, pa.int32()).take(pa.array(places, mask=places < 0))
    is_ordinal = meta.variable_measure.get(cells.name) == "ordinal"
    return pa.DictionaryArray.from_arrays(indices, levels.tolist(), ordered=is_ordinal)
