"""Matching the names in a rule file to the columns of a table."""

from collections.abc import Collection, Hashable

import pandas as pd

from c45rules.errors import C45RulesError, suggestion
from c45rules.rules import Input, RuleSet, Target

Named = str | Input | Target


def find_columns(
    frame: pd.DataFrame, needed: Collection[Named], optional: Collection[Named] = ()
) -> dict[str, Hashable]:
    """By name, the label of each one's column, and of each optional one that has a column."""
    labels: dict[str, list[Hashable]] = {}
    for label in frame.columns.tolist():
        labels.setdefault(str(label), []).append(label)
    wanted = {getattr(each, "name", str(each)): column_of(each) for each in (*needed, *optional)}
    if absent := [column for column in map(column_of, needed) if column not in labels]:
        listed = ", ".join(map(repr, absent[:10])) + (", ..." if len(absent) > 10 else "")
        near = suggestion(absent[0], sorted(labels.keys() - wanted.values()))
        raise C45RulesError(
            f"The table has no column {listed}.{near} If it has another name there, "
            "use --map NAME=COLUMN (columns={NAME: COLUMN} in Python). If the site lacks it, "
            "give --map a file with the line NAME: {absent: true}."
        )
    for column in wanted.values():
        if len(labels.get(column, ())) > 1:
            raise C45RulesError(f"The table has several columns named {column!r}. Keep one.")
    return {name: labels[column][0] for name, column in wanted.items() if column in labels}


def columns_of(rules: RuleSet) -> list[str]:
    """Those of the target and of every input."""
    return [column_of(rules.target), *map(column_of, rules.inputs)]


def column_of(each: Named) -> str:
    return each if isinstance(each, str) else each.column or each.name
