"""A draft becomes a rule set: bounds on one input merge, and codes turn back into values."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import count, groupby

import numpy as np

from c45rules.data.column import Column, MissingIndicator
from c45rules.induction.draft import Draft, DraftRule
from c45rules.induction.kernels.bitsets import unpack
from c45rules.induction.kernels.conditions import AMONG, COLUMN, CUT, KIND, LEVELS, merged
from c45rules.rules import SIDES, Condition, Group, Otherwise, Rule, RuleSet, Target


class Decoder:
    """Turns conditions over codes into those of a rule file. `observed` is as in Release 8."""

    def __init__(self, columns: Sequence[Column], observed: bool) -> None:
        self._columns = columns
        self._conditions_at = cache(lambda at, cut: columns[at].conditions_at(cut, observed))
        self.inputs = {
            each.name: each.input for each in columns if not isinstance(each, MissingIndicator)
        }

    def rule(self, conditions: np.ndarray) -> tuple[Condition, ...]:
        """A rule's conditions, with only the tightest of each kind on each input."""
        # An input with censored cells has several columns, whose bounds `merged` leaves apart.
        tightest: dict[tuple[str, object], Condition] = {}
        for new in map(self.condition, merged(conditions)):
            side = SIDES.get(new.test, new.test)
            old = tightest.setdefault((new.input, side), new)
            if old is not new and (new.value < old.value) == (side == SIDES["at_most"]):
                tightest[new.input, side] = new
        return tuple(tightest.values())

    def condition(self, condition: np.ndarray) -> Condition:
        column = self._columns[condition[COLUMN]]
        if condition[KIND] != AMONG:
            return self._conditions_at(condition[COLUMN], int(condition[CUT]))[condition[KIND]]
        among = unpack(condition[LEVELS:], len(column.values))
        if isinstance(column, MissingIndicator):
            return Condition(column.name, "missing", bool(among[1]))
        if len(among) / 2 < among.sum() < len(among):
            return Condition(column.name, "not_in", tuple(column.values[~among]))
        return Condition(column.name, "in", tuple(column.values[among]))


def assemble(draft: Draft, target: Target, decoder: Decoder) -> RuleSet:
    """The rule set, without counts."""
    classes = target.classes
    given_ids = {rule.given.id for rule in draft.rules if rule.given}
    ids = (name for number in count(1) if (name := f"R{number}") not in given_ids)

    def decoded(rule: DraftRule) -> Rule:
        if rule.given:
            return replace(rule.given, cases=None, band=rule.given.band if rule.is_locked else None)
        return Rule(next(ids), decoder.rule(rule.conditions))

    groups = [
        Group(classes[label], tuple(map(decoded, rules)))
        for label, rules in groupby(draft.rules, lambda rule: rule.label)
    ]
    used = {each.input for group in groups for rule in group.rules for each in rule.when}
    return RuleSet(
        target=target,
        inputs=tuple(declared for name, declared in decoder.inputs.items() if name in used),
        groups=tuple(groups),
        otherwise=Otherwise(classes[draft.default]),
    )
