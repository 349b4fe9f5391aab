"""Rule sets for the exports, and rows that stand on every edge of them."""

import math
import random
from datetime import date
from unicodedata import normalize

from c45rules.rules.model import Condition, Group, Input, Otherwise, Rule, Target
from c45rules.rules.ruleset import RuleSet
from tests import generated

ANSWERS = ("label", "best_guess", "rule")


def build(inputs, listed, otherwise, target="status"):
    """A rule set from (class, [(input, test, value), ...]) pairs."""
    groups = [
        Group(then, (Rule(f"R{at}", tuple(Condition(*each) for each in when)),))
        for at, (then, when) in enumerate(listed, 1)
    ]
    classes = list(
        dict.fromkeys(c for c in [*(g.then for g in groups), otherwise] if c is not None)
    )
    kind = {str: "text", int: "integer", bool: "boolean"}[type((classes or ["a"])[0])]
    return RuleSet(Target(target, kind, classes or ["a"]), inputs, groups, Otherwise(otherwise))


def every_kind(classes=("sick", "well", "refer"), otherwise="well"):
    """Every type of input, every test, and classes that repeat."""
    a, b, c = classes
    inputs = [
        Input("T3", "number", valid=(0, 20), missing_codes=(-999, 1.5, "n.d.")),
        Input("age", "number"),
        Input("ward", "category", ("Clinic", "ward", "None", "Größe"), missing_codes=("unk", 99)),
        Input("gene", "category", ("AA", "Aa", "aa", "NA")),
        Input("site", "category", (1, 2, 10, -9), missing_codes=(-9,)),
        Input("pain", "category", ("none", "mild", "severe"), ordered=True),
        Input("smoker", "boolean"),
        Input("seen", "date", valid=(date(1990, 1, 1), None), missing_codes=["2000-01-01"]),
    ]
    listed = [
        (a, [("T3", "above", 0.1 + 0.2), ("T3", "at_most", 1.7), ("smoker", "in", [True])]),
        (b, [("T3", "missing", True), ("pain", "below", "mild")]),
        (a, [("age", "at_least", 85), ("ward", "not_in", ["ward", "None"])]),
        (c, [("gene", "in", ["Aa", "NA"]), ("site", "not_in", [2]), ("age", "below", -1e-05)]),
        (b, [("seen", "above", date(2020, 2, 28)), ("seen", "below", date(2020, 3, 2))]),
        (c, [("ward", "missing", True), ("site", "missing", False), ("seen", "missing", False)]),
        (a, [("smoker", "missing", True), ("gene", "missing", False), ("site", "in", [1, 10])]),
        (c, [("T3", "missing", False), ("T3", "at_least", 19), ("pain", "at_least", "mild")]),
        (b, [("pain", "above", "severe")]),
        (a, [("T3", "missing", True), ("T3", "above", 1), ("age", "above", 1)]),
        (c, [("T3", "above", 20), ("age", "above", 1)]),
        (a, [("ward", "in", ["Größe"]), ("seen", "at_most", date(2001, 1, 1))]),
    ]
    return build(inputs, listed, otherwise)


def either_way():
    """R1 and R2 can cover every value of `fat` between them, and R1 can shadow R3."""
    listed = [
        ("high", [("age", "above", 57), ("fat", "at_most", 328)]),
        ("high", [("pulse", "above", 64), ("fat", "at_least", 240)]),
        ("refer", [("fat", "below", 150)]),
    ]
    return build([Input(name, "number") for name in ("age", "pulse", "fat")], listed, "low")


def named(names, levels):
    """Rules that use each name for an input, and each level for a level and a class."""
    inputs = [Input(name, "category", levels) for name in names[::2]]
    inputs += [Input(name, "number") for name in names[1::2]]
    listed = [
        (
            levels[at % len(levels)],
            [
                (name, "in", [levels[at % len(levels)], levels[-at % len(levels)]]),
                (names[1::2][at % (len(names) // 2)], "above", at),
            ],
        )
        for at, name in enumerate(names[::2] * 3)
    ]
    return build(inputs, listed, levels[-1])


ODD_NAMES = ["age (years)", "age-years", "größe", "class", "select", "source", "true", "date", "2"]
ODD_NAMES += [
    "a.b",
    'say "x"',
    "o'clock",
    "x; DROP TABLE data; --",
    "<b>&",
    "a\nb",
    "100%",
    "value",
]
ODD_LEVELS = ["o'brien", "a,b", "<&>", "x -- y", "/* z", ">50", "null", "é", "010", "undetermined"]
ESCAPED_LEVELS = [
    '"q"',
    "back\\",
    "a\\'b",
    "line\nbreak",
    "cr\rtab\t.",
    "'''",
    "]]>",
    "😀",
    " pad ",
]


def at_a_site():
    """Rules, a site's mapping, rows of that site, and their labels as worked out by hand."""
    inputs = [Input("temp", "number"), Input("sex", "category", ("male", "female"))]
    rules = build(inputs, [("sick", [("temp", "above", 38), ("sex", "in", ["male"])])], "well")
    site = {
        "temp": {"column": "temp f", "subtract": 32, "divide_by": 1.8, "missing_codes": [-9]},
        "sex": {"codes": {"M": "male", "F": "female"}},
    }
    cells = [(100.5, "M"), (100.4, "M"), (100.5, "F"), (-9, "M"), (104, None)]
    rows = [{"temp f": temp, "sex": sex} for temp, sex in cells]
    return rules, site, rows, ["sick", "well", "well", None, None]


def long_list(n_rules):
    rng = random.Random(0)
    inputs = [Input(f"x{at}", "number") for at in range(6)]
    listed = [
        (
            rng.randrange(5),
            [
                (each.name, test, round(low + step, 3))
                for each in rng.sample(inputs, 2)
                for low in [rng.random()]
                for test, step in (("above", 0), ("at_most", 0.05))
            ],
        )
        for _ in range(n_rules)
    ]
    return build(inputs, listed, 0)


BY_HAND = {
    "either way": either_way(),
    "every kind": every_kind(),
    "no answer otherwise": every_kind((3, -1, 0), None),
    "boolean classes": every_kind((True, False, True), False),
    "odd names": named(ODD_NAMES, ODD_LEVELS),
    "no rules": build([], [], "well"),
    "no rules and no answer": build([], [], None),
}


def generated_sets(count, hostile=True):
    return [generated.rule_set(seed, hostile=hostile) for seed in range(count)]


def typed_values(rules, declared):
    """Values of an input's own type: each threshold, and the value on either side of it."""
    values = generated.edge_values(rules, declared)
    if declared.type == "category":
        kind = type(values[0])
        codes = [code for code in declared.missing_codes if type(code) is kind]
        return [*values * 2, *codes, 12345 if kind is int else "unlisted"]
    if declared.type == "date":
        return [*values, *map(date.fromisoformat, declared.missing_codes)]
    return [*values, *rules.evaluator.readers[declared.name].missing_numbers]


def untidy_values(rules, declared):
    """Also the values that a column of the input's type can hold by mishap."""
    values = typed_values(rules, declared)
    if declared.type == "number":
        return [*values, math.nan, math.inf, -math.inf]
    if isinstance(values[0], str):
        spelt = [spelling for v in values for spelling in (v.upper(), v.lower(), f" {v}\t")]
        spelt += (normalize("NFD", value) for value in values)
        return [*values, *spelt, "", " ", "?", "NA", "n/a", "99"]
    return values


def text_values(rules, declared):
    """Every value as text, as after importing a CSV file without types."""
    values = [v if isinstance(v, str) else str(v) for v in untidy_values(rules, declared)]
    if declared.type == "number":
        # SQLite does not always find the nearest double to a long decimal, or read "inf".
        values = [v for v in values if len(v) < 8 and "inf" not in v and "e" not in v]
    extras = {
        "number": [" 1.6 ", "+.5", "1e2", "1_0", "+-1", "12..5", "1,5", "0x10", "N.D."],
        "boolean": ["yes", "N", " TRUE", "1", "0.0", "2"],
        "date": ["2020-02-29 23:30:00", "2020-03-01T01:00:00+02:00", "2021-02-29", "0000-01-01"],
        "category": ["1.0", " 2 ", "1.5", "UNK"],
    }
    return [*values * 2, *extras[declared.type], "", "NA", ".", "haemolysed", "2020-02-29 x"]


def rows_for(rules, count, values=typed_values):
    """Half of the rows aim at one rule, or else few rules would ever decide."""
    rng = random.Random(0)
    inputs = [rules.inputs_by_name[name] for name in rules.evaluator.readers]
    pools = {each.name: values(rules, each) for each in inputs}
    rows = []
    for at in range(count):
        gaps = rng.choice([0, 0, 0.1, 0.4])
        row = {n: None if rng.random() < gaps else rng.choice(pool) for n, pool in pools.items()}
        if at % 2:
            _aim(row, rng.choice(rules.evaluator.steps), rules.evaluator.readers, pools, rng)
        rows.append(row)
    return rows


def _aim(row, step, readers, pools, rng):
    for name in dict.fromkeys(check.input for check in step.checks):
        checks = [check for check in step.checks if check.input == name]
        passing = [
            value
            for value in (*pools[name], None)
            if all(check.truth(readers[name].read(value)) for check in checks)
        ]
        if passing and rng.random() < 0.9:
            row[name] = rng.choice(passing)


def assert_agree(rules, rows, answers):
    for row, answer in zip(rows, answers, strict=True):
        decision = rules.decide(row)
        assert tuple(answer) == (decision.label, decision.best_guess, decision.rule), row
