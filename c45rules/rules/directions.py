"""Whether a worse value of an input can lower a list's risk, or clear its flag."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from c45rules.rules.evaluator import BOOLEAN_WORDS, folded
from c45rules.rules.model import Input
from c45rules.rules.reachability import RuleBoxes, steps_where
from c45rules.rules.text.phrases import class_words, value_words
lazy from c45rules.rules.ruleset import RuleSet

SIGNS = {"up": 1, "down": -1}


class Breach(NamedTuple):
    """A worse value of `input` moves some row into or out of a rule, and to a milder answer."""

    input: str
    rule: int
    words: str


def sign_of(declared: Input, direction: object) -> int:
    """1 if later positions of the input are worse, -1 if earlier ones are, 0 if it has no order."""
    sign = SIGNS.get(str(direction), 0)
    if declared.type != "category" or declared.ordered:
        return sign
    flags = [BOOLEAN_WORDS.get(folded(str(level))) for level in declared.levels]
    return sign * (flags == [False, True]) - sign * (flags == [True, False])


def recorded_directions(rules: RuleSet) -> Mapping[str, object]:
    given = rules.evidence.learned_with.get("directions")
    return given if isinstance(given, Mapping) and rules.target.positive is not None else {}


def breaches(rules: RuleSet) -> Iterator[Breach]:
    """Against the recorded directions. Where the counts are stale, only classes are compared."""
    if not (directions := recorded_directions(rules)):
        return
    boxes, steps = RuleBoxes(rules.evaluator), rules.evaluator.steps
    positive = rules.target.positive
    flags = [float(step.then == positive) for step in steps]
    figures = {f"clear a flag of {class_words(positive)}": flags}
    if len(risks := [step.risk for step in steps if step.risk is not None]) == len(steps):
        figures["lower the risk"] = risks
    for name, direction in directions.items():
        if name in boxes.any_row and (sign := sign_of(rules.inputs_by_name[name], direction)):
            for at in range(rules.n_rules):
                for harm, severity in figures.items():
                    if _can_fall(boxes, severity, name, sign, at):
                        change = "raising" if direction == "up" else "lowering"
                        words = f"{steps[at].id}: {change} {value_words(name)} can {harm}"
                        yield Breach(name, at, words)
                        break


def _can_fall(boxes: RuleBoxes, severity: list[float], name: str, sign: int, at: int) -> bool:
    """Whether one step to a worse value can lower `severity`, by changing this rule first."""
    rows = boxes.any_row | boxes.boxes[at]
    passing = rows.pop(name)
    for piece in range(1, boxes.any_row[name].bit_length() - 1):
        better, worse = (1 << piece, 2 << piece)[::sign]
        if bool(passing & better) == bool(passing & worse):
            continue
        # The row comes from a later rule, or goes to one, at the value that this rule fails.
        side, failing = (1, better) if passing & worse else (-1, worse)
        harmful = steps_where(side * (each - severity[at]) > 0 for each in severity)
        earlier = ~boxes.failing(name, better | worse)[0] & (1 << at) - 1
        later = ~boxes.failing(name, failing)[0] & -2 << at
        if boxes.can_reach(rows, earlier | later, harmful & -2 << at):
            return True
    return False
