"""Rules that were learned from an SPSS file, as an analyst reads them and takes them elsewhere."""

from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import c45rules
from c45rules import Condition
from c45rules.cli.app import run
from c45rules.rules.file.reader import from_text
from c45rules.rules.text.phrases import predicate_words

RULES = """\
format: c45rules/1
target: {name: death, classes: [Alive, Died], positive: Died, codes: {"1": Died, "2": Alive}}
inputs:
  weight: {type: number, unit: kg, description: Weight}
  drinks:
    type: category
    levels: [Daily, Weekly, Monthly, Never]
    ordered: true
    missing_codes: [9]
    codes: {"1": Daily, "2": Weekly, "3": Monthly, "4": Never}
groups:
  - then: Died
    rules:
      - when: {weight: {above: 80}, drinks: {at_most: Weekly}}
otherwise: {then: Alive}
"""
_random = np.random.default_rng(0)
DAYS = pd.Series(pd.date_range("2021-01-01 08:30", periods=730))
ROWS = pd.DataFrame(
    {"weight": _random.integers(50, 110, 730), "drinks": _random.choice([1, 2, 3, 4, 9], 730)}
)
ROWS["death"] = np.where(ROWS.weight + _random.normal(0, 15, 730) > 95, 1, 2)


def sizes(rows, by):
    found = c45rules.evaluate(from_text(RULES), rows, by=by)
    return [(each.level, each.rows) for each in found.subgroups]


@pytest.mark.parametrize(
    ("test", "level", "words"),
    [
        ("at_most", "Weekly", "Daily or Weekly"),
        ("below", "Weekly", "Daily"),
        ("at_least", "Weekly", "not Daily"),
        ("above", "Weekly", "Monthly or Never"),
        ("at_most", "Never", "at most Never"),
    ],
)
def test_a_bound_on_value_labels_names_the_levels(test, level, words):
    drinks = from_text(RULES).inputs_by_name["drinks"]
    assert predicate_words(Condition("drinks", test, level), drinks) == words


def test_show_speaks_in_a_sites_terms(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("rules.yaml").write_text(RULES)
    Path("site.yaml").write_text("weight: {column: pounds, divide_by: 2.2, unit: lb}\n")
    assert run(["show", "rules.yaml"]) == 0
    assert "if   weight is above 80 kg" in capsys.readouterr().out
    assert run(["show", "rules.yaml", "--map", "site.yaml"]) == 0
    assert "if   Weight (pounds) is above 176 lb" in capsys.readouterr().out
    Path("site.yaml").write_text("weight: {multiply_by: 0.45359237, unit: lb}\n")
    assert run(["show", "rules.yaml", "--map", "site.yaml"]) == 0
    assert "weight is above 176.37 lb" in capsys.readouterr().out
    Path("site.yaml").write_text("# To be filled in.\n")
    assert run(["show", "rules.yaml", "--map", "site.yaml"]) == 2
    assert "site.yaml is not a mapping file" in capsys.readouterr().err


def test_subgroups_of_codes_have_their_labels_and_their_order():
    levels = ["Daily", "Weekly", "Monthly", "Never", None]
    expected = ROWS.drinks.value_counts().sort_index()
    assert sizes(ROWS, "drinks") == list(zip(levels, expected, strict=True))


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%y %H:%M", "%d%b%Y", "%b %d, %Y"])
def test_dates_in_any_spelling_are_grouped_by_month(spelling):
    rows = ROWS.assign(seen=DAYS.dt.strftime(spelling))
    rows.loc[20, "seen"] = "2021-01-21"
    expected = list(DAYS.dt.strftime("%Y-%m").value_counts().sort_index().items())
    assert sizes(rows, "seen") == expected
    # The first piece alone could not tell the day from the month.
    assert sizes(dd.concat([dd.from_pandas(at) for at in (rows[:9], rows[9:])]), "seen") == expected


def test_dates_that_hide_their_month_keep_their_day():
    rows = ROWS.assign(seen=["01/02/2021", "01/03/2021"] * 365)
    assert sizes(rows, "seen") == [("01/02/2021", 365), ("01/03/2021", 365)]


def test_a_class_may_be_named_by_its_code():
    assert c45rules.evaluate(from_text(RULES), ROWS, positive=2).positive == "Alive"


@pytest.mark.parametrize("has_codes", [True, False])
def test_a_model_of_numbers_is_compared_with_classes_in_words(has_codes):
    died, words = ROWS.death == 1, ROWS.death.map({1: "Died", 2: "Alive"})
    text = RULES if has_codes else RULES.replace(', codes: {"1": Died, "2": Alive}', "")
    rows = ROWS.assign(death=words)
    model = LogisticRegression().fit(ROWS[["weight"]], ROWS.death if has_codes else died * 1)
    rules = c45rules.recount(from_text(text), rows)
    found = c45rules.evaluate(rules, rows, comparator=model).comparison
    assert found.auroc.comparator == pytest.approx(roc_auc_score(died, ROWS.weight))


def test_help_begins_with_a_commands_own_settings(capsys):
    assert run(["learn", "--help"]) == 0
    words = capsys.readouterr().out
    assert words.index("--row-name") < words.index("--min-bucket") < words.index("--encoding")


def test_a_bare_sensitivity_is_answered_with_an_example_that_fits(capsys):
    assert run(["learn", "rows.csv", "--min-sensitivity", "0.9"]) == 2
    assert "such as sick=0.9" in capsys.readouterr().err
