"""What every export needs to know of a rule set, whatever its language."""

import warnings
from collections.abc import Iterable
from datetime import date
from typing import Any

from c45rules.errors import Notice
from c45rules.rules import Condition, Input, RuleSet, logic_sha256
from c45rules.rules.evaluator import EPOCH, Reader, make_check
from c45rules.rules.text.phrases import clauses, counted_noun, listed, printable, value_words
from c45rules.version import VERSION

ANSWERS = ("label", "best_guess", "rule")
SIGNS = {"above": ">", "at_least": ">=", "below": "<", "at_most": "<="}


class Names:
    """Hands out names that differ from one another and from those given, even ignoring case."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = {name.casefold() for name in taken}

    def new(self, wanted: str) -> str:
        name, count = wanted, 1
        while name.casefold() in self._taken:
            count += 1
            name = f"{wanted}_{count}"
        self._taken.add(name.casefold())
        return name


def title(rules: RuleSet) -> str:
    return printable(str(rules.about.get("name") or f"Rules for {rules.target.name}"))


def heading(rules: RuleSet) -> list[str]:
    """Lines that say what an export is. They are safe in a comment that ends with its line."""
    use, origin = rules.about.get("intended_use"), rules.evidence.mapped_from
    return [
        f"{title(rules)}: {counted_noun(rules.n_rules, 'rule')}, exported by c45rules {VERSION}.",
        *([f"Intended use: {printable(str(use).strip())}"] if use else []),
        f"logic_sha256: {logic_sha256(rules)}",
        *([f"Mapped to a site from logic_sha256: {printable(origin)}"] if origin else []),
    ]


def described(rules: RuleSet, position: int) -> str:
    """A rule in words, on one line. Positions count from 1."""
    rule, then = rules.rules[position - 1], rules.evaluator.steps[position - 1].then
    note = f" ({rule.note.strip()})" if rule.note else ""
    when = " and ".join(clauses(rule.when, rules.inputs_by_name))
    return printable(f"{rule.id}: if {when} then {value_words(then)}{note}")


def answer_names(
    taken: Iterable[str], prefix: str = "", answers: Iterable[str] = ANSWERS
) -> list[str]:
    """What to call some answers, so that none of them hides one of `taken`."""
    folded = {name.casefold() for name in taken}
    names = wanted = [prefix + name for name in answers]
    while folded.intersection(name.casefold() for name in names):
        names = [f"c45_{name}" for name in names]
    if names != wanted:
        message = f"To keep clear of your own columns, the answers are {listed(names, 'and')}."
        warnings.warn(message, Notice, stacklevel=2)
    return names


def used_inputs(rules: RuleSet) -> list[Input]:
    return [each for each in rules.inputs if each.name in rules.evaluator.readers]


def asked_if_missing(rules: RuleSet) -> set[str]:
    """The inputs with a `missing:` test, for which missing and unusable are not the same."""
    return {each.input for rule in rules.rules for each in rule.when if each.test == "missing"}


def valid_range(declared: Input) -> list[Condition]:
    """The bounds that a usable number or date meets."""
    low, high = declared.valid or (None, None)
    bounds = [Condition(declared.name, "at_least", low), Condition(declared.name, "at_most", high)]
    return [bound for bound in bounds if bound.value is not None]


def missing_points(reader: Reader) -> list[Any]:
    """The days (of a date input) or the numbers that are missing codes."""
    positions: set[Any] = reader.missing_numbers
    return sorted(date.fromordinal(EPOCH + at) if reader.type == "date" else at for at in positions)


def passing_levels(condition: Condition, reader: Reader) -> tuple[Any, ...]:
    """The levels, or booleans, on which a test is true."""
    check = make_check(reader, condition.test, condition.value)
    return tuple(level for at, level in enumerate(reader.levels) if check.truth(at))
