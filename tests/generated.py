"""Seeded rule sets, and rows that sit on their edges. One seed always gives the same result."""

import math
import random
from datetime import date, timedelta

from c45rules import Condition, Group, Input, Otherwise, Rule, RuleSet, Target

TYPES = ("number", "category", "ordered", "integer", "boolean", "date")
PLAIN = [f"word{number}" for number in range(40)]
# No two differ only by case or outer spaces, and none is a marker of missing values.
HOSTILE = [
    *("yes", "no", "on", "Off", "y", "010", "1e3", "0x1F", "1_000", "1:30", "2020-01-01", "1.10"),
    *(">50", "<=50K", "=", "<<", "~", "None", "true", "-", "- a", "a: b", "a #b", "#c", "*d", "&e"),
    *("!f", "%g", "@h", "`i`", "|", "[j]", "{k}", "l, m", "it's", 'say "n"', "back\\slash"),
    *(
        "two\nlines",
        "tab\there",
        "größe",
        "年齢",
        "😀",
        "age (years)",
        "age-years",
        "label",
        "rule",
    ),
    *("class", "select", "x'); DROP TABLE t;--", "</script><b>&amp;", "=1+1", "[bold]o", "$p$"),
    *("{{q}}", "r\u2028s", "x-ray"),
]
NUMBERS = [-273.15, -1, 0, 1e-300, 1e-05, 0.1, 0.1 + 0.2, 1, 1.1, 40, 85.5, 123456789.125, 1e22]
DAYS = [date(1899, 12, 31), date(1970, 1, 1), date(2020, 2, 29), date(2020, 3, 1), date(2031, 7, 4)]


def rule_set(seed, *, hostile=True, types=TYPES, missing_tests=True, n_rules=None):
    """Up to 8 rules (or `n_rules`) with counts typed in, on inputs of the given `types`."""
    rng = random.Random(seed)
    words = HOSTILE if hostile else PLAIN
    target_name, *names = rng.sample(words, rng.randint(2, 6))
    inputs = [_input(rng, name, rng.choice(types), words) for name in names]
    kind = rng.choice(["text", "text", "integer", "boolean"])
    classes = {
        "text": rng.sample(words, rng.randint(2, 4)),
        "integer": rng.sample([-1, 0, 1, 2, 10], rng.randint(2, 3)),
        "boolean": [False, True],
    }[kind]

    def cases():
        return {label: rng.randint(0, 50) for label in classes}

    members = []
    for at in range(rng.randint(0, 8) if n_rules is None else n_rules):
        tested = rng.sample(inputs, rng.randint(1, min(3, len(inputs))))
        when = [each for declared in tested for each in _conditions(rng, declared, missing_tests)]
        if not members or rng.random() < 0.6:
            members.append([])
        members[-1].append(Rule(f"R{at + 1}", when, cases(), rng.choice([None, *words[:40]])))
    groups = [Group(rng.choice(classes), rules) for rules in members]
    used = {each.input for group in groups for rule in group.rules for each in rule.when}
    return RuleSet(
        Target(target_name, kind, classes),
        [declared for declared in inputs if declared.name in used],
        groups,
        Otherwise(rng.choice([*classes, *classes, None]), cases(), cases()),
    )


def _input(rng, name, kind, words):
    if kind == "number":
        valid = rng.choice([None, None, (-1, 100), (0, None)])
        return Input(name, "number", valid=valid, missing_codes=rng.choice([(), (-999,), (99,)]))
    if kind == "date":
        return Input(name, "date", valid=rng.choice([None, (DAYS[1], DAYS[-1])]))
    if kind == "boolean":
        return Input(name, "boolean")
    if kind == "integer":
        levels = rng.sample([-1, 0, 1, 2, 3, 7], rng.randint(2, 4))
        return Input(name, "category", levels, missing_codes=rng.choice([(), (9,)]))
    return Input(name, "category", rng.sample(words, rng.randint(2, 5)), ordered=kind == "ordered")


def _conditions(rng, declared, missing_tests):
    name = declared.name
    if missing_tests and rng.random() < 0.1:
        return [Condition(name, "missing", rng.random() < 0.5)]
    points = {"number": NUMBERS, "date": DAYS, "boolean": [False, True]}.get(
        declared.type, declared.levels
    )
    if declared.type in ("number", "date") or (declared.ordered and rng.random() < 0.7):
        low, high = sorted(rng.sample(range(len(points)), 2))
        lower = Condition(name, rng.choice(["above", "at_least"]), points[low])
        upper = Condition(name, rng.choice(["below", "at_most"]), points[high])
        closed = Condition(name, "at_most", points[high])
        return rng.choice([[lower], [upper], [lower, closed]])
    chosen = rng.sample(points, rng.randint(1, len(points) - 1))
    return [Condition(name, rng.choice(["in", "not_in"]), chosen)]


def edge_values(rules, declared):
    """Every level, or each threshold and end of `valid` with its two neighbours."""
    if declared.type not in ("number", "date"):
        return list(declared.levels) or [False, True]
    points = [
        each.value
        for rule in rules.rules
        for each in rule.when
        if each.input == declared.name and each.test != "missing"
    ]
    points += [end for end in declared.valid or () if end is not None]
    if declared.type == "date":
        return [day + timedelta(step) for day in points or DAYS[2:3] for step in (-1, 0, 1)]
    return [
        value
        for point in points or [1.0]
        for value in (math.nextafter(point, -math.inf), point, math.nextafter(point, math.inf))
    ]


def rows(rules, seed, n_rows=40, *, missing=0.15, faulty=0.1, as_text=0.0):
    """Dicts with every input, in the input's own type.

    The shares of cells: `missing` are None; `faulty` are NaN, infinite, missing codes or unlisted
    levels; `as_text` are text as files hold it, censored and unreadable values included.
    """
    rng = random.Random(seed)
    edges = {declared.name: edge_values(rules, declared) for declared in rules.inputs}

    def cell(declared):
        value, draw = rng.choice(edges[declared.name]), rng.random()
        if draw < missing:
            return None
        if draw < missing + faulty:
            return rng.choice([*declared.missing_codes, *_faults(declared)])
        return rng.choice(_spellings(value)) if draw < missing + faulty + as_text else value

    return [{declared.name: cell(declared) for declared in rules.inputs} for _ in range(n_rows)]


def _faults(declared):
    if declared.type == "category":
        return [55] if isinstance(declared.levels[0], int) else ["unlisted", ""]
    return [math.nan, math.inf, -math.inf] if declared.type == "number" else [None]


def _spellings(value):
    censored = [f"<{value}", f">{value}", f"<= {value}"] if isinstance(value, float) else []
    return [str(value), f" {value} ", str(value).upper(), "?", "NA", " ", "garbled", *censored]
