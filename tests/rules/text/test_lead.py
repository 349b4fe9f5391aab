from dataclasses import replace

import pytest

from c45rules.rules.model import Target
from c45rules.rules.text.phrases import row_count
from c45rules.rules.text.summary import lead

TARGET = Target("status", "text", ("well", "sick"), positive="sick", row_name="patients")


@pytest.mark.parametrize(
    ("confusion", "words"),
    [
        (
            [[1700, 280, 0], [2, 17, 1]],
            "catch 17 of 20 cases (85.0%) and miss 3. They flag 297 of 2,000 patients (14.8%).",
        ),
        ([[79.6, 10.4, 0], [2.4, 7.6, 0]], "8 of 10 cases (80.0%) and miss 2. They flag 18 of"),
        ([[90, 0, 0], [10, 0, 0]], "none of the 100 patients, so they catch none of the 10 cases."),
        ([[9, 1, 0], [0, 0, 0]], "no cases to catch. The rules flag 1 of 10 patients (10.0%)."),
    ],
)
def test_the_lead_counts_in_whole_numbers(confusion, words):
    assert words in lead(TARGET, confusion)
    assert lead(TARGET, confusion).endswith("Cases had the outcome: status is sick.")


def test_with_no_positive_class_it_gives_accuracy():
    target = Target("kind", "text", ("a", "b", "c"))
    confusion = [[5, 1, 0, 0], [0, 6, 0, 1], [0, 0, 7, 0]]
    assert lead(target, confusion) == "The rules are right for 18 of 20 rows (90.0%)."


def test_one_row_is_in_the_singular():
    children = replace(TARGET, row_name="child/children")
    assert [row_count(1, TARGET), row_count(1, children)] == ["1 patient", "1 child"]
    assert row_count(1200, children) == "1,200 children"
