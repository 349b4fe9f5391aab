import random

import numpy as np
import pandas as pd
import pytest

from c45rules import Notice, recount
from c45rules.audit.review.disclosure import release, withheld
from c45rules.rules.file.reader import from_text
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


WARDS = from_text("""
format: c45rules/1
target: {name: y, classes: [well, sick]}
inputs: {lab: {type: number}, ward: {type: category, levels: [a, b]}}
groups:
  - then: sick
    rules: [{when: {ward: {in: [b]}, lab: {above: 0}}}, {when: {ward: {in: [b]}}}]
otherwise: {then: well}
""")


def wards(small, seed, values=60):
    """Ward b has the 40 rows of the first rule, and the `small` number of the second."""
    lab = np.random.default_rng(seed).integers(1, values, 400).astype(float)
    lab[:small] = 0
    ward = np.where(np.arange(400) < 40 + small, "b", "a")
    return pd.DataFrame({"lab": lab, "ward": ward, "y": np.where(ward == "b", "sick", "well")})


def test_an_inputs_counts_do_not_tell_a_small_count():
    shown = {}
    for small in (1, 10):
        files = [release(WARDS, wards(small, seed)).evidence.input_counts for seed in range(30)]
        numbers = [n for file in files for each in file.values() for n in each if n != "withheld"]
        assert min(numbers) >= 11
        shown[small] = [file["ward"][4] for file in files]
    assert sum(n in shown[10] for n in shown[1]) >= 15


def test_an_inputs_counts_repeat_but_are_not_drawn_from_the_tables_hash():
    table = wards(3, 0)
    shown = release(WARDS, table).evidence.input_counts
    # Other outcomes give the table another hash, which `evaluate` prints.
    assert release(WARDS, table[::-1].assign(y="well")).evidence.input_counts == shown
    assert release(WARDS, wards(3, 1)).evidence.input_counts["ward"] != shown["ward"]


def test_a_table_that_could_be_guessed_gives_no_counts_of_inputs():
    evidence = release(WARDS, wards(3, 0, values=4)).evidence
    assert evidence.quantiles
    assert not evidence.input_counts
