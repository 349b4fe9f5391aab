"""Settings for reading a table."""

from collections.abc import Mapping, Sequence
from typing import Any

from c45rules.settings.fields import MAPPING, NAME, NAMES, Declared, one_of, setting, whole


class FileSettings(Declared):
    """What a file does not show about itself. Everything that reads a table takes these."""

    decimal: str | None = setting(
        None, one_of(".", ","), "The decimal mark, where the file does not show it."
    )
    sheet: str | None = setting(None, NAME, "The sheet to read from a workbook.")
    encoding: str | None = setting(None, NAME, "The encoding of a text file, such as cp1250.")
    names: Sequence[str] | None = setting(None, NAMES, "Column names, for a file with no header.")
    header_rows: int | None = setting(None, whole(0), "The rows that the header takes.")


class CountSettings(Declared):
    frequency: str | None = setting(
        None, NAME, "The column that says how many times each row counts."
    )


class ReadSettings(CountSettings, FileSettings):
    ignore: Sequence[str] | None = setting(None, NAMES, "Columns to leave out.")
    keep: Sequence[str] | None = setting(
        None, NAMES, "Columns to use although they look like identifiers or free text."
    )
    weight: str | None = setting(None, NAME, "The column of each row's importance.")
    group_by: str | None = setting(
        None, NAME, "The column naming the patient or site, which folds must not split."
    )
    types: Mapping[str, Any] | None = setting(
        None, MAPPING, "A column's type (number, category, boolean or date), as in stage=category."
    )
    levels: Mapping[str, Any] | None = setting(
        None, MAPPING, "All the levels of a category, as in genotype=AA,Aa,aa."
    )
    order: Mapping[str, Any] | None = setting(
        None, MAPPING, "The levels of an ordered category, lowest first: pain=None,Mild,Severe."
    )
    units: Mapping[str, Any] | None = setting(None, MAPPING, "A column's unit, as in T3=nmol/L.")
    descriptions: Mapping[str, Any] | None = setting(
        None, MAPPING, "What a column means, as in GCS='Glasgow Coma Scale'."
    )
    valid: Mapping[str, Any] | None = setting(
        None, MAPPING, "The least and greatest value that can be real, as in age=0,120."
    )
    missing_codes: Mapping[str, Any] | None = setting(
        None, MAPPING, "Values that stand for a missing one, as in T3=-999,haemolysed."
    )
    date_format: Mapping[str, Any] | None = setting(
        None, MAPPING, "How a column spells its dates, as in seen=%d/%m/%Y."
    )
    sample_rows: int = setting(
        1_000_000, whole(1), "The rows of a Dask frame to learn from, sampled class by class."
    )
