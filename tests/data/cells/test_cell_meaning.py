"""A cell means the same in learning and deciding, whatever the other columns hold."""

import random
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import c45rules
from c45rules import C45RulesError, Notice
from c45rules.data.formats import delimited
from tests.data.tables import column_file, decoded, load, with_classes, written


def rules_of(folder, limit, unit="g"):
    text = (
        "format: c45rules/1\ntarget: {name: y, classes: [low, high]}\n"
        f"inputs: {{x: {{type: number, unit: '{unit}'}}}}\n"
        f"groups: [{{then: low, rules: [{{when: {{x: {{at_most: {limit}}}}}}}]}}]\n"
        "otherwise: {then: high}\n"
    )
    return c45rules.load(written(folder, text, "rules.yaml"))


def labels(rules, data):
    return rules.decide_table(data)["label"].fillna("unknown").tolist()


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 64)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES_A_COLUMN", 1)


@pytest.mark.parametrize("separator", ",;\t")
def test_adding_or_changing_an_unused_column_changes_no_answer(separator, tmp_path):
    spellings = ["1,250", "1.250", "300", "7", "1,2", "2.5", "1.234,5", "1,234.5", "47%", "<1,5"]
    rules, draw = rules_of(tmp_path, 100), random.Random(0)

    def outcome(**columns):
        path = written(tmp_path, with_classes(**columns).to_csv(index=False, sep=separator))
        try:
            return labels(rules, path)
        except C45RulesError as error:
            return str(error)

    for _ in range(25):
        x, one, other = (draw.choices(draw.sample(spellings, 2), k=6) for _ in range(3))
        assert outcome(x=x) == outcome(x=x, z=one) == outcome(z=other, x=x)


def test_a_stray_comma_sets_no_mark(tmp_path):
    rules = rules_of(tmp_path, 1000)
    path = written(tmp_path, 'x,z\n"1,250",1\n300,"1,2"\n"2,400",3\n')
    assert labels(rules, path) == ["high", "low", "high"]
    for cells in (["1,250", "1,2", "2,400"], ["1,020", "1,015"]):
        with pytest.raises(C45RulesError, match="--decimal"):
            rules.decide_table(column_file(tmp_path, cells))


@pytest.mark.parametrize(("last", "label"), [("0,5", "low"), ("1,234.5", "high")])
def test_the_last_chunk_settles_the_mark_of_the_first(last, label, tmp_path, small_chunks):
    path = written(tmp_path, "x;y\n" + "1,250;a\n" * 200 + f"{last};b\n")
    assert labels(rules_of(tmp_path, 1000), path) == [label] * 201
    assert ("commas read as decimal" in str(load(path).summary)) == (label == "low")


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float[pyarrow]", "float16", object])
def test_a_narrow_float_is_the_decimal_that_it_prints_as(dtype, tmp_path):
    cells = pd.Series([np.float32(1.1), np.float32(1.2)] * 10, dtype=dtype)
    frame, rules = with_classes(x=cells), rules_of(tmp_path, 1.1)
    frame.to_parquet(path := tmp_path / "t.parquet")
    for data in (frame, path):
        assert decoded(load(data))[:2] == [1.1, 1.2]
        assert labels(rules, data)[:2] == ["low", "high"]
    assert rules.decide({"x": np.float32(1.1)}).label == "low"


def test_estimators_read_float32_as_it_prints():
    X, y = np.array([[1.1], [1.2]] * 10), ["a", "b"] * 10
    for fitted, asked in ((X, X.astype("f4")), (X.astype("f4"), X)):
        assert c45rules.TreeClassifier().fit(fitted, y).predict(asked).tolist() == y


def test_int96_dates_far_from_today(tmp_path):
    days = [datetime(9999, 12, 31), datetime(1500, 1, 1)]
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"x": days}), path, use_deprecated_int96_timestamps=True)
    assert c45rules.read_table(path)["x"].tolist() == days


@pytest.fixture
def sheet():
    return openpyxl.Workbook().active


def saved(sheet, folder, *rows):
    for row in rows:
        sheet.append(row)
    sheet.parent.save(path := folder / "t.xlsx")
    return path


def test_percentages_are_read_as_shown(sheet, tmp_path):
    saved(sheet, tmp_path, ["x", "z", "y"], [0.07, 5, "a"], [0.475, 6, "b"])
    for row in (2, 3):
        sheet.cell(row, 1).number_format, sheet.cell(row, 2).number_format = "0.0%", '0"%"'
    book = saved(sheet, tmp_path)
    assert decoded(load(book), 1) == [5, 6]
    for data in (book, written(tmp_path, "x;y\n7 %;a\n47,5%;b\n")):
        for table in (load(data), load(c45rules.read_table(data))):
            assert (decoded(table), table.columns[0].input.unit) == ([7, 47.5], "%")
        assert labels(rules_of(tmp_path, 7, "%"), data) == ["low", "high"]
        assert labels(rules_of(tmp_path, 0.07), data) == ["low", "high"]
    assert rules_of(tmp_path, 7, "%").decide({"x": ">10%"}).label == "high"


def test_percentages_among_bare_numbers_need_the_unit(tmp_path):
    path = column_file(tmp_path, ["47%", "0.5", "30"])
    with pytest.raises(C45RulesError, match="--units"):
        load(path)
    assert decoded(load(path, units={"x": "%"})) == [47, 0.5, 30]


def test_a_merged_value_fills_its_range_and_hidden_rows_are_read(sheet, tmp_path):
    rows = [["Title"], ["x", "z", "y"], [1, 2, "a"], [None, 3, "b"], [None, 4, "a"], [5, None, "b"]]
    saved(sheet, tmp_path, *rows)
    for cells in ("A1:C1", "A3:A4", "A6:B6"):
        sheet.merge_cells(cells)
    sheet.row_dimensions[4].hidden = True
    with pytest.warns(Notice, match=r"hidden rows \(1\)"):
        table = load(saved(sheet, tmp_path))
    assert (decoded(table), decoded(table, 1)) == ([1, 1, None, 5], [2, 3, 4, 5])


@pytest.mark.parametrize(("value", "is_saved"), [("", False), ("0", False), ("4", True)])
def test_a_formula_needs_a_saved_value_if_its_column_is_used(value, is_saved, sheet, tmp_path):
    plain = saved(sheet, tmp_path, ["x", "z", "y"], [1, 2, "a"], [2, "=A3*2", "b"])
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path := tmp_path / "u.xlsx", "w") as new:
        for part in old.namelist():
            xml = old.read(part).replace(b"<v></v>", b"<v />").replace(b"<v/>", b"<v />")
            new.writestr(part, xml.replace(b"<v />", f"<v>{value}</v>".encode()))
    assert labels(rules_of(tmp_path, 1), path) == ["low", "high"]
    assert decoded(load(path, ignore=["z"])) == [1, 2]
    if is_saved:
        assert decoded(load(path), 1) == [2, 4]
    else:
        with pytest.raises(C45RulesError, match="row 3: the formula in column 'z'"):
            load(path)


@pytest.mark.parametrize("classes", [["null", "alt"], ["NA", "EU"], ["NA", "EU", "AS"]])
def test_a_marker_that_may_be_a_class_is_asked_about(classes, tmp_path):
    frame = pd.DataFrame({"x": 1.5, "y": classes * 4})
    for data in (frame, written(tmp_path, frame.to_csv(index=False))):
        with pytest.raises(C45RulesError, match="may be a class"):
            load(data)
        assert load(data, levels={"y": classes}).target.classes == tuple(classes)
        with pytest.warns(Notice, match="Left out 4 rows"):
            load(data, missing_codes={"y": classes[:1]})
