"""The PMML fields that read each input as a usable value, or else as missing."""

from collections.abc import Iterable
from datetime import date
from typing import Any
from xml.etree.ElementTree import Element

from c45rules.export import common, lookup_tables
from c45rules.export.lookup_tables import Form
from c45rules.export.xml_nodes import node
from c45rules.rules.evaluator import Reader, as_text
from c45rules.rules.model import Condition, Input
from c45rules.rules.ruleset import RuleSet

OPERATORS = {
    "above": "greaterThan",
    "at_least": "greaterOrEqual",
    "below": "lessThan",
    "at_most": "lessOrEqual",
}
_DATA_TYPES = {str: "string", bool: "boolean", int: "integer", float: "double", date: "date"}
_OUTER_SPACES = r"^[\s\u00a0]+|[\s\u00a0]+$"


def spelt(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else as_text(value)


def constant(value: Any) -> Element:
    return node("Constant", spelt(value), dataType=_DATA_TYPES[type(value)])


def field(name: str) -> Element:
    return node("FieldRef", field=name)


def apply(function: str, *arguments: Element) -> Element:
    if function in ("and", "or", "min", "max", "sum") and len(arguments) == 1:
        return arguments[0]
    return node("Apply", *arguments, function=function)


def _among(name: str, values: Iterable[Any], function: str = "isIn") -> Element:
    return apply(function, field(name), *map(constant, values))


def if_given(name: str, then: Element, *otherwise: Element) -> Element:
    return apply("if", apply("isNotMissing", field(name)), then, *otherwise)


def holds(test: Condition) -> Element:
    """A test on a field that is not missing, as an expression."""
    if test.test in OPERATORS:
        return apply(OPERATORS[test.test], field(test.input), constant(test.value))
    return _among(test.input, test.value, "isIn" if test.test == "in" else "isNotIn")


def compared(name: str, operator: str, value: Any) -> Element:
    return node("SimplePredicate", field=name, operator=operator, value=spelt(value))


def compound(joiner: str, predicates: Iterable[Element]) -> Element:
    first, *others = predicates
    return node("CompoundPredicate", first, *others, booleanOperator=joiner) if others else first


def _predicate(test: Condition) -> Element:
    if test.test in OPERATORS:
        return compared(test.input, OPERATORS[test.test], test.value)
    # Engines disagree on quotes and backslashes in the Array of a SimpleSetPredicate.
    joiner, operator = ("or", "equal") if test.test == "in" else ("and", "notEqual")
    return compound(joiner, (compared(test.input, operator, level) for level in test.value))


class Fields:
    """The DataFields, MiningFields and DerivedFields of a model's inputs."""

    def __init__(self, rules: RuleSet, names: common.Names) -> None:
        self.data: list[Element] = []
        self.mining: list[Element] = []
        self.derived: list[Element] = []
        self._names = names
        self._readers = rules.evaluator.readers
        self._forms: dict[tuple[str, str], str] = {}
        self._values: dict[str, str] = {}
        self._flags: dict[str, str] = {}
        asked = common.asked_if_missing(rules)
        for declared in common.used_inputs(rules):
            name = declared.name
            self._declare(declared, name in asked)
            is_point = declared.type in ("number", "date")
            self._values[name] = self._usable_point(declared) if is_point else self._level(name)
            if name in asked:
                self._flags[name] = self._is_missing(declared)

    def derive(self, wanted_name: str, data_type: str, expression: Element) -> str:
        name = self._names.new(wanted_name)
        self.derived.append(node("DerivedField", expression, name=name, **_typed(data_type)))
        return name

    def test(self, condition: Condition) -> Condition:
        """The test as a bound, `in` or `not_in`, on a field that is missing if it is unknown."""
        name, reader = condition.input, self._readers[condition.input]
        if condition.test == "missing":
            return Condition(self._flags[name], "in", (condition.value,))
        test = common.without_level_order(condition, reader)
        if test.test in OPERATORS:
            return Condition(self._values[name], test.test, test.value)
        levels = tuple(map(float if _is_numeric(reader) else spelt, test.value))
        return Condition(self._values[name], test.test, levels)

    def truth(self, when: Iterable[Condition]) -> Element:
        """An expression that gives "true", "false" or "unknown" for some tests together."""
        tests = list(map(self.test, when))
        failures = [if_given(t.input, apply("not", holds(t)), constant(False)) for t in tests]
        gaps = [apply("isMissing", field(n)) for n in dict.fromkeys(t.input for t in tests)]
        unless_false = apply("if", apply("or", *gaps), constant("unknown"), constant("true"))
        return apply("if", apply("or", *failures), constant("false"), unless_false)

    def predicate(self, when: Iterable[Condition]) -> Element:
        return compound("and", (_predicate(self.test(condition)) for condition in when))

    def _declare(self, declared: Input, asked_if_missing: bool) -> None:
        """Text in a field of numbers is invalid, which PMML can only call missing, or refuse."""
        reader = self._readers[declared.name]
        is_numeric = _is_numeric(reader)
        words = lookup_tables.missing_words(reader) if is_numeric and asked_if_missing else []
        cased = (each for word in words for each in (word, word.upper(), word.capitalize()))
        markers = dict.fromkeys(["NaN", *cased]) if words else ()
        listed = (node("Value", value=marker, property="missing") for marker in markers)
        typed = _typed("double" if is_numeric else "string")
        self.data.append(node("DataField", *listed, name=declared.name, **typed))
        treatment = "returnInvalid" if asked_if_missing else "asMissing"
        self.mining.append(node("MiningField", name=declared.name, invalidValueTreatment=treatment))

    def _cell(self, name: str, form: Form) -> str:
        """The field that holds one form of an input, added when first asked for."""
        if form in ("text", "number"):
            return name
        if (name, form) not in self._forms:
            text = apply("replace", field(name), constant(_OUTER_SPACES), constant(""))
            spaced = apply("replace", text, constant(r"[\u00a0\u202f]"), constant(" "))
            text = apply("lowercase", spaced) if form == "word" else text
            self._forms[name, form] = self.derive(
                f"{name} as {form}", "string", if_given(name, text)
            )
        return self._forms[name, form]

    def _point(self, declared: Input) -> str:
        """The field that holds an input's number or day."""
        name = declared.name
        if declared.type != "date":
            return name
        if (name, "day") not in self._forms:
            lookup_tables.check_date_format(self._readers[name])
            word = self._cell(name, "word")
            is_date = apply("matches", field(word), constant(lookup_tables.ISO_DATE))
            day = apply("if", is_date, apply("substring", field(word), constant(1), constant(10)))
            self._forms[name, "day"] = self.derive(f"{name} as day", "date", if_given(word, day))
        return self._forms[name, "day"]

    def _usable_point(self, declared: Input) -> str:
        point = self._point(declared)
        tests = [
            holds(Condition(point, bound.test, bound.value))
            for bound in common.valid_range(declared)
        ]
        if codes := common.missing_points(self._readers[declared.name]):
            tests.append(_among(point, codes, "isNotIn"))
        if not tests:
            return point
        usable = if_given(point, apply("if", apply("and", *tests), field(point)))
        data_type = "date" if declared.type == "date" else "double"
        return self.derive(f"{declared.name} if usable", data_type, usable)

    def _level(self, name: str) -> str:
        reader = self._readers[name]
        tables = lookup_tables.level_tables(reader)
        if _is_numeric(reader):
            listed = apply("if", _among(name, map(float, tables["number"])), field(name))
            return self.derive(f"{name} if usable", "double", if_given(name, listed))
        for number, level in tables.pop("number", {}).items():
            tables.setdefault("word", {}).update(dict.fromkeys(_number_words([number]), level))
        found: list[Element] = []
        for form, table in reversed(tables.items()):
            cell = self._cell(name, form)
            looked_up = _looked_up(cell, table)
            found = [apply("if", _among(cell, table), looked_up, *found) if found else looked_up]
        nothing = apply("if", constant(False), field(name))
        return self.derive(f"{name} if usable", "string", if_given(name, *found or [nothing]))

    def _is_missing(self, declared: Input) -> str:
        name, reader = declared.name, self._readers[declared.name]
        codes = common.missing_points(reader)
        ways = []
        if not _is_numeric(reader):
            words = lookup_tables.missing_words(reader)
            if declared.type != "date":
                words, codes = list(dict.fromkeys(words + _number_words(codes))), []
            ways.append(_among(self._cell(name, "word"), words))
        if codes:
            point = self._point(declared)
            ways.append(if_given(point, _among(point, codes), constant(False)))
        coded = apply("if", apply("or", *ways) if ways else constant(False), constant(True))
        unless_usable = if_given(name, coded, constant(True))
        flag = if_given(self._values[name], constant(False), unless_usable)
        return self.derive(f"{name} is missing", "boolean", flag)


def _is_numeric(reader: Reader) -> bool:
    """Whether an input is taken as a double. All others are taken as text."""
    if reader.type == "category":
        return list(lookup_tables.level_tables(reader)) == ["number"]
    return reader.type == "number"


def _typed(data_type: str) -> dict[str, str]:
    optype = "categorical" if data_type in ("string", "boolean") else "continuous"
    return {"optype": optype, "dataType": data_type}


def _number_words(numbers: Iterable[float]) -> list[str]:
    """How numbers arrive in a field of text."""
    return [word for number in numbers for word in (as_text(number), str(float(number)))]


def _looked_up(name: str, table: dict[str, Any]) -> Element:
    rows = (
        node("row", node("spelling", key), node("level", spelt(level)))
        for key, level in table.items()
    )
    pair = node("FieldColumnPair", field=name, column="spelling")
    inline = node("InlineTable", *rows)
    return node("MapValues", pair, inline, outputColumn="level", dataType="string")
