"""The way to one answer: each rule that was tried, and how each of its tests came out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from c45rules.outputs import StrPath
from c45rules.rules.evaluator import Censored, Decision, Reading, Unusable
from c45rules.rules.file.reader import as_ruleset
from c45rules.rules.model import Label
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.text.phrases import condition_words, listed, printable, value_words
from c45rules.rules.text.summary import STALE, items, percent, risk_words

_TRUTH_WORDS = {True: "true", False: "false", None: "unknown"}


class TestOutcome(NamedTuple):
    input: str
    test: str
    value: str
    truth: bool | None


class RuleOutcome(NamedTuple):
    id: str
    then: Label
    truth: bool | None
    tests: list[TestOutcome]
    risk: float | None


@dataclass(frozen=True, repr=False)
class Explanation:
    """What `explain` found. `stale` says that the counts no longer match the logic."""

    decision: Decision
    tried: list[RuleOutcome]
    stale: bool

    def to_dict(self) -> dict[str, Any]:
        tried = [
            {**rule._asdict(), "tests": [test._asdict() for test in rule.tests]}
            for rule in self.tried
        ]
        return {**self.decision._asdict(), "stale": self.stale, "tried": tried}

    def __repr__(self) -> str:
        paragraphs = [*map(_rule_lines, self.tried), self._answer_lines()]
        return "\n\n".join("\n".join(lines) for lines in paragraphs)

    def _answer_lines(self) -> list[str]:
        decision = self.decision
        source = "otherwise" if decision.rule == "otherwise" else f"rule {printable(decision.rule)}"
        guess = f"{value_words(decision.best_guess)} (by {source})"
        if decision.undetermined:
            lines = [
                f"Answer: undetermined. It could be {listed(map(value_words, decision.could_be))}.",
                f"Needs: {', '.join(map(value_words, decision.needs))}",
                f"Best guess: {guess}",
            ]
        else:
            lines = [f"Answer: {guess}"]
        if any(rule.id == decision.rule and rule.truth is None for rule in self.tried):
            lines.append("Whatever the unknown values are, that rule or an earlier one is true.")
        if decision.probabilities:
            likeliest = sorted(decision.probabilities.items(), key=lambda each: -each[1])[:10]
            shares = (f"{value_words(label)} {percent(share)}" for label, share in likeliest)
            lines.append(f"Probabilities: {', '.join(shares)}")
        lines += [f"Problem: {printable(problem)}" for problem in decision.problems]
        return [*lines, STALE] if self.stale else lines


def explain(rules: RuleSet | StrPath, row: Mapping[str, Any]) -> Explanation:
    """The decision for one row, with each rule that was tried and how its tests came out."""
    rules = as_ruleset(rules)
    decision, row = rules.decide(row), dict(row)
    readings = rules.evaluator.read(row)
    tried = []
    for rule, step, item in zip(rules.rules, rules.evaluator.steps, items(rules), strict=False):
        tests = [
            TestOutcome(
                check.input,
                condition_words(condition, rules.inputs_by_name[check.input]),
                _given(row, check.input, readings[check.input]),
                check.truth(readings[check.input]),
            )
            for condition, check in zip(rule.when, step.checks, strict=True)
        ]
        truths = {test.truth for test in tests}
        truth = False if False in truths else None if None in truths else True
        risk = item.figures.risk if item.figures else None
        tried.append(RuleOutcome(rule.id, step.then, truth, tests, risk))
        if truth:
            break
    return Explanation(decision, tried, rules.stale)


def _given(row: Mapping[str, Any], name: str, reading: Reading) -> str:
    if name not in row:
        return "not given"
    if reading is None:
        return "missing"
    remark = {Unusable: ", unusable", Censored: ", only a bound"}.get(type(reading), "")
    if isinstance(reading, Censored) and reading.ends_only:
        remark = ", in either century"
    return value_words(row[name]) + remark


def _rule_lines(rule: RuleOutcome) -> list[str]:
    then = value_words(rule.then) + ("" if rule.risk is None else f", {risk_words(rule.risk)}")
    heading = f"{printable(rule.id)} (then {then}) is {_TRUTH_WORDS[rule.truth]}"
    tests = (f"  {_TRUTH_WORDS[test.truth]:8} {test.test} ({test.value})" for test in rule.tests)
    return [heading, *tests]
