"""`start_from`: the rules of a file, as conditions over a table's codes."""

from dataclasses import dataclass, field, replace

import numpy as np

from c45rules.batch.three_valued import Truths
from c45rules.data import Column, Table, read_inputs, reader_of
from c45rules.data.ranks import CODE, MISSING
from c45rules.errors import C45RulesError
from c45rules.induction.constraints.thresholds import BinnedColumn, is_allowed
from c45rules.induction.draft import DraftRule
from c45rules.induction.kernels import conditions
from c45rules.induction.kernels.bitsets import WORD, pack
from c45rules.induction.kernels.conditions import ABOVE, AMONG, COLUMN, CUT, KIND, LEVELS, NONE
from c45rules.rules import SIDES, Condition, Rule, RuleSet, plain_value
from c45rules.rules.checks import fitted_condition
from c45rules.rules.evaluator import make_check
from c45rules.settings import RuleSettings, find_class


@dataclass(frozen=True, eq=False)
class FixedCondition(Column):
    """A locked rule's condition, as a column: 0 where it is true, and otherwise MISSING.

    It has one value, so no tree splits on it, and no move changes it.
    """

    condition: Condition = field(kw_only=True)


def with_start_rules(
    table: Table, start: RuleSet, settings: RuleSettings
) -> tuple[Table, list[DraftRule]]:
    """The table with a column for each locked condition, and the rules in their order.

    An unlocked rule loses any condition that the table's columns cannot state.
    """
    place = {each.name: at for at, each in reversed(list(enumerate(table.columns)))}
    inputs = [table.columns[place[name]].input for name in start.inputs_by_name if name in place]
    truths = Truths(read_inputs(table.frame, inputs), table.n_rows)
    columns, fixed_codes, rules = list(table.columns), [], []

    def rows_of(condition: Condition) -> np.ndarray:
        declared = columns[place[condition.input]].input
        value = plain_value(fitted_condition(condition, declared).value)
        return truths.unpack(truths.of(make_check(reader_of(declared), condition.test, value)).true)

    for group, rule in ((each, rule) for each in start.groups for rule in each.rules):
        found = np.zeros((len(rule.when), conditions.condition_width(table.columns)), WORD)
        is_stated = np.ones(len(rule.when), bool)
        for at, condition in enumerate(rule.when):
            if rule.locked:
                _check_locked(rule, condition, table, place, settings)
                found[at, [COLUMN, KIND, LEVELS]] = len(columns), AMONG, 1
                declared = columns[place[condition.input]].input
                columns.append(FixedCondition(declared, np.zeros(1), condition=condition))
                fixed_codes.append(np.where(rows_of(condition), 0, MISSING))
            else:
                column = place.get(condition.input, NONE)
                for other, each in enumerate(table.columns):
                    is_part = each.name == condition.input and (each.floor or each.ceiling)
                    column = other if is_part and each.spans(condition.value) else column
                is_stated[at] = column != NONE and _state(
                    table, column, rows_of(condition), found[at]
                )
        is_binned = any(isinstance(columns[at], BinnedColumn) for at in found[is_stated, COLUMN])
        given = rule if is_stated.all() and not is_binned else None
        if is_stated.any():
            label = find_class(table.target, group.then, "start_from")
            rules.append(DraftRule(found[is_stated], label, NONE, given))
    codes = np.vstack([table.codes, *fixed_codes], dtype=CODE)
    return replace(table, columns=tuple(columns), codes=codes), rules


def _check_locked(
    rule: Rule, condition: Condition, table: Table, place: dict[str, int], settings: RuleSettings
) -> None:
    if condition.input not in place:
        raise C45RulesError(
            f"The locked rule {rule.id} of start_from tests {condition.input!r}, which is not an "
            "input of this table. Supply it, or unlock the rule."
        )
    declared = table.columns[place[condition.input]].input
    is_threshold = condition.test in SIDES and declared.type != "category"
    if is_threshold and not is_allowed(declared, condition.value, settings):
        raise C45RulesError(
            f"The locked rule {rule.id} of start_from cuts {condition.input!r} at "
            f"{plain_value(condition.value)}, which round_to or cuts rules out. Change one of them."
        )


def _state(table: Table, at: int, rows: np.ndarray, condition: np.ndarray) -> bool:
    """Fill in the condition on a column that is nearest to covering `rows`, if there is one."""
    column, codes = table.columns[at], table.codes[at] + 1
    n_in, n_all = (np.bincount(codes, each, len(column.values) + 1)[1:] for each in (rows, None))
    is_in, condition[COLUMN] = 2 * n_in > n_all, at
    if is_in.all() or not is_in.any():
        return False
    if not column.is_ordered:
        condition[KIND] = AMONG
        levels = pack(is_in)
        condition[LEVELS:][: len(levels)] = levels
        return True
    is_low = is_in[n_all > 0][0]
    inside = np.flatnonzero(is_in)
    condition[KIND], condition[CUT] = (
        (conditions.AT_MOST, inside[-1]) if is_low else (ABOVE, inside[0] - 1)
    )
    return bool(condition[CUT] < len(is_in) - 1)
