"""As plain Python, kernels check every index. They must give the rules that they give compiled."""

import os
import subprocess
import sys

import pytest

from tests.induction.tables import mixed_table


@pytest.mark.parametrize("flags", ["--method c45", "--effort 0.05 --miss-cost c1=2"])
def test_the_rules_are_the_same_without_the_compiler(flags, tmp_path):
    mixed_table(0, 70, n_classes=3, noise=0).to_csv(tmp_path / "rows.csv", index=False)
    command = [sys.executable, "-m", "c45rules", "learn", "rows.csv", "-t", "outcome"]
    compiled, plain = (
        subprocess.check_output(
            command + flags.split(), cwd=tmp_path, env=os.environ | {"NUMBA_DISABLE_JIT": is_off}
        )
        for is_off in "01"
    )
    assert b"R1" in plain
    assert plain == compiled
