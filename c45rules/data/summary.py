"""What was read, in a few lines for the user."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Summary:
    n_rows: int = 0

    def __str__(self) -> str:
        return f"Read {self.n_rows:,} rows."
