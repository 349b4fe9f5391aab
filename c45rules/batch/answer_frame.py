"""Answers as the table that users get from `decide_table` and `predict`."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from c45rules.batch.answers import Answers, place_probabilities
from c45rules.errors import Notice
from c45rules.rules import RuleSet, Target

_LABEL_DTYPES = {"text": object, "integer": "Int64", "boolean": "boolean"}
# One input's share of some rows' text: codes and words. It is `words[code - 1]`, or none for 0.
_Part = tuple[np.ndarray, list[str]]


def tabulate(rules: RuleSet, answers: Answers, index: pd.Index) -> pd.DataFrame:
    ids = np.array([step.id for step in rules.evaluator.steps], object)
    # One more place, with no probabilities, for all the rows whose answer is open.
    shown = place_probabilities(rules).T.copy()
    shown[:, -1] = np.nan
    place = np.where(answers.is_open, -1, answers.extremes(np.arange(len(ids)))[0])
    waiting, names = np.flatnonzero(answers.is_open), rules.evaluator.readers
    needs = [(answers.needs[name][waiting], [name]) for name in names if name in answers.needs]
    arrays = {
        "label": _labels(rules.target, answers.label),
        "best_guess": _labels(rules.target, answers.best_guess),
        "rule": ids[answers.rule],
        "needs": _joined(len(place), waiting, needs, ", "),
        "problems": _problems(rules, answers),
        **{f"p_{label}": shown[at][place] for at, label in enumerate(rules.target.classes)},
    }
    if (positive := rules.target.positive) is not None and any(rules.counts):
        low, high = answers.extremes(np.array([step.risk for step in answers.steps], float))
        arrays |= {"risk": arrays[f"p_{positive}"].copy(), "risk_low": low, "risk_high": high}
    if any(bands := [step.band for step in answers.steps]):
        # Each band is numbered by the first rule that has it.
        low, high = answers.extremes(np.array(list(map(bands.index, bands))))
        arrays["band"] = np.array([*bands, None], object)[np.where(low == high, low, -1)]
    # With the dtype stated, pandas does not look through the text to infer one.
    series = {name: pd.Series(each, dtype=each.dtype, copy=False) for name, each in arrays.items()}
    return pd.DataFrame(series, copy=False).set_axis(index)


def mention_if_stale(rules: RuleSet) -> None:
    if rules.stale:
        message = "The rules have changed since they were counted: recount to get probabilities."
        warnings.warn(message, Notice, stacklevel=4)


def _labels(target: Target, positions: np.ndarray) -> Any:
    labels = np.array([*target.classes, None], object)
    if target.type == "text":
        return labels[positions]
    return pd.array(labels, _LABEL_DTYPES[target.type]).take(positions)


def _problems(rules: RuleSet, answers: Answers) -> np.ndarray:
    faults = [answers.cells[name].faults for name in rules.evaluator.readers]
    has_fault = np.zeros(len(answers.rule), bool)
    for each in faults:
        has_fault[each.rows] = True
    rows, parts = np.flatnonzero(has_fault), []
    for each in (each for each in faults if each.readings):
        codes = np.zeros(len(rows), np.intp)
        codes[rows.searchsorted(each.rows)] = each.codes + 1
        parts.append((codes, [reading.problem for reading in each.readings]))
    return _joined(len(answers.rule), rows, parts, "; ")


def _joined(n_rows: int, rows: np.ndarray, parts: list[_Part], mark: str) -> np.ndarray:
    """Text for each of `rows`, with the words of every part, and "" for the other rows."""
    texts = np.full(n_rows, "", object)
    if parts:
        codes = pd.DataFrame({at: part[0] for at, part in enumerate(parts)})
        # Each distinct combination is joined once. They are numbered in the order of first rows.
        combination = codes.groupby(list(codes), sort=False).ngroup().to_numpy()
        joined = np.full(combination.max() + 1, "", object)
        for chosen, (_, words) in zip(codes.drop_duplicates().to_numpy(int).T, parts, strict=True):
            having = np.flatnonzero(chosen)
            joined[having] += np.array([mark + word for word in words], object)[chosen[having] - 1]
        texts[rows] = np.array([text.removeprefix(mark) for text in joined], object)[combination]
    return texts
