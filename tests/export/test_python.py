import os
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace

from c45rules.export.writers import export_rules
from tests import generated
from tests.export import cases
from tests.export.cases import rows_for
from tests.support import require

SCRIPT = """
import pickle, sys
sys.path.append(sys.argv[1])
from exported import decide
pickle.dump([tuple(decide(row)) for row in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
"""


def check(rules, rows, folder, python=sys.executable):
    """Every field of every decision is the same in a Python with no packages at all."""
    export_rules(rules, "python", folder / "exported.py")
    command = [python, "-I", "-S", "-c", SCRIPT, folder]
    printed = subprocess.check_output(command, input=pickle.dumps(rows))
    assert pickle.loads(printed) == [tuple(rules.decide(row)) for row in rows]


def test_a_bare_python_agrees_with_decide(rules, tmp_path):
    rows = rows_for(rules, 200, cases.untidy_values) + rows_for(rules, 200, cases.text_values)
    check(rules, [*rows, {}], tmp_path)


def test_the_oldest_python_that_is_promised_agrees_with_decide(rules, tmp_path):
    python = shutil.which("python3.11", path=os.defpath)
    require(python, "the system has no python3.11")
    rows = rows_for(rules, 200, cases.untidy_values) + rows_for(rules, 200, cases.text_values)
    check(rules, [*rows, {}], tmp_path, python)


def test_generated_rule_sets_agree_with_decide(tmp_path):
    for at, rules in enumerate(cases.generated_sets(10)):
        (folder := tmp_path / str(at)).mkdir()
        check(rules, generated.rows(rules, at, as_text=0.3), folder)


def test_users_text_stays_text(tmp_path):
    rules = cases.named(cases.ODD_NAMES, [*cases.ESCAPED_LEVELS, "nul\0", "long words " * 20])
    words = '"""\nraise SystemExit(1)\r# coding: utf-7'
    rules = replace(rules, about={"name": words, "intended_use": words})
    check(rules, rows_for(rules, 100), tmp_path)
