"""Seeded tables of made-up patients, and rules typed in for them."""

import numpy as np
import pandas as pd

from c45rules.rules.file.reader import from_text

TYPED = """
format: c45rules/1
about: {name: Fever screen, intended_use: For tests.}
target: {name: status, type: text, classes: [well, sick]}
inputs:
  temp: {type: number, unit: C, valid: [30, 45]}
  age: {type: number}
  ward: {type: category, levels: [day, icu, long]}
groups:
  - then: sick
    rules:
      - {id: R1, when: {temp: {above: 38}}}
      - {id: R2, when: {age: {at_least: 70}, ward: {in: [icu]}}}
  - then: well
    rules:
      - {id: R3, when: {age: {below: 40}}}
otherwise: {then: well}
"""


def typed_rules(text=TYPED):
    return from_text(text)


def patients(n_rows=600, seed=0, missing=0.08):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "temp": random.normal(37.2, 0.8, n_rows).round(1),
            "age": random.integers(18, 95, n_rows).astype(float),
            "ward": random.choice(["day", "icu", "long"], n_rows),
            "site": random.choice(["north", "south"], n_rows),
        }
    )
    risk = 0.05 + 0.75 * (frame.temp > 38) + 0.15 * (frame.age >= 70)
    frame["status"] = np.where(random.random(n_rows) < risk, "sick", "well")
    for name in ("temp", "age"):
        frame.loc[random.random(n_rows) < missing, name] = np.nan
    return frame
