"""A stratified sample of a Dask frame."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from c45rules.data.frames import as_frame
from c45rules.data.limits import MAX_CLASSES, check_limit


def stratified_sample(data: Any, target: str, size: int) -> tuple[pd.DataFrame, int]:
    """About `size` rows in their order, with the classes in proportion, and the number of all rows.

    The sample does not depend on how the rows are partitioned.
    """
    from dask import compute, delayed

    parts = data.to_delayed()
    counts = compute(*[delayed(_count)(part, target) for part in parts])
    totals: Counter[str] = sum(counts, Counter())
    advice = "c45rules is a classifier: is this the right target?"
    check_limit(len(totals), MAX_CLASSES, f"The target {target!r}", "classes", advice)
    generator = np.random.default_rng(0)
    picks: list[dict[str, np.ndarray]] = [{} for _ in parts]
    for label, quota in _quotas(totals, size).items():
        chosen = np.sort(generator.choice(totals[label], quota, replace=False))
        starts = np.cumsum([0, *(count[label] for count in counts)])
        for at, ordinals in enumerate(np.split(chosen, chosen.searchsorted(starts[1:-1]))):
            picks[at][label] = ordinals - starts[at]
    jobs = [delayed(_pick)(part, target, pick) for part, pick in zip(parts, picks, strict=True)]
    return pd.concat(compute(*jobs)), totals.total()


def _quotas(totals: Counter[str], size: int) -> dict[str, int]:
    """Shares that add up to `size`, except that every class has at least one row."""
    labels = sorted(totals)
    ends = np.cumsum([0, *(totals[label] for label in labels)])
    shares = np.diff(np.round(ends * min(1, size / max(ends[-1], 1))))
    return {label: max(1, int(share)) for label, share in zip(labels, shares, strict=True)}


def _rows_by_class(part: pd.DataFrame, target: str) -> dict[str, np.ndarray]:
    codes, labels = pd.factorize(as_frame(part)[target].astype("string").fillna(""))
    rows = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum())
    return dict(zip(labels, rows, strict=False))


def _count(part: pd.DataFrame, target: str) -> Counter[str]:
    return Counter({label: len(rows) for label, rows in _rows_by_class(part, target).items()})


def _pick(part: pd.DataFrame, target: str, ordinals: dict[str, np.ndarray]) -> pd.DataFrame:
    rows = [rows[ordinals[label]] for label, rows in _rows_by_class(part, target).items()]
    return as_frame(part).take(np.sort(np.concatenate([np.empty(0, int), *rows])))
