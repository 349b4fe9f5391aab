"""What the report's one-patient form needs: the evaluator's compiled steps, as plain values."""

from dataclasses import replace
from typing import Any

from c45rules.rules import RuleSet, evaluator, leading_target
from c45rules.rules.text.phrases import class_words, input_words, percent, value_words
from c45rules.rules.text.summary import Item, items


def form_model(rules: RuleSet) -> dict[str, Any]:
    """Inputs and classes are named by position, so that no user's text is ever a script's key."""
    rules = replace(rules, target=(target := leading_target(rules)))
    meaning = f"{value_words(target.name)} is {value_words(target.positive)}"
    return {
        "patterns": [evaluator.NUMBER, evaluator.CENSORED, evaluator.PERCENT],
        "signs": evaluator.SIGNS,
        "classes": [*map(value_words, (*rules.target.classes, None))],
        "riskOf": f"Risk of {value_words(target.outcome_name)} ({meaning})",
        "inputs": [_field(name, rules) for name in rules.evaluator.readers],
        "steps": [_step(at, item, rules) for at, item in enumerate(items(rules))],
    }


def _field(name: str, rules: RuleSet) -> dict[str, Any]:
    declared = rules.inputs_by_name[name]
    reader, pieces = rules.evaluator.readers[name], rules.evaluator.pieces[name]
    ends = zip(("at least", "at most"), reader.valid, strict=True)
    limits = [f"{side} {value_words(end)}" for side, end in ends if end is not None]
    return {
        "name": input_words(declared),
        "absent": declared.absent,
        "type": reader.type,
        "hint": ", ".join(filter(None, [declared.unit, *limits])),
        # A level that is also a missing code reads as None.
        "levels": [(value_words(level), reader.read(level)) for level in reader.levels],
        "low": reader.low,
        "high": reader.high,
        "percentScale": reader.percent_scale,
        "missingWords": sorted(reader.missing_words | evaluator.MISSING_MARKERS),
        "missingNumbers": [*reader.missing_numbers],
        "starts": pieces.starts,
        "pieces": pieces.steps,
        "testedBy": list(pieces.passing),
    }


def _step(at: int, item: Item, rules: RuleSet) -> dict[str, Any]:
    step, names = rules.evaluator.steps[at], list(rules.evaluator.readers)
    shares = step.probabilities or {}
    likeliest = sorted(shares, key=lambda label: -shares[label])
    chances = [f"{class_words(label)} {percent(shares[label])}" for label in likeliest[:10]]
    checks = [
        check._asdict()
        | {"kind": type(check).__name__, "input": names.index(check.input)}
        | {"positions": sorted(getattr(check, "positions", ()))}
        for check in step.checks
    ]
    return {
        "id": value_words(step.id),
        "when": " and ".join(item.clauses),
        "then": (*rules.target.classes, None).index(step.then),
        "checks": checks,
        "chances": ", ".join(chances) if len(shares) > 2 or step.risk is None else "",
        "band": step.band and value_words(step.band),
        "risk": None if step.risk is None else {"share": step.risk, "words": percent(step.risk)},
        "flagsUnlikely": step.then == rules.target.positive and step.then in likeliest[1:],
        "answer": [each.answer for each in rules.evaluator.steps].index(step.answer),
    }
