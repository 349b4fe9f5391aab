"""A rule list as a flow chart, in the report or on a pocket card. Lengths are in points."""

import io
import re
import warnings

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from c45rules.audit.page.statements import as_words
from c45rules.errors import C45RulesError
from c45rules.outputs import StrPath
from c45rules.plots.canvas import INK, canvas, class_colour, text_box
from c45rules.rules import RuleSet, Target, as_ruleset, check_output, logic_sha256
from c45rules.rules.text import phrases, summary

# The narrow chart suits a pocket and a phone. The largest card fits both A4 and Letter.
_NARROW, _WIDE, _TALLEST = 240, 520, 740
_MOST_STEPS = 20
# Each count and interval of a narrow exit starts a line.
_FIGURE = r", (?=[\d,]+ \()| \((95% CI .*?)\)"
_IF_MISSING = (
    "Go past any box that you cannot answer. The answer that you reach stands only if all "
    "such boxes give it too. If not, get the value."
)


def flow_chart(rules: RuleSet) -> str:
    """HTML with an SVG element for each step, so that printed pages break between steps."""
    steps, parts, blank = _steps(rules), [], Figure().add_subplot()
    # Matplotlib warns of letters that its font lacks, but here the browser draws them.
    with canvas(None, blank, None, False) as axes, warnings.catch_warnings(action="ignore"):
        for run in steps[:_MOST_STEPS]:
            axes.clear()
            svg, height = io.StringIO(), _draw(rules, run, axes, _NARROW, 0)
            _crop(axes, _NARROW, height, margin=1).savefig(svg, format="svg")
            # Matplotlib's ids and style sheet would apply to the whole report.
            shapes = re.sub(r'<g id="\w+"', "<g", svg.getvalue().partition("</defs>")[2])
            size = f'viewBox="0 0 {_NARROW + 2} {height + 2}" style="width: 25rem"'
            parts.append(f"<svg {size}>{shapes}")
    if steps[_MOST_STEPS:]:
        parts.append(f"<p>Only the first {_MOST_STEPS} of {len(steps):,} steps are drawn.</p>")
    return f'<div role="group" aria-label="Flow chart">{"".join(parts)}</div>'


def card(rules: RuleSet | StrPath, output: StrPath, *, force: bool = False) -> Figure:
    """Draw a RuleSet or rule file on one page, as PDF, SVG or PNG by the name of `output`."""
    check_output(output, "a picture", [rules], force)
    rules = as_ruleset(rules)
    purpose = [as_words(rules.about.get(key)) for key in ("intended_use", "population")]
    notes = [summary.STALE] if rules.stale else [*summary.footnotes(rules)]
    notes.append(f"Logic SHA-256: {logic_sha256(rules)[:16]}")
    with warnings.catch_warnings(action="ignore"), canvas(output, None, None, force) as axes:
        for width in (_NARROW, _WIDE):
            axes.clear()
            end = text_box(axes, 0, 0, width, title_words(rules), purpose) + 4
            for run in _steps(rules):
                end = _draw(rules, run, axes, width, end) if end <= _TALLEST else end
            end = text_box(axes, 0, end + 4, width, "If a value is missing", [_IF_MISSING])
            end = text_box(axes, 0, end, width, "About this card", notes)
            if end <= _TALLEST:
                break
        else:
            raise C45RulesError("The rules are too long for one legible page. Use show or report.")
        letters = {ord(letter) for text in axes.texts for letter in text.get_text()}
        lacking = letters.difference(get_font(findfont(FontProperties())).get_charmap())
        if lacking and not str(output).lower().endswith(".svg"):
            raise C45RulesError(f"The card's font lacks {chr(min(lacking))!r}. Save it as .svg.")
        return _crop(axes, width, end, margin=10)


def title_words(rules: RuleSet) -> str:
    is_named = rules.target.outcome_name != Target.outcome_name
    outcome = rules.target.outcome_name if is_named else rules.target.name
    return as_words(rules.about.get("name")) or f"Rules for {outcome}"


def _steps(rules: RuleSet) -> list[list[summary.Item]]:
    """The rules that share each exit: one, or several of which any is enough."""
    return [
        run
        for any_of, members in summary.sections(rules)
        for run in ([members] if any_of else [[item] for item in members])
    ]


def _draw(rules: RuleSet, run: list[summary.Item], axes: Axes, width: float, top: float) -> float:
    """A question with its exit beside it, or `otherwise`. Gives the top of the next step."""
    first, then, middle = run[0], run[0].then, width / 2 - 12
    evidence = summary.evidence_words(rules, summary.added([item.cases for item in run]), then)
    answer = f"{phrases.value_words(rules.target.name)}: {first.answer}"
    detail = re.split(_FIGURE, evidence) if width == _NARROW else [evidence]
    detail += [item.note or "" for item in run]
    fill = "white" if then is None else class_colour(rules.target.classes.index(then), 0.2)
    if summary.gives_only_bands(rules):  # The higher the risk, the deeper the colour.
        risks = {at.id: at.risk or 0 for at in rules.evaluator.steps}
        answer, fill = first.answer, class_colour(1, 0.6 * risks[first.id] ** 0.5)
    if not first.clauses:
        return text_box(axes, 0, top, width, f"Otherwise {answer}", detail, fill)
    heading, asked = first.id, [first.clauses[0], *(f"and {each}" for each in first.clauses[1:])]
    if run[1:]:
        heading, asked = "Any of these", [f"• {item.clauses[0]}" for item in run]
    foot = text_box(axes, 0, top, middle, heading, asked, "white")
    _arrow(axes, "true", middle, top + 13, 24, 0)
    end = max(foot, text_box(axes, middle + 24, top, width, answer, detail, fill)) + 15
    _arrow(axes, "false", 20, foot, 0, end - foot)
    return end


def _arrow(axes: Axes, label: str, x: float, y: float, across: float, down: float) -> None:
    axes.arrow(x, y, across, down, color=INK, lw=0.6, head_width=3, length_includes_head=True)
    axes.text(x + 4, y + down - 4.5, label, size=8, color=INK)


def _crop(axes: Axes, width: float, height: float, margin: float) -> Figure:
    axes.set(position=(0, 0, 1, 1), xlim=(-margin, width + margin), ylim=(height + margin, -margin))
    axes.set_axis_off()
    for patch in axes.patches:
        patch.set_clip_on(False)  # else SVG gets a clip path, with an id
    axes.figure.figure.set_size_inches((width + 2 * margin) / 72, (height + 2 * margin) / 72)
    return axes.figure.figure
