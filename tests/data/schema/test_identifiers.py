import numpy as np
import pytest

import c45rules
from c45rules import Notice
from c45rules.data.loader import table_from_xy
from tests.data.tables import load, with_classes, written

N = 60
NOISE = np.random.default_rng(0).normal(size=N)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("ref", [f"P{at:03}" for at in range(N)], "an identifier"),
        ("ref", [f"{at * 7:05}" for at in range(N)], "an identifier"),
        ("patient_id", np.arange(N) // 10 * 37, "an identifier"),
        ("PatientNo", np.arange(N) // 3, "an identifier"),
        ("MRN", np.arange(N) * 991, "an identifier"),
        ("Hospital number", [f"H{at // 4}" for at in range(N)], "an identifier"),
        ("Unnamed: 0", np.random.default_rng(0).permutation(N), "a row counter"),
        ("row", np.arange(N) * 2, "a row counter"),
        ("position", np.arange(N) + 1, "a row counter"),
        ("remark", [f"seen by the nurse, bed {min(at, 30)}" for at in range(N)], "free text"),
    ],
)
def test_set_aside_with_a_notice_until_brought_back(name, cells, reason, tmp_path):
    frame = with_classes(**{name: cells}, noise=NOISE)
    for data in (frame, written(tmp_path, frame.to_csv(index=False))):
        with pytest.warns(Notice, match="--keep"):
            table = load(data)
        assert table.summary.set_aside == {name: reason}
        assert [column.name for column in table.columns] == ["noise"]
        assert table.codes.shape == (1, N)
        assert len(load(data, keep=[name]).columns) == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("weight", np.sort(NOISE)),
        ("pressure", np.arange(N) + 90),
        ("pressure", np.arange(N) * 3),
        ("age", np.arange(N)),
        ("x", np.arange(N)),
        ("number_of_patients", np.arange(N) * 3),
        ("lipid", np.arange(N) * 3),
        ("site_id", np.arange(N) % 4),
        ("inpatient", ["yes", "no"] * (N // 2)),
        ("drug", [f"drug {at // 2}" for at in range(N)]),
    ],
)
def test_honest_columns_stay(name, cells):
    assert not load(with_classes(**{name: cells}, noise=NOISE)).summary.set_aside


@pytest.mark.filterwarnings("error")
def test_no_column_of_an_array_is_set_aside():
    assert len(table_from_xy(np.c_[np.arange(N), NOISE], NOISE > 0).columns) == 2


def test_the_unnamed_index_that_pandas_writes(tmp_path):
    with pytest.warns(Notice, match="row counter"):
        table = load(written(tmp_path, with_classes(noise=NOISE).to_csv()))
    assert [column.name for column in table.columns] == ["noise"]


def test_a_patient_number_that_predicts_the_class_does_not_reach_the_rules(tmp_path):
    frame = with_classes(patient_id=["00123", "00456", "00125", "00458"] * 15, noise=NOISE)
    path = written(tmp_path, frame.to_csv(index=False))
    with pytest.warns(Notice):
        assert "patient_id" not in c45rules.learn(path, "y", method="c45").inputs_by_name
        assert load(path).summary.group_by == "patient_id"
    assert c45rules.read_table(path)["patient_id"].tolist() == frame["patient_id"].tolist()


@pytest.mark.parametrize("name", ["hosp_no", "admission_no", "Lab Number", "case_ref", "patient"])
def test_record_numbers_are_set_aside_even_when_few(name):
    with pytest.warns(Notice, match="an identifier"):
        assert not load(with_classes(**{name: [48211, 90377, 15002, 77140, 63555] * 3})).columns


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["fall_number", "visit_no", "SR"])
def test_counts_with_the_names_of_identifiers_stay(name):
    assert load(with_classes(**{name: [3, 1, 0, 12, 7, 5, 22, 9, 4, 2, 31, 6]})).columns


def test_a_column_that_only_one_class_has_is_pointed_out():
    with pytest.warns(Notice, match="'cause' is filled in for every row of one class"):
        load(with_classes(cause=["heart", None, "lung", None] * 10))
