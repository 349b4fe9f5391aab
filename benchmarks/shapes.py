"""Generated tables of several shapes, and a typical list of 20 rules for them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from c45rules import Condition, Group, Input, Otherwise, Rule, RuleSet, Target, recount

TARGET = "class"
_ROWS_AT_ONCE = 500_000
_LEAST_ROWS = 100


class Shape(NamedTuple):
    """`missing` is the share of blank cells, and `rare` that of the second of two classes."""

    rows: int = 20_000
    numbers: int = 8
    categories: int = 4
    levels: int = 6
    missing: float = 0.05
    classes: int = 2
    rare: float | None = None

    def scaled(self, scale: float) -> Shape:
        return self._replace(rows=max(_LEAST_ROWS, round(self.rows * scale)))


GRID = {
    "200": Shape(200),
    "20k": Shape(),
    "2m": Shape(2_000_000),
    "wide": Shape(2_000, numbers=1_800, categories=200),
    "categorical": Shape(numbers=2, categories=20, levels=50),
    "half-missing": Shape(missing=0.5),
    "many-classes": Shape(classes=50),
    "rare": Shape(rare=0.01),
}


def generate(shape: Shape, seed: int = 0) -> pd.DataFrame:
    """The class is a band of a noisy score of two numbers and two categories."""
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(shape.numbers, shape.rows)).round(3)
    codes = random.integers(shape.levels, size=(shape.categories, shape.rows))
    score = numbers[0] + np.abs(numbers[1]) * (codes[0] % 2) + (codes[1] % 3 == 0)
    score += random.normal(scale=0.6 / shape.classes, size=shape.rows)
    cuts = [1 - shape.rare] if shape.rare else np.arange(1, shape.classes) / shape.classes
    levels = np.array(_names("level", shape.levels), object)
    columns = {
        **dict(zip(_names("x", shape.numbers), numbers, strict=True)),
        **dict(zip(_names("c", shape.categories), levels[codes], strict=True)),
    }
    inputs = pd.DataFrame(columns).mask(random.random((shape.rows, len(columns))) < shape.missing)
    classes = np.array(_names("class", shape.classes))[np.quantile(score, cuts).searchsorted(score)]
    return pd.concat([inputs, pd.Series(classes, name=TARGET)], axis=1)


def write_csv(shape: Shape, path: Path) -> None:
    for seed, start in enumerate(range(0, shape.rows, _ROWS_AT_ONCE)):
        rows = generate(shape._replace(rows=min(_ROWS_AT_ONCE, shape.rows - start)), seed)
        rows.to_csv(path, mode="a" if start else "w", header=not start, index=False)


def twenty_rules() -> RuleSet:
    """Three conditions each, over all 12 inputs of the default shape."""
    shape, random = Shape(), np.random.default_rng(0)
    numbers, categories = _names("x", shape.numbers), _names("c", shape.categories)
    levels, classes = _names("level", shape.levels), _names("class", shape.classes)

    def rule(at: int) -> Rule:
        low, high = random.choice(numbers, 2, replace=False).tolist()
        when = (
            Condition(low, "at_most", round(random.uniform(-1, 0), 2)),
            Condition(high, "above", round(random.uniform(0, 1), 2)),
            Condition(categories[at % 4], "in", random.choice(levels, 3, replace=False).tolist()),
        )
        return Rule(f"R{at + 1}", when)

    inputs = [Input(name, "number") for name in numbers]
    inputs += [Input(name, "category", levels) for name in categories]
    groups = [Group(classes[at], [rule(10 * at + each) for each in range(10)]) for at in range(2)]
    rules = RuleSet(Target(TARGET, "text", classes), inputs, groups, Otherwise(classes[0]))
    return recount(rules, generate(shape))


def _names(stem: str, count: int) -> list[str]:
    return [f"{stem}{at}" for at in range(count)]
