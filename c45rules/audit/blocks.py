"""Results as paragraphs and grids, which a terminal, a notebook and the report all show."""

import json
import re
import shutil
import sys
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from html import escape
from typing import Any

from rich.cells import cell_len

from c45rules.rules.text.phrases import html_text, printable

_PROSE_WIDTH = 96
# The characters of a table that fit across a sheet of paper, and across a phone.
_PAPER_WIDTH, _PHONE_WIDTH = 92, 40


def breakable(words: str) -> str:
    """HTML in which a long name may wrap after an underscore, and so need not within a word."""
    return html_text(words).replace("_", "_<wbr>")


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
        return f"{opening}{breakable(self.words)}</p>"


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

        panels = self._panels(widths, _terminal_width())
        return "\n\n".join("\n".join(lines(columns)) for columns in panels)

    def _panels(self, widths: list[int], available: int) -> list[list[int]]:
        """Figures that there is no room for go below, beside the first column again."""
        panels = [[0]]
        has_figures = self.n_words < len(widths)
        for at in range(1, len(widths)):
            needed = sum(widths[each] + 2 for each in (*panels[-1], at))
            if has_figures and needed > available and len(panels[-1]) > 1:
                panels.append([0])
            panels[-1].append(at)
        return panels

    def html(self) -> str:
        def least_width(at: int) -> int:
            """Words wrap, and figures do not."""
            cells = [row[at] for row in self.rows]
            words = re.split(r"[\s_]", " ".join([self.header[at], *cells]))
            return max(map(cell_len, words + cells * (at >= self.n_words)))

        widths, tables = list(map(least_width, range(len(self.header)))), []
        for columns in self._panels(widths, _PAPER_WIDTH):
            head = f"<thead>{self._row('th', self.header, columns)}</thead>" * any(self.header)
            body = "\n".join(self._row("td", row, columns) for row in self.rows)
            kind = "grid wide" if sum(widths[at] + 2 for at in columns) > _PHONE_WIDTH else "grid"
            tables.append(f'<div class="{kind}"><table>{head}<tbody>{body}</tbody></table></div>')
        return "\n".join(tables)

    def _row(self, tag: str, row: Sequence[str], columns: list[int]) -> str:
        def cell(at: int) -> str:
            side, column = "left" if at < self.n_words else "right", printable(self.header[at])
            attributes = f'class="{side}" style="text-align:{side}" data-column="{escape(column)}"'
            return f"<{tag} {attributes}>{breakable(row[at])}</{tag}>"

        return f"<tr>{''.join(map(cell, columns))}</tr>"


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
        return f"<h3>{breakable(self.title)}</h3>\n{body}"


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
