import pandas as pd
import pytest

import c45rules
from c45rules import C45RulesError
from c45rules.cli.app import run

RULES = """\
format: c45rules/1
target: {name: status, classes: [well, sick], positive: sick, outcome_name: a relapse}
inputs:
  T3: {type: number, valid: [0, 20], description: Serum T3}
  age: {type: number}
  seen: {type: date, date_format: "%d/%m/%Y"}
  site: {type: category, levels: [north, south]}
groups:
  - then: sick
    rules:
      - {band: high, when: {T3: {at_most: 1.1}, age: {above: 40}}, cases: {well: 2, sick: 8}}
      - band: middle
        when: {seen: {above: 2020-06-01}, site: {in: [south]}}
        cases: {well: 7, sick: 3}
otherwise: {then: well, band: low, cases: {well: 79, sick: 1}}
"""
TABLE = """\
T3;age;seen;site
0,9;61;01/01/2020;north
<0,5;61;01/01/2020;north
;61;02/07/2020;south
99;61;01/01/2020;east
1,5;;02/07/2020;east
"""


@pytest.fixture
def rules(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "r.yaml").write_text(RULES)
    (tmp_path / "t.csv").write_text(TABLE)
    return c45rules.load("r.yaml")


def test_the_answer_then_the_reason_then_what_to_collect(rules):
    # The risks are (3 + 2 * 0.12) / 12 and (8 + 2 * 0.12) / 12.
    row = {"T3": 99, "age": 61, "seen": "02/07/2020", "site": "south"}
    answer, reason, collect = str(c45rules.explain(rules, row)).split("\n\n")
    assert answer.splitlines() == [
        "Answer: sick",
        "Band: undetermined",
        "Risk of a relapse (status is sick): 27.0% to 68.7%",
    ]
    assert reason.startswith("Reason: rule R2 is true.")
    assert "  Serum T3 (T3): '99' is outside the valid range, 0 to 20" in collect


def test_a_problem_that_cannot_matter_is_not_listed(rules):
    found = c45rules.explain(rules, {"T3": "haemolysed", "age": 30, "site": "north"})
    assert len(found.decision.problems) == 2
    assert str(found).startswith("Answer: well\nBand: low\n")
    assert not any(words in str(found) for words in ("haemolysed", "not given", "Collect"))


def test_a_row_of_a_table_gets_the_tables_answer(rules):
    for number, row in enumerate(rules.decide_table("t.csv").itertuples(), 1):
        decision = c45rules.explain(rules, number, "t.csv").decision
        assert (decision.best_guess, decision.rule) == (row.best_guess, row.rule)
        assert decision.undetermined == pd.isna(row.label)
        assert decision.risk_range == pytest.approx((row.risk_low, row.risk_high))


def test_a_frames_rows_count_from_one_whatever_its_index(rules):
    frame = pd.DataFrame({"t3": [5, 1], "age": 61, "seen": None, "site": "north"}, index=[2, 1])
    assert c45rules.explain(rules, 2, frame, columns={"T3": "t3"}).decision.label == "sick"


@pytest.mark.parametrize(
    ("row", "data", "words"),
    [(6, "t.csv", "The table has 5"), (0, "t.csv", "from 1"), (1, None, "needs a table")],
)
def test_a_row_that_is_not_there(rules, row, data, words):
    with pytest.raises(C45RulesError, match=words):
        c45rules.explain(rules, row, data)


@pytest.mark.parametrize("table", [["--data", "t.csv"], ["t.csv"]])
def test_the_command_takes_a_row(rules, capsys, table):
    assert run(["explain", "r.yaml", *table, "--row", "2"]) == 0
    assert "(<0.5, only a bound)" in capsys.readouterr().out


def test_a_row_is_read_through_a_mapping(rules, capsys):
    frame = pd.DataFrame({"t3": [5, 1], "age": 61, "seen": None, "site": "north"})
    frame.to_csv("other.csv", index=False)
    assert run(["explain", "r.yaml", "other.csv", "--row", "2", "--map", "T3=t3"]) == 0
    assert capsys.readouterr().out.startswith("Answer: sick")
