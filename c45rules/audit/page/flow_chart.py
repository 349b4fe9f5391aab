"""A rule list as a flow chart, in the report or on a pocket card. Lengths are in points."""

import io
import re
import warnings
from collections import Counter

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font

from c45rules.audit.page.statements import as_words
from c45rules.errors import C45RulesError
from c45rules.outputs import StrPath
from c45rules.plots.canvas import INK, canvas, class_colour, text_box
from c45rules.rules.document import logic_sha256
from c45rules.rules.file.overwrite import check_output
from c45rules.rules.file.reader import as_ruleset
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.text import phrases, summary

# The narrow chart suits a pocket and a phone. The largest card fits both A4 and Letter.
_NARROW, _WIDE, _TALLEST = 240, 520, 740
_IF_MISSING = (
    "If that leaves a box neither true nor false, go on. The answer that you reach stands only if "
    "every such box gives it too. If not, get the value."
)


def flow_chart(rules: RuleSet) -> str:
    """An SVG element, of about a page at most. Letters that our font lacks are the browser's."""
    svg, blank = io.StringIO(), Figure().add_subplot()
    with canvas(None, blank, None, False) as axes, warnings.catch_warnings(action="ignore"):
        height = _draw(rules, axes, _NARROW, 0)
        _crop(axes, _NARROW, height, margin=1).savefig(svg, format="svg")
    # Matplotlib's ids and style sheet would apply to the whole report.
    shapes = re.sub(r'<g id="\w+"', "<g", svg.getvalue().partition("</defs>")[2])
    size = f'viewBox="0 0 {_NARROW + 2} {height + 2}" style="width: 100%; max-width: 25rem"'
    return f'<svg class="flow-chart" role="group" aria-label="Flow chart" {size}>{shapes}'


def card(rules: RuleSet | StrPath, output: StrPath, *, force: bool = False) -> Figure:
    """Draw a RuleSet or rule file on one page, as PDF, SVG or PNG by the name of `output`."""
    check_output(output, "a picture", [rules], force)
    rules = as_ruleset(rules)
    title = as_words(rules.about.get("name")) or f"Rules for {rules.target.name}"
    purpose = [as_words(rules.about.get(key)) for key in ("intended_use", "population")]
    notes = [summary.STALE] if rules.stale else [*summary.footnotes(rules)]
    with warnings.catch_warnings(action="ignore"), canvas(output, None, None, force) as axes:
        for width in (_NARROW, _WIDE):
            axes.clear()
            end = _draw(rules, axes, width, text_box(axes, 0, 0, width, title, purpose) + 4)
            end = text_box(axes, 0, end + 4, width, "If a value is missing", [_IF_MISSING])
            end = text_box(axes, 0, end, width, f"Logic SHA-256: {logic_sha256(rules)[:16]}", notes)
            if end <= _TALLEST:
                break
        else:
            raise C45RulesError("The rules are too long for one legible page. Use show or report.")
        letters = {ord(letter) for text in axes.texts for letter in text.get_text()}
        lacking = letters.difference(get_font(findfont(axes.texts[0].get_font())).get_charmap())
        if lacking and not str(output).lower().endswith(".svg"):
            raise C45RulesError(f"The card's font lacks {chr(min(lacking))!r}. Save it as .svg.")
        return _crop(axes, width, end, margin=10)


def _draw(rules: RuleSet, axes: Axes, width: float, top: float) -> float:
    """Each question with its exit beside it, then `otherwise`. Gives the height at the end."""
    for any_of, members in summary.sections(rules):
        for run in [members] if any_of else [[item] for item in members]:
            first, then = run[0], run[0].then
            unknown = [at.cases for at in run if at.cases in (None, "withheld")]
            cases = unknown[0] if unknown else sum((Counter(at.cases) for at in run), Counter())
            answer = f"{phrases.value_words(rules.target.name)}: {first.answer}"
            detail = [summary.evidence_words(rules, cases, then), *(at.note or "" for at in run)]
            fill = "white" if then is None else class_colour(rules.target.classes.index(then), 0.2)
            if not first.clauses:
                return text_box(axes, 0, top, width, f"Otherwise {answer}", detail, fill)
            if top > _TALLEST:
                rest = f"The list goes on from {first.id}, and has {rules.n_rules:,} rules in all."
                return text_box(axes, 0, top, width, rest, [], "white")
            asked = [first.clauses[0], *(f"and {clause}" for clause in first.clauses[1:])]
            asked = [f"• {item.clauses[0]}" for item in run] if any_of else asked
            heading, middle = "Any of these" if any_of else first.id, width / 2 - 4
            foot = text_box(axes, 0, top, middle, heading, asked, "white")
            _arrow(axes, "true", middle, top + 13, 24, 0)
            top = max(foot, text_box(axes, middle + 24, top, width, answer, detail, fill)) + 15
            _arrow(axes, "false", 20, foot, 0, top - foot)
    return top


def _arrow(axes: Axes, label: str, x: float, y: float, across: float, down: float) -> None:
    axes.arrow(x, y, across, down, color=INK, lw=0.6, head_width=3, length_includes_head=True)
    axes.text(x + 4, y + down - 4.5, label, size=8, color=INK)


def _crop(axes: Axes, width: float, height: float, margin: float) -> Figure:
    axes.set(position=(0, 0, 1, 1), xlim=(-margin, width + margin), ylim=(height + margin, -margin))
    axes.set_axis_off()
    axes.figure.figure.set_size_inches((width + 2 * margin) / 72, (height + 2 * margin) / 72)
    return axes.figure.figure
