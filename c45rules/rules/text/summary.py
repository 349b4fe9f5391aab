"""A whole rule set with its figures, for the terminal and for notebooks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import Any, NamedTuple

from c45rules.rules.intervals import exact_interval
from c45rules.rules.model import Cases, Label, Target
from c45rules.rules.positive import leading_target
from c45rules.rules.text import phrases
from c45rules.rules.text.phrases import class_words, counted_noun, percent, printable, value_words
lazy from c45rules.rules.ruleset import RuleSet

STALE = "The rules have changed since they were counted. Run recount to see the counts."
_FIGURES = ("cases", "correct", "accuracy", "interval", "lift", "risk", "risk_interval")


class Item(NamedTuple):
    """A rule, or `otherwise`. `answer` is its class and any band, and `evidence` its counts."""

    id: str
    clauses: list[str]
    answer: str
    evidence: str
    note: str | None
    then: Label | None
    cases: Cases


def gives_only_bands(rules: RuleSet) -> bool:
    """Then the class is left unsaid, since "no, band high" would read as an all-clear."""
    last = rules.otherwise.then
    return all(at.band and at.then == last != rules.target.positive for at in rules.evaluator.steps)


def items(rules: RuleSet) -> Iterator[Item]:
    """Each rule in order, then `otherwise`, in words."""
    parts: list[Any] = [*rules.rules, rules.otherwise]
    only_bands = gives_only_bands(rules)
    for step, part in zip(rules.evaluator.steps, parts, strict=True):
        when = phrases.clauses(getattr(part, "when", ()), rules.inputs_by_name)
        band = step.band and f"band {value_words(step.band)}"
        answer = ", ".join(filter(None, [None if only_bands else value_words(step.then), band]))
        evidence = evidence_words(rules, part.cases, step.then)
        yield Item(step.id, when, answer, evidence, part.note, step.then, part.cases)


def sections(rules: RuleSet) -> Iterator[tuple[str | None, list[Item]]]:
    """The items in runs. Several rules of one test and one answer come under a heading."""
    *listed, last = items(rules)
    for answer, run in groupby(listed, lambda item: item.answer):
        members = list(run)
        # Rules that answer as `otherwise` does only rank risks, so it matters which is true.
        is_any_of = answer != last.answer and all(len(item.clauses) == 1 for item in members)
        heading = f"If any of these is true, then {answer}:"
        yield heading if is_any_of and members[1:] else None, members
    yield None, [last]


def evidence_words(rules: RuleSet, cases: Cases, then: Label | None = None) -> str:
    """Such as "1,864 patients, 110 (5.9%) had the outcome (95% CI 4.9% to 7.1%)"."""
    if rules.stale or not isinstance(cases, Mapping):
        return "counts withheld" if cases == "withheld" else ""
    target, total = leading_target(rules), sum(cases.values())
    verbs = {}
    if then is not None and (target.positive is None or len(target.classes) > 2):
        verbs[then] = f"{'was' if cases[then] == 1 else 'were'} {class_words(then)}"
    if target.positive is not None:
        verbs[target.positive] = f"had {value_words(target.outcome_name)}"
    words = [phrases.row_count(total, target)]
    for label, verb in verbs.items() if total else ():
        part = cases[label]
        low, high = map(percent, exact_interval(part, total))
        words.append(f"{part:,} ({percent(part / total)}) {verb} (95% CI {low} to {high})")
    return ", ".join(words)


def added(parts: list[Any]) -> Any:
    """The cases of several rules together, unless some are withheld or were never counted."""
    unknown = [cases for cases in parts if not isinstance(cases, Mapping)]
    return unknown[0] if unknown else sum(map(Counter, parts), Counter())


def band_lines(rules: RuleSet) -> Iterator[str]:
    """How each band did by the file's own counts, from the highest risk down."""
    steps = rules.evaluator.steps
    for band in dict.fromkeys(at.band for at in sorted(steps, key=lambda at: -(at.risk or 0))):
        parts = [cases for at, cases in zip(steps, rules.counts, strict=False) if at.band == band]
        if band and (words := evidence_words(rules, added(parts))):
            yield f"Band {value_words(band)}: {words}"


def lead(target: Target, confusion: Sequence[Sequence[float]]) -> str:
    """From `confusion[actual][best guess]`, whose rows end with those that got no answer.

    Means over repeats are rounded to whole numbers. With no positive class, it gives accuracy.
    """
    n_rows = round(sum(map(sum, confusion)))
    rows = phrases.row_count(n_rows, target)
    if target.positive is None:
        right = round(sum(row[at] for at, row in enumerate(confusion)))
        return f"The rules are right for {_part(right, n_rows, rows)}."
    at = target.classes.index(target.positive)
    n_cases, caught = round(sum(confusion[at])), round(confusion[at][at])
    flagged, cases = round(sum(row[at] for row in confusion)), counted_noun(n_cases, "case")
    if not n_cases:
        words = f"There are no cases to catch. The rules flag {_part(flagged, n_rows, rows)}."
    elif not flagged:
        words = f"The rules flag none of the {rows}, so they catch none of the {cases}."
    else:
        words = (
            f"The rules catch {_part(caught, n_cases, cases)} and miss {n_cases - caught:,}. "
            f"They flag {_part(flagged, n_rows, rows)}."
        )
    meaning = f"{value_words(target.name)} is {value_words(target.positive)}"
    return f"{words} Cases had {value_words(target.outcome_name)}: {meaning}."


def _part(part: int, whole: int, counted_whole: str) -> str:
    return f"{part:,} of {counted_whole}" + (f" ({percent(part / whole)})" if whole else "")


def opening(rules: RuleSet) -> list[str]:
    """The cases caught and missed, and how each band did; or why the counts cannot say."""
    if rules.stale:
        return [STALE]
    if "withheld" in rules.counts:
        return ["Some counts are withheld, so the totals caught and flagged are not given."]
    if None in rules.counts[:-1]:
        return ["The rules have not all been counted. Run recount to see how they do."]
    target, steps = leading_target(rules), rules.evaluator.steps
    guesses = {then: Counter[Label]() for then in (*target.classes, None)}
    counts: Any = rules.counts
    for step, cases in zip([*steps, steps[-1]], counts, strict=True):
        guesses[step.then].update(cases)
    caught = lead(target, [[each[label] for each in guesses.values()] for label in target.classes])
    by_band = list(band_lines(rules))
    if target.positive is None or guesses[target.positive].total():
        return [caught, *by_band]
    if by_band:  # They are the point of a list that flags nobody.
        return [*by_band, caught]
    risks = sorted(each[target.positive] / n for each in counts[:-1] if (n := sum(each.values())))
    ends = " to ".join(dict.fromkeys(map(percent, risks[:1] + risks[-1:]))) or "unknown"
    return [caught, f"They only give a risk: {ends}. To flag some, learn with --min-sensitivity."]


def _heading(rules: RuleSet) -> list[str]:
    about = [
        f"{printable(key)}: {printable(' '.join(str(value).split()))}"
        for key, value in rules.about.items()
        if value is not None
    ]
    size = f"{counted_noun(rules.n_rules, 'rule')}, {counted_noun(rules.n_conditions, 'condition')}"
    order = " The first true rule decides." if rules.n_rules > 1 else ""
    return [*about, f"Rules for {value_words(rules.target.name)}: {size}.{order}"]


def footnotes(rules: RuleSet) -> Iterator[str]:
    """Sentences on where the counts came from."""
    if rules.stale:
        return
    last, totals = rules.otherwise, rules.evidence.class_counts
    if isinstance(last.undetermined, Mapping) and any(last.undetermined.values()):
        counted = f"as a value is missing (best guess {class_words(last.then)})"
        yield f"Undetermined {counted}: {evidence_words(rules, last.undetermined)}."
    if isinstance(totals, Mapping):
        parts = [f"{count:,} {class_words(label)}" for label, count in totals.items() if count]
        detail = f" ({', '.join(parts)})" if 0 < len(parts) <= 10 else ""
        rows = phrases.row_count(sum(totals.values()), rules.target)
        yield f"Counted on {rows}{detail}, each under the first rule that is true."
        if rules.evidence.learned_with:
            yield "If the rules were learned from those, these figures are optimistic."


def _figures(rules: RuleSet, cases: Cases, then: Label | None) -> dict[str, Any]:
    """Lift is accuracy over the class's share. Risk is the share of the positive class."""
    found: dict[str, Any] = dict.fromkeys(_FIGURES)
    if rules.stale or not isinstance(cases, Mapping):
        return found
    total = found["cases"] = sum(cases.values())
    if total and then is not None:
        right, share = cases[then], (rules.evaluator.shares or {}).get(then)
        found.update(correct=right, accuracy=right / total, interval=exact_interval(right, total))
        found["lift"] = right / total / share if share else None
    if total and (at := leading_target(rules).positive) is not None:
        found.update(risk=cases[at] / total, risk_interval=exact_interval(cases[at], total))
    return found


def as_plain_data(rules: RuleSet) -> dict[str, Any]:
    """What `show --json` prints. Figures that cannot be given are None."""
    *listed, otherwise = (
        {"id": step.id, "when": item.clauses, "then": step.then, "band": step.band}
        | _figures(rules, item.cases, step.then)
        | {"note": item.note}
        for item, step in zip(items(rules), rules.evaluator.steps, strict=True)
    )
    return {
        "target": rules.target.name,
        "positive": leading_target(rules).positive,
        "n_rules": rules.n_rules,
        "n_conditions": rules.n_conditions,
        "stale": rules.stale,
        "rules": listed,
        "otherwise": otherwise,
    }


def as_plain_text(rules: RuleSet) -> str:
    width = min(max((len(rule.id) for rule in rules.rules), default=0), 10)
    paragraphs = [opening(rules), _heading(rules)]
    for any_of, members in sections(rules):
        listed = [_item_lines(item, width, bool(any_of)) for item in members]
        paragraphs += [[any_of, *chain(*listed)]] if any_of else listed
    return "\n\n".join(filter(None, map("\n".join, [*paragraphs, footnotes(rules)])))


def _item_lines(item: Item, width: int, is_any_of: bool) -> list[str]:
    margin, name = " " * (width + 2), f"{printable(item.id):{width}}"
    if is_any_of:
        lines = [f"{name}  {item.clauses[0]}"]
    elif item.clauses:
        lines = [f"{name}  if   {item.clauses[0]}"]
        lines += [f"{margin}and  {clause}" for clause in item.clauses[1:]]
        lines.append(f"{margin}then {item.answer}")
    else:
        lines = [f"otherwise {item.answer}"]
    notes = [item.evidence, *(f"Note: {item.note}".splitlines() if item.note else ())]
    return lines + [f"{margin}     {printable(note)}" for note in notes if note]
