"""A whole rule set with its figures, for the terminal and for notebooks."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from c45rules.rules.intervals import exact_interval
from c45rules.rules.model import Cases, Label, Target
from c45rules.rules.text import phrases
from c45rules.rules.text.phrases import class_words, counted_noun, percent, printable, value_words
lazy from c45rules.rules.ruleset import RuleSet

STALE = "The rules have changed since their cases were counted. Run recount to see the counts."


class Figures(NamedTuple):
    """How a rule did on the rows that it decided.

    Lift is accuracy over the class's share. Risk is the share of the positive class.
    """

    cases: int
    correct: int | None = None
    accuracy: float | None = None
    interval: tuple[float, float] | None = None
    lift: float | None = None
    risk: float | None = None
    risk_interval: tuple[float, float] | None = None


class Item(NamedTuple):
    """A rule, or `otherwise`. `figures` is None where counts are absent, withheld or stale."""

    id: str
    clauses: list[str]
    then: Label | None
    figures: Figures | None
    withheld: bool
    note: str | None


def items(rules: RuleSet) -> Iterator[Item]:
    """Each rule in order, then `otherwise`."""
    for group in rules.groups:
        for rule in group.rules:
            words = phrases.clauses(rule.when, rules.inputs_by_name)
            figures = _figures(rules, rule.cases, group.then)
            yield Item(rule.id, words, group.then, figures, rule.cases == "withheld", rule.note)
    last = rules.otherwise
    figures = _figures(rules, last.cases, last.then)
    yield Item("otherwise", [], last.then, figures, last.cases == "withheld", last.note)


def _figures(rules: RuleSet, cases: Cases, then: Label | None) -> Figures | None:
    if rules.stale or not isinstance(cases, Mapping):
        return None
    total = sum(cases.values())
    figures = Figures(total)
    if total and then is not None:
        accuracy = cases[then] / total
        share = (rules.evaluator.shares or {}).get(then)
        lift = accuracy / share if share else None
        figures = Figures(total, cases[then], accuracy, exact_interval(cases[then], total), lift)
    if total and (positive := rules.target.positive) is not None:
        events = cases[positive]
        return figures._replace(risk=events / total, risk_interval=exact_interval(events, total))
    return figures


def risk_words(risk: float) -> str:
    return f"risk {percent(risk)}"


def figure_words(item: Item, target: Target) -> str:
    """Such as "159 cases, risk 31.4% (95% CI 24.3% to 39.3%)".

    Between two classes the risk says it all, and "69% right" would make a rule that finds a
    raised risk look like a poor one.
    """
    figures = item.figures
    if figures is None:
        return "cases withheld" if item.withheld else ""
    words = [counted_noun(figures.cases, "case")]
    if figures.risk is not None and figures.risk_interval:
        words.append(f"{risk_words(figures.risk)} {_interval_words(figures.risk_interval)}")
    is_by_accuracy = figures.risk is None or (
        len(target.classes) > 2 and item.then != target.positive
    )
    if is_by_accuracy and figures.accuracy is not None and figures.interval:
        words.append(f"{percent(figures.accuracy)} right {_interval_words(figures.interval)}")
    if figures.lift is not None and (is_by_accuracy or item.then == target.positive):
        words.append(f"lift {figures.lift:.1f}")
    return ", ".join(words)


def _interval_words(interval: tuple[float, float]) -> str:
    return f"(95% CI {percent(interval[0])} to {percent(interval[1])})"


def _heading(rules: RuleSet) -> list[str]:
    about = [
        f"{printable(key)}: {printable(' '.join(str(value).split()))}"
        for key, value in rules.about.items()
        if value is not None
    ]
    size = f"{counted_noun(rules.n_rules, 'rule')}, {counted_noun(rules.n_conditions, 'condition')}"
    order = " The first true rule decides." if rules.n_rules > 1 else ""
    return [*about, f"Rules for {value_words(rules.target.name)}: {size}.{order}"]


def footnotes(rules: RuleSet) -> list[str]:
    """Sentences on where the counts came from, or on why there are none."""
    if rules.stale:
        return [STALE]
    lines = []
    if (positive := rules.target.positive) is not None and any(rules.counts):
        lines.append(f"Risk is the share of a rule's cases that are {class_words(positive)}.")
    undetermined, totals = rules.otherwise.undetermined, rules.evidence.class_counts
    if isinstance(undetermined, Mapping) and any(undetermined.values()):
        lines.append(
            f"Undetermined for want of a value: {_by_class(undetermined, 'further case')}."
        )
    if isinstance(totals, Mapping):
        lines.append(f"Counted on {_by_class(totals, 'row')}.")
        if rules.evidence.learned_with:
            lines.append("If the rules were learned from those rows, these figures are optimistic.")
    return lines


def _by_class(cases: Mapping[Any, int], noun: str) -> str:
    parts = [f"{count:,} {class_words(label)}" for label, count in cases.items() if count]
    detail = f" ({', '.join(parts)})" if 0 < len(parts) <= 10 else ""
    return counted_noun(sum(cases.values()), noun) + detail


def as_plain_data(rules: RuleSet) -> dict[str, Any]:
    """What `show --json` prints. Figures that cannot be given are None."""
    *listed, otherwise = (
        {
            "id": item.id,
            "when": item.clauses,
            "then": item.then,
            **(item.figures._asdict() if item.figures else dict.fromkeys(Figures._fields)),
            "note": item.note,
        }
        for item in items(rules)
    )
    return {
        "target": rules.target.name,
        "positive": rules.target.positive,
        "n_rules": rules.n_rules,
        "n_conditions": rules.n_conditions,
        "stale": rules.stale,
        "rules": listed,
        "otherwise": otherwise,
    }


def as_plain_text(rules: RuleSet) -> str:
    width = min(max((len(rule.id) for rule in rules.rules), default=0), 10)
    listed = (_item_lines(item, rules.target, width) for item in items(rules))
    paragraphs = [_heading(rules), *listed]
    return "\n\n".join("\n".join(lines) for lines in [*paragraphs, footnotes(rules)] if lines)


def _item_lines(item: Item, target: Target, width: int) -> list[str]:
    margin = " " * (width + 2)
    if item.clauses:
        lines = [f"{printable(item.id):{width}}  if   {item.clauses[0]}"]
        lines += [f"{margin}and  {clause}" for clause in item.clauses[1:]]
        lines.append(f"{margin}then {value_words(item.then)}")
    else:
        lines = [f"otherwise {value_words(item.then)}"]
    notes = [figure_words(item, target), *(f"Note: {item.note}".splitlines() if item.note else ())]
    return lines + [f"{margin}     {printable(note)}" for note in notes if note]


def as_html(rules: RuleSet) -> str:
    def text(lines: list[str]) -> str:
        return "<br>".join(map(phrases.html_text, lines))

    def row(tag: str, cells: list[list[str]]) -> str:
        style = "text-align: left; vertical-align: top"
        inner = "".join(f'<{tag} style="{style}">{text(cell)}</{tag}>' for cell in cells)
        return f"<tr>{inner}</tr>"

    def cells(item: Item) -> list[list[str]]:
        when = item.clauses[:1] + [f"and {clause}" for clause in item.clauses[1:]]
        evidence = [line for line in (figure_words(item, rules.target), item.note) if line]
        return [[item.id], when, [value_words(item.then)], evidence]

    header = row("th", [["Rule"], ["If"], ["Then"], ["Evidence"]])
    body = "".join(row("td", cells(item)) for item in items(rules))
    return (
        f"<div><p>{text(_heading(rules))}</p><table><thead>{header}</thead>"
        f"<tbody>{body}</tbody></table><p>{text(footnotes(rules))}</p></div>"
    )
