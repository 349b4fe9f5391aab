import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from c45rules.data.ranks import CODE, MISSING, rank
from tests.data.tables import assert_same_table, load, with_classes

WHOLE = st.sampled_from([-3.0, -0.0, 0.0, 1.0, 2.0, 7.0, np.nan])


@given(st.lists(WHOLE) | st.lists(st.floats()) | st.lists(st.integers(2**53 - 4, 2**53 + 4)))
def test_ranks_equal_positions_in_a_sorted_set(cells):
    cells = [float(cell) for cell in cells]
    distinct = sorted({cell for cell in cells if cell == cell})
    codes = np.empty(len(cells), CODE)
    assert rank(np.array(cells), codes).tolist() == distinct
    assert codes.tolist() == [distinct.index(cell) if cell == cell else MISSING for cell in cells]


def test_taken_rows_are_ranked_as_if_the_others_had_never_been_read():
    frame = with_classes(x=[5.5, 1, np.nan, 9, 3, 1], kind=list("uvuvuv"))
    rows = np.array([5, 0, 2, 3])
    taken = load(frame).take(rows)
    assert_same_table(taken, load(frame.iloc[rows]))
    assert taken.codes.flags.c_contiguous
    assert taken.frame["kind"].tolist() == list("vuuv")


def test_taken_rows_keep_every_level_and_class():
    taken = load(with_classes(kind=list("uvuv"))).take(np.array([True, False, True, False]))
    assert (taken.columns[0].input.levels, taken.target.classes) == (("u", "v"), ("a", "b"))
