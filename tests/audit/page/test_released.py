"""What a reader can work out from a released file and its report together."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

from c45rules import Notice, evaluate, learn, recount, release, report, validate
from c45rules.audit.page.released import at_worst
from c45rules.audit.review.disclosure import withheld
from c45rules.rules.file.reader import from_text
from c45rules.rules.file.writer import file_content
from tests.audit.patients import patients
from tests.audit.review.test_disclosure import with_counts

pytestmark = pytest.mark.filterwarnings("ignore", category=Notice)
NUMBER = r"(\d[\d,]*)"


@cache
def listed(answers, classes="ab", positive="b"):
    """Rule N is true where x is N. The last two `answers` are of otherwise, and of a missing x."""
    groups = [
        f"{{then: {then}, rules: [{{when: {{x: {{at_most: {at}}}}}}}]}}"
        for at, then in enumerate(answers[:-2])
    ]
    target = f"classes: [{', '.join(classes)}]" + (f", positive: {positive}" if positive else "")
    return from_text(
        f"format: c45rules/1\ntarget: {{name: y, {target}}}\ninputs: {{x: {{type: number}}}}\n"
        f"groups: [{', '.join(groups)}]\notherwise: {{then: {answers[-1]}}}\n"
    )


def table(counts):
    places = [*range(len(counts) - 1), np.nan]
    cells = [(x, y) for x in places for y in "abc"[: len(counts[0])]]
    return pd.DataFrame(np.repeat(np.array(cells, object), np.ravel(counts), 0), columns=["x", "y"])


def published(rules, counts, least=11):
    """The file and the page. x is not a real measurement, so what is drawn from it is left out."""
    public = release(rules, table(counts), least)
    public = replace(public, evidence=replace(public.evidence, quantiles={}, input_counts={}))
    return public, report(public, table(counts), by="x")


def stated(made):
    """The rows, cases, cases caught and rows flagged that a report gives, if any."""
    words = f"catch {NUMBER} of {NUMBER} case.* flag {NUMBER} of {NUMBER} "
    if found := re.search(words, made.headlines[0].basis):
        caught, cases, flagged, rows = (int(each.replace(",", "")) for each in found.groups())
        return rows, cases, caught, flagged
    return None


def solved(counts, public, flags, figures, least, are_exact=False):
    """The least and greatest value of each small count, for a reader who knows which are small."""
    hidden = np.array([[cases == "withheld"] for cases in public.counts]) & (counts > 0)
    small = hidden & (counts < least)
    low = np.select([small, hidden], [1, least], counts)
    high = np.select([small, hidden], [least - 1, np.inf], counts)
    rows, cases, caught, flagged = figures
    ones, alarms = np.ones(len(flags)), flagged - caught
    sums = [(ones, [1, 0]), (ones, [0, 1]), (flags, [0, 1]), (flags, [1, 0])]
    known = LinearConstraint(
        [np.outer(*each).ravel() for each in sums],
        [rows - cases, cases, caught, alarms if are_exact else 0],
        [rows - cases, cases, caught if are_exact else cases, alarms],
    )
    how = {"integrality": 1, "bounds": Bounds(low.ravel(), high.ravel()), "constraints": known}
    return [
        tuple(round(sign * milp(sign * cell, **how).fun) for sign in (1, -1))
        for cell in np.eye(counts.size)[small.ravel()]
    ]


def drawn(seed, n_classes=2):
    random = np.random.default_rng(seed)
    least, labels = int(random.choice([3, 5, 11])), list("abc"[:n_classes])
    answers = "b" + "".join(random.choice(labels, random.integers(0, 3))) + "aa"
    sizes = [0, 1, 1, 2, least - 1, least, least + 1, 2 * least - 2, 2 * least, 40, 90]
    return answers, random.choice(sizes, (len(answers), n_classes)), least


def test_no_small_count_is_determined_by_the_page_and_the_file():
    n_solved = n_pinned_by_exact_figures = 0
    for seed in range(20):
        answers, counts, least = drawn(seed)
        public, made = published(listed(answers), counts, least)
        if figures := stated(made):
            flags = np.array([then == "b" for then in answers])
            ranges = solved(counts, public, flags, figures, least)
            assert set(ranges) <= {(1, least - 1)}, seed
            exact = (counts.sum(), counts[:, 1].sum(), counts[flags, 1].sum(), counts[flags].sum())
            pinned = solved(counts, public, flags, exact, least, are_exact=True)
            n_solved += len(ranges)
            n_pinned_by_exact_figures += sum(low == high for low, high in pinned)
    assert n_solved > 20
    assert n_pinned_by_exact_figures > 5


@pytest.mark.parametrize(("classes", "positive"), [("ab", "b"), ("abc", "b"), ("abc", None)])
def test_the_page_pins_no_small_count_that_the_file_leaves_open(classes, positive):
    """Another value of the count gives the same file and the same page, to the byte."""
    n_checked = 0
    for seed in range(100, 104):
        answers, counts, least = drawn(seed, len(classes))
        rules = listed(answers, classes, positive)

        def everything(counts, rules=rules, least=least):
            public, made = published(rules, counts, least)
            return file_content(public), made.html, made.to_dict()

        seen = everything(counts)
        for place, label in np.argwhere((counts > 0) & (counts < least))[:2]:
            others = []
            for partner in [*range(len(counts)), None]:
                for step in (1, -1):
                    other = counts.copy()
                    other[place, label] += step
                    other[[] if partner is None else partner, label] -= step
                    kinds = np.digitize([other, counts], [0, 1, least])
                    if partner != place and np.array_equal(*kinds):
                        others.append(other)
            file = withheld(with_counts(rules, counts), least)
            if alike := [at for at in others if withheld(with_counts(rules, at), least) == file]:
                assert any(everything(other) == seen for other in alike), seed
                n_checked += 1
    assert n_checked > 4


def test_the_page_gives_the_worst_case_and_is_near_the_truth():
    counts = np.array([[200, 50], [100, 3], [2000, 4], [0, 0]])
    public, made = published(listed("bbaa"), counts)
    assert public.counts[:3] == ("withheld",) * 3
    # Up to 10 could be missed, where 4 were. The 300 false alarms are no secret.
    assert stated(made) == (2357, 57, 47, 347)
    assert "At worst, of 1,000" in made.html
    assert made.headlines[0].title.endswith("at worst")


def test_a_sum_of_many_small_counts_is_given_as_it_is():
    counts = np.array([[200, 50], [100, 25], [300, 6], [400, 4], [2000, 5], [0, 0]])
    assert stated(published(listed("bbaaaa"), counts)[1]) == (3090, 90, 75, 375)


def test_another_table_is_withheld_in_the_same_way():
    public, _ = published(listed("bbaa"), np.array([[200, 50], [100, 30], [900, 40], [0, 0]]))
    pages = [
        report(public, table([[70, 40 - missed], [30, 20], [500, missed], [0, 0]]))
        for missed in (1, 6, 10)
    ]
    assert {stated(made) for made in pages} == {(660, 60, 50, 150)}
    assert len({made.html for made in pages}) == 1


def test_no_figure_is_given_where_a_total_is_small_or_the_rules_were_edited():
    assert stated(published(listed("baa"), np.array([[90, 4], [900, 1], [0, 0]]))[1]) is None
    counts = np.array([[200, 50], [100, 3], [2000, 4], [0, 0]])
    public, _ = published(listed("bbaa"), counts)
    made = report(replace(public, groups=listed("baaa").groups), table(counts))
    assert not made.headlines[0].cards
    assert "Any figure could reveal" in str(made)


def test_a_validation_counts_only_where_it_is_worse_than_the_file_allows():
    counts = np.array([[200, 50], [100, 3], [2000, 4], [0, 0]])
    public, _ = published(listed("bbaa"), counts)
    found = evaluate(public, table(counts))
    for missed, shown in {1: 10, 4: 10, 14.2: 15, 50: 56}.items():
        held_out = replace(found, confusion=[[1950, 350, 0], [missed, 57 - missed, 0]])
        assert at_worst(public, found, held_out).confusion == [
            [1950, 350, 0],
            [0, 57 - shown, shown],
        ]


def test_a_released_page_leads_with_a_validation_of_its_own_table_only():
    rules, validation = learn(patients(), "status"), validate(patients(), "status", folds=3)
    public = release(recount(rules, patients()), patients())
    (own,) = report(public, patients(), validation=validation).headlines
    assert own.title == "Cross-validation, at worst"
    (other,) = report(public, patients(500, seed=1), validation=validation).headlines
    assert other.title.startswith("These rules on")
    assert own.cards
    assert other.cards
