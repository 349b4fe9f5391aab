"""Rules from a model that has already been fitted: from its trees, or by imitating its answers."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd
lazy from sklearn.metrics import roc_auc_score

from c45rules.batch.counts import counted
from c45rules.batch.decisions import answer, probabilities
from c45rules.data import Table, as_frame, named_columns, read_classes, read_inputs, table_from_xy
from c45rules.data.ranks import CODE
from c45rules.data.roles import repeated
from c45rules.errors import C45RulesError
from c45rules.induction.draft import Source
from c45rules.induction.leaf_rules import transcribe
from c45rules.induction.learner import IN_TARGET, induce, with_positive
from c45rules.outputs import StrPath
from c45rules.rules import RuleSet, check_output
from c45rules.settings import LearnSettings, ReadSettings, checked, cost_matrix, find_class
from c45rules.trees.from_sklearn import as_model, bypassed, frame_for
from c45rules.trees.nodes import BY_LEVELS, LEAF, Nodes
from c45rules.trees.tree import Ensemble, Model, Tree

# The settings that say how to read a numeric column, and the field of an Input that each fills.
_DECLARATIONS = {
    "types": "type",
    "units": "unit",
    "valid": "valid",
    "missing_codes": "missing_codes",
    "date_format": "date_format",
}


def extract(
    model: Any,
    X: Any,
    y: Any,
    *,
    generalise: bool = True,
    imitate: bool = False,
    sample_weight: Any = None,
    trace: StrPath | None = None,
    force: bool = False,
    **settings: Any,
) -> RuleSet:
    """An ordered rule set from a fitted tree or ensemble, ours or scikit-learn's.

    The model's paths are generalised, chosen and counted on `X` and `y`, with the settings of
    `learn`. With `generalise=False`, a single tree gives a rule for each leaf, and these predict
    exactly as the tree does on every complete row. With `imitate=True`, the rules follow the
    probabilities of any classifier with `predict_proba`.
    """
    chosen = checked(LearnSettings, settings)
    if trace is not None:
        check_output(trace, "a trace", [X, chosen.start_from], force)
    if np.ndim(y) != 1:
        raise C45RulesError("y must be one class for each row: a Series, a list or a flat array.")
    frame = frame_for(model, X)
    if imitate:
        if not generalise or chosen.method == "c45":
            raise C45RulesError("imitate=True cannot go with generalise=False or method='c45'.")
        return _imitation(model, X, frame, y, sample_weight, chosen, trace)
    numbers = [str(name) for name, kind in (chosen.types or {}).items() if kind == "number"]
    numbers += map(str, [*(chosen.units or ()), *(chosen.valid or ())])
    source = as_model(model, frame, numbers)
    table = _table_for(source, frame, y, sample_weight, chosen)
    if not generalise:
        allowed = {*IN_TARGET, *(each.name for each in fields(ReadSettings))}
        if unused := sorted(settings.keys() - allowed) + ["trace"] * bool(trace):
            raise C45RulesError(
                f"generalise=False copies the tree as it is, so {unused[0]} would have no effect."
            )
        table = with_positive(table, chosen)
        tree = _single(as_model(model, frame, numbers, exact=True), "generalise=False")
        return counted(transcribe(tree, table), table.frame)
    if chosen.method == "c45":
        _single(source, "method='c45'")
    if "miss_cost" not in settings:
        chosen = replace(chosen, miss_cost=_miss_cost(model, source, table))
    rules = induce(table, chosen, trace=trace, source=Source(_over_codes_of(table, source)))
    classes, risks = source.class_indices(table.frame), source.probabilities(table.frame)
    return with_comparison(rules, table, type(model).__name__, classes, risks)


def _imitation(
    model: Any,
    X: Any,
    frame: pd.DataFrame,
    y: Any,
    sample_weight: Any,
    settings: LearnSettings,
    trace: StrPath | None,
) -> RuleSet:
    name = type(model).__name__
    if not hasattr(model, "predict_proba"):
        raise C45RulesError(f"imitate=True needs predict_proba, which this {name} does not have.")
    if not hasattr(model, "classes_"):
        raise C45RulesError(f"This {name} is not fitted yet. Call its fit method first.")
    table = table_from_xy(frame, y, sample_weight, settings)
    weights = frame[settings.weight] if settings.weight is not None else sample_weight
    rows = np.arange(len(frame)) if weights is None else np.flatnonzero(np.asarray(weights, float))
    if settings.frequency is not None:
        counts = frame[[str(settings.frequency)]].reset_index(drop=True)
        rows = repeated(counts.take(rows), settings.frequency).index.to_numpy()
    guide = ImitatedModel(model, X, frame.columns, rows, table)
    rules = induce(table, settings, trace=trace, source=Source(model=guide))
    risks = guide(np.arange(table.n_rows), {})
    classes = (risks @ cost_matrix(table.target, settings.miss_cost)).argmin(axis=1)
    return with_comparison(rules, table, name, classes, risks)


def _table_for(
    source: Model, frame: pd.DataFrame, y: Any, sample_weight: Any, settings: ReadSettings
) -> Table:
    """The rows, with the model's classes and the inputs that it tests, read as it reads them."""
    tested = [source.columns[at] for at in source.encoding.cuts]
    available = set(frame.columns) - named_columns(settings.ignore, frame.columns, "ignore")
    if absent := [each.name for each in tested if each.name not in available]:
        raise C45RulesError(f"The model tests {absent[0]!r}, which X lacks or ignore leaves out.")
    numeric = [each.input for each in tested if each.is_numeric]
    declared: dict[str, Any] = {
        setting: {each.name: value for each in numeric if (value := getattr(each, field))}
        | dict(getattr(settings, setting) or {})
        for setting, field in _DECLARATIONS.items()
    }
    others = list(frame.columns.difference([each.name for each in numeric]))
    table = table_from_xy(frame, y, sample_weight, replace(settings, ignore=others, **declared))

    # Categories keep the model's levels, so that its branches still mean the same.
    categorical = [each for each in tested if not each.is_numeric]
    cells = read_inputs(table.frame, [each.input for each in categorical])
    target = replace(source.target, name=table.target.name)
    return replace(
        table,
        target=target,
        columns=(*table.columns, *categorical),
        codes=np.vstack([table.codes, *(each.codes for each in cells.values())], dtype=CODE),
        y=read_classes(table.frame, target).astype(CODE),
    )


def _over_codes_of(table: Table, source: Tree | Ensemble) -> list[Nodes]:
    """The model's trees, with the table's columns and cuts in place of their own."""
    # Each column's cuts have a stretch of the two arrays that follow.
    start = np.cumsum([0, *(len(each.values) for each in source.columns)])
    new_column, new_cut, only_branch = np.full((3, start[-1] + 1), -1, CODE)
    places = defaultdict(list)
    for place, column in enumerate(table.columns):
        places[column.name].append(place)
    for at, cuts in source.encoding.cuts.items():
        own, found = start[at] + cuts, places[source.columns[at].name]
        new_column[start[at] : start[at + 1]] = found[0] if found else LEAF
        if source.columns[at].is_numeric:
            for slot, threshold in zip(own, source.encoding.thresholds[at].tolist(), strict=True):
                spanning = (each for each in found if table.columns[each].spans(threshold))
                new_column[slot] = place = next(spanning, new_column[slot])
                values = table.columns[place].values if found else np.empty(0)
                n_low = values.searchsorted(threshold, side="right")
                new_cut[slot] = n_low - 1
                only_branch[slot] = 0 if n_low == len(values) else 1 if n_low == 0 else -1
        elif source.columns[at].is_ordered:
            new_cut[own] = cuts

    def moved(nodes: Nodes) -> Nodes:
        has_cut = (nodes.column != LEAF) & (nodes.cut != BY_LEVELS)
        slot = np.where(has_cut, start[nodes.column] + nodes.cut, -1)
        column = new_column[np.where(has_cut, slot, start[nodes.column])]
        nodes = nodes._replace(column=column, cut=new_cut[slot])
        return bypassed(nodes, only_branch[slot])

    trees = source.trees if isinstance(source, Ensemble) else [source]
    return [moved(tree.nodes) for tree in trees]


def _miss_cost(model: Any, source: Model, table: Table) -> dict[Any, Any] | None:
    """The costs that the model was fitted with. scikit-learn's `class_weight` means the same."""
    classes, class_weight = source.target.classes, getattr(model, "class_weight", None)
    if isinstance(class_weight, str):
        counts = np.bincount(table.y, table.weights, table.n_classes)
        ratios = np.divide(counts.max(), counts, out=np.ones(len(counts)), where=counts > 0)
        return dict(zip(classes, ratios.tolist(), strict=True))
    if class_weight:
        return {label: weight for label, weight in class_weight.items() if weight > 0}
    unusual = (source.costs != 1) & (source.costs != 0)
    costs: dict[Any, Any] = {}
    for actual, predicted in np.argwhere(unusual):
        costs.setdefault(classes[actual], {})[classes[predicted]] = source.costs[actual, predicted]
    return costs or None


def _single(source: Tree | Ensemble, setting: str) -> Tree:
    if isinstance(source, Ensemble):
        raise C45RulesError(f"{setting} needs a single tree, and this model is an ensemble.")
    return source


class ImitatedModel:
    """A classifier, asked about rows that are put together from the cells of `X`.

    `names` are those of the columns of `X`, and `rows` are the rows of `X` that the table has.
    """

    def __init__(self, model: Any, X: Any, names: pd.Index, rows: np.ndarray, table: Table) -> None:
        self._model, self._names, self._rows, self._n_classes = model, names, rows, table.n_classes
        self._is_frame = hasattr(X, "columns")
        self._cells = X if isinstance(X, pd.DataFrame) else as_frame(X)
        self._classes = [
            find_class(table.target, each, "The model, whose classes y must all have,")
            for each in model.classes_
        ]

    def __call__(self, parents: np.ndarray, donors: Mapping[str, np.ndarray]) -> np.ndarray:
        """Probabilities by [row, class]. See `Source`."""
        frame = self._cells.take(self._rows[parents]).reset_index(drop=True)
        for name, rows in donors.items():
            at = self._names.get_loc(name)
            frame.isetitem(at, self._cells.iloc[self._rows[rows], at].reset_index(drop=True))
        by_class = np.zeros((len(frame), self._n_classes))
        # X may have more columns than the model, such as weights or groups.
        known = getattr(self._model, "feature_names_in_", frame.columns)
        given = frame[list(known)] if self._is_frame else frame.to_numpy()
        by_class[:, self._classes] = self._model.predict_proba(given)
        return by_class


def with_comparison(
    rules: RuleSet, table: Table, name: str, classes: np.ndarray, risks: np.ndarray
) -> RuleSet:
    """The rules, saying under `about` how they compare with a model's `classes` and `risks`."""
    answers = answer(rules, table.frame)
    agreement = np.mean(answers.best_guess == classes)
    words = (
        f"{name}. On the {table.n_rows:,} rows given, the rules agree with it on {agreement:.1%}."
    )
    if len(present := np.unique(table.y)) > 1:
        theirs, ours = (
            np.mean([roc_auc_score(table.y == at, each[:, at]) for at in present])
            for each in (risks, probabilities(rules, answers))
        )
        words += f" Its AUROC there is {theirs:.3f}, and theirs is {ours:.3f}."
    return replace(rules, about={"extracted_from": words})
