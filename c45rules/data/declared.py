"""What the user, or a file's own header, says about a column."""

from dataclasses import dataclass
from typing import Any

from c45rules.rules.model import InputType


@dataclass(frozen=True)
class Declared:
    """Whatever is left unsaid here is guessed from the cells."""

    type: InputType | None = None
    levels: tuple[Any, ...] = ()
    ordered: bool = False
    unit: str | None = None
    valid: tuple[Any, Any] | None = None
    missing_codes: tuple[Any, ...] = ()
    date_format: str | None = None
