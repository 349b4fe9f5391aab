"""What was read, in a few lines for the user."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from c45rules.rules import Input, Label, counted_noun, printable, value_words

_MOST_LINES = 40
_MOST_NAMED = 6


class ColumnSummary(NamedTuple):
    input: Input
    n_missing: int
    remarks: tuple[str, ...]


@dataclass(frozen=True)
class Summary:
    """`set_aside` gives the reason for each column that is no input. `group_by` names patients."""

    target: str = ""
    class_counts: Mapping[Label, int] = frozendict()
    columns: tuple[ColumnSummary, ...] = ()
    set_aside: Mapping[str, str] = frozendict()
    group_by: str | None = None
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        counts = [f"{value_words(label)} ({count:,})" for label, count in self.class_counts.items()]
        aside = [f"{value_words(name)} ({reason})" for name, reason in self.set_aside.items()]
        rows = counted_noun(sum(self.class_counts.values()), "row")
        lines = [
            f"Read {rows} and {counted_noun(len(self.columns), 'input')}.",
            *self.notes,
            f"Classes of {value_words(self.target)}: {_some(counts, 10)}",
            *_column_lines(self.columns),
            *([f"Set aside: {_some(aside, _MOST_LINES)}"] if aside else []),
            *([f"Rows are grouped by {value_words(self.group_by)}."] if self.group_by else []),
        ]
        return "\n".join(map(printable, lines))


def _column_lines(columns: tuple[ColumnSummary, ...]) -> list[str]:
    """A line for each column. Of a wide table, those with remarks are the first to be shown."""
    by_interest = sorted(range(len(columns)), key=lambda at: not columns[at].remarks)
    shown = [columns[at] for at in sorted(by_interest[:_MOST_LINES])]
    names = [value_words(column.input.name) for column in shown]
    width = min(30, max(map(len, names), default=0))
    lines = [f"  {n:{width}}  {_described(each)}" for n, each in zip(names, shown, strict=True)]
    if rest := [columns[at] for at in by_interest[_MOST_LINES:]]:
        types = Counter(column.input.type for column in rest)
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in types.items())
        missing = counted_noun(sum(column.n_missing for column in rest), "cell")
        lines.append(f"  and {len(rest):,} more: {kinds}; {missing} missing")
    return lines


def _described(column: ColumnSummary) -> str:
    input = column.input
    kind: str = input.type
    if input.levels:
        levels = [value_words(level)[:30] for level in input.levels]
        kind += f": {_some(levels, _MOST_NAMED, ' < ' if input.ordered else ', ')}"
    if detail := input.unit or input.date_format:
        kind += f" ({detail})"
    missing = [f"{column.n_missing:,} missing"] if column.n_missing else []
    return "; ".join([kind, *missing, *column.remarks])


def _some(items: list[str], most: int, joiner: str = ", ") -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return joiner.join(items[:most]) + more
