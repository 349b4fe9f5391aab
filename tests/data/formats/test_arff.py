import re

import pytest

from c45rules import C45RulesError
from tests.data.tables import decoded, load, written

HEADER = """% A comment
@relation 'a table'
@attribute 'the dose' REAL  % in mg
@attribute kind {'it\\'s, 5%', "b c", '?', unused}
@attribute seen date "dd/MM/yyyy"
@attribute y{b,a}
@data
"""


def test_quotes_escapes_dates_and_sparse_rows(tmp_path):
    rows = "1.5, 'b c', 02/01/1970, a\n?,'it\\'s, 5%',?,b % why\n{1 \"b c\", 2 ?}\n{0 2,2 ?,3 a}\n"
    table = load(written(tmp_path, HEADER + rows, "t.arff"), None)
    assert [decoded(table, at) for at in range(3)] == [
        [1.5, None, 0, 2],
        ["b c", "it's, 5%", "b c", "it's, 5%"],
        [1, None, None, None],
    ]
    assert table.columns[1].input.levels == ("it's, 5%", "b c", "?", "unused")
    assert (table.target.classes, table.y.tolist()) == (("b", "a"), [1, 0, 0, 1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@attribute bag relational\n@data", "line 1: the type 'relational' is not supported"),
        ("@attribute x numeric", "no @data line"),
        (HEADER + "1,unused,?,a,{2}", "line 8: row weights"),
        (HEADER + "1,unused,a", "line 8: the row has 3 cells"),
        (HEADER + "{9 1}", "line 8: '9 1' should be a position from 0 to 3"),
    ],
)
def test_refusals(text, message, tmp_path):
    with pytest.raises(C45RulesError, match=re.escape(message)):
        load(written(tmp_path, text, "t.arff"), None)


def test_spaces_and_spare_commas_separate_as_in_weka(tmp_path):
    text = "@attribute x real\n@attribute y {a 'b, c'}\n@data\n1\ta\n2 'b, c'\n3,a,\n"
    table = load(written(tmp_path, text, "t.arff"), None)
    assert (decoded(table), table.y.tolist()) == ([1, 2, 3], [0, 1, 0])


def test_a_measurement_is_no_target(tmp_path):
    rows = "".join(f"a,{n}.5\n" for n in range(30))
    path = written(tmp_path, "@attribute k {a}\n@attribute y real\n@data\n" + rows, "t.arff")
    with pytest.raises(C45RulesError, match="target 'y'"):
        load(path, None)
