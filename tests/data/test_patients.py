"""Patients are found at load, by their values too, and count once in every layer."""

import numpy as np
import pandas as pd
import pytest

import c45rules
from c45rules.data.loader import load_table
from c45rules.data.resampling import design_effect
from c45rules.settings.data import ReadSettings

pytestmark = pytest.mark.filterwarnings("ignore::c45rules.errors.Notice")
CODES = {
    "spaced": lambda n: f"943 476 {5000 + n}",
    "prefixed": lambda n: f"P{n:02}",
    "hashed": lambda n: f"{n * 2654435761 % 2**32:08x}",
    "letters": lambda n: f"QX{'ABCDEFGH'[n % 8]}{'KLMNPRST'[n // 8]}",
    "counted": lambda n: n + 1,
    "long": lambda n: 4_000_003 + 7919 * n,
    "telephone": lambda n: f"+44 20 7946 {n:04}",
    "mail": lambda n: f"{'abcdefgh'[n % 8]}{'abcdefgh'[n // 8]}@example.org",
    "address": lambda n: f"{n + 1} Mill Road",
}


def visits(code, shuffled=False):
    random, patient = np.random.default_rng(1), np.repeat(np.arange(60), 6)
    patient = random.permutation(patient) if shuffled else patient
    y = random.choice(["a", "b"], 60)[patient]
    frame = pd.DataFrame({"who": map(code, patient.tolist()), "x": random.normal(size=360), "y": y})
    return frame, patient


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("kind", CODES)
def test_patients_are_known_by_their_values(kind, shuffled):
    frame, patient = visits(CODES[kind], shuffled)
    table = load_table(frame, "y")
    assert [each.name for each in table.columns] == ["x"]
    assert len(set(zip(table.groups, patient, strict=True))) == len(set(table.groups)) == 60


def test_validation_of_labels_that_are_random_by_patient_is_at_chance():
    found = c45rules.validate(visits(CODES["spaced"])[0], "y", folds=3, repeats=1, method="c45")
    assert found.group_by == "who"
    assert "rows that share one were kept in one fold" in found.notes[0]


def test_inputs_with_many_values_stay():
    random = np.random.default_rng(2)
    columns = {
        "years": random.integers(18, 90, 400),
        "sodium": random.normal(140, 6, 400).round(),
        "PT": random.normal(90, 12, 400).round(),
        "platelets": random.integers(150, 400, 400) * 1000,
        "main": [f"{'CEIJK'[n % 5]}{10 + n}.{n % 3}" for n in random.integers(60, size=400)],
        "origin": [f"A{'BCDEFG'[n % 6]}{'HIJKLM'[n // 6]}" for n in random.integers(36, size=400)],
        "hospital": [f"H{n:03}" for n in random.integers(40, size=400)],
        "word_freq_email": random.random(400).round(2),
    }
    frame = pd.DataFrame(columns).assign(y=columns["sodium"] > 141).sort_values("sodium")
    table = load_table(frame, "y")
    assert ([each.name for each in table.columns], table.groups) == (list(columns), None)


@pytest.mark.parametrize("name", ["name_last", "Surname", "name_first"])
def test_names_are_set_aside(name):
    frame = pd.DataFrame({name: ["Ash", "Elm", "Oak", "Yew"] * 5, "y": [0, 1] * 10})
    assert list(load_table(frame, "y").summary.set_aside) == [name]


def test_copies_count_once_and_independent_rows_in_full():
    y, groups = np.random.default_rng(3).integers(2, size=900), np.arange(900) // 3
    assert design_effect(np.repeat(y[:300], 3), groups) == pytest.approx(3)
    assert design_effect(y, groups) == pytest.approx(1, abs=0.05)


def test_copies_of_noise_buy_no_rules():
    random = np.random.default_rng(5)
    frame = pd.DataFrame(random.normal(size=(150, 4)), columns=list("abcd"))
    frame = frame.assign(y=random.integers(2, size=150), patient_id=range(150))
    assert c45rules.learn(pd.concat([frame] * 6), "y").n_rules == 0


@pytest.mark.parametrize("kind", ["prefixed", "counted", "letters"])
def test_an_ignored_identifier_still_groups(kind):
    frame = visits(CODES[kind])[0].assign(nested=[[1]] * 360)
    table = load_table(frame, "y", ReadSettings(ignore=["who", "nested"]))
    assert (table.summary.group_by, len(set(table.groups))) == ("who", 60)


def test_short_labels_are_patients_only_if_their_rows_lie_together():
    assert load_table(visits("v{}".format, shuffled=True)[0], "y").groups is None
    assert load_table(visits("v{}".format)[0], "y").summary.group_by == "who"
