"""The record, for an auditor, of how each rule came from a path of a tree."""

from typing import Any

import yaml

from c45rules.induction.decoder import Decoder
from c45rules.induction.draft import Draft, DraftRule, Origins
from c45rules.induction.kernels.conditions import NONE
from c45rules.rules import Condition, RuleSet
from c45rules.rules.text.phrases import condition_words


def trace_text(draft: Draft, rules: RuleSet, decoder: Decoder) -> str:
    """YAML with an entry for each rule of the list."""
    entries = [
        {
            "id": rule.id,
            "then": rules.target.classes[source.label],
            **(
                _story(source, draft.origins, decoder)
                if draft.origins and source.path != NONE
                else {"start_from": "unchanged" if source.given else "edited"}
            ),
        }
        for rule, source in zip(rules.rules, draft.rules, strict=True)
    ]
    trace = {"learned_with": dict(rules.evidence.learned_with), "rules": entries}
    return yaml.safe_dump(trace, sort_keys=False, allow_unicode=True, width=1000)


def _story(rule: DraftRule, origins: Origins, decoder: Decoder) -> dict[str, Any]:
    paths, generalised = origins

    def words(condition: Condition) -> str:
        return condition_words(condition, decoder.inputs[condition.input])

    def steps(indices: Any) -> list[str]:
        return [words(decoder.condition(paths.conditions[at])) for at in indices if at != NONE]

    rates = generalised.rates[rule.path]
    dropped = [
        {
            "condition": condition,
            "pessimistic_error_before": round(float(rates[at]), 6),
            "pessimistic_error_after": round(float(rates[at + 1]), 6),
        }
        for at, condition in enumerate(steps(generalised.dropped[rule.path]))
    ]
    kept = steps(generalised.kept[rule.path])
    final = list(map(words, decoder.rule(rule.conditions)))
    return {
        "tree": int(paths.tree[rule.path]) + 1,
        "path": steps(paths.steps[rule.path]),
        "dropped": dropped,
        "generalised": kept,
        "pessimistic_error": round(float(rates[len(dropped)]), 6),
        "removed": [each for each in kept if each not in final],
        "added": [each for each in final if each not in kept],
        "final": final,
    }
