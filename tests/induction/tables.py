"""Generated tables for the learners' tests."""

import numpy as np
import pandas as pd


def mixed_table(seed, n_rows=200, n_classes=2, noise=0.1, missing=0.1):
    """Numbers, whole numbers and categories, of which some decide the class."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "dose": random.normal(size=n_rows).round(2),
            "age": random.integers(20, 80, n_rows).astype(float),
            "ward": random.choice(list("abcd"), n_rows),
            "smoker": random.choice(["current", "never"], n_rows),
            "other": random.random(n_rows).round(3),
        }
    )
    score = frame.dose + (frame.age - 50) / 20 * (frame.smoker == "never") + (frame.ward == "b")
    label = pd.qcut(score, n_classes, labels=False).to_numpy()
    label = np.where(random.random(n_rows) < noise, random.integers(n_classes, size=n_rows), label)
    frame = frame.mask(random.random(frame.shape) < missing)
    return frame.assign(outcome=np.char.add("c", label.astype(str)))


def planted_table(seed, n_rows, noise=0.05):
    """Five rules with eleven conditions between them, among twelve inputs."""
    random = np.random.default_rng(seed)
    x = pd.DataFrame(random.random((n_rows, 10)).round(3)).add_prefix("x")
    x["kind"] = random.choice(list("abcde"), n_rows)
    x["site"] = random.choice(list("pqr"), n_rows)
    truth = (
        (x.x0 > 0.7) & (x.x1 <= 0.3)
        | (x.x2 > 0.6) & (x.kind == "a")
        | (x.x3 <= 0.2) & (x.x4 > 0.5)
        | (x.x5 > 0.5) & (x.x6 > 0.6) & (x.site == "q")
        | (x.x7 <= 0.25) & (x.x0 <= 0.35)
    )
    return x.assign(outcome=np.where(truth ^ (random.random(n_rows) < noise), "yes", "no"))


def error_rate(rules, frame):
    return (rules.decide_table(frame)["best_guess"] != frame[rules.target.name]).mean()


def logic(rules):
    return [(g.then, [r.when for r in g.rules]) for g in rules.groups], rules.otherwise.then
