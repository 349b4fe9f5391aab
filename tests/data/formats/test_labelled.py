from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import c45rules
from c45rules.data.formats import labelled
from c45rules.errors import C45RulesError

LABELS = {"pain": {1: "none", 2: "mild", 3: "severe"}, "ill": {0: "sick", 1: "well"}}
random = np.random.default_rng(0)
CODED = pd.DataFrame({"pain": random.integers(1, 4, 300), "age": random.integers(20, 80, 300)})
CODED = CODED.assign(ill=(CODED.pain < 3) & (CODED.age < 60)).astype(float)
CODED.loc[:9, "age"] = np.nan
CODED["seen"] = (pd.Timestamp("2020-01-01") + pd.to_timedelta(CODED.index % 7, "D")).date
WORDS = CODED.assign(**{name: CODED[name].map(labels) for name, labels in LABELS.items()})


def saved(path):
    more = {"variable_value_labels": LABELS | {"age": {20: "20 or less"}}}
    more["column_labels"] = {"pain": "Pain at rest"}
    match path.suffix:
        case ".sav" | ".zsav":
            more |= {"missing_ranges": {"age": [999]}, "compress": path.suffix == ".zsav"}
            pyreadstat.write_sav(CODED.fillna({"age": 999}), path, **more)
        case ".dta":
            pyreadstat.write_dta(CODED, path, **more)
        case ".xpt":
            pyreadstat.write_xport(WORDS, path)
        case ".xlsx":
            with pd.ExcelWriter(path) as book:
                pd.DataFrame({"variable": ["ill"], "meaning": ["Outcome"]}).to_excel(book)
                WORDS.to_excel(book, sheet_name="Data", index=False)
        case _:
            WORDS.assign(part=WORDS.index // 100).to_parquet(path, partition_cols=["part"])
    return path


@pytest.mark.parametrize("name", ["t.sav", "t.zsav", "t.dta", "t.xpt", "t.xlsx", "folder"])
def test_every_format_gives_the_same_answers(tmp_path, monkeypatch, name):
    monkeypatch.setattr(labelled, "_CELLS_IN_CHUNK", 400)
    path, expected = saved(tmp_path / name), c45rules.learn(WORDS, "ill")
    answers = expected.decide_table(WORDS).label.tolist()
    assert c45rules.learn(path, "ill").decide_table(WORDS).label.tolist() == answers
    assert expected.decide_table(path).label.tolist() == answers


def test_labels_and_codes_decide_alike(tmp_path):
    c45rules.learn(path := saved(tmp_path / "t.sav"), "ill").save(tmp_path / "r.yaml")
    rules = c45rules.load(tmp_path / "r.yaml")
    assert {each.name: each.description for each in rules.inputs}["pain"] == "Pain at rest"
    assert rules.decide({"pain": 3, "age": 30}).label == "sick"
    assert rules.decide_table(CODED).equals(rules.decide_table(path))
    on_codes = c45rules.learn(CODED, "ill")
    assert on_codes.decide_table(path).equals(on_codes.decide_table(CODED))
    assert c45rules.read_table(path, types={"pain": "number"}).pain.tolist() == list(CODED.pain)


@pytest.mark.parametrize("name", ["t.sav", "t.zsav", "t.dta", "t.xpt"])
def test_a_truncated_file_is_refused(tmp_path, name):
    path = saved(tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    with pytest.raises(C45RulesError, match="cannot be read"):
        c45rules.read_table(path)


def test_an_ods_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    row = f"<table:table-row>{cell * 2}</table:table-row>"
    sheet = f'<table:table table:name="a">{row * 3}</table:table>'.format("x", "y", 3, "a", 5, "b")
    with ZipFile(path := tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<m/>")
        book.writestr("content.xml", sheet)
    assert c45rules.read_table(path).to_dict("list") == {"x": [3, 5], "y": ["a", "b"]}
