"""Results as paragraphs and grids, which a terminal, a notebook and the report all show."""

import json
import shutil
import sys
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

from rich.cells import cell_len

from c45rules.rules.text.phrases import html_text, printable

_PROSE_WIDTH = 96


def _terminal_width(most: int = sys.maxsize) -> int:
    """The columns that text may fill, if standard output is a terminal, up to `most`."""
    return min(shutil.get_terminal_size((most, 0)).columns, most)


@dataclass(frozen=True)
class Paragraph:
    """`caution` marks what a reader must not skip."""

    words: str
    caution: bool = False

    def text(self) -> str:
        words = printable(("Note: " if self.caution else "") + self.words)
        return textwrap.fill(words, _terminal_width(_PROSE_WIDTH), break_on_hyphens=False)

    def html(self) -> str:
        opening = '<p class="caution">' if self.caution else "<p>"
        return f"{opening}{html_text(self.words)}</p>"


@dataclass(frozen=True)
class Grid:
    """A table of text. Its first `n_words` columns are words, and the rest figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    n_words: int = 1

    def text(self) -> str:
        rows = [[printable(cell) for cell in row] for row in (self.header, *self.rows) if any(row)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

        def padded(at: int, cell: str) -> str:
            space = " " * (widths[at] - cell_len(cell))
            return cell + space if at < self.n_words else space + cell

        def lines(columns: list[int]) -> Iterator[str]:
            return ("".join(f"  {padded(at, row[at])}" for at in columns).rstrip() for row in rows)

        return "\n\n".join("\n".join(lines(columns)) for columns in self._panels(widths))

    def _panels(self, widths: list[int]) -> list[list[int]]:
        """Figures that the terminal has no room for go below, beside the first column again."""
        panels, available = [[0]], _terminal_width()
        has_figures = self.n_words < len(widths)
        for at in range(1, len(widths)):
            needed = sum(widths[each] + 2 for each in (*panels[-1], at))
            if has_figures and needed > available and len(panels[-1]) > 1:
                panels.append([0])
            panels[-1].append(at)
        return panels

    def html(self) -> str:
        head = f"<thead>{self._row('th', self.header)}</thead>" if any(self.header) else ""
        body = "\n".join(self._row("td", row) for row in self.rows)
        return f'<div class="grid"><table>{head}<tbody>\n{body}\n</tbody></table></div>'

    def _row(self, tag: str, row: Sequence[str]) -> str:
        sides = ["left"] * self.n_words + ["right"] * (len(row) - self.n_words)
        cells = (
            f'<{tag} class="{side}" style="text-align:{side}">{html_text(cell)}</{tag}>'
            for side, cell in zip(sides, row, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"


@dataclass(frozen=True)
class Section:
    """Blocks under a title. A section with no blocks is not shown."""

    title: str
    blocks: Sequence[Paragraph | Grid]

    def text(self) -> str:
        title = printable(self.title)
        body = "\n\n".join(block.text() for block in self.blocks)
        return f"{title}\n{'-' * min(cell_len(title), _terminal_width(_PROSE_WIDTH))}\n{body}"

    def html(self) -> str:
        body = "\n".join(block.html() for block in self.blocks)
        return f"<h3>{html_text(self.title)}</h3>\n{body}"


class Presented(ABC):
    """A dataclass that prints well, displays in a notebook, and converts to plain values."""

    @abstractmethod
    def sections(self) -> dict[str, Section]:
        """What there is to show, in order, by names that the report picks from."""

    def to_dict(self) -> dict[str, Any]:
        """Dicts, lists, text and numbers: what `--json` prints."""
        return json.loads(self.to_json())

    def to_json(self) -> str:
        result: Any = self
        shown = {each.name: getattr(self, each.name) for each in fields(result) if each.repr}
        return json.dumps(shown, default=vars, allow_nan=False)

    def __repr__(self) -> str:
        return "\n\n".join(each.text() for each in self.sections().values() if each.blocks)

    def _repr_html_(self) -> str:
        return "\n".join(each.html() for each in self.sections().values() if each.blocks)
