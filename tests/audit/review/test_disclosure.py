import random

import numpy as np
import pandas as pd
import pytest

from c45rules import Notice, recount
from c45rules.audit.review.disclosure import release, withheld
from c45rules.rules.file.writer import file_content
from tests import generated
from tests.typed import listed


def with_counts(rules, counts):
    *cases, totals = (
        dict(zip(rules.target.classes, row, strict=True)) for row in (*counts, counts.sum(axis=0))
    )
    return rules.with_counts(cases, class_counts=totals, data_sha256="abc")


def test_no_small_count_shows_or_follows_from_the_totals():
    for seed in range(200):
        rules, rng = generated.rule_set(seed), random.Random(seed)
        sizes = [0, 0, 0, 1, 10, 11, 40, 40, 900]
        counts = np.array([rng.choices(sizes, k=len(rules.target.classes)) for _ in rules.counts])
        public = withheld(with_counts(rules, counts), 11)
        hidden = np.array([cases == "withheld" for cases in public.counts])
        figures = counts[~hidden].ravel().tolist()
        if public.evidence.class_counts != "withheld":
            figures += [*counts.sum(axis=0), *counts[hidden].sum(axis=0)]
            assert counts[hidden].any(axis=1).sum() != 1
        assert not any(0 < figure < 11 for figure in figures)
        assert public.evidence.data_sha256 is None


def test_no_more_is_withheld_than_hiding_takes():
    rules = listed("x: {type: number}", *[("a", f"x: {{above: {n}}}") for n in (3, 2, 1)])
    counts = np.array([[50, 3, 0], [20, 0, 0], [90, 18, 0], [30, 900, 0], [0, 0, 0]])
    hidden = [cases == "withheld" for cases in withheld(with_counts(rules, counts), 11).counts]
    assert hidden == [True, False, True, False, False]


def test_rare_levels_go_unless_a_rule_names_them():
    rules = listed("k: {type: category, levels: [big, kuru, named]}", ("a", "k: {not_in: [named]}"))
    frame = pd.DataFrame({"k": ["big"] * 40 + ["kuru", "named"], "outcome": ["a"] * 41 + ["b"]})
    with pytest.warns(Notice) as notices:
        public = release(rules, frame)
    assert public.inputs[0].levels == ("big", "named")
    assert b"kuru" not in file_content(public)
    assert len(notices) == 2
    assert not public.stale
    assert public.decide({"k": "kuru"}).undetermined


def test_a_least_count_of_one_withholds_nothing():
    rules = listed("x: {type: number}", ("a", "x: {above: 1}"))
    frame = pd.DataFrame({"x": [0, 2], "outcome": ["b", "a"]})
    assert release(rules, frame, min_count=1).counts == recount(rules, frame).counts
