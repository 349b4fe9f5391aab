"""How a column of text gets its type."""

import re
from datetime import date

import numpy as np
import pandas as pd
import pytest

import c45rules
from c45rules import C45RulesError, Condition, Notice
from tests.data.tables import assert_same_table, column_file, decoded, load, with_classes

pytestmark = pytest.mark.filterwarnings("error")

MEASURED = [f"{at / 4}" for at in range(2, 42)]


@pytest.mark.parametrize("marker", ["", " ", "?", "NA", "N/A", "n/a", "NULL", "#N/A", ".", "NaN"])
def test_a_marker_among_numbers_is_missing(marker, tmp_path):
    cells = ["1.5", marker, "-2"]
    assert decoded(load(column_file(tmp_path, cells))) == [1.5, None, -2]
    assert decoded(load(with_classes(x=cells))) == [1.5, None, -2]


def test_none_is_a_level_and_other_markers_are_told(tmp_path):
    table = load(column_file(tmp_path, ["None", "Mild", "?", "Severe"]))
    assert decoded(table) == ["None", "Mild", None, "Severe"]
    assert "'?' read as missing" in str(table.summary)


def test_a_marker_can_be_declared_a_level(tmp_path):
    path = column_file(tmp_path, ["NA", "EU"])
    with pytest.warns(Notice, match="'NA' is read as missing"):
        assert decoded(load(path)) == [None, "EU"]
    assert decoded(load(path, levels={"x": "EU,NA"})) == ["NA", "EU"]


@pytest.mark.parametrize("twin", ["very ill.", "very  ill"])
def test_levels_that_only_look_alike_are_told(twin, tmp_path):
    with pytest.warns(Notice, match="look alike"):
        assert decoded(load(column_file(tmp_path, ["very ill", twin]))) == ["very ill", twin]


def test_the_first_column_has_the_cuts_that_every_censored_cell_settles(tmp_path):
    cells = ["<0.01", "0.005", "< 0.002", "0.01", "7", "90", ">90", "95"]
    table = load(column_file(tmp_path, cells))
    assert table.codes[0].tolist() == [0, 0, 0, 1, 2, 3, 4, 4]
    assert table.columns[0].conditions_at(0)[0] == Condition("x", "below", 0.01)
    assert table.columns[0].conditions_at(3)[1] == Condition("x", "above", 90)
    assert "3 censored (<0.002, <0.01, >90)" in str(table.summary)


def test_a_censored_bound_that_is_included(tmp_path):
    column = load(column_file(tmp_path, ["≤1", "1", "5", "9", ">=9"])).columns[0]
    assert column.conditions_at(0)[0] == Condition("x", "at_most", 1)
    assert column.conditions_at(1)[1] == Condition("x", "at_least", 9)


def test_read_table_keeps_a_censored_column_numeric_without_forgetting(tmp_path):
    frame = pd.DataFrame({"x": ["<0.01"] * 20 + MEASURED, "y": ["low"] * 20 + ["high"] * 40})
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    typed = c45rules.read_table(path)
    assert typed["x"].dtype == np.float64
    rules = c45rules.learn(typed, "y", method="c45")
    assert rules == c45rules.learn(path, "y", method="c45")
    assert {each.value for rule in rules.rules for each in rule.when} == {0.01}
    finer = c45rules.learn(with_classes(x=[0.001, 0.003] * 20), "y", method="c45")
    assert (
        finer.decide_table(typed, check_ranges=False)["label"].isna().tolist()
        == [True] * 20 + [False] * 40
    )


def test_censored_ranges_may_overlap(tmp_path):
    table = load(column_file(tmp_path, ["<9", "5", ">2"]))
    assert [-1, 0, -1] in table.codes.tolist()


@pytest.mark.parametrize("word", ["haemolysed", "12..5", "2,5", "5 mg"])
@pytest.mark.parametrize("numbers", [MEASURED, ["0", "1", "2", "3"] * 10])
def test_a_word_among_numbers_is_refused_until_declared_missing(word, numbers, tmp_path):
    path = column_file(tmp_path, ["0.5", *numbers[:5], word, *numbers[5:]])
    with pytest.raises(C45RulesError, match=re.escape(f"Column 'x', line 8: '{word}'")) as caught:
        load(path)
    assert "--missing-codes" in str(caught.value)
    assert decoded(load(path, missing_codes={"x": [word]}))[6] is None


@pytest.mark.parametrize(
    "cells", [[*MEASURED, *["not done"] * 100], [f"{cell} mg" for cell in MEASURED] * 3]
)
def test_measurements_never_become_a_silent_category(cells, tmp_path):
    with pytest.raises(C45RulesError, match="is not a number"):
        load(column_file(tmp_path, cells))


def test_grades_with_a_common_word_are_a_category_with_a_notice(tmp_path):
    with pytest.warns(Notice, match="because it holds '5more'"):
        table = load(column_file(tmp_path, ["2", "3", "4", "5more"] * 5))
    assert table.columns[0].input.levels == ("2", "3", "4", "5more")


@pytest.mark.parametrize(
    "levels", [["<0", "0<=X<200", ">=200"], ["<=50K", ">50K"], ["1", "a", "b"]]
)
def test_levels_that_resemble_numbers(levels, tmp_path):
    assert decoded(load(column_file(tmp_path, levels))) == levels


def test_leading_zeros_are_kept(tmp_path):
    assert decoded(load(column_file(tmp_path, ["02142", "10001"]))) == ["02142", "10001"]
    assert load(column_file(tmp_path, ["01", "2"]), "x").target.classes == ("01", "2")


def test_spellings_of_one_word_are_one_level(tmp_path):
    table = load(column_file(tmp_path, ["Yes", "yes ", "YES", "Yes", "No", "no"] * 9))
    assert decoded(table)[:6] == ["Yes"] * 4 + ["No"] * 2
    assert "'YES' read as 'Yes'" in str(table.summary)


def test_accents_stored_as_separate_characters_are_the_same_level(tmp_path):
    assert set(decoded(load(column_file(tmp_path, ["s\u00e9v"] * 2 + ["se\u0301v"])))) == {
        "s\u00e9v"
    }


def test_spellings_that_may_be_distinct_are_asked_about(tmp_path):
    path = column_file(tmp_path, ["AA", "Aa", "aa"] * 9)
    with pytest.raises(C45RulesError, match="--levels 'x=AA,Aa,aa'"):
        load(path)
    assert decoded(load(path, levels={"x": "AA,Aa,aa"}))[:3] == ["AA", "Aa", "aa"]
    assert set(decoded(load(path, levels={"x": ["AA"]}))) == {"AA"}


def test_awkward_names_and_levels_are_kept_exactly(tmp_path):
    levels = ["a, b", "c: d", 'say "e"', "f\\g", "two\nlines", "h\r\ni"]
    names = ["age (years)", "age-years", "größe", "class", "label", "rule"]
    frame = with_classes(**dict.fromkeys(names, levels))
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    table = load(path)
    assert ([column.name for column in table.columns], decoded(table)) == (names, levels)


DAYS = [date(2020, 1, 31), date(2021, 2, 3), date(1999, 12, 1)]


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y-%m-%dT23:59:59-08:00", "%Y-%m-%d 10:30:00", "%Y/%m/%d", "%d/%m/%Y"),
        *("%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d %b %Y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y"),
        *("%d/%m/%Y 10:30", "%m/%d/%Y 10:30:00 PM"),
    ],
)
def test_dates_in_any_one_spelling(spelling, tmp_path):
    cells = [day.strftime(spelling) for day in DAYS]
    path = column_file(tmp_path, [*cells, "NA"])
    settings = {"valid": {"x": ["1950-01-01", "2030-01-01"]}} if "%y" in spelling else {}
    days = [(day - date(1970, 1, 1)).days for day in DAYS]
    assert decoded(load(path, **settings)) == [*days, None]
    assert c45rules.read_table(path, **settings)["x"].dt.date.tolist()[:3] == DAYS


def test_day_and_month_that_cannot_be_told_apart(tmp_path):
    path = column_file(tmp_path, ["01/01/1970", "01/02/1970"])
    with pytest.raises(C45RulesError, match=r"line 3: '01/02/1970'.*day and month"):
        load(path)
    table = load(path, date_format={"x": "%d/%m/%Y"})
    assert (decoded(table), table.columns[0].input.date_format) == ([0, 31], "%d/%m/%Y")


@pytest.mark.parametrize(
    ("odd", "message"), [("30/02/20", "line 4: '30/02/20' is not a date"), ("30/01/55", "century")]
)
def test_doubtful_dates_are_refused(odd, message, tmp_path):
    with pytest.raises(C45RulesError, match=message):
        load(column_file(tmp_path, ["31/01/20", "13/02/20", odd]))


def test_the_public_tables_read_as_their_notes_say(shared_data):
    paths = sorted((shared_data / "uci").glob("*.csv"))
    assert paths
    for path in paths:
        frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
        table = load(path, "class")
        numeric = {
            name: cells.dtype.kind in "if" and set(cells.dropna()) != {0, 1}
            for name, cells in frame.iloc[:, :-1].items()
        }
        assert {column.name: column.is_numeric for column in table.columns} == numeric
        assert (table.codes < 0).sum() == frame.isna().sum().sum()
        assert_same_table(load(frame, "class"), table)


@pytest.mark.parametrize("settings", [{}, {"date_format": {"x": "%d/%m/%y"}}])
def test_a_birth_year_of_two_digits_is_not_put_in_the_future(settings, tmp_path):
    year = (date.today().year + 2) % 100
    with pytest.raises(C45RulesError, match=r"line 3.*century"):
        load(column_file(tmp_path, ["25/01/75", f"25/01/{year}"]), **settings)


def test_the_valid_range_settles_the_century(tmp_path):
    path = column_file(tmp_path, ["25/01/45", "25/01/05", "25/01/1920"])
    table = load(path, valid={"x": ["1910-01-01", "2009-01-01"]}, date_format={"x": "%d/%m/%y"})
    assert decoded(table) == [(date(y, 1, 25) - date(1970, 1, 1)).days for y in (1945, 2005, 1920)]


def test_grades_need_not_be_common(tmp_path):
    with pytest.warns(Notice, match="read as a category"):
        table = load(column_file(tmp_path, ["1", "2", "3+", "1", "4a", "2"]))
    assert table.columns[0].input.levels == ("1", "2", "3+", "4a")


@pytest.mark.parametrize("cells", [[str(age) for age in range(40, 60)] * 3, [*MEASURED, "05.5"]])
def test_measurements_that_are_taken_for_text_are_told(cells):
    with pytest.warns(Notice) as told:
        load(with_classes(x=cells))
    assert "mostly numbers" in str(told[0].message)


def test_an_integer_beyond_floats_is_refused():
    with pytest.raises(C45RulesError, match="index 1: the number is too large"):
        load(with_classes(x=pd.Series([1, 10**400], dtype=object)))


def test_real_numbers_among_decimal_commas_keep_their_value():
    frame = with_classes(x=[1.125, "2,5", "1,25", 2.625] * 5)
    assert decoded(load(frame, decimal=","))[:4] == [1.125, 2.5, 1.25, 2.625]
    model = c45rules.RuleClassifier(method="c45", decimal=",").fit(frame[["x"]], frame["y"])
    assert model.score(frame[["x"]], frame["y"]) == 1


def test_a_second_row_of_names_is_refused(tmp_path):
    (path := tmp_path / "joined.csv").write_text("ward,y\nA,sick\nward,y\nB,well\n")
    with pytest.raises(C45RulesError, match="repeated on line 3"):
        load(path)
