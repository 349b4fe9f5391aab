import numpy as np
import pytest

from c45rules.induction.kernels.bitsets import pack, unpack
from c45rules.induction.kernels.conditions import ABOVE, AMONG, AT_MOST, rows_meeting_each


@pytest.mark.parametrize("n_rows", [1, 64, 1000])
@pytest.mark.parametrize("n_levels", [2, 33, 256, 300])
def test_rows_meet_conditions_as_numpy_says_and_missing_ones_meet_none(n_rows, n_levels):
    random = np.random.default_rng(0)
    codes = random.integers(-1, n_levels, n_rows, np.int32)
    among = random.random(n_levels) < 0.5
    for cut in (0, n_levels // 2, n_levels - 1):
        conditions = np.array([[0, kind, cut, *pack(among)] for kind in (AT_MOST, ABOVE, AMONG)])
        expected = np.array([codes <= cut, codes > cut, among[codes]]) & (codes >= 0)
        found = rows_meeting_each(conditions, codes[None])
        assert [unpack(each, n_rows).tolist() for each in found] == expected.tolist()
        assert found.tolist() == [pack(each).tolist() for each in expected]
