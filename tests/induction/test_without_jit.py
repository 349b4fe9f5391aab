"""As plain Python, kernels check every index. They must give the rules that they give compiled."""

import os
import subprocess
import sys

import c45rules
from tests.induction.tables import mixed_table
from tests.support import ROOT


def learned():
    frame = mixed_table(0, 70, n_classes=3, noise=0)
    all_settings = [{"method": "c45"}, {"effort": 0.05, "miss_cost": {"c1": 2}}]
    return "\n".join(str(c45rules.learn(frame, "outcome", **each)) for each in all_settings)


def test_both_methods_give_the_same_rules_without_the_compiler():
    command = [sys.executable, "-c", f"from {__name__} import learned; print(learned())"]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    printed = subprocess.check_output(command, cwd=ROOT, env=environment, text=True)
    assert "R1" in printed
    assert printed == learned() + "\n"
