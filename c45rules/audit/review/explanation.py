"""One row's answer, the reason for it, and what to collect."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from c45rules.errors import C45RulesError
from c45rules.outputs import StrPath
from c45rules.rules import Label, RuleSet, as_ruleset, at_site, leading_target
from c45rules.rules.evaluator import Censored, Decision, Reading, Unusable
from c45rules.rules.text import phrases
from c45rules.rules.text.phrases import class_words, listed, percent, value_words
from c45rules.rules.text.summary import STALE
lazy from c45rules.batch.single_row import read_row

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
    words: str

    def to_dict(self) -> dict[str, Any]:
        tried = [
            {**rule._asdict(), "tests": [test._asdict() for test in rule.tests]}
            for rule in self.tried
        ]
        return {**self.decision._asdict(), "stale": self.stale, "tried": tried}

    def __repr__(self) -> str:
        return self.words


def explain(
    rules: RuleSet | StrPath, row: Mapping[str, Any] | int, data: Any = None, **settings: Any
) -> Explanation:
    """The decision for one row, with each rule that was tried and how its tests came out.

    `row` maps inputs to values, or is the number of a row of `data`, counting from 1. The other
    keywords say how to read `data`, as in `RuleSet.decide_table`.
    """
    rules = at_site(as_ruleset(rules), settings.pop("columns", None), rename=data is None)
    given: Any = row
    if data is not None:
        given = read_row(rules, data, row, settings)
    elif settings or isinstance(row, int):
        what = next(iter(settings), "A row's number")
        raise C45RulesError(f"{what} needs a table. Give one with --data (data= in Python).")
    decision, given = rules.decide(given), dict(given)
    readings = rules.evaluator.read(given)
    # The words give the risk that `show` gives, also for a file that names no positive class.
    if (target := leading_target(rules)) is not rules.target:
        rules = replace(rules, target=target)
    tried = []
    for rule, step in zip(rules.rules, rules.evaluator.steps, strict=False):
        tests = [
            TestOutcome(
                check.input,
                phrases.clauses([condition], rules.inputs_by_name)[0],
                _given(given, check.input, readings[check.input]),
                check.truth(readings[check.input]),
            )
            for condition, check in zip(rule.when, step.checks, strict=True)
        ]
        truths = {test.truth for test in tests}
        truth = False if False in truths else None if None in truths else True
        tried.append(RuleOutcome(rule.id, step.then, truth, tests, step.risk))
        if truth:
            break
    parts = _answer(rules, rules.decide(given)), _reason(decision, tried)
    paragraphs = map("\n".join, (*parts, _to_collect(rules, decision, readings)))
    return Explanation(decision, tried, rules.stale, "\n\n".join(filter(None, paragraphs)))


def _given(row: Mapping[str, Any], name: str, reading: Reading) -> str:
    if name not in row:
        return "not given"
    if reading is None:
        return "missing"
    remark = {Unusable: ", unusable", Censored: ", only a bound"}.get(type(reading), "")
    if isinstance(reading, Censored) and reading.ends_only:
        remark = ", in either century"
    return value_words(row[name]) + remark


def _answer(rules: RuleSet, decision: Decision) -> Iterator[str]:
    if decision.undetermined:
        yield f"Answer: undetermined. It could be {listed(map(value_words, decision.could_be))}."
        yield f"Best guess: {value_words(decision.best_guess)}"
    else:
        yield f"Answer: {value_words(decision.label)}"
    if any(step.band for step in rules.evaluator.steps) and (decision.band or decision.needs):
        yield f"Band: {value_words(decision.band or 'undetermined')}"
    if decision.risk_range:
        ends = " to ".join(dict.fromkeys(map(percent, decision.risk_range)))
        meaning = f"{value_words(rules.target.name)} is {value_words(rules.target.positive)}"
        yield f"Risk of {value_words(rules.target.outcome_name)} ({meaning}): {ends}"
    if decision.probabilities and (len(decision.probabilities) > 2 or not decision.risk_range):
        likeliest = sorted(decision.probabilities.items(), key=lambda each: -each[1])[:10]
        shares = (f"{class_words(label)} {percent(share)}" for label, share in likeliest)
        yield f"Probabilities: {', '.join(shares)}"
    if rules.stale:
        yield STALE


def _reason(decision: Decision, tried: list[RuleOutcome]) -> Iterator[str]:
    """The deciding rule, then the unknown rules that matter, then why each other rule is false."""
    deciding = [rule for rule in tried if rule.id == decision.rule]
    is_either_way = any(rule.truth is None for rule in deciding)
    unknown = [
        rule
        for rule in tried
        if rule.truth is None and rule not in deciding
        if (is_either_way and rule.then == decision.best_guess)
        or any(test.input in decision.needs for test in rule.tests)
    ]
    reason = f"rule {value_words(decision.rule)} is true" if deciding else "no rule is true"
    if is_either_way:
        reason = "whatever the unknown values are, one of these rules is true"
    elif decision.undetermined:
        reason += f", but {listed(value_words(rule.id) for rule in unknown)} could be"
    elif not deciding and any(rule.truth is None for rule in tried):
        reason = "no rule that gives another answer is true"
    yield f"Reason: {reason}."
    for rule in (*deciding, *unknown, *(rule for rule in tried if rule.truth is False)):
        then = value_words(rule.then) + (f", risk {percent(rule.risk)}" if rule.risk else "")
        yield f"  {value_words(rule.id)} (then {then}) is {_TRUTH_WORDS[rule.truth]}"
        for test in rule.tests:
            if rule.truth is not False or test.truth is False:
                yield f"    {_TRUTH_WORDS[test.truth]:8} {test.test} ({test.value})"


def _to_collect(
    rules: RuleSet, decision: Decision, readings: Mapping[str, Reading]
) -> Iterator[str]:
    if decision.needs:
        yield f"Collect, to settle the {'answer' if decision.undetermined else 'risk'}:"
    for name in decision.needs:
        reading = readings[name]
        why = "missing" if reading is None else "not exact enough"
        if isinstance(reading, Unusable):
            why = value_words(reading.problem.removeprefix(f"{name}: "))
        yield f"  {phrases.input_words(rules.inputs_by_name[name])}: {why}"
