"""Answers as the table that users get from `decide_table` and `predict`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from c45rules.data.answers import Answers, place_probabilities
from c45rules.rules.model import Target
from c45rules.rules.ruleset import RuleSet

_LABEL_DTYPES = {"text": object, "integer": "Int64", "boolean": "boolean"}


def tabulate(rules: RuleSet, answers: Answers, index: pd.Index) -> pd.DataFrame:
    ids = np.array([step.id for step in rules.evaluator.steps], object)
    # One more place, with no probabilities, for all the undetermined rows.
    shown = place_probabilities(rules).T.copy()
    shown[:, -1] = np.nan
    place = np.where(answers.undetermined, -1, answers.rule)
    arrays = {
        "label": _labels(rules.target, answers.label),
        "best_guess": _labels(rules.target, answers.best_guess),
        "rule": ids[answers.rule],
        "needs": _needs(rules, answers),
        "problems": _problems(rules, answers),
        **{f"p_{label}": shown[at][place] for at, label in enumerate(rules.target.classes)},
    }
    # With the dtype stated, pandas does not look through the text to infer one.
    series = {name: pd.Series(each, dtype=each.dtype, copy=False) for name, each in arrays.items()}
    table = pd.DataFrame(series, copy=False)
    table.index = index
    return table


def _labels(target: Target, positions: np.ndarray) -> Any:
    labels = np.array([*target.classes, None], object)
    if target.type == "text":
        return labels[positions]
    return pd.array(labels, _LABEL_DTYPES[target.type]).take(positions)


def _needs(rules: RuleSet, answers: Answers) -> np.ndarray:
    rows = np.flatnonzero(answers.undetermined)
    waiting = answers.needs()
    names = [name for name in rules.evaluator.readers if name in waiting]
    parts = ((waiting[name][rows], ("", name)) for name in names)
    return _joined(len(answers.rule), rows, parts, ", ")


def _problems(rules: RuleSet, answers: Answers) -> np.ndarray:
    faults = [answers.cells[name].faults for name in rules.evaluator.readers]
    has_fault = np.zeros(len(answers.rule), bool)
    for each in faults:
        has_fault[each.rows] = True
    rows = np.flatnonzero(has_fault)
    parts = []
    for each in faults:
        if each.readings:
            codes = np.zeros(len(rows), np.intp)
            codes[rows.searchsorted(each.rows)] = each.codes + 1
            parts.append((codes, ["", *(reading.problem for reading in each.readings)]))
    return _joined(len(answers.rule), rows, parts, "; ")


def _joined(
    n_rows: int, rows: np.ndarray, parts: Iterable[tuple[np.ndarray, Sequence[str]]], mark: str
) -> np.ndarray:
    """Text for each of `rows`, joining `words[code]` of every part, and "" for other rows.

    Each distinct combination is joined once.
    """
    combination, texts = np.zeros(len(rows), np.intp), [""]
    for codes, words in parts:
        combination, pairs = pd.factorize(combination * len(words) + codes)
        texts = [
            mark.join(filter(None, (texts[pair // len(words)], words[pair % len(words)])))
            for pair in pairs.tolist()
        ]
    of_row = np.full(n_rows, -1)
    of_row[rows] = combination
    return np.array([*texts, ""], object)[of_row]
