"""The search for breaches, against trying every row of a small grid."""

import itertools

import numpy as np
import pytest

import c45rules
from c45rules.rules.model import Condition, Evidence, Group, Input, Otherwise, Rule, Target
from c45rules.rules.ruleset import RuleSet


def random_rules(random):
    def cases():
        return {"no": int(random.integers(9)), "yes": int(random.integers(1, 9))}

    def rule(number):
        names = random.choice(["x", "y"], random.integers(1, 3), replace=False)
        tests = random.choice(["above", "at_most"], 2, p=[0.7, 0.3])
        when = [
            Condition(str(n), str(t), int(random.integers(3)))
            for n, t in zip(names, tests, strict=False)
        ]
        return Rule(f"R{number}", when, cases() if is_counted else None)

    is_counted = random.random() < 0.5
    groups = [Group(str(random.choice(["no", "yes"])), [rule(at)]) for at in range(3)]
    return RuleSet(
        Target("t", "text", ("no", "yes"), positive="yes"),
        (Input("x", "number"), Input("y", "number")),
        groups,
        Otherwise("no", cases() if is_counted else None),
        Evidence(learned_with={"directions": {"x": str(random.choice(["up", "down"]))}}),
    )


@pytest.mark.parametrize("seed", range(150))
def test_check_finds_a_breach_exactly_when_some_row_shows_one(seed):
    rules = random_rules(np.random.default_rng(seed))
    steps = {step.id: step for step in rules.evaluator.steps}
    xs = [0, 1, 2, 3][:: 1 if rules.evidence.learned_with["directions"]["x"] == "up" else -1]
    is_breached = False
    for y, pair in itertools.product([None, 0, 1, 2, 3], itertools.pairwise(xs)):
        mild, worse = (steps[rules.decide({"x": x, "y": y}).rule] for x in pair)
        is_breached |= (mild.then, worse.then) == ("yes", "no")
        if mild.probabilities:
            is_breached |= worse.probabilities["yes"] < mild.probabilities["yes"]
    assert any(each.kind == "direction" for each in c45rules.check(rules).faults) == is_breached
