"""Conditions and rules in plain words. The words are for people, and are never parsed back."""

import math
from collections.abc import Iterable, Mapping
from html import escape
from itertools import groupby
from typing import Any

from c45rules.rules.evaluator import BOUNDS, as_text
from c45rules.rules.model import SIDES, Condition, Input, Target

# No-break and ideographic spaces, and the joiners of Persian, Indic scripts and emoji.
_PART_OF_WRITING = "\u00a0\u202f\u3000\u200c\u200d"
_DATE_WORDS = dict(zip(BOUNDS, ("after", "on or after", "before", "on or before"), strict=True))


def printable(text: str) -> str:
    """Text on one line, with whatever a terminal would obey or hide spelt as an escape."""
    if text.isprintable():
        return text
    return "".join(
        each if each.isprintable() or each in _PART_OF_WRITING else ascii(each)[1:-1]
        for each in text
    )


def value_words(value: Any) -> str:
    """A name, class, level, number or date. None is "no answer"."""
    if value is None or isinstance(value, bool):
        return {None: "no answer", True: "true", False: "false"}[value]
    if isinstance(value, float) and value % 1 and value == float(f"{value:.13g}"):
        # A threshold in a site's units is moved by a hair, to allow for rounding in its values.
        plain = float(f"{value:.9g}")
        value = plain if abs(plain / value - 1) < 2e-11 else value
    text = as_text(value)
    return printable(text if text and text == text.strip() else f'"{text}"')


def class_words(label: Any) -> str:
    """A class beside a count, where one that starts like a number would run into it."""
    words = value_words(label)
    return f"class {words}" if words.lstrip("+-.")[:1].isdigit() else words


def html_text(words: str) -> str:
    """Printable words for a page. A notebook would typeset what lies between dollar signs."""
    return escape(printable(words)).replace("$", "<span>$</span>")


def listed(words: Iterable[str], joiner: str = "or") -> str:
    """Words as "a, b or c"."""
    *others, last = words
    return f"{', '.join(others)} {joiner} {last}" if others else last


def counted_noun(count: int, noun: str) -> str:
    """Such as "1 rule" or "1,200 rules"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def row_count(count: int, target: Target) -> str:
    """In the file's own noun, which is a plural, or both forms as in "child/children"."""
    one, _, several = target.row_name.rpartition("/")
    noun = (one or several.removesuffix("s")) if count == 1 else several
    return f"{count:,} {printable(noun.strip())}"


def percent(share: float) -> str:
    """A share, with the places that tell it from none and from all."""
    gap = 100 * min(share, 1 - share)
    places = max(1, math.ceil(-math.log10(gap))) if gap > 1e-9 else 0
    return f"{share:z.{places}%}"


def predicate_words(condition: Condition, declared: Input) -> str:
    """What follows "NAME is": "at most 1.1 nmol/L", "ward or other", "not missing"."""
    if condition.test == "missing":
        return "missing" if condition.value else "not missing"
    if condition.test in SIDES and declared.codes:
        # Value labels may fall as their codes rise, so that "at most Weekly" would take in Daily.
        cut = declared.levels.index(condition.value) + (condition.test in ("above", "at_most"))
        out = declared.levels[:cut] if SIDES[condition.test] == "lower" else declared.levels[cut:]
        condition = Condition(condition.input, "not_in", out) if out else condition
    if condition.test in SIDES:
        is_date = declared.type == "date"
        bound = _DATE_WORDS[condition.test] if is_date else condition.test.replace("_", " ")
        unit = f" {printable(declared.unit)}" if declared.unit else ""
        return f"{bound} {_level_words(condition.value)}{unit}"
    levels = list(map(_level_words, condition.value))
    if condition.test == "in":
        return listed(levels)
    every = (False, True) if declared.type == "boolean" else declared.levels
    accepted = [each for each in every if each not in (*condition.value, *declared.missing_codes)]
    if 0 < len(accepted) <= len(levels):
        return listed(map(_level_words, accepted))
    return f"not {levels[0]}" if len(levels) == 1 else f"neither {listed(levels, 'nor')}"


def _level_words(level: Any) -> str:
    """A level, in quotes if it could be taken for the words around it."""
    words = value_words(level)
    confusable = "," in words or {"and", "or", "nor", "not", "missing"} & set(words.split())
    return f'"{words}"' if confusable and not words.startswith('"') else words


def condition_words(condition: Condition, declared: Input) -> str:
    """One condition: "T3 is at most 1.1 nmol/L"."""
    return f"{value_words(condition.input)} is {predicate_words(condition, declared)}"


def input_words(declared: Input) -> str:
    """The name, after any description: "Glasgow Coma Scale (GCS)"."""
    name, description = value_words(declared.name), " ".join((declared.description or "").split())
    is_alike = description.casefold() in ("", name.casefold())
    return name if is_alike else f"{printable(description)} ({name})"


def clauses(when: Iterable[Condition], inputs: Mapping[str, Input]) -> list[str]:
    """A rule's conditions, with one clause for each input: "age is above 40 and at most 85"."""
    return [
        f"{input_words(inputs[name])} is "
        + " and ".join(predicate_words(each, inputs[name]) for each in conditions)
        for name, conditions in groupby(when, lambda condition: condition.input)
    ]
