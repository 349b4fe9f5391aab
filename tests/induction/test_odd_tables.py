"""Small, awkward tables under random settings always give a valid list within its caps."""

import warnings

import numpy as np
import pandas as pd
import pytest

import c45rules


def odd_table(random):
    n = int(random.choice([2, 3, 7, 20, 64, 65, 300]))
    y = random.integers(random.choice([2, 3, 6]), size=n)

    def telling(n_values):
        return (y + random.integers(n_values, size=n) * (random.random(n) < 0.5)) % n_values

    columns = {
        "whole": telling(5).astype(float),
        "extreme": np.array([-np.inf, -1e300, 0, 5e-324, np.inf])[telling(5)],
        "censored": np.array(["<0.1", "0.5", "0.7", "2", ">9"], object)[telling(5)],
        "grade": pd.Categorical.from_codes(telling(3), ["low", "mid", "high", "unseen"], True),
        "code": pd.Categorical.from_codes(telling(300), [f"c{at}" for at in range(300)]),
        "flag": pd.array(telling(2) == 1, "boolean"),
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(telling(9), "D"),
        "constant": np.ones(n),
    }
    frame = pd.DataFrame(columns).sample(int(random.integers(1, 8)), axis=1, random_state=random)
    frame = frame.mask(random.random(frame.shape) < random.choice([0, 0.2, 0.8]))
    return frame.assign(outcome=y, weight=random.choice([0.5, 1, 3, 1e6], n))


def odd_settings(random, classes):
    options = {
        "method": "c45",
        "max_rules": int(random.integers(4)),
        "max_total_conditions": int(random.integers(6)),
        "max_rule_length": int(random.integers(1, 3)),
        "missing_tests": True,
        "brevity": float(random.choice([0.01, 50])),
        "class_order": random.permutation(classes)[: random.integers(1, 4)].tolist(),
        "default_class": int(random.choice(classes)),
        "miss_cost": {int(random.choice(classes)): float(random.choice([0.01, 7, 1e6]))},
        "max_depth": int(random.integers(3)),
    }
    chosen = {name: value for name, value in options.items() if random.random() < 0.3}
    return chosen | ({"weight": "weight"} if random.random() < 0.3 else {"ignore": ["weight"]})


@pytest.mark.parametrize("seed", range(120))
def test_the_list_is_valid_and_keeps_to_the_settings(seed):
    random = np.random.default_rng(seed)
    frame = odd_table(random)
    settings = odd_settings(random, frame.outcome.unique())
    with warnings.catch_warnings(action="error"):
        warnings.simplefilter("ignore", c45rules.Notice)
        rules = c45rules.learn(frame, "outcome", effort=0.6, **settings)
    assert rules.n_rules <= settings.get("max_rules", np.inf)
    assert rules.n_conditions <= settings.get("max_total_conditions", np.inf)
    assert all(len(rule.when) <= settings.get("max_rule_length", np.inf) for rule in rules.rules)
    assert rules.otherwise.then == settings.get("default_class", rules.otherwise.then)
    assert len({group.then for group in rules.groups}) == len(rules.groups)
    assert sum(sum(cases.values()) for cases in rules.counts) == len(frame)
