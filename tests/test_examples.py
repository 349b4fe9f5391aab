"""The example scripts, the example rule file and the presets work as they say."""

import runpy

import matplotlib
import pytest
from matplotlib import pyplot

import c45rules
from c45rules.settings.config_file import read_config
from c45rules.settings.rules import LearnSettings
from tests.support import ROOT

HEART = ROOT / "examples" / "heart.csv"
PRINTED = {
    "learn_and_decide.py": ["Undetermined. Still needed:", "Disease is present, by "],
    "choose_a_size.py": ["max_rules=5: ", "Rules for disease"],
    "rules_from_a_forest.py": ["Rules for diagnosis", "rules get 9"],
    "iris_pictures.py": ["sepal width (cm) is above 2.8: setosa"],
}


def learned_with_preset(name):
    settings = read_config(ROOT / "configs" / f"{name}.yaml", LearnSettings)
    return c45rules.learn(HEART, target="disease", **settings)


def share_right(rules, actual=None):
    rows = c45rules.read_table(HEART)
    rows = rows[rows["disease"] == actual] if actual else rows
    return (rules.decide_table(rows)["best_guess"] == rows["disease"].astype(object)).mean()


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda p: p.stem)
def test_a_script_runs_from_any_folder(script, tmp_path, monkeypatch, capsys):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    runpy.run_path(script, run_name="__main__")
    pyplot.close("all")
    printed = capsys.readouterr().out
    for words in PRINTED[script.name]:
        assert words in printed


def test_the_example_rule_file_was_counted_on_the_example_table():
    rules = c45rules.load(ROOT / "examples" / "heart.yaml")
    assert not rules.stale
    assert rules.evidence.class_counts == {"absent": 164, "present": 139}
    assert c45rules.recount(rules, HEART) == rules


@pytest.mark.parametrize("preset", sorted(path.stem for path in (ROOT / "configs").glob("*.yaml")))
def test_a_preset_does_better_than_the_commoner_class(preset):
    assert share_right(learned_with_preset(preset)) > 164 / 303


def test_presets_keep_their_promises():
    card = learned_with_preset("pocket-card")
    assert card.n_rules <= 4
    assert card.n_conditions <= 8
    assert share_right(learned_with_preset("screening"), "present") >= 0.9
    assert learned_with_preset("classic").evidence.learned_with["bound"] == "r8"
    assert learned_with_preset("heart").inputs_by_name["vessels"].valid == (0, 3)
