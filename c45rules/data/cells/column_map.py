"""Matching the names in a rule file to the columns of a table."""

from collections.abc import Collection, Hashable, Mapping

import pandas as pd

from c45rules.errors import C45RulesError, suggestion
from c45rules.rules.ruleset import RuleSet


def find_columns(
    frame: pd.DataFrame,
    names: Collection[str],
    columns: Mapping[str, str] | None = None,
    optional: Collection[str] = (),
) -> dict[str, Hashable]:
    """The label of each name's column, and of each optional name that has one.

    `columns` gives the column of a name where the two differ.
    """
    labels: dict[str, list[Hashable]] = {}
    for label in frame.columns.tolist():
        labels.setdefault(str(label), []).append(label)
    wanted = {name: column_of(name, columns) for name in (*names, *optional)}
    if absent := [wanted[name] for name in names if wanted[name] not in labels]:
        listed = ", ".join(map(repr, absent[:10])) + (", ..." if len(absent) > 10 else "")
        near = suggestion(absent[0], sorted(labels.keys() - wanted.values()))
        raise C45RulesError(
            f"The table has no column {listed}.{near} If it has another name there, "
            "use --map NAME=COLUMN (columns={NAME: COLUMN} in Python)."
        )
    for column in wanted.values():
        if len(labels.get(column, ())) > 1:
            raise C45RulesError(f"The table has several columns named {column!r}. Keep one.")
    return {name: labels[column][0] for name, column in wanted.items() if column in labels}


def column_of(name: str, columns: Mapping[str, str] | None) -> str:
    return str(columns.get(name, name)) if columns else name


def check_map(rules: RuleSet, columns: Mapping[str, str] | None) -> None:
    """Refuse a misspelt or back-to-front map, which would leave the wrong column in use."""
    if columns is not None and not isinstance(columns, Mapping):
        raise C45RulesError(f"columns must map input names to column names, not be {columns!r}.")
    known = sorted({rules.target.name, *rules.inputs_by_name})
    for name, column in (columns or {}).items():
        if name not in known:
            hint = f" Write {column}={name}." if column in known else suggestion(name, known)
            raise C45RulesError(f"Cannot map {name!r}: the rules have no such input.{hint}")
