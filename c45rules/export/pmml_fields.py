"""The PMML fields that read each input as a usable value, or else as missing."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Any
from xml.etree.ElementTree import Element

from c45rules.export import common, lookup_tables
from c45rules.export.answer_steps import AnswerSteps
from c45rules.export.lookup_tables import Form
from c45rules.export.xml_nodes import node
from c45rules.rules import Input, Reader, RuleSet, as_text

_DATA_TYPES = {str: "string", bool: "boolean", int: "integer", float: "double", date: "double"}
_OUTER_SPACES = r"^[\s\u00a0]+|[\s\u00a0]+$"


def spelt(value: Any) -> str:
    """A day is a number such as 20011123, since PyPMML cannot make a date from text."""
    if isinstance(value, date):
        return value.isoformat().replace("-", "")
    return str(value).lower() if isinstance(value, bool) else as_text(value)


def constant(value: Any, data_type: str | None = None) -> Element:
    """Text that one CDATA section cannot hold is joined from parts, as PyPMML reads only one."""
    if value is None:
        return apply("if", constant(False), constant(False))
    parts = list(filter(None, re.split(r"(\r|(?<=]])>)", spelt(value)))) or [""]
    kind = data_type or _DATA_TYPES[type(value)]
    return apply("concat", *(node("Constant", part, dataType=kind) for part in parts))


def field(name: str) -> Element:
    return node("FieldRef", field=name)


def apply(function: str, *arguments: Element) -> Element:
    if function in ("and", "or", "concat") and len(arguments) == 1:
        return arguments[0]
    return node("Apply", *arguments, function=function)


def _among(name: str, values: Iterable[Any], function: str = "isIn") -> Element:
    return apply(function, field(name), *map(constant, values))


def if_given(name: str, then: Element, *otherwise: Element) -> Element:
    return apply("if", apply("isNotMissing", field(name)), then, *otherwise)


class Fields:
    """The DataFields, MiningFields and DerivedFields of a model, and the derived ones' types."""

    def __init__(self, rules: RuleSet, names: common.Names, steps: AnswerSteps) -> None:
        self.data: list[Element] = []
        self.mining: list[Element] = []
        self.derived: list[Element] = []
        self.types: dict[str, str] = {}
        self._names = names
        self._readers = rules.evaluator.readers
        self._forms: dict[tuple[str, str], str] = {}
        for declared in common.used_inputs(rules):
            name, usable = declared.name, steps.values[declared.name]
            self._declare(declared, name in steps.flags)
            if declared.type == "date" or _is_numeric(self._readers[name]):
                self.derive(usable, "double", self._usable_number(declared))
            else:
                self.derive(usable, "string", if_given(name, self._level(name)))
            if name in steps.flags:
                flag = if_given(usable, constant(0), self._one_if_missing(declared))
                self.derive(steps.flags[name], "integer", flag)

    def derive(self, name: str, data_type: str, expression: Element) -> str:
        self.derived.append(node("DerivedField", expression, name=name, **typed(data_type)))
        self.types[name] = data_type
        return name

    def _declare(self, declared: Input, asked_if_missing: bool) -> None:
        """Text in a field of numbers is invalid, which PMML can only call missing, or refuse."""
        reader = self._readers[declared.name]
        is_numeric = _is_numeric(reader)
        words = lookup_tables.missing_words(reader) if is_numeric and asked_if_missing else []
        cased = (each for word in words for each in (word, word.upper(), word.capitalize()))
        markers = dict.fromkeys(["NaN", *cased]) if words else ()
        listed = (node("Value", value=marker, property="missing") for marker in markers)
        kind = typed("double" if is_numeric else "string")
        self.data.append(node("DataField", *listed, name=declared.name, **kind))
        treatment = "returnInvalid" if asked_if_missing else "asMissing"
        self.mining.append(node("MiningField", name=declared.name, invalidValueTreatment=treatment))

    def _cell(self, name: str, form: Form) -> str:
        """The field that holds one form of an input, added when first asked for."""
        if form == "text" or (form == "number" and self._readers[name].type != "date"):
            return name
        if (name, form) not in self._forms:
            if form == "number":
                lookup_tables.check_date_format(self._readers[name])
                word = self._cell(name, "word")
                is_date = apply("matches", field(word), constant(lookup_tables.ISO_DATE))
                read = apply("if", is_date, _replaced(field(word), "^(....)-(..)-(..).*", "$1$2$3"))
            else:
                read = _replaced(field(name), _OUTER_SPACES, "")
            if form == "word":
                read = apply("lowercase", _replaced(read, r"[\u00a0\u202f]", " "))
            self._forms[name, form] = new = self._names.new(f"{name} as {form}")
            self.derive(new, "double" if form == "number" else "string", if_given(name, read))
        return self._forms[name, form]

    def _usable_number(self, declared: Input) -> Element:
        point, reader = self._cell(declared.name, "number"), self._readers[declared.name]
        ends = zip(("greaterOrEqual", "lessOrEqual"), declared.valid or (), strict=False)
        tests = [apply(f, field(point), constant(at, "double")) for f, at in ends if at is not None]
        if declared.type == "category":
            tests.append(_among(point, map(float, lookup_tables.level_tables(reader)["number"])))
        elif codes := common.missing_points(reader):
            tests.append(_among(point, codes, "isNotIn"))
        usable = apply("if", apply("and", *tests), field(point))
        return if_given(point, usable) if tests else field(point)

    def _level(self, name: str) -> Element:
        tables = lookup_tables.level_tables(self._readers[name])
        for number, level in tables.pop("number", {}).items():
            tables.setdefault("word", {}).update(dict.fromkeys(_number_words([number]), level))
        found: list[Element] = []
        for form, table in reversed(tables.items()):
            cell = self._cell(name, form)
            looked_up = _looked_up(cell, table)
            found = [apply("if", _among(cell, table), looked_up, *found) if found else looked_up]
        return found[0] if found else constant(None)

    def _one_if_missing(self, declared: Input) -> Element:
        name, reader = declared.name, self._readers[declared.name]
        codes = common.missing_points(reader)
        ways = []
        if not _is_numeric(reader):
            words = lookup_tables.missing_words(reader)
            if declared.type != "date":
                words, codes = list(dict.fromkeys(words + _number_words(codes))), []
            ways.append(_among(self._cell(name, "word"), words))
        if codes:
            point = self._cell(name, "number")
            ways.append(if_given(point, _among(point, codes), constant(False)))
        coded = apply("if", apply("or", *ways), constant(1)) if ways else constant(None)
        return if_given(name, coded, constant(1))


def _replaced(text: Element, pattern: str, replacement: str) -> Element:
    return apply("replace", text, constant(pattern), constant(replacement))


def _is_numeric(reader: Reader) -> bool:
    """Whether an input is taken as a double. All others are taken as text."""
    return reader.type == "number" or list(lookup_tables.level_tables(reader)) == ["number"]


def typed(data_type: str) -> dict[str, str]:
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
