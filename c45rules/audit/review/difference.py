"""Compare two rule sets: pair up their rules and, given data, find whose answer changes."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from c45rules.audit.blocks import Paragraph, Presented, Section
from c45rules.audit.review.changed_answers import ChangedAnswers, changed_answers
from c45rules.outputs import StrPath
from c45rules.rules import SIDES, Condition, Label, Rule, RuleSet, as_ruleset, to_document
from c45rules.rules.text.phrases import condition_words, counted_noun, value_words
from c45rules.rules.text.summary import Item, items
from c45rules.settings.audit import DiffSettings
from c45rules.settings.fields import checked

# Rules less alike than this are one rule removed and another added.
_MIN_SIMILARITY = 0.4


@dataclass(frozen=True)
class RulePair:
    """A rule of the first set, of the second, or of both, by id, and what differs in words."""

    status: Literal["same", "changed", "added", "removed"]
    before: str | None
    after: str | None
    changes: tuple[str, ...]

    def __str__(self) -> str:
        ids = " -> ".join(dict.fromkeys(filter(None, (self.before, self.after))))
        return f"{ids} {self.status}: {'; '.join(self.changes)}".removesuffix(".") + "."


@dataclass(frozen=True, repr=False)
class Difference(Presented):
    """`other_changes` are those to the target, the inputs, `otherwise` and `about`."""

    rules: tuple[RulePair, ...]
    other_changes: tuple[str, ...]
    answers: ChangedAnswers | None

    def sections(self) -> dict[str, Section]:
        blocks = [Paragraph(str(pair)) for pair in self.rules if pair.status != "same"]
        blocks += map(Paragraph, self.other_changes)
        same = [pair for pair in self.rules if pair.status == "same"]
        if not blocks:
            blocks.append(Paragraph("The rules are the same."))
        elif same:
            blocks.append(Paragraph(f"{counted_noun(len(same), 'rule')} unchanged."))
        answers = list(self.answers.blocks()) if self.answers else []
        return {"answers": Section("Answers", answers), "rules": Section("Rules", blocks)}


def diff(
    before: RuleSet | StrPath, after: RuleSet | StrPath, data: Any = None, **settings: Any
) -> Difference:
    """What changed from one rule set to the other. Counts and comments are not compared.

    With `data`, all the rows whose answer changes are counted, and the first `max_listed` are
    listed by row number, and by their value of `id_column`. Other keywords are as in `evaluate`.
    """
    before, after = as_ruleset(before), as_ruleset(after)
    chosen = checked(DiffSettings, settings)
    answers = None if data is None else changed_answers(before, after, data, chosen)
    return Difference(tuple(_pairs(before, after)), tuple(_other_changes(before, after)), answers)


class _Entry(NamedTuple):
    """A rule with its class, and its conditions in a form that ignores the order of levels."""

    rule: Rule
    then: Label | None
    tests: dict[tuple[str, str, Any], Condition]
    sides: frozenset[tuple[str, str]]
    traits: frozenset[Any]  # class, id and conditions; rules that share none are too unlike to pair
    owner: RuleSet
    words: str

    def conditions_not_in(self, other: _Entry) -> dict[tuple[str, str], str]:
        """Their words, by the input and side that they test."""
        words: dict[tuple[str, str], list[str]] = defaultdict(list)
        for key, each in self.tests.items():
            if key not in other.tests:
                declared = self.owner.inputs_by_name[each.input]
                words[_side(each)].append(condition_words(each, declared))
        return {side: " and ".join(each) for side, each in words.items()}


def _side(condition: Condition) -> tuple[str, str]:
    return condition.input, SIDES.get(condition.test, "set")


def _entries(rules: RuleSet) -> list[_Entry]:
    def key(each: Condition) -> tuple[str, str, Any]:
        is_set = isinstance(each.value, tuple)
        return each.input, each.test, frozenset(each.value) if is_set else each.value

    def entry(rule: Rule, item: Item) -> _Entry:
        tests = {key(each): each for each in rule.when}
        words = f"if {' and '.join(item.clauses)} then {item.answer}"
        sides, traits = frozenset(map(_side, rule.when)), frozenset([item.then, rule.id, *tests])
        return _Entry(rule, item.then, tests, sides, traits, rules, words)

    return list(map(entry, rules.rules, items(rules), strict=False))


def _similarity(old: _Entry, new: _Entry) -> float:
    """Mostly what the rules test, then their thresholds. Ids break ties, and may be chance."""

    def overlap(first: Any, second: Any) -> float:
        return (shared := len(first & second)) / (len(first) + len(second) - shared)

    equal = overlap(old.tests.keys(), new.tests.keys())
    similarity = 0.7 * overlap(old.sides, new.sides) + 0.3 * equal
    return similarity * (1 if old.then == new.then else 0.5) + 0.1 * (old.rule.id == new.rule.id)


def _partners(olds: list[_Entry], news: list[_Entry]) -> dict[int, int]:
    """The position among `olds` of each of `news` that has a partner. The most alike go first."""
    partners: dict[int, int] = {}
    identical = defaultdict(list)
    for at, old in enumerate(olds):
        identical[old.then, frozenset(old.tests)].append(at)
    for at, new in enumerate(news):
        if same := identical[new.then, frozenset(new.tests)]:
            partners[at] = same.pop(0)
    free = {at for same in identical.values() for at in same}
    candidates = sorted(
        (-similarity, old_at, new_at)
        for new_at, new in enumerate(news)
        if new_at not in partners
        for old_at in free
        if not new.traits.isdisjoint(olds[old_at].traits)
        and (similarity := _similarity(olds[old_at], new)) >= _MIN_SIMILARITY
    )
    for _, old_at, new_at in candidates:
        if old_at in free and new_at not in partners:
            partners[new_at] = old_at
            free.remove(old_at)
    return dict(sorted(partners.items()))


def _pairs(before: RuleSet, after: RuleSet) -> Iterator[RulePair]:
    olds, news = _entries(before), _entries(after)
    partners = _partners(olds, news)
    order = list(partners.values())
    # The most rules that keep their order. `runs[n]` is the run of n that ends soonest.
    runs: list[list[int]] = [[-1]]
    for at in order:
        length = bisect_left(runs, at, key=lambda run: run[-1])
        runs[length : length + 1] = [[*runs[length - 1], at]]
    unmoved = set(runs[-1])
    for at, new in enumerate(news):
        if at not in partners:
            yield RulePair("added", None, new.rule.id, (new.words,))
            continue
        old = olds[partners[at]]
        changes = list(_changes(old, new))
        if partners[at] not in unmoved:
            changes.append(f"moved {f'below {news[at - 1].rule.id}' if at else 'to the top'}")
        yield RulePair("changed" if changes else "same", old.rule.id, new.rule.id, tuple(changes))
    for at in sorted(set(range(len(olds))) - set(order)):
        yield RulePair("removed", olds[at].rule.id, None, (olds[at].words,))


def _changes(old: _Entry, new: _Entry) -> Iterator[str]:
    gone, come = old.conditions_not_in(new), new.conditions_not_in(old)
    for side, words in gone.items():
        yield f"{words} -> {come.pop(side)}" if side in come else f"no longer asks that {words}"
    yield from (f"now asks that {words}" for words in come.values())
    if old.then != new.then:
        yield f"then {value_words(old.then)} -> {value_words(new.then)}"
    if old.rule.locked != new.rule.locked:
        yield "now locked" if new.rule.locked else "no longer locked"
    for key in ("band", "note"):
        if (was := getattr(old.rule, key)) != (now := getattr(new.rule, key)):
            yield f"{key} {was or 'none'} -> {now or 'none'}"


def _other_changes(before: RuleSet, after: RuleSet) -> Iterator[str]:
    old, new = before.evaluator.steps[-1], after.evaluator.steps[-1]
    if old.then != new.then:
        yield f"otherwise changed: {value_words(old.then)} -> {value_words(new.then)}."
    old_facts, new_facts = _declared(before), _declared(after)
    for part, old_entries in old_facts.items():
        new_entries = new_facts.get(part, old_entries)
        for key in old_entries | new_entries:
            was, now = old_entries.get(key, "none"), new_entries.get(key, "none")
            if was != now:
                yield f"{part} changed: {key} {was} -> {now}".removesuffix(".") + "."


def _declared(rules: RuleSet) -> dict[str, dict[str, Any]]:
    """An input that only one set declares shows in the rules that test it."""
    document, band = to_document(rules), {"band": rules.evaluator.steps[-1].band or "none"}
    inputs = {f"input {value_words(name)}": entry for name, entry in document["inputs"].items()}
    return {"otherwise": band, "target": document["target"], **inputs, "about": dict(rules.about)}
