from dataclasses import fields

import pytest
import typer

from c45rules import C45RulesError
from c45rules.cli.app import run
from c45rules.cli.flags import _numbers, with_settings
from c45rules.settings.rules import LearnSettings


def settings_of(*arguments):
    found = {}

    @with_settings(LearnSettings)
    def command(settings: dict) -> None:
        found.update(settings)

    app = typer.Typer()
    app.command()(command)
    typer.main.get_command(app).main(list(map(str, arguments)), standalone_mode=False)
    return found


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], {}),
        (["--max-rules", "0", "--confidence", "1e-1"], {"max_rules": 0, "confidence": 0.1}),
        (["--missing-tests", "--no-prune"], {"missing_tests": True, "prune": False}),
        (["--default-class", "010"], {"default_class": "010"}),
        (["--ignore", 'a, "b,c"', "--ignore", "d"], {"ignore": ["a", "b,c", "d"]}),
        (["--miss-cost", "a=20", "--miss-cost", "<=5=.5"], {"miss_cost": {"a": 20, "<=5": 0.5}}),
        (["--miss-cost", "a={yes: 2, 010: 3}"], {"miss_cost": {"a": {"yes": 2, "010": 3}}}),
        (["--min-sensitivity", "sick=0.98"], {"min_sensitivity": {"sick": 0.98}}),
        (["--order", "age=<=5,010"], {"order": {"age": "<=5,010"}}),
    ],
)
def test_flags_become_keywords(arguments, expected):
    assert settings_of(*arguments) == expected


def test_every_setting_has_a_flag(capsys):
    assert run(["learn", "--help"]) == 0
    words = capsys.readouterr().out.split()
    assert all("--" + each.name.replace("_", "-") in words for each in fields(LearnSettings))


def test_a_config_is_read_by_kind_and_flags_win(tmp_path):
    (tmp_path / "c.yaml").write_text(
        "max_rules: 5\nbrevity: 1e-1\nmissing_tests: yes\ndefault_class: no\nmax_depth: null\n"
        "class_order: [yes, 010]\nmiss_cost: {yes: 2, no: 3}\norder: {pain: [None, no, 010]}\n"
    )
    flags = ["--max-rules", "3", "--miss-cost", "no=9"]
    assert settings_of("--config", tmp_path / "c.yaml", *flags) == {
        "max_rules": 3,
        "brevity": 0.1,
        "missing_tests": True,
        "default_class": "no",
        "max_depth": None,
        "class_order": ["yes", "010"],
        "miss_cost": {"yes": 2, "no": 9},
        "order": {"pain": ["None", "no", "010"]},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("brevity: 2\nmax_rule: 5", "line 2.*Did you mean 'max_rules'"),
        ("max_rules: many", "line 1.*whole number"),
        ("- max_rules", "line 1.*setting: value"),
    ],
)
def test_a_fault_in_a_config_has_its_line(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(C45RulesError, match=f"c.yaml, {message}"):
        settings_of("--config", tmp_path / "c.yaml")


def test_numbers_may_be_listed_with_commas():
    assert _numbers(["low=0.1, middle=0.4", "high=1"], "risk_bands") == {
        "low": 0.1,
        "middle": 0.4,
        "high": 1,
    }
    assert _numbers(["ill, badly=3"], "miss_cost") == {"ill, badly": 3}
