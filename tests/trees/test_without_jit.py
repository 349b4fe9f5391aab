import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.support import ROOT
from tests.trees.samples import assert_same_nodes, assert_well_formed


def results(path, with_jit):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "0" if with_jit else "1"}
    command = [sys.executable, ROOT / "tests/trees/exercise.py", path]
    subprocess.run(command, env=environment, check=True)
    was_compiled, found = pickle.loads(path.read_bytes())
    assert was_compiled == with_jit
    return found


def test_plain_python_gives_the_same_trees_and_predictions_as_compiled_code(tmp_path):
    with ThreadPoolExecutor() as pool:
        compiled, plain = pool.map(results, [tmp_path / "on", tmp_path / "off"], [True, False])
    assert plain.keys() == compiled.keys()
    for name, (trees, probabilities) in plain.items():
        expected_trees, expected_probabilities = compiled[name]
        assert list(map(str, trees)) == list(map(str, expected_trees)), name
        for tree, expected in zip(trees, expected_trees, strict=True):
            assert tree.n_nodes > 1 or name.startswith("complete"), name
            assert_well_formed(tree.nodes)
            assert_same_nodes(tree.nodes, expected.nodes)
        np.testing.assert_allclose(probabilities, expected_probabilities, atol=1e-9, err_msg=name)
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)
