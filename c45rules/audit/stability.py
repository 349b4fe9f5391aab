"""How much the rules change when they are learned from slightly different rows."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from c45rules.audit.blocks import Grid, Paragraph
from c45rules.audit.figure_text import percent
from c45rules.batch.decisions import answer, rule_truths
from c45rules.rules import SIDES, Input, Label, Rule, RuleSet
from c45rules.rules.text.phrases import clauses, value_words

# Two rules count as the same when the rows that both cover are this share of those either covers.
SAME_RULE = 0.75
_MOST_SHOWN = 30
# Rules are matched on a sample of a larger table.
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class ThresholdRange:
    """A bound of a rule, and where the `refits` that have it put it. Dates are in ISO form."""

    input: str
    test: str
    value: float | str
    refits: int
    lowest: float | str | None
    highest: float | str | None

    def cells(self) -> list[str]:
        bound = f"{self.input} {self.test.replace('_', ' ')} {value_words(self.value)}"
        ends = [value_words(at) if self.refits else "" for at in (self.lowest, self.highest)]
        return [bound, str(self.refits), *ends]


@dataclass(frozen=True)
class RuleStability:
    """A rule learned from all rows, and the share of refits in which it `recurs`."""

    id: str
    when: str
    then: Label
    recurs: float
    thresholds: list[ThresholdRange]


@dataclass(frozen=True)
class Stability:
    """`inputs` has the share of refits that use each input.

    `answers_changed` is the share of held-out answers that differ from those of the rules learned
    from all rows. `rows_flipping` is the share of rows whose answer differs between repeats.
    """

    rules: list[RuleStability]
    inputs: dict[str, float]
    answers_changed: float
    rows_flipping: float | None


def stability(
    rules: RuleSet, refits: Sequence[RuleSet], frame: pd.DataFrame, held_out_guesses: np.ndarray
) -> Stability:
    """Compare `rules`, learned from the whole frame, with refits. Guesses are by [repeat, row]."""
    guesses = answer(rules, frame).best_guess
    sample = frame.sample(min(len(frame), _MOST_ROWS), random_state=0)
    # As floats, so that overlaps are one matrix product.
    covered = rule_truths(rules, sample)[0].astype(np.float32)
    nearest = [_nearest_rules(rules, covered, refit, sample) for refit in refits]
    inputs = rules.inputs_by_name
    by_rule = [
        RuleStability(
            rule.id,
            " and ".join(clauses(rule.when, inputs)),
            step.then,
            float(np.mean([overlap >= SAME_RULE for _, overlap in matches])),
            list(_threshold_ranges(rule, [match for match, _ in matches if match], inputs)),
        )
        for rule, step, *matches in zip(rules.rules, rules.evaluator.steps, *nearest, strict=False)
    ]
    uses = Counter(name for refit in refits for name in refit.evaluator.readers)
    flips = (held_out_guesses != held_out_guesses[0]).any(axis=0)
    return Stability(
        by_rule,
        {name: n_refits / len(refits) for name, n_refits in uses.most_common()},
        float((held_out_guesses != guesses).mean()),
        float(flips.mean()) if len(held_out_guesses) > 1 else None,
    )


def _nearest_rules(
    rules: RuleSet, covered: np.ndarray, refit: RuleSet, frame: pd.DataFrame
) -> list[tuple[Rule | None, float]]:
    """For each rule, the refit's rule of the same class that overlaps it most, and by how much."""
    if not (rules.n_rules and refit.n_rules):
        return [(None, 0.0)] * rules.n_rules
    refit_covered = rule_truths(refit, frame)[0].astype(np.float32)
    both = covered @ refit_covered.T
    either = covered.sum(axis=1)[:, None] + refit_covered.sum(axis=1) - both
    thens = [[step.then for step in each.evaluator.steps[:-1]] for each in (rules, refit)]
    overlap = both / np.maximum(either, 1) * np.equal.outer(*thens)
    return [(refit.rules[at.argmax()] if at.any() else None, float(at.max())) for at in overlap]


def _threshold_ranges(
    rule: Rule, matches: Sequence[Rule], inputs: Mapping[str, Input]
) -> Iterable[ThresholdRange]:
    conditions = [each for match in matches for each in match.when if each.test in SIDES]
    for own in (each for each in rule.when if each.test in SIDES):
        levels, side = inputs[own.input].levels, SIDES[own.test]
        alike = [at.value for at in conditions if (at.input, SIDES[at.test]) == (own.input, side)]
        alike.sort(key=levels.index if levels else None)
        value, *found = (
            at if isinstance(at, int | float) else str(at) for at in (own.value, *alike)
        )
        ends = (found[0], found[-1]) if found else (None, None)
        yield ThresholdRange(own.input, own.test, value, len(found), *ends)


def describe_stability(found: Stability) -> Iterable[Paragraph | Grid]:
    words = (
        f"{percent(found.answers_changed)} of the held-out answers differ from those of the rules "
        "learned from all rows."
    )
    if found.rows_flipping is not None:
        words += f" For {percent(found.rows_flipping)} of rows, the answer differs between repeats."
    yield Paragraph(words)
    if shown := found.rules[:_MOST_SHOWN]:
        which = "rules" if len(shown) == len(found.rules) else f"first {len(shown)} rules"
        yield Paragraph(
            f"The {which} learned from all rows, and how often learning again on part of the "
            "table gives a rule that is true for nearly the same rows:"
        )
        rows = [(each.id, f"{each.recurs:.0%}", f"{each.then} if {each.when}") for each in shown]
        yield Grid(("Rule", "Recurs", ""), rows, n_words=3)
    if ranges := [(rule.id, *each.cells()) for rule in shown for each in rule.thresholds]:
        yield Grid(("Rule", "Threshold", "Times found", "Lowest", "Highest"), ranges, n_words=2)
    if found.inputs:
        used = [f"{name} {share:.0%}" for name, share in found.inputs.items()][:_MOST_SHOWN]
        yield Paragraph(f"How often each input is used: {', '.join(used)}.")
