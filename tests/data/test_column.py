import math
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from c45rules.data.column import Column, shortest_decimal
from c45rules.rules.model import Condition, Input
from tests.data.tables import load, with_classes


def numbers(*values):
    return Column(Input("x", "number"), np.array(values, float))


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (1.1, 1.2, 1.1),
        (1.14, 1.31, 1.2),
        (0.97, 1.4, 1),
        (70, 85, 77),
        (2, 3, 2),
        (-0.3, 0.2, 0),
        (-1.25, -1.21, -1.23),
        (4.9e-5, 5e-5, 4.9e-5),
        (0.3, 0.1 + 0.2, 0.3),
        (5e-324, 1e-323, 5e-324),
    ],
)
def test_the_threshold_is_the_shortest_decimal_nearest_the_middle(low, high, expected):
    assert numbers(low, high).threshold(0) == expected


@given(st.integers(-30000, 30000), st.integers(1, 3000))
def test_shortest_decimal_equals_a_search_of_every_candidate(start, gap):
    candidates = [Decimal(each) / 1000 for each in range(start, start + gap)]
    middle = Decimal(2 * start + gap) / 2000
    best = min(candidates, key=lambda d: (max(0, -d.normalize().as_tuple()[2]), abs(d - middle)))
    assert shortest_decimal(start / 1000, (start + gap) / 1000) == float(best)


@given(st.floats(allow_nan=False), st.floats(allow_nan=False), st.booleans(), st.booleans())
def test_any_two_floats_are_separated_by_a_finite_bound(low, high, adjacent, observed):
    high = math.nextafter(low, math.inf) if adjacent else high
    assume(low < high)
    column = numbers(low, high)
    assert low <= column.threshold(0, observed) < high
    below, _ = column.conditions_at(0, observed)
    assert math.isfinite(below.value)
    if below.test == "below":
        assert low < below.value <= high
    else:
        assert low <= below.value < high


@pytest.mark.parametrize("scale", [1e-9, 1e-3, 1, 300, 1e9, 1e18])
@pytest.mark.parametrize("places", [0, 1, 3, 7, 20])
def test_many_thresholds_at_once_equal_one_at_a_time(scale, places):
    drawn = (np.random.default_rng(places).normal(size=300) * scale).round(places)
    column = numbers(*np.unique([-np.inf, *drawn, np.inf]))
    cuts = np.arange(len(column.values) - 1)[::-1]
    assert column.thresholds(cuts).tolist() == [column.threshold(cut) for cut in cuts]


def test_release_8_keeps_the_observed_value():
    assert numbers(70, 85).conditions_at(0, observed=True)[1] == Condition("x", "above", 70)


def test_dates_are_cut_at_a_day_midway():
    table = load(with_classes(x=pd.to_datetime(["2020-01-01", "2020-01-06"])))
    assert table.columns[0].conditions_at(0)[0] == Condition("x", "at_most", date(2020, 1, 3))


def test_ordered_levels_are_cut_at_a_level():
    levels = pd.Categorical(["low", "high"], ["low", "mid", "high"], ordered=True)
    assert load(with_classes(x=levels)).columns[0].conditions_at(1) == (
        Condition("x", "at_most", "mid"),
        Condition("x", "above", "mid"),
    )
