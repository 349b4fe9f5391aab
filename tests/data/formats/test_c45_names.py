import re

import pytest

import c45rules
from c45rules import C45RulesError
from tests.data.tables import assert_same_table, decoded, load, written

C50_NAMES = """
| A comment
outcome.                        | names the target
record:       label.
size:         [ordered] small, medium,
              large.
seen:         date.
note:         ignore.
outcome:      well, ill, never seen.
site:         discrete 20.
time\\: of  day: a\\,m, p.m.
case weight:  continuous.
dose:         continuous.
"""
C50_CASES = """
r1, large, 1970/01/03, x, ill,  north, a\\,m, 3, 007.5.  | a comment
r2, small, ?,          x, well, b:c,   p.m,   1,
  N/A
r3, small, 1970/01/01, x, ?,    north, p.m,   1, 2
"""


def pair(folder, names, cases):
    written(folder, names, "t.names")
    return written(folder, cases, "t.data")


def test_every_supported_kind_of_attribute(tmp_path):
    table = load(pair(tmp_path, C50_NAMES, C50_CASES), None)
    assert (table.target.name, table.target.classes) == ("outcome", ("well", "ill", "never seen"))
    assert {column.name: decoded(table, at) for at, column in enumerate(table.columns)} == {
        "size": ["large", "small"],
        "seen": [2, None],
        "site": ["north", "b:c"],
        "time: of day": ["a,m", "p.m"],
        "dose": [7.5, None],
    }
    assert table.columns[0].input.levels == ("small", "medium", "large")
    assert table.columns[0].is_ordered
    assert table.weights.tolist() == [1.5, 0.5]


@pytest.mark.parametrize(("selection", "kept"), [("included", ["a"]), ("excluded", ["b"])])
def test_attributes_included_or_excluded(selection, kept, tmp_path):
    names = f"p, q.\na: continuous.\nb: continuous.\nattributes {selection}: a."
    assert [each.name for each in load(pair(tmp_path, names, "1,2,p"), None).columns] == kept


def test_any_of_the_files_finds_the_names(tmp_path):
    data = pair(tmp_path, "q, p.\nx: v, u, w.", "u,p\nv,q")
    assert_same_table(load(data.with_suffix(".names"), None), load(data, "class"))
    frame = c45rules.read_table(written(tmp_path, "w,p.", "t.test"))
    assert frame.to_dict("records") == [{"x": "w", "class": "p"}]
    assert frame["x"].cat.categories.tolist() == ["v", "u", "w"]


@pytest.mark.parametrize(
    ("names", "cases", "message"),
    [
        ("p, q.\nx: time.", "", "line 2: the type 'time' of 'x' is not supported"),
        ("p, q.\nx: continuous.\nz := x + 1.", "", "line 3: 'z' is defined by a formula"),
        ("x: 1, 2.\nx: continuous.", "", "Bands of a numeric target are not supported"),
        ("p, q.", "", "declares no attributes"),
        ("p, q.\nx: u, v.\nx: u, v.", "", "'x' is repeated"),
        ("p, q.\nx: u, v.", "u,p\n\nu,v,p", "line 3: the row has 3 cells"),
        ("p, q.\nx: red, blue.", "red,p\nbleu,q", "line 2: 'bleu' is not one of the declared"),
    ],
)
def test_what_is_not_supported_is_refused(names, cases, message, tmp_path):
    with pytest.raises(C45RulesError, match=re.escape(message)):
        load(pair(tmp_path, names, cases), None)


def test_the_samples_of_release_8_survive_read_table(shared_data):
    paths = sorted((shared_data / "c45").glob("*.data"))
    assert paths
    for path in paths:
        table = load(path, None)
        assert table.n_rows == len(path.read_text().strip().splitlines())
        assert_same_table(load(c45rules.read_table(path), "class"), table)
