"""A table to learn from, and the rows to test on."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

N_FOLDS = 10
NEVER_TESTED = -1


@dataclass(frozen=True, eq=False)
class Problem:
    """The last column is the class. `folds` says in which fit each row is held out for testing."""

    name: str
    frame: pd.DataFrame
    folds: np.ndarray

    @property
    def actual(self) -> np.ndarray:
        """The classes of the tested rows."""
        return self.frame.iloc[:, -1].to_numpy()[self.folds != NEVER_TESTED]

    @property
    def n_fits(self) -> int:
        return max(1, int(self.folds.max()) + 1)


def cross_validated(path: Path) -> Problem:
    """Row i is in fold i mod 10."""
    frame = read_rows(path)
    return Problem(path.stem, frame, np.arange(len(frame)) % N_FOLDS)


def fitted_once(path: Path) -> Problem:
    """One fit on all of NAME.csv, tested on NAME.test.csv if there is one."""
    frame = read_rows(path)
    folds = np.full(len(frame), NEVER_TESTED)
    if (test_path := path.with_suffix(".test.csv")).exists():
        test = read_rows(test_path)
        frame = pd.concat([frame, test], ignore_index=True)
        folds = np.append(folds, np.zeros(len(test), int))
    return Problem(path.stem, frame, folds)


def read_rows(path: Path) -> pd.DataFrame:
    """Only an empty cell is missing, so that every learner is given the same values."""
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False)
    return frame.dropna(subset=frame.columns[-1]).reset_index(drop=True)


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, help="CSV files, or folders of them")
    parser.add_argument("--skip", nargs="+", default=[], metavar="NAME", help="tables to leave out")


def table_paths(options: argparse.Namespace) -> Iterator[Path]:
    for given in options.paths:
        for path in sorted(given.glob("*.csv")) if given.is_dir() else [given]:
            if path.stem not in options.skip and not path.name.endswith(".test.csv"):
                yield path
