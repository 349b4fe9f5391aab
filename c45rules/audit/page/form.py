"""What the report's one-patient form needs: the evaluator's compiled steps, as plain values."""

from typing import Any

from c45rules.rules import evaluator
from c45rules.rules.evaluator import Among, Check, Pieces, Reader, Step, Within
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.text.phrases import percent, value_words


def form_model(rules: RuleSet) -> dict[str, Any]:
    """Inputs and classes are named by position, so that no user's text is ever a script's key."""
    readers = rules.evaluator.readers
    return {
        "number": evaluator.NUMBER,
        "censored": evaluator.CENSORED,
        "percent": evaluator.PERCENT,
        "signs": evaluator.SIGNS,
        "missingMarkers": sorted(evaluator.MISSING_MARKERS),
        "classes": [*map(value_words, (*rules.target.classes, None))],
        "inputs": [
            _field(reader, rules.inputs_by_name[name].unit) | _pieces(rules.evaluator.pieces[name])
            for name, reader in readers.items()
        ],
        "steps": [_step(step, rules) for step in rules.evaluator.steps],
    }


def _field(reader: Reader, unit: str | None) -> dict[str, Any]:
    least, most = reader.valid
    ends = {"at least": least, "at most": most}
    hints = [unit, *(f"{side} {value_words(end)}" for side, end in ends.items() if end is not None)]
    return {
        "name": value_words(reader.name),
        "type": reader.type,
        "hint": ", ".join(filter(None, hints)),
        # A level that is also a missing code reads as None.
        "levels": [(value_words(level), reader.read(level)) for level in reader.levels],
        "low": reader.low,
        "high": reader.high,
        "percentScale": reader.percent_scale,
        "missingWords": sorted(reader.missing_words),
        "missingNumbers": sorted(filter(lambda code: code is not None, reader.missing_numbers)),
    }


def _pieces(pieces: Pieces) -> dict[str, Any]:
    return {"starts": pieces.starts, "pieces": pieces.steps, "testedBy": list(pieces.passing)}


def _step(step: Step, rules: RuleSet) -> dict[str, Any]:
    names = list(rules.evaluator.readers)
    chances = [
        f"{value_words(label)} {percent(chance)}"
        for label, chance in (step.probabilities or {}).items()
        if len(rules.target.classes) <= 5 or chance >= 0.01
    ]
    return {
        "id": value_words(step.id),
        "then": (*rules.target.classes, None).index(step.then),
        "checks": [{"input": names.index(check.input), **_test(check)} for check in step.checks],
        "chances": ", ".join(chances),
        "answer": [each.answer for each in rules.evaluator.steps].index(step.answer),
    }


def _test(check: Check) -> dict[str, Any]:
    if isinstance(check, Within):
        return {"kind": "within", "low": check.low, "high": check.high}
    if isinstance(check, Among):
        return {"kind": "among", "positions": sorted(check.positions), "wanted": check.wanted}
    return {"kind": "missing", "wanted": check.wanted}
