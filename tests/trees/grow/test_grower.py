import itertools
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from c45rules.data.loader import table_from_xy
from c45rules.progress import listening
from c45rules.settings.trees import GrowingSettings
from c45rules.trees.grow import grower
from c45rules.trees.grow.grower import grow, sample_of
from c45rules.trees.grow.growth import Growth
from c45rules.trees.learners.cart import cart_growth
from c45rules.trees.prune import pessimistic
from tests.support import ROOT
from tests.trees.samples import ALGORITHMS, assert_same_nodes, assert_well_formed, fitted, mixed

GINI = cart_growth(GrowingSettings(min_cases=1))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_threads_and_time_slices_do_not_change_the_tree(algorithm, monkeypatch):
    X, y = mixed(0, 3000)
    alone = fitted(X, y, algorithm=algorithm, n_jobs=1)
    for module in (grower, pessimistic):
        monkeypatch.setattr(module, "TIME_SLICE", 5000)
    together = fitted(X, y, algorithm=algorithm, n_jobs=4)
    assert_well_formed(together.nodes)
    np.testing.assert_equal(alone.nodes, together.nodes)


def test_drawn_columns_depend_on_the_seed_alone(monkeypatch):
    sample, growth = sample_of(table_from_xy(*mixed(1, 2000))), GINI._replace(column_share=0.3)
    first = grow(sample, growth, seed=5)
    assert len({grow(sample, growth, seed=seed).column[0] for seed in range(12)}) >= 3
    monkeypatch.setattr(grower, "TIME_SLICE", 5000)
    monkeypatch.setattr(grower, "TIME_SLICE", 5000)
    assert_same_nodes(first, grow(sample, growth, seed=5, n_jobs=3))


@pytest.mark.parametrize("growth", [Growth(), Growth(binary=True), GINI])
def test_a_sample_of_rows_is_those_rows_repeated(growth):
    sample = sample_of(table_from_xy(*mixed(2, 500)))
    draws = np.random.default_rng(0).integers(500, size=500)
    repeated = sample._replace(codes=sample.codes.take(draws, axis=1), y=sample.y[draws])
    by_weight = sample.resampled(np.bincount(draws, minlength=500))
    assert_same_nodes(grow(by_weight, growth), grow(repeated, growth))


@pytest.mark.parametrize("seed", range(8))
def test_two_classes_get_the_best_of_all_divisions_of_the_levels(seed):
    random = np.random.default_rng(seed)
    level = random.integers(7, size=300)
    y = (random.random(300) < random.random(7)[level]).astype(int)
    table = table_from_xy(pd.DataFrame({"x": pd.Categorical(level.astype(str))}), y)
    children = grow(sample_of(table), GINI._replace(max_depth=1)).class_weights[1:]

    def purity(sides):
        return sum((side**2).sum() / side.sum() for side in sides)

    divisions = (np.array((0, *rest))[level] for rest in itertools.product((0, 1), repeat=6))
    best = max(
        purity([np.bincount(y[side == each]) for each in (0, 1)])
        for side in divisions
        if side.any()
    )
    assert purity(children) == pytest.approx(best)


def test_many_classes_are_parted_without_splitting_one():
    level = np.arange(6000) % 2000
    table = table_from_xy(pd.DataFrame({"x": pd.Categorical(level.astype(str))}), level % 100)
    nodes = grow(sample_of(table), GINI)
    assert_well_formed(nodes)
    assert np.count_nonzero(nodes.n_children == 0) == 100


@pytest.mark.parametrize("algorithm", ["c45", "id3", "c50"])
def test_many_levels_with_missing_values(algorithm):
    random = np.random.default_rng(0)
    level, x = random.integers(300, size=3000), random.random(3000)
    X = pd.DataFrame({"site": pd.Categorical(level.astype(str)), "x": x})
    X["site"] = X["site"].mask(random.random(3000) < 0.4)
    tree = fitted(X, (level % 2 == 0) ^ (x < 0.1), algorithm=algorithm, prune=False, max_depth=3)
    assert_well_formed(tree.nodes)
    assert tree.nodes.column[0] == 0


def test_a_tree_thousands_of_levels_deep():
    X = pd.DataFrame({"x": np.arange(3000.0)})
    y = np.arange(3000) % 2
    tree = fitted(X, y, np.full(3000, 1000), algorithm="c45")
    assert tree.depth > 2000
    assert (tree.class_indices(X) == y).all()
    assert len(str(tree)) < 200 * tree.n_nodes


def test_a_long_fit_reports_its_progress(monkeypatch):
    monkeypatch.setattr(grower, "TIME_SLICE", 5000)
    table, heard = table_from_xy(*mixed(0, 2000)), []
    with listening(lambda stage, done, total: heard.append(done / total)):
        grow(sample_of(table), Growth())
    assert len(heard) > 5
    assert heard == sorted(heard)
    assert 0 <= heard[0] < heard[-1] <= 1


def test_kernels_stay_within_their_arrays(tmp_path):
    # The cache does not tell checked code from unchecked, so this needs one of its own.
    checked = {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, ROOT / "tests/trees/exercise.py", tmp_path / "results.pickle"]
    subprocess.run(command, env=os.environ | checked, check=True)


def test_mostly_missing_cells_do_not_multiply_the_work(monkeypatch):
    """Sharing every case would read about 50 times the cells for 10 times the rows."""
    monkeypatch.setattr(grower, "TIME_SLICE", 50_000)

    def time_slices(n_rows):
        sample, heard = sample_of(table_from_xy(*mixed(0, n_rows, missing=0.6))), []
        with listening(lambda *report: heard.append(report)):
            nodes = grow(sample, Growth())
        assert_well_formed(nodes)
        assert_same_nodes(nodes, grow(sample, Growth(), n_jobs=3))
        return len(heard)

    assert time_slices(20_000) < 15 * time_slices(2000)


def test_drawn_branches_keep_every_weight_in_batches_and_threads(monkeypatch):
    """Under a test with many branches, each batch of children must draw just as the first did."""
    monkeypatch.setattr(grower, "TIME_SLICE", 5000)
    random = np.random.default_rng(1)
    X, y = mixed(1, 4000, missing=0.6)
    X["site"] = pd.Categorical.from_codes(
        np.where(random.random(4000) < 0.6, -1, 4 * y + random.integers(6, size=4000)), range(14)
    )
    sample = sample_of(table_from_xy(X, y)).resampled(random.integers(4, size=4000) / 2)
    nodes = grow(sample, Growth())
    assert nodes.n_children[0] > 4
    assert len(nodes.column) != len(grow(sample, Growth(least_shared=0.0)).column)
    assert_well_formed(nodes)
    assert_same_nodes(nodes, grow(sample, Growth(), n_jobs=3))
