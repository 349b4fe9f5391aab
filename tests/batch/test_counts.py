from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest

from c45rules import C45RulesError, learn, progress
from c45rules.batch.counts import counted
from c45rules.data.io import map_reduce
from c45rules.rules.file.reader import from_text
from tests.data.screen import SCREEN, patients, screen


def digest(data, rules=None):
    return counted(rules or screen(), data).evidence.data_sha256


def test_counts_are_those_of_deciding_row_by_row():
    frame = patients(500)
    frame.loc[::7, "status"] = None
    rules = counted(screen(), frame)
    expected = {place: Counter() for place in ["R1", "R2", "otherwise", "undetermined"]}
    for row in frame.dropna(subset="status").to_dict("records"):
        decision = rules.decide(row)
        fell = decision.rule == "otherwise" and decision.label is None
        expected["undetermined" if fell else decision.rule][row["status"]] += 1
    found = [*(rule.cases for rule in rules.rules), rules.otherwise.cases]
    assert list(map(Counter, [*found, rules.otherwise.undetermined])) == list(expected.values())
    assert rules.evidence.class_counts == frame["status"].value_counts().to_dict()
    assert not rules.stale


def test_pieces_order_and_format_change_nothing(tmp_path, monkeypatch):
    frame = patients(500)
    whole = counted(screen(), frame)
    frame.to_csv(tmp_path / "a.csv", na_rep="NA")
    frame.to_csv(tmp_path / "b.csv", sep=";", decimal=",")
    frame.to_parquet(tmp_path / "c.parquet")
    monkeypatch.setattr(map_reduce, "_MOST_ROWS", 64)
    for source in [
        *tmp_path.iterdir(),
        frame.sample(frac=1, random_state=0),
        frame.convert_dtypes(),
    ]:
        assert counted(screen(), source) == whole


def test_progress_counts_the_rows(monkeypatch):
    monkeypatch.setattr(map_reduce, "_MOST_ROWS", 200)
    seen = []
    with progress.listening(lambda stage, done, total: seen.append(done)):
        counted(screen(), patients(500))
    assert seen == [200, 400, 500]


def test_the_sheet_with_the_columns_is_the_one_counted(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"note": ["Read me"]}).to_excel(book, sheet_name="About", index=False)
        patients(50).to_excel(book, sheet_name="Cases", index=False)
    assert counted(screen(), tmp_path / "book.xlsx") == counted(screen(), patients(50))


def test_another_table_has_another_hash():
    frame = patients(200).dropna().reset_index(drop=True)
    swapped_ages = frame.assign(age=frame["age"].to_numpy()[::-1])
    others = [
        frame[1:],
        pd.concat([frame, frame]),
        swapped_ages,
        frame.assign(age=-frame["age"]),
        frame.assign(status=frame["status"].to_numpy()[::-1]),
        frame.assign(referral=frame["referral"].replace("ward", "other")),
    ]
    assert len({digest(each) for each in [frame, *others]}) == len(others) + 1


def test_the_hash_outlives_edits():
    frame = patients(200)
    edits = [
        replace(screen(), groups=screen().groups[:1]),
        replace(screen(), inputs=screen().inputs[::-1]),
        from_text(SCREEN.replace("1.1", "1.25")),
        from_text(
            SCREEN.replace("clinic, ward", "ward, clinic").replace("well, sick", "sick, well")
        ),
    ]
    assert {digest(frame, rules) for rules in edits} == {digest(frame)}


def test_counting_the_training_file_again_changes_nothing(tmp_path):
    frame = patients(400).astype({"T3": object})
    frame.loc[frame["T3"].astype(float) < 0.6, "T3"] = "<0.6"
    frame.loc[::9, "status"] = None
    frame.loc[1::9, "status"] = frame["status"].str.upper()
    frame.to_csv(tmp_path / "a.csv", index=False, na_rep="?")
    rules = learn(tmp_path / "a.csv", "status", method="c45")
    assert "T3" in rules.inputs_by_name
    assert counted(rules, tmp_path / "a.csv") == rules


def test_a_table_with_no_classes_is_refused():
    with pytest.raises(C45RulesError, match="No row has a value of 'status'"):
        counted(screen(), patients(5).assign(status=None))
