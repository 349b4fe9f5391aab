"""Generated tables for the learners' tests."""

import numpy as np
import pandas as pd

from c45rules.batch.decisions import answer, probabilities
from c45rules.data.loader import load_table
from c45rules.induction.problem import Problem
from c45rules.settings.rules import LearnSettings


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


def risk_table(seed, n_rows, intercept=-3.2):
    """A rare, noisy outcome whose true risk is logistic, and that risk."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(20, 90, n_rows),
            "pressure": random.normal(120, 20, n_rows).round(1),
            "marker": random.lognormal(size=n_rows).round(2),
            "smoker": random.random(n_rows) < 0.3,
            "ward": random.choice(list("abcd"), n_rows),
            "other": random.random(n_rows).round(3),
        }
    )
    score = (frame.age - 55) / 25 - (frame.pressure - 120) / 35 + np.log(frame.marker + 0.01) / 2
    risk = 1 / (1 + np.exp(-intercept - score - 0.7 * frame.smoker))
    return frame.assign(outcome=np.where(random.random(n_rows) < risk, "yes", "no")), risk


def risks_of(rules, frame):
    return probabilities(rules, answer(rules, frame))[:, rules.target.classes.index("yes")]


def problem_of(frame, **settings):
    """Sorted by class, as the compact method has it."""
    table = load_table(frame.sort_values("outcome"), "outcome", LearnSettings(**settings))
    costs = 1 - np.eye(table.n_classes)
    return table, Problem(table.columns, table.codes, table.y, table.weights, costs, table.groups)
