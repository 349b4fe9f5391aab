"""A mapping file: how another site names, measures and codes what the rules use.

The rules are restated in the site's terms and its table is read as it is. So one mechanism serves
every command and every export.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from os import PathLike
from typing import Any

from c45rules.errors import C45RulesError, suggestion
from c45rules.rules import values
from c45rules.rules.document import input_entry, logic_sha256, plain_value
from c45rules.rules.evaluator import Reader, as_number, as_text, make_check
from c45rules.rules.file.syntax import parse, read_file
from c45rules.rules.model import Condition, Input, Part, Rule, Target, optional
lazy from c45rules.rules.ruleset import RuleSet

# A converted value this close to a threshold, for its size, is on it. The rest is float rounding.
_TOLERANCE, _DIGITS = 1e-11, 13
# The unit of a converted input for which the mapping names none.
UNNAMED_UNIT = "site units"
_KEYS = {"number": {"subtract", "multiply_by", "divide_by", "unit"}, "date": {"date_format"}}


@dataclass(frozen=True)
class Entry(Part):
    """What the mapping says of one input, or of the outcome. `codes` has "" for no value."""

    column: str | None = optional(lambda name, _: str(name))
    subtract: float = optional(values.number, 0.0)
    multiply_by: float = optional(values.number, 1.0)
    divide_by: float = optional(values.number, 1.0)
    unit: str | None = optional(values.text)
    codes: Mapping[str, str] = optional(values.codes, {})
    missing_codes: tuple[Any, ...] | None = optional(values.missing_codes)
    date_format: str | None = optional(values.text)
    absent: bool = optional(values.flag, False)
    digits: int = _DIGITS  # Of a converted value. No key of the file: `show` asks for fewer.

    @property
    def converts(self) -> bool:
        return (self.subtract, self.multiply_by, self.divide_by) != (0, 1, 1)

    def in_rule_units(self, value: Any) -> Any:
        return (value - self.subtract) * self.multiply_by / self.divide_by

    def in_site_units(self, value: Any, side: int = 0) -> Any:
        """Moved to one `side`, by just enough to pass any rounding of the same value."""
        if value is None or not self.converts:
            return value
        value = value * self.divide_by / self.multiply_by + self.subtract
        value += side * _TOLERANCE * max(abs(value), abs(self.subtract))
        return float(f"{value:.{self.digits}g}")

    def meaning(self, text: str) -> str:
        """A value of the site in the rules' units and codes, or "" for none."""
        if text in map(as_text, self.missing_codes or ()):
            return ""
        if (number := as_number(text)) is not None and self.converts:
            return f"{self.in_rule_units(number):.11g}"
        return self.codes.get(text, text)

    def readings(self, declared: Input) -> dict[str, Any]:
        """How the rules read each of the site's codes. Levels that have none keep their name."""
        reader = Reader(declared.name, input_entry(declared))
        coded = {code: reader.read(meaning) for code, meaning in self.codes.items()}
        rest = {as_text(each): reader.read(each) for each in reader.levels}
        return {level: at for level, at in rest.items() if at not in coded.values()} | coded

    def input(self, old: Input) -> Input:
        missing: Any = old.missing_codes if self.missing_codes is None else self.missing_codes
        if not self.codes:
            low, high = old.valid or (None, None)
            return replace(
                old,
                unit=self.unit or (UNNAMED_UNIT if self.converts else old.unit),
                valid=old.valid and (self.in_site_units(low, -1), self.in_site_units(high, 1)),
                missing_codes=missing,
                date_format=self.date_format or old.date_format,
                absent=self.absent or old.absent,
                column=self.column,
            )
        # The site's codes become the levels, so none can be mistaken for a level spelt alike.
        found = self.readings(old)
        levels: list[Any] = [code for code, at in found.items() if isinstance(at, int | float)]
        missing = [each for each in missing if as_text(each) not in levels]
        missing += [code for code, at in found.items() if at is None]
        if all(code == as_text(as_number(code)) and "." not in code for code in levels):
            levels = list(map(int, levels))
        new = Input(old.name, "category", tuple(levels), missing_codes=missing, fhir=old.fhir)
        return replace(new, column=self.column)

    def conditions(self, when: list[Condition], old: Input) -> list[Condition]:
        """One rule's conditions on this input."""
        kept = [each for each in when if each.test == "missing"]
        tests = [each for each in when if each.test != "missing"]
        if not (self.codes and tests):
            # A value on the threshold counts as lying below it for these two, and above otherwise.
            sides = [1 if each.test in ("above", "at_most") else -1 for each in tests]
            moved = zip(tests, sides, strict=True)
            return kept + [replace(c, value=self.in_site_units(c.value, to)) for c, to in moved]
        reader, found = Reader(old.name, input_entry(old)), self.readings(old)
        checks = [make_check(reader, each.test, plain_value(each.value)) for each in tests]
        levels = self.input(old).levels
        passing = [at for at in levels if all(each.truth(found[str(at)]) for each in checks)]
        return [*kept, Condition(old.name, "in" if passing else "not_in", passing or levels)]


class Site(dict[str, Entry]):
    """The entries of a mapping, by the rules' own names."""

    def __missing__(self, name: str) -> Entry:
        return Entry()

    def restate(self, rules: RuleSet, rename: bool = False) -> RuleSet:
        """The same rules and counts in the site's terms. Inputs take its names only if asked."""
        if not self:
            return rules
        names = {at: (rename and self[at].column) or at for at in rules.inputs_by_name}

        def restated(rule: Rule) -> Rule:
            when = (
                replace(each, input=names[name])
                for name, tests in groupby(rule.when, lambda each: each.input)
                for each in self[name].conditions(list(tests), rules.inputs_by_name[name])
            )
            return replace(rule, when=tuple(when))

        target, evidence = rules.target, rules.evidence
        inputs = [replace(self[at.name].input(at), name=names[at.name]) for at in rules.inputs]
        inputs = [replace(each, column=None) for each in inputs] if rename else inputs
        column, codes = None if rename else self[target.name].column, self[target.name].codes
        quantiles = {
            names[name]: list(map(self[name].in_site_units, numbers))
            for name, numbers in evidence.quantiles.items()
            if name in names and not self[name].codes
        }
        evidence = replace(evidence, input_counts={})  # The site's codes may split the levels.
        new = replace(
            rules,
            target=replace(target, column=column, codes=codes or target.codes),
            inputs=tuple(inputs),
            groups=tuple(replace(at, rules=tuple(map(restated, at.rules))) for at in rules.groups),
            evidence=replace(evidence, quantiles=quantiles, mapped_from=logic_sha256(rules)),
            examples=(),  # They are in the rules' own units and codes.
        )
        return new if rules.stale else new.with_counts(new.counts, logic_sha256=logic_sha256(new))


def at_site(rules: RuleSet, columns: Any, rename: bool = False, digits: int = _DIGITS) -> RuleSet:
    site = read_site(columns, rules)
    return Site({name: replace(site[name], digits=digits) for name in site}).restate(rules, rename)


def read_site(columns: Any, *rule_sets: RuleSet, more: Iterable[Input] = ()) -> Site:
    """A mapping from its file or dict, checked against the rules that it is to be used with."""
    if isinstance(columns, Site):
        return columns
    if isinstance(columns, str | PathLike):
        columns = read_file(columns, _from_text)
    if not isinstance(columns, Mapping | None):
        raise C45RulesError(
            f"columns must map input names to columns, not be {values.shown(columns)}."
        )
    parts: list[Any] = [each for rules in rule_sets for each in (rules.target, *rules.inputs)]
    known = {each.name: each for each in (*more, *parts)}
    site = Site()
    for name, given in (columns or {}).items():
        try:
            if name not in known:
                is_reversed = isinstance(given, str) and given in known
                hint = f" Write {given}={name}." if is_reversed else suggestion(name, known)
                raise C45RulesError(f"the rules have no such input.{hint or ' Remove it.'}")
            site[name] = _entry(given, known[name])
        except C45RulesError as error:
            raise C45RulesError(f"Cannot map {name!r}: {error}") from None
    return site


def _from_text(text: str) -> Any:
    if not isinstance((root := parse(text)).value, dict):
        raise C45RulesError("is not a mapping file: it has no line such as 'age: age_years'.")
    return root.untyped(as_written=True)


def _entry(given: Any, declared: Input | Target) -> Entry:
    given = given if isinstance(given, Mapping) else {"column": given}
    keys = {"column", "codes"}
    if isinstance(declared, Input):
        keys |= {"absent", "missing_codes", *_KEYS.get(declared.type, ())}
    for key, value in given.items():
        values.choice(key, tuple(sorted(keys)), "a key here")
        if value is None or value == "":
            raise C45RulesError(f"its {key} is blank. If the site lacks it, write absent: true.")
    entry = Entry(**given)
    if (entry.absent and len(given) > 1) or (entry.codes and entry.converts):
        raise C45RulesError("absent takes no other key, and codes take no conversion of units.")
    if min(entry.multiply_by, entry.divide_by) <= 0:
        raise C45RulesError("multiply_by and divide_by must be above 0.")
    for code, meaning in entry.codes.items():
        if isinstance(declared, Target):
            known = not meaning or meaning in map(as_text, declared.classes)
        else:
            known = not isinstance(entry.readings(declared)[code], tuple)
        if not known:
            raise C45RulesError(f"the rules have no value {meaning!r}. Put the site's code first.")
    return entry
