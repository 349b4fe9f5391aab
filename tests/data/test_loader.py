import re
from datetime import date
from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import c45rules
from c45rules import C45RulesError, Input, Notice
from c45rules.data.loader import load_table, table_from_xy
from c45rules.settings.rules import LearnSettings
from tests.data.tables import (
    HEART,
    assert_same_table,
    column_file,
    decoded,
    load,
    with_classes,
    written,
)

NUMBERS, WORDS, FLAGS = [2, None, 1], ["v", None, "u"], [True, None, False]
DAYS = [date(1970, 1, 3), None, date(1970, 1, 2)]


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        *[
            (pd.Series(NUMBERS, dtype=dtype), "number", NUMBERS)
            for dtype in ("float32", "Int8", "UInt64", "Float64", "int64[pyarrow]", object)
        ],
        (pd.Series([2, np.nan, 1], dtype="Sparse[float]"), "number", NUMBERS),
        (pd.Series([Decimal(2), None, Decimal(1)]), "number", NUMBERS),
        (pd.Series([2, "?", 1.0], dtype=object), "number", NUMBERS),
        (pd.Series([None] * 3), "number", [None] * 3),
        *[
            (pd.Series(WORDS, dtype=dtype), "category", WORDS)
            for dtype in (object, "string[python]", "string[pyarrow]", "category")
        ],
        (pd.Series(WORDS, dtype=pd.ArrowDtype(pa.string())), "category", WORDS),
        (
            pd.Series(pd.arrays.ArrowExtensionArray(pa.array(WORDS).dictionary_encode())),
            "category",
            WORDS,
        ),
        (pd.Series(["10", None, "20"]), "category", ["10", None, "20"]),
        (pd.Series(NUMBERS, dtype="category"), "category", NUMBERS),
        (pd.cut(pd.Series(NUMBERS), [0, 1, 2]), "category", ["(1, 2]", None, "(0, 1]"]),
        *[
            (pd.Series(FLAGS, dtype=dtype), "boolean", FLAGS)
            for dtype in ("boolean", "bool[pyarrow]", object, "category")
        ],
        (pd.Series([True, True, False]), "boolean", [True, True, False]),
        *[
            (pd.Series(DAYS, dtype=dtype), "date", NUMBERS)
            for dtype in (object, "datetime64[ns]", "date32[pyarrow]")
        ],
        (pd.Series(pd.to_datetime(DAYS).tz_localize("Asia/Tokyo")), "date", NUMBERS),
    ],
    ids=lambda value: str(getattr(value, "dtype", "")),
)
def test_a_frame_s_own_dtypes_are_respected(cells, kind, expected):
    table = load(with_classes(x=cells))
    assert (table.columns[0].input.type, decoded(table)) == (kind, expected)
    frame = pd.DataFrame({"x": pd.concat([cells] * 9), "y": ["a", "a", "b"] * 9})
    rules = c45rules.learn(frame, "y", method="c45")
    counts = rules.decide_table(frame)["rule"].value_counts()
    assert all(counts.get(rule.id, 0) == sum(rule.cases.values()) for rule in rules.rules)


@pytest.mark.parametrize("cells", [pd.to_timedelta([1, 2], "D"), [1j, 2j], [[1], [2]]])
def test_cells_that_rules_cannot_test_are_refused_unless_ignored(cells):
    with pytest.raises(C45RulesError, match="Column 'x'"):
        load(with_classes(x=cells))
    assert load(with_classes(x=cells), ignore="x").columns == ()


def test_declared_orders_survive_polars_and_parquet(tmp_path):
    order = ["low", "mid", "high"]
    frame = with_classes(x=pd.Categorical(["high", "low"], order, ordered=True))
    frame.to_parquet(path := tmp_path / "t.parquet")
    enum = pl.DataFrame({"x": pl.Series(["high", "low"], dtype=pl.Enum(order)), "y": ["a", "b"]})
    for data in (frame, path, enum):
        assert load(data).columns[0].input == Input("x", "category", order, ordered=True)


def test_the_caller_s_frame_is_left_alone():
    frame = with_classes(x=[-999, 5.0, 1], z=["u ", "u", None])
    before = frame.copy()
    load(frame, missing_codes={"x": [-999]}, decimal=",")
    pd.testing.assert_frame_equal(frame, before)
    assert not frame.attrs


@pytest.mark.parametrize(
    ("labels", "kind", "classes"),
    [
        (["b", "c", "a"], "text", ("a", "b", "c")),
        ([10, 9, -1], "integer", (-1, 9, 10)),
        ([1.0, None, 0.0], "integer", (0, 1)),
        ([True, False, True], "boolean", (False, True)),
    ],
)
def test_labels_come_back_with_their_type(labels, kind, classes, tmp_path):
    for data in (with_classes(x=labels), column_file(tmp_path, labels)):
        target = load(data, "x").target
        assert (target.type, target.classes) == (kind, classes)


@pytest.mark.parametrize("labels", [["1", "2"], ["false", "true"]])
def test_text_labels_in_a_frame_stay_text(labels):
    assert list(load(with_classes(x=labels), "x").target.classes) == labels


def test_an_estimator_s_labels_are_taken_exactly():
    X, y = pd.DataFrame({"class": [1.5, 2, 3, 4]}), ["yes", "Yes", "NA", "yes"]
    table = table_from_xy(X, y, sample_weight=[1, 2, 3, 0])
    assert (table.target.name, table.target.classes) == ("class_", ("NA", "Yes", "yes"))
    assert (decoded(table), table.weights.tolist()) == ([1.5, 2, 3], [1, 2, 3])


@pytest.mark.parametrize("label", ["", None])
def test_an_estimator_s_rows_are_never_dropped_for_want_of_a_label(label):
    with pytest.raises(C45RulesError, match="missing or blank labels"):
        table_from_xy(np.eye(2), ["a", label])


def test_an_array_of_mixed_objects():
    table = table_from_xy(np.array([[1, "u"], [2.5, "v"]], object), [0, 1])
    assert [(each.name, each.input.type) for each in table.columns] == [
        ("x0", "number"),
        ("x1", "category"),
    ]


def test_rows_with_no_target_are_counted_and_have_no_say(tmp_path):
    table = load(written(tmp_path, "x,y\n1,a\n2,?\n3,b\nTotal,\n"))
    assert decoded(table) == [1, 3]
    assert "Left out 2 rows with no value for 'y'." in str(table.summary)


@pytest.mark.parametrize("amounts", [np.arange(300) / 7, np.arange(900) % 300, np.arange(99) * 3])
def test_a_target_of_amounts_is_refused(amounts):
    with pytest.raises(C45RulesError, match="classifier"):
        load(with_classes(x=amounts), "x")


@pytest.mark.parametrize(
    "frame",
    [
        with_classes(constant=[1] * 7, word=["u"] * 7, empty=[None] * 7),
        pd.DataFrame({"x": [1.5, 2, 3], "y": ["a"] * 3}),
        pd.DataFrame({"x": [1.5], "y": ["a"]}),
        pd.DataFrame({"y": ["a", "b", "a"]}),
        pd.DataFrame(
            {"x": pd.Categorical(["u"] * 3, ["u", "v"]), "y": pd.Categorical(["a"] * 3, ["b", "a"])}
        ),
    ],
)
@pytest.mark.parametrize("method", ["c45", "compact"])
def test_tables_with_nothing_to_learn_give_a_rule_set(frame, method):
    rules = c45rules.learn(frame, "y", method=method)
    assert (rules.n_rules, rules.decide({}).label) == (0, "a")


@pytest.mark.parametrize(
    "x",
    [np.arange(40) * 1e-6, np.repeat([1.0, np.nextafter(1.0, 2)], 20), np.repeat([7, np.inf], 20)],
)
def test_close_and_infinite_values_are_separated(x, tmp_path):
    frame = pd.DataFrame({"x": x, "y": np.repeat(["a", "b"], 20)})
    path = written(tmp_path, frame.to_csv(index=False))
    rules = c45rules.learn(path, "y", method="c45")
    assert rules.decide_table(frame)["label"].tolist() == frame["y"].tolist()


def test_a_weight_of_zero_is_a_removed_row():
    frame = with_classes(x=[1.5, 2, 9], kind=["u", "v", "w"], w=[1, 2.5, 0]).assign(y=list("abc"))
    table = load(frame, weight="w")
    assert_same_table(table, load(frame.iloc[:2], ignore=["w"]))
    assert table.weights.tolist() == [1, 2.5]


def test_weights_that_are_shares_are_scaled_up():
    table = load(with_classes(w=[0.25, 0.75]), weight="w")
    assert table.weights.tolist() == [0.5, 1.5]
    assert "scaled up" in str(table.summary)


@pytest.mark.parametrize("weight", ["-1", "", "inf", "<2"])
def test_unusable_weights_are_refused(weight, tmp_path):
    with pytest.raises(C45RulesError, match="Column 'x', line 3: a weight"):
        load(column_file(tmp_path, ["1", weight]), weight="x")


def test_groups_tell_long_numbers_apart_and_a_row_without_one_stands_alone(tmp_path):
    cells = ["9007199254740993", "9007199254740992", "", "9007199254740993 ", "NA"]
    with pytest.warns(Notice, match="group of its own"):
        table = load(column_file(tmp_path, cells), group_by="x")
    assert (table.groups.tolist(), table.columns) == ([1, 0, 2, 1, 3], ())


def test_overrides_flow_into_the_inputs(tmp_path):
    text = "T3,stage,pain,ok,y\n1.5,1,Mild,Y,a\n-999,10,None,N,b\n250,2.0,-999,N,a\n"
    with pytest.warns(Notice, match="1 value outside the valid range"):
        table = load(
            written(tmp_path, text),
            types={"stage": "category", "ok": "boolean"},
            order={"pain": "None,Mild,Severe"},
            units={"T3": "nmol/L"},
            valid={"T3": "0,20"},
            missing_codes={"*": "-999"},
        )
    codes = {"missing_codes": [-999]}
    assert [column.input for column in table.columns] == [
        Input("T3", "number", unit="nmol/L", valid=(0, 20), **codes),
        Input("stage", "category", (1, 2, 10), **codes),
        Input("pain", "category", ("None", "Mild", "Severe"), ordered=True, **codes),
        Input("ok", "boolean", **codes),
    ]
    assert [decoded(table, at) for at in range(4)] == [
        [1.5, None, None],
        [1, 10, 2],
        ["Mild", "None", None],
        [True, False, False],
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ignore": ["aeg"]}, "Did you mean 'age'?"),
        ({"units": {"aeg": "years"}}, "Did you mean 'age'?"),
        ({"types": {"age": "numbr"}}, "Did you mean 'number'?"),
        ({"valid": {"age": [9, 1]}}, "Put the lowest value first"),
        ({"valid": {"sex": [0, 1]}}, "only a number or date takes valid"),
        ({"order": {"sex": ["male", "femal"]}}, "line 6: 'female' is not one of the declared"),
        ({"types": {"sex": "number"}}, "line 2: 'male' is not a number"),
        ({"weight": "disease"}, "'disease' is the target"),
    ],
)
def test_mistaken_settings(settings, message):
    with pytest.raises(C45RulesError, match=re.escape(message)):
        load(HEART, "disease", **settings)


def test_the_summary(tmp_path):
    text = "Study\n\nage,pain\x1b,site,y\n61,Mild,1,a\n,None,1,b\n40,Mild,2,a\n"
    table = load(written(tmp_path, text), ignore=["site"], units={"age": "years"})
    assert str(table.summary).splitlines() == [
        "Read 3 rows and 2 inputs.",
        "The column names are on line 3; what is above them was skipped.",
        "Classes of y: a (2), b (1)",
        "  age       number (years); 1 missing",
        "  pain\\x1b  category: Mild, None",
        "Set aside: site (ignored)",
    ]


def test_read_table_gives_plain_dtypes():
    frame = c45rules.read_table(HEART, types={"exercise_angina": "boolean"})
    names = ["age", "vessels", "sex", "exercise_angina"]
    assert frame[names].dtypes.astype(str).tolist() == ["int64", "float64", "category", "bool"]


def test_wide_tables_many_levels_and_many_classes(tmp_path):
    wide = pd.DataFrame(np.random.default_rng(0).integers(9, size=(20, 5000))).add_prefix("g")
    table = load(written(tmp_path, wide.to_csv(index=False)), "g0")
    assert table.codes.shape == (4999, 20)
    assert "and 4,959 more: 4,959 number" in str(table.summary)
    rows = np.arange(30_000)
    table = load(pd.DataFrame({"x": [f"L{at}" for at in rows % 10_000], "y": rows % 200}))
    assert (len(table.columns[0].values), table.n_classes) == (10_000, 200)


def test_limits():
    with pytest.raises(C45RulesError, match="1,001 classes, and the limit is 1,000"):
        load(with_classes(x=[f"c{at}" for at in range(1001)]), "x")
    with pytest.raises(C45RulesError, match="100,001 levels, and the limit is 100,000"):
        load(with_classes(x=[f"c{at}" for at in range(100_001)]), keep="x")
    with pytest.raises(C45RulesError, match="100,001 columns, and the limit is 100,000"):
        load(np.zeros((1, 100_001)), "x0")


@pytest.mark.filterwarnings("ignore::c45rules.Notice")
def test_a_dask_frame_is_sampled_by_class_however_it_is_partitioned():
    labels = np.repeat(["common", "less", "rare"], [800, 199, 1])
    frame = pd.DataFrame({"x": np.arange(1000) / 2, "y": labels})
    few, many = (load(dd.from_pandas(frame, npartitions=n), sample_rows=100) for n in (1, 7))
    assert_same_table(few, many)
    assert few.summary.class_counts == {"common": 80, "less": 20, "rare": 1}
    assert "sample of 101 of the 1,000 rows" in str(few.summary)
    assert_same_table(load(dd.from_pandas(frame, npartitions=3)), load(frame))


@pytest.mark.filterwarnings("ignore::c45rules.Notice")
def test_a_dask_sample_follows_the_seed_and_lists_the_levels_that_it_missed():
    wards = ["north", "south"] * 499 + ["annex", " Annex"]
    frame = dd.from_pandas(with_classes(ward=wards, x=np.arange(1000) / 2), npartitions=3)
    one, other = (
        load_table(frame, "y", LearnSettings(sample_rows=20, random_state=seed)) for seed in (0, 1)
    )
    assert decoded(one, 1) != decoded(other, 1)
    assert one.columns[0].input.levels == ("north", "south", "annex")


def test_a_sheet_of_notes_is_passed_over(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Exported on Monday": []}).to_excel(book, sheet_name="Notes", index=False)
        with_classes(x=[1.5, 2.5]).to_excel(book, sheet_name="Data", index=False)
    assert c45rules.read_table(path)["x"].tolist() == [1.5, 2.5]


def test_arrow_string_views_are_text():
    table = pa.table({"x": pa.array(["north", "south"], pa.string_view()), "y": ["a", "b"]})
    assert decoded(load(table)) == ["north", "south"]
