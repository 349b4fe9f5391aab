"""The one way in: a file or a frame becomes a Table."""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from c45rules.data.cells.decimal_marks import PERCENTAGES, STAND_INS, with_censored
from c45rules.data.cells.plain_values import as_codes, widened
from c45rules.data.encoder import Encoded, SetAside, encode, for_each_column, typed_or_set_aside
from c45rules.data.formats.dispatch import name_of
from c45rules.data.formats.source import Source
from c45rules.data.frequencies import repeated
from c45rules.data.io.chunks import read_whole
from c45rules.data.io.dask_sample import stratified_sample, with_every_level
from c45rules.data.io.frames import as_frame, is_dask
from c45rules.data.ranks import CODE, MISSING
from c45rules.data.roles import read_groups, read_target, read_weights, target_of
from c45rules.data.schema import identifiers
from c45rules.data.schema.declarations import Declared, declarations, named_column, named_columns
from c45rules.data.schema.numbers import are_whole
from c45rules.data.schema.raw_column import RawColumn, TypedColumn
from c45rules.data.summary import Summary
from c45rules.data.table import Table
from c45rules.errors import C45RulesError, Notice
from c45rules.rules.text.phrases import counted_noun
from c45rules.rules.values import shown
from c45rules.settings.data import ReadSettings
from c45rules.settings.fields import checked

# Below this, starting threads costs more than they save.
_ROWS_FOR_THREADS = 20_000


@dataclass(frozen=True)
class _Rows:
    """The rows that are still in play, with notes on the others."""

    frame: pd.DataFrame
    source: Source
    declared: Mapping[str, Declared]
    notation: Mapping[Any, Any]
    notes: tuple[str, ...]

    def column(self, name: str) -> RawColumn:
        self.source.check_readable([name])
        cells, notation, source = widened(self.frame[name]), self.notation, self.source
        if (said := self.declared[name]).codes and said.type in ("number", "boolean"):
            cells = as_codes(cells, said.codes)
        if name in notation.get(STAND_INS, ()):
            cells, notation = with_censored(cells, notation[STAND_INS][name]), {}
        return RawColumn(name, cells, self.declared[name], source.untyped, notation, source.place)

    def without(self, rows: np.ndarray, why: str) -> _Rows:
        if rows.all():
            raise C45RulesError(f"Every row has {why}, so there is nothing to learn from.")
        note = f"Left out {counted_noun(int(rows.sum()), 'row')} with {why}."
        warnings.warn(note, Notice, stacklevel=2)
        return replace(self, frame=self.frame[~rows], notes=(*self.notes, note))


def load_table(data: Any, target: Any, settings: ReadSettings | None = None) -> Table:
    """Read and encode a file or a frame. C4.5 and ARFF files know their own target."""
    settings = settings or ReadSettings()
    if not is_dask(data):
        return _load(data, target, settings)
    target = named_column(target, [str(name) for name in data.columns], "target")
    seed = getattr(settings, "random_state", 0)
    sample, n_all = stratified_sample(data, target, settings.sample_rows, seed)
    if len(sample) == n_all:
        return _load(sample, target, settings)
    note = f"Learning from a stratified sample of {len(sample):,} of the {n_all:,} rows."
    warnings.warn(f"{note} Set its size with sample_rows.", Notice, stacklevel=2)
    declared = set(map(str, settings.levels or ()))
    return with_every_level(_load(sample, target, settings, note), data, declared)


def _load(data: Any, target: Any, settings: ReadSettings, *notes: str) -> Table:
    with read_whole(data, settings, [str(target)]) as (frame, source):
        if not len(frame):
            raise C45RulesError(f"{name_of(data)} has no rows, so there is nothing to learn from.")
        if target is None and (target := source.target) is None:
            raise C45RulesError("Name the column to predict, with --target (in Python, target=).")
        rows = _rows(frame, replace(source, notes=(*notes, *source.notes)), settings)
        return _table(rows, named_column(target, frame.columns, "target"), settings)


def table_from_xy(
    X: Any, y: Any, sample_weight: Any = None, settings: ReadSettings | None = None
) -> Table:
    """Encode an estimator's arguments. Labels are taken exactly, and sorted."""
    settings, frame = settings or ReadSettings(), as_frame(X)
    if len(y) != len(frame):
        raise C45RulesError(f"X has {len(frame):,} rows, but y has {len(y):,}.")
    target = _unused_name(getattr(y, "name", None), "class", frame)
    labels = pd.Categorical(np.asarray(y))
    if labels.isna().any() or not all(str(label).strip() for label in labels.categories):
        raise C45RulesError("y has missing or blank labels. Remove those rows, or name the class.")
    extra = {target: labels}
    keep = named_columns(settings.keep, frame.columns, "keep")
    settings = replace(settings, keep=[*keep, *filter(re.compile(r"x\d+").fullmatch, frame)])
    if sample_weight is not None:
        if settings.weight is not None:
            raise C45RulesError("Give either sample_weight or the setting weight, not both.")
        settings = replace(settings, weight=_unused_name(None, "sample_weight", frame))
        extra[str(settings.weight)] = np.asarray(sample_weight, np.float64)
    joined = pd.concat([frame, pd.DataFrame(extra, index=frame.index)], axis=1)
    joined.attrs = frame.attrs
    return load_table(joined, target, settings)


def read_table(data: Any, **settings: Any) -> pd.DataFrame:
    """The typed DataFrame that `learn` would use, given the same settings for reading.

    Identifiers and free text are kept, as they were typed. A censored cell such as `<0.01` holds
    a number just beyond its bound, and is still known for censored by `learn` and `decide_table`.
    """
    chosen = checked(ReadSettings, settings)
    with read_whole(data, chosen) as (frame, source):
        rows = _rows(frame, source, chosen)
        left_out = named_columns(chosen.ignore, frame.columns, "ignore").union(source.ignored)
        left_out |= named_columns(chosen.frequency, frame.columns, "frequency")
        keep = _kept(chosen, frame)
        raws = [rows.column(name) for name in frame if name not in left_out - keep]
        all_typed = for_each_column(
            lambda raw: typed_or_set_aside(raw, raw.name in keep), raws, _n_jobs(rows, chosen)
        )
        columns, stand_ins, percentages = {}, {}, []
        for raw, typed in zip(raws, all_typed, strict=True):
            columns[raw.name] = _for_user(raw, typed)
            if isinstance(typed, TypedColumn) and typed.stand_ins:
                stand_ins[raw.name] = dict(typed.stand_ins)
            if isinstance(typed, TypedColumn) and typed.input.unit == "%":
                percentages.append(raw.name)
    typed_frame = pd.DataFrame(columns, copy=False)
    notation = {STAND_INS: stand_ins, PERCENTAGES: percentages}
    typed_frame.attrs = {key: found for key, found in notation.items() if found}
    return typed_frame


def _rows(frame: pd.DataFrame, source: Source, settings: ReadSettings) -> _Rows:
    own = dict(source.declared)
    own |= {name: Declared(unit="%") for name in frame.attrs.get(PERCENTAGES, ()) if name in frame}
    declared = declarations(own, settings, frame.columns)
    bare = repeated(frame, settings.frequency, source.place).copy(deep=False)
    if len(frame) and not len(bare):
        raise C45RulesError("Every row has a frequency of zero, so there is nothing to learn from.")
    bare.attrs = {}  # pandas would copy them for every column taken.
    return _Rows(bare, source, declared, frame.attrs, source.notes)


def _table(rows: _Rows, target: str, settings: ReadSettings) -> Table:
    roles = _roles(rows, target, settings)
    rows, classes, weights = _rows_to_learn_from(rows, target, roles, settings)
    names = [name for name in rows.frame.columns.tolist() if name != target and name not in roles]
    codes, results = _encoded(rows, names, settings)
    group_by = _find_patients(rows, results, codes, roles, classes.positions, settings)
    inputs = {name: each for name, each in results.items() if isinstance(each, Encoded)}
    aside = {name: each for name, each in results.items() if isinstance(each, SetAside)}
    leaks = [
        identifiers.leak_notice(name, codes[at] == MISSING, classes.positions)
        for at, name in enumerate(names)
        if name in inputs and inputs[name].summary.n_missing
    ]
    _tell([classes.notice, *(each.notice for each in results.values()), *leaks], aside)
    cells = {name: each.cells for name, each in inputs.items()}
    cells[target] = classes.as_pandas(classes.positions)
    cells |= {name: rows.frame[name].array for name in (*roles, *aside)}
    counts = np.bincount(classes.positions, minlength=len(classes.levels)).tolist()
    more = [pair for each in inputs.values() for pair in each.more]
    codes = codes[[name in inputs for name in names]] if aside else codes
    return Table(
        target=target_of(classes),
        columns=(*(each.column for each in inputs.values()), *(column for column, _ in more)),
        codes=np.vstack([codes, *(own for _, own in more)]) if more else codes,
        y=classes.positions,
        weights=weights,
        groups=None if group_by is None else read_groups(rows.column(group_by)),
        frame=pd.DataFrame(cells, copy=False),
        summary=Summary(
            target,
            dict(zip(classes.levels, counts, strict=True)),
            tuple(each.summary for each in inputs.values()),
            roles | {name: each.reason for name, each in aside.items()},
            group_by,
            (*rows.notes, *(f"In the target, {remark}." for remark in classes.remarks)),
        ),
    )


def _find_patients(
    rows: _Rows,
    results: dict[str, Encoded | SetAside],
    codes: np.ndarray,
    roles: Mapping[str, str],
    y: np.ndarray,
    settings: ReadSettings,
) -> str | None:
    """The column that groups the rows. If its values gave it away, it is set aside in `results`."""
    if settings.group_by is not None:
        return str(settings.group_by)
    named, numbers, keep = [], [], _kept(settings, rows.frame)
    encoded = zip(results, results.values(), codes, strict=True)
    for name, each, own in chain(encoded, _ignored(rows, roles)):
        if isinstance(each, SetAside):
            named += [name] * (each.reason == identifiers.IDENTIFIER)
        elif name in roles or (name not in keep and len(results) > 1):
            numbers += [name] * identifiers.numbers_patients(each.column, own, y)
    # Where the patients are known, a number that repeats with them is only a measurement.
    found = identifiers.patient_column(map(rows.column, named))
    found = found or identifiers.patient_column(map(rows.column, numbers))
    if found and isinstance(results.get(found.name), Encoded):
        results[found.name] = SetAside(identifiers.IDENTIFIER)
    return found.name if found else None


def _ignored(
    rows: _Rows, roles: Mapping[str, str]
) -> Iterator[tuple[str, Encoded | SetAside, np.ndarray]]:
    """An ignored column may still name the patients. Its faults stop nothing."""
    for name in (name for name, role in roles.items() if role == "ignored"):
        with suppress(C45RulesError):
            codes = np.empty(len(rows.frame), CODE)
            yield name, encode(rows.column(name), False, False, codes), codes


def _roles(rows: _Rows, target: str, settings: ReadSettings) -> dict[str, str]:
    """The columns that the user or the file rules out as inputs, each with its reason."""
    columns = rows.frame.columns
    ignored = named_columns(settings.ignore, columns, "ignore")
    ignored |= set(rows.source.ignored) - _kept(settings, rows.frame) - {target}
    roles = {name: "ignored" for name in columns.tolist() if name in ignored}
    weight = rows.source.weight if settings.weight is None else settings.weight
    if settings.group_by is not None:
        roles[named_column(settings.group_by, columns, "group_by")] = "groups"
    if settings.frequency is not None:
        roles[str(settings.frequency)] = "frequencies"
    if weight is not None:
        roles[named_column(weight, columns, "weight")] = "weights"
    if target in roles:
        raise C45RulesError(
            f"{target!r} is the target, so ignore, weight, frequency and group_by cannot name it."
        )
    return roles


def _rows_to_learn_from(
    rows: _Rows, target: str, roles: Mapping[str, str], settings: ReadSettings
) -> tuple[_Rows, TypedColumn, np.ndarray]:
    """The rows with a class and a weight above 0. The others have no say in types or levels."""
    classes = read_target(rows.column(target))
    if (unlabelled := classes.positions == MISSING).any():
        rows = rows.without(unlabelled, f"no value for {target!r}")
        classes = replace(classes, positions=classes.positions[~unlabelled])
    weight = next((name for name, role in roles.items() if role == "weights"), None)
    if weight is None:
        return rows, classes, np.ones(len(rows.frame))
    weights = read_weights(rows.column(weight), as_c50=settings.weight is None)
    if not weights.all():
        rows = rows.without(weights == 0, "a weight of zero")
        classes = read_target(rows.column(target))
    weights = weights[weights > 0]
    # A weight counts as so many rows, so shares that add up to 1 would never reach `min_cases`.
    if (mean := weights.mean()) < 1 - 1e-9:
        note = f"The weights had a mean of {mean:.3g}, and were scaled up to a mean of 1."
        rows, weights = replace(rows, notes=(*rows.notes, note)), weights / mean
    return rows, classes, weights


def _encoded(
    rows: _Rows, names: list[str], settings: ReadSettings
) -> tuple[np.ndarray, dict[str, Encoded | SetAside]]:
    codes, keep = np.empty((len(names), len(rows.frame)), CODE), _kept(settings, rows.frame)
    out = dict(zip(names, codes, strict=True))
    results = for_each_column(
        lambda raw: encode(raw, raw.name in keep, len(names) == 1, out[raw.name]),
        [rows.column(name) for name in names],
        _n_jobs(rows, settings),
    )
    return codes, dict(zip(names, results, strict=True))


def _n_jobs(rows: _Rows, settings: ReadSettings) -> int | None:
    return getattr(settings, "n_jobs", None) if len(rows.frame) >= _ROWS_FOR_THREADS else 1


def _kept(settings: ReadSettings, frame: pd.DataFrame) -> set[str]:
    """Whoever gives a column a type means it to be used."""
    typed = [*(settings.types or ()), *(settings.levels or ()), *(settings.order or ())]
    return named_columns(settings.keep, frame.columns, "keep").union(map(str, typed))


def _tell(notices: list[str | None], aside: Mapping[str, SetAside]) -> None:
    if names := list(aside):
        listed = ", ".join(f"{shown(name)} ({aside[name].reason})" for name in names[:20])
        notices.append(
            f"Set aside, so that no rule can use {'them' if names[1:] else 'it'}: {listed}. "
            f"To bring one back, use --keep {names[0]!r} (in Python, keep=[{names[0]!r}])."
        )
    for notice in filter(None, notices):
        warnings.warn(notice, Notice, stacklevel=2)


def _for_user(raw: RawColumn, typed: TypedColumn | SetAside) -> Any:
    _tell([typed.notice], {})
    if isinstance(typed, SetAside):
        if typed.reason != identifiers.COUNTER:
            return (raw.cells.astype("string") if raw.untyped else raw.cells).array
        typed = typed_or_set_aside(raw, keep=True)
        assert isinstance(typed, TypedColumn)
    cells = typed.as_pandas(typed.usable)
    is_whole = typed.input.type == "number" and are_whole(cells)
    return cells.astype(np.int64) if is_whole else cells


def _unused_name(wanted: Any, default: str, frame: pd.DataFrame) -> str:
    name = wanted if isinstance(wanted, str) and wanted else default
    while name in frame.columns:
        name += "_"
    return name
