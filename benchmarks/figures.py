"""Summary figures, and printing them as Markdown."""

import numpy as np
import pandas as pd


def error_percent(actual: np.ndarray, predicted: np.ndarray) -> float:
    return 100 * float(np.mean(actual != predicted)) if len(actual) else np.nan


def geometric_mean(ratios: pd.Series) -> float:
    return float(np.exp(np.log(ratios).mean()))


def mean_ratio(ours: pd.Series, theirs: pd.Series) -> float:
    """The geometric mean over the tables that both have, with each figure floored at 1."""
    return geometric_mean(ours.clip(lower=1) / theirs.clip(lower=1))


def print_table(title: str, table: pd.DataFrame, formats: dict[str, str]) -> None:
    """A column is formatted by the first key of `formats` that its name ends with."""
    table = table.dropna(axis="columns", how="all")
    cells = table.index.to_frame().astype(str)
    for name in table:
        form = next((form for end, form in formats.items() if name.endswith(end)), "{}")
        cells[name] = ["" if pd.isna(value) else form.format(value) for value in table[name]]
    alignments = ["---"] * table.index.nlevels + ["--:"] * table.shape[1]
    print(f"### {title}\n")
    for line in (cells.columns, alignments, *cells.to_numpy()):
        print("|", " | ".join(line), "|")
    print(flush=True)
