"""The one way in: a file or a frame becomes a Table."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from c45rules.data.cells.decimal_marks import PERCENTAGES, STAND_INS, with_censored
from c45rules.data.cells.plain_values import as_codes, widened
from c45rules.data.encoder import Encoded, SetAside, encode, for_each_column, typed_or_set_aside
from c45rules.data.formats.dispatch import name_of
from c45rules.data.formats.source import Source
from c45rules.data.io.chunks import read_whole
from c45rules.data.io.dask_sample import stratified_sample, with_every_level
from c45rules.data.io.frames import as_frame, is_dask
from c45rules.data.ranks import CODE, MISSING
from c45rules.data.roles import read_groups, read_target, read_weights, repeated, target_of
from c45rules.data.schema import identifiers
from c45rules.data.schema.declarations import Declared, declarations, named_column, named_columns
from c45rules.data.schema.numbers import are_whole
from c45rules.data.schema.raw_column import RawColumn, TypedColumn
from c45rules.data.summary import Summary
from c45rules.data.table import Table
from c45rules.errors import C45RulesError, Notice
from c45rules.rules.text.phrases import counted_noun
from c45rules.rules.values import shown
from c45rules.settings import ReadSettings, checked

# Below this, starting threads costs more than they save.
_ROWS_FOR_THREADS = 20_000
_NOTHING_LEFT = "so there is nothing to learn from."


class _Rows:
    """The rows that are still in play, with notes on the others, and how to read their columns."""

    def __init__(self, frame: pd.DataFrame, source: Source, settings: ReadSettings) -> None:
        self.source, self.settings, self.notation = source, settings, frame.attrs
        self.notes = list(source.notes)
        percentages = [name for name in frame.attrs.get(PERCENTAGES, ()) if name in frame]
        own = dict(source.declared) | dict.fromkeys(percentages, Declared(unit="%"))
        self.declared = declarations(own, settings, frame.columns)
        # Whoever gives a column a type means it to be used.
        typed = [*(settings.types or ()), *(settings.levels or ()), *(settings.order or ())]
        self.keep = named_columns(settings.keep, frame.columns, "keep").union(map(str, typed))
        self.ignore = named_columns(settings.ignore, frame.columns, "ignore")
        self.frame = repeated(frame, settings.frequency, source.place).copy(deep=False)
        self.frame.attrs = {}  # pandas would copy them for every column taken.
        if len(frame) and not len(self.frame):
            raise C45RulesError(f"Every row has a frequency of zero, {_NOTHING_LEFT}")

    def column(self, name: str) -> RawColumn:
        self.source.check_readable([name])
        cells, notation, source = widened(self.frame[name]), self.notation, self.source
        if (said := self.declared[name]).codes and said.type in ("number", "boolean"):
            cells = as_codes(cells, said.codes)
        if name in notation.get(STAND_INS, ()):
            cells, notation = with_censored(cells, notation[STAND_INS][name]), {}
        return RawColumn(name, cells, said, source.untyped, notation, source.place)

    def each[Result](
        self, names: list[str], work: Callable[[RawColumn], Result]
    ) -> dict[str, Result]:
        is_long = len(self.frame) >= _ROWS_FOR_THREADS
        n_jobs = getattr(self.settings, "n_jobs", None) if is_long else 1
        results = for_each_column(work, list(map(self.column, names)), n_jobs)
        return dict(zip(names, results, strict=True))

    def leave_out(self, rows: np.ndarray, why: str) -> None:
        if rows.all():
            raise C45RulesError(f"Every row has {why}, {_NOTHING_LEFT}")
        self.frame = self.frame[~rows]
        self.notes.append(f"Left out {counted_noun(int(rows.sum()), 'row')} with {why}.")
        warnings.warn(self.notes[-1], Notice, stacklevel=2)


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
            raise C45RulesError(f"{name_of(data)} has no rows, {_NOTHING_LEFT}")
        if target is None and (target := source.target) is None:
            raise C45RulesError("Name the column to predict, with --target (in Python, target=).")
        rows = _Rows(frame, replace(source, notes=(*notes, *source.notes)), settings)
        return _table(rows, named_column(target, frame.columns, "target"))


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
        rows = _Rows(frame, source, chosen)
        frequency = named_columns(chosen.frequency, frame.columns, "frequency")
        left_out = rows.ignore.union(source.ignored, frequency) - rows.keep
        names = [name for name in frame if name not in left_out]
        results = rows.each(names, lambda raw: typed_or_set_aside(raw, raw.name in rows.keep))
        columns = {name: _for_user(rows, name, each) for name, each in results.items()}
    _tell([each.notice for each in results.values()])
    typed = {name: each for name, each in results.items() if isinstance(each, TypedColumn)}
    stand_ins = {name: dict(each.stand_ins) for name, each in typed.items() if each.stand_ins}
    percentages = [name for name, each in typed.items() if each.input.unit == "%"]
    typed_frame = pd.DataFrame(columns, copy=False)
    notation = {STAND_INS: stand_ins, PERCENTAGES: percentages}
    typed_frame.attrs = {key: found for key, found in notation.items() if found}
    return typed_frame


def _table(rows: _Rows, target: str) -> Table:
    roles = _roles(rows, target)
    classes, weights = _classes_and_weights(rows, target, roles)
    names = [name for name in rows.frame.columns.tolist() if name != target and name not in roles]
    codes = np.empty((len(names), len(rows.frame)), CODE)
    out = dict(zip(names, codes, strict=True))
    results = rows.each(
        names, lambda raw: encode(raw, raw.name in rows.keep, len(names) == 1, out[raw.name])
    )
    group_by = _find_patients(rows, results, roles, classes.positions)
    inputs = {name: each for name, each in results.items() if isinstance(each, Encoded)}
    aside = {name: each.reason for name, each in results.items() if isinstance(each, SetAside)}
    leaks = [
        identifiers.leak_notice(name, each.codes == MISSING, classes.positions)
        for name, each in inputs.items()
        if each.summary.n_missing
    ]
    _tell([classes.notice, *(each.notice for each in results.values()), *leaks], aside)
    cells = {name: each.cells for name, each in inputs.items()}
    cells[target] = classes.as_pandas(classes.positions)
    cells |= {name: rows.frame[name].array for name in (*roles, *aside)}
    if (score := getattr(rows.settings, "score_column", None)) is not None:
        cells[score] = _for_user(rows, score, typed_or_set_aside(rows.column(score), keep=True))
    has_model = hasattr(getattr(rows.settings, "comparator", None), "predict_proba")
    rows.frame.attrs = rows.notation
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
            roles | aside,
            group_by,
            (*rows.notes, *(f"In the target, {remark}." for remark in classes.remarks)),
        ),
        as_given=rows.frame if has_model else None,
    )


def _find_patients(
    rows: _Rows, results: dict[str, Encoded | SetAside], roles: Mapping[str, str], y: np.ndarray
) -> str | None:
    """The column that groups the rows. If its values gave it away, it is set aside in `results`."""
    if rows.settings.group_by is not None:
        return str(rows.settings.group_by)
    named, numbers = [], []
    for name, each in chain(results.items(), _ignored(rows, roles)):
        if isinstance(each, SetAside):
            named += [name] * (each.reason == identifiers.IDENTIFIER)
        elif name in roles or (name not in rows.keep and len(results) > 1):
            numbers += [name] * identifiers.numbers_patients(each.column, each.codes, y)
    # Where the patients are known, a number that repeats with them is only a measurement.
    found = identifiers.patient_column(map(rows.column, named))
    found = found or identifiers.patient_column(map(rows.column, numbers))
    if found and isinstance(results.get(found.name), Encoded):
        results[found.name] = SetAside(identifiers.IDENTIFIER)
    return found.name if found else None


def _ignored(rows: _Rows, roles: Mapping[str, str]) -> Iterator[tuple[str, Encoded | SetAside]]:
    """An ignored column may still name the patients. Its faults stop nothing."""
    for name in (name for name, role in roles.items() if role == "ignored"):
        with suppress(C45RulesError):
            yield name, encode(rows.column(name), False, False, np.empty(len(rows.frame), CODE))


def _roles(rows: _Rows, target: str) -> dict[str, str]:
    """The columns that the user or the file rules out as inputs, each with its reason."""
    columns, settings = rows.frame.columns, rows.settings
    ignored = rows.ignore | (set(rows.source.ignored) - rows.keep - {target})
    roles = {name: "ignored" for name in columns.tolist() if name in ignored}
    weight = rows.source.weight if settings.weight is None else settings.weight
    if settings.group_by is not None:
        roles[named_column(settings.group_by, columns, "group_by")] = "groups"
    if settings.frequency is not None:
        roles[str(settings.frequency)] = "frequencies"
    if weight is not None:
        roles[named_column(weight, columns, "weight")] = "weights"
    if (score := getattr(settings, "score_column", None)) is not None:
        if named_column(score, columns, "comparator") == target:
            raise C45RulesError(f"{target!r} is the target, so it cannot be the comparator.")
        roles[score] = "comparator"
    if target in roles:
        raise C45RulesError(
            f"{target!r} is the target, so ignore, weight, frequency and group_by cannot name it."
        )
    return roles


def _classes_and_weights(
    rows: _Rows, target: str, roles: Mapping[str, str]
) -> tuple[TypedColumn, np.ndarray]:
    """Rows with no class or a weight of 0 are left out, and have no say in types or levels."""
    classes = read_target(rows.column(target))
    if (unlabelled := classes.positions == MISSING).any():
        rows.leave_out(unlabelled, f"no value for {target!r}")
        classes = replace(classes, positions=classes.positions[~unlabelled])
    weight = next((name for name, role in roles.items() if role == "weights"), None)
    if weight is None:
        return classes, np.ones(len(rows.frame))
    weights = read_weights(rows.column(weight), as_c50=rows.settings.weight is None)
    if not weights.all():
        rows.leave_out(weights == 0, "a weight of zero")
        classes, weights = read_target(rows.column(target)), weights[weights > 0]
    # A weight counts as so many rows, so shares that add up to 1 would never reach `min_cases`.
    if (mean := weights.mean()) < 1 - 1e-9:
        weights = weights / mean
        rows.notes += [f"The weights had a mean of {mean:.3g}, and were scaled up to a mean of 1."]
    return classes, weights


def _tell(notices: list[str | None], aside: Mapping[str, str] = frozendict()) -> None:
    if names := list(aside):
        listed = ", ".join(f"{shown(name)} ({aside[name]})" for name in names[:20])
        notices.append(
            f"Set aside, so that no rule can use {'them' if names[1:] else 'it'}: {listed}. "
            f"To bring one back, use --keep {names[0]!r} (in Python, keep=[{names[0]!r}])."
        )
    for notice in filter(None, notices):
        warnings.warn(notice, Notice, stacklevel=2)


def _for_user(rows: _Rows, name: str, typed: TypedColumn | SetAside) -> Any:
    if isinstance(typed, SetAside):
        raw = rows.column(name)
        if typed.reason != identifiers.COUNTER:
            return (raw.cells.astype("string") if raw.untyped else raw.cells).array
        return _for_user(rows, name, typed_or_set_aside(raw, keep=True))
    cells = typed.as_pandas(typed.usable)
    is_whole = typed.input.type == "number" and are_whole(cells)
    return cells.astype(np.int64) if is_whole else cells


def _unused_name(wanted: Any, default: str, frame: pd.DataFrame) -> str:
    name = wanted if isinstance(wanted, str) and wanted else default
    while name in frame.columns:
        name += "_"
    return name
