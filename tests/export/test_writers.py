import json
import subprocess
import sys

import pytest
import yaml

import c45rules
from c45rules.cli.app import run
from c45rules.errors import C45RulesError
from c45rules.export.writers import export_rules
from tests.export import cases


@pytest.fixture
def rule_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cases.every_kind().save("rules.yaml")
    return tmp_path / "rules.yaml"


def test_json_loads_as_the_same_rules(rules, tmp_path):
    for each in (rules, *cases.generated_sets(3)):
        export_rules(each, output=tmp_path / "rules.json")
        assert c45rules.load(tmp_path / "rules.json") == each


def test_json_has_the_structure_of_the_yaml(rule_file):
    assert json.loads(export_rules(rule_file, "json")) == yaml.safe_load(rule_file.read_bytes())


@pytest.mark.parametrize(
    ("to", "name"),
    [
        ("sql", "a.sql"),
        ("pmml", "a.pmml"),
        ("dmn", "a.DMN"),
        ("python", "a.py"),
        ("json", "a.json"),
    ],
)
def test_the_command_writes_or_prints_what_python_returns(rule_file, to, name, capsys):
    expected = c45rules.export_rules(rule_file, to)
    assert run(["export", "rules.yaml", "-o", name]) == 0
    assert rule_file.with_name(name).read_bytes() == expected.encode()
    assert run(["export", "rules.yaml", "--to", to]) == 0
    assert capsys.readouterr().out == expected


def test_the_command_passes_on_the_options_for_sql(rule_file, capsys):
    flags = ["--dialect", "postgres", "--table", "lab.panels", "--prefix", "my_"]
    assert run(["export", "rules.yaml", "--to", "sql", *flags]) == 0
    printed = capsys.readouterr().out
    assert 'SELECT source.*, "my_label"' in printed
    assert 'FROM "lab"."panels" AS source CROSS JOIN LATERAL' in printed


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--to", "json", "-o", "rules.yaml"], "also an input"),
        (["--to", "pmm", "-o", "out"], "Did you mean 'pmml'"),
        (["--to", "sql", "--dialect", "db2", "-o", "out"], "sqlite, duckdb, postgresql"),
        (["--to", "sql", "--table", "", "-o", "out"], "table is empty"),
        (["--to", "dmn", "--table", "t", "-o", "out"], "Only SQL takes a table"),
        (["-o", "out.xml"], "--to"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(rule_file, flags, message, capsys):
    before = rule_file.read_bytes()
    assert run(["export", "rules.yaml", *flags]) == 2
    assert message in capsys.readouterr().err
    assert list(rule_file.parent.iterdir()) == [rule_file]
    assert rule_file.read_bytes() == before


def test_text_that_is_not_unicode_is_refused():
    with pytest.raises(C45RulesError, match="not valid Unicode"):
        export_rules(cases.build([], [], "\ud800"), "sql")


def test_exporting_loads_no_heavy_library(rule_file):
    script = (
        "import sys; from c45rules.cli.app import run;"
        "assert run(['export', 'rules.yaml', '-o', 'a.sql']) == 0;"
        "print({'numpy', 'pandas', 'numba', 'scipy', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
