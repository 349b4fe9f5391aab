"""The benchmark scripts work, on tables too small for their figures to mean anything."""

import subprocess
import sys

import pandas as pd
import pytest

from tests.support import ROOT


@pytest.fixture
def folder(tmp_path):
    """A table in which 100 of 300 rows are ill, and one cut with a wide gap finds them."""
    rows = pd.DataFrame({"x": [1, 10, 11] * 100, "class": ["ill", "well", "well"] * 100})
    (tmp_path / "tables").mkdir()
    rows.to_csv(tmp_path / "tables" / "easy.csv", index=False)
    return tmp_path


def benchmark(line, folder):
    script, *arguments = line.split()
    command = [sys.executable, ROOT / "benchmarks" / script, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_error_against_recorded_peers(folder):
    header = "table,peer,error,balanced_accuracy,size,conditions"
    (folder / "peers.csv").write_text(f"{header}\neasy,c50-rules,1.5,98,2,4\n")
    printed = benchmark("accuracy.py error tables --peers peers.csv --plot plot.png", folder)
    assert "| easy | 0.00 | 1.50 | 1.0 | 2.0 | 1.0 | 4.0 |" in printed
    assert "| compact | 1 | 0.00 | -1.50 | 0.25x |" in printed
    assert (folder / "plot.png").exists()


def test_cost_against_recorded_peers(folder):
    (folder / "peers.csv").write_text("table,missed,false_alarms,conditions,cost\neasy,0,5,2,5\n")
    printed = benchmark("accuracy.py cost tables --peers peers.csv", folder)
    assert "| compact | 0.20x | 0.50x |" in printed


def test_speed_reports_error_and_size_on_the_test_rows(folder):
    (folder / "tables" / "easy.test.csv").write_text("x,class\n1,ill\n1,well\n10,well\n11,well\n")
    printed = benchmark("speed.py tables --learners tree-cart --cores 1 --repeats 1", folder)
    assert "| easy | 1 | sklearn-tree |" in printed
    assert "| 25.00 | 25.00 | 2 | 2 |" in printed


def test_clinical_figures_on_a_table_that_one_cut_separates(folder):
    printed = benchmark("clinical.py tables --seeds 0 1", folder)
    for learner in ("compact", "logistic", "cart-10"):
        assert f"| easy | {learner} | 1.000 | 0.00 |" in printed


def test_a_screen_gives_sensitivity_and_specificity(folder):
    printed = benchmark("clinical.py tables --screen 0.9", folder)
    assert "| learner | sensitivity | specificity |" in printed
    assert "| easy | compact | 1.000 | 1.000 | 1.0 | 1 |" in printed
