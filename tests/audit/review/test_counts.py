import dask.dataframe as dd
import pandas as pd
import pytest

from c45rules import C45RulesError, Notice, check, recount
from c45rules.rules.file.reader import from_text
from tests.typed import THYROID, edited

FRAME = pd.DataFrame(
    {"T3": [1, 1, 0.1, 5, None], "age": [50, 50, 9, 50, 50], "referral": "ward"}
).assign(status=["sick", "negative", "sick", "negative", "sick"])


def test_counts_are_fresh_and_all_else_is_kept(tmp_path):
    text = edited("85}", "85}  # rounded", edited("id: R2", "id: rare"))
    (tmp_path / "r.yaml").write_text(text + "  logic_sha256: old\n")
    rules = recount(tmp_path / "r.yaml", FRAME)
    assert not rules.stale
    assert {rule.id: tuple(rule.cases.values()) for rule in rules.rules} == {
        "R1": (1, 1),
        "rare": (0, 1),
    }
    assert rules.otherwise.undetermined == {"negative": 0, "sick": 1}
    rules.save(tmp_path / "new.yaml")
    saved = (tmp_path / "new.yaml").read_text()
    assert "85}  # rounded\n" in saved
    assert "note: Threshold agreed" in saved


def test_a_file_and_a_dask_frame_count_as_a_frame_does(tmp_path):
    rules = from_text(THYROID)
    FRAME.rename(columns={"T3": "t3"}).to_csv(tmp_path / "t.csv", index=False)
    assert recount(rules, tmp_path / "t.csv", {"T3": "t3"}) == recount(rules, FRAME)
    assert recount(rules, dd.from_pandas(FRAME, 2)) == recount(rules, FRAME)


def test_revealing_withheld_counts_is_announced():
    with pytest.warns(Notice, match="release"):
        recount(from_text(edited("{negative: 0, sick: 20}", "withheld")), FRAME)


def test_edits_stay_protected_after_a_recount_in_place(tmp_path):
    path = tmp_path / "r.yaml"
    learned = recount(from_text(THYROID), FRAME)
    learned.save(path)
    path.write_text(path.read_text().replace("at_most: 1.1", "at_most: 1"))
    for _ in range(2):
        recount(path, FRAME).save(path, force=True)
        with pytest.raises(C45RulesError, match="has been edited"):
            learned.save(path)
    assert check(path).passed

    learned.save(path, force=True)
    from_text(THYROID).save(path)
