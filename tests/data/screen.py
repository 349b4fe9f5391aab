"""A small rule set whose answers can be worked out by hand, and tables for it."""

import numpy as np
import pandas as pd

from c45rules.rules.file.reader import from_text

SCREEN = """\
format: c45rules/1
target: {name: status, type: text, classes: [well, sick]}
inputs:
  T3: {type: number, valid: [0, 20], missing_codes: [-999]}
  age: {type: number}
  referral: {type: category, levels: [clinic, ward, other]}
groups:
  - then: sick
    rules:
      - {id: R1, when: {T3: {at_most: 1.1}, age: {above: 40}}, cases: {well: 1, sick: 7}}
  - then: well
    rules:
      - {id: R2, when: {referral: {in: [clinic]}}, cases: {well: 18, sick: 0}}
otherwise: {then: well, cases: {well: 50, sick: 8}, undetermined: {well: 11, sick: 5}}
"""


def screen():
    return from_text(SCREEN)


def patients(n_rows, seed=0):
    """Some cells are missing, and a few are unusable."""
    random = np.random.default_rng(seed)
    t3, age = random.gamma(4, 0.4, n_rows).round(2), random.integers(18, 90, n_rows)
    is_sick = ((t3 <= 1.1) & (age > 40)) ^ (random.random(n_rows) < 0.05)
    return pd.DataFrame(
        {
            "T3": np.where(random.random(n_rows) < 0.1, np.nan, t3),
            "age": age,
            "referral": random.choice(["clinic", "ward", "other", "home", None], n_rows),
            "status": np.where(is_sick, "sick", "well"),
        }
    )


def plain(table):
    """The columns as lists, with None for every kind of missing value."""
    return {name: [None if pd.isna(x) else x for x in table[name].tolist()] for name in table}
