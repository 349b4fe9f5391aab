"""A rule set as DMN 1.3: a table of the rules, and a table that withholds a doubtful label.

One table would need a row for every pair of rules. These two grow only with the rules.
"""

import warnings
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from c45rules.errors import Notice
from c45rules.export import common, dmn_feel
from c45rules.export.xml_nodes import node, to_xml
from c45rules.rules.document import logic_sha256
from c45rules.rules.model import Condition, Rule
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.text.phrases import printable

_CLASS_TYPES = {"text": "string", "integer": "number", "boolean": "boolean"}


class _Row(NamedTuple):
    description: str
    # By input expression, the tests that it must all pass.
    cells: dict[str, list[str]]
    outputs: list[str]


def to_dmn(rules: RuleSet) -> str:
    return to_xml(_Model(rules).build())


class _Model:
    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        readers = rules.evaluator.readers
        self.cells = {
            each.name: dmn_feel.Cells(each, readers[each.name])
            for each in common.used_inputs(rules)
        }
        self.variables = _variables(list(readers))
        self.answers = common.answer_names(self.variables.values())
        names = common.Names([*self.variables.values(), *self.answers])
        self.first, self.final = names.new("first_true"), names.new("answer")
        self.guess, self.rule = f"{self.first}.best_guess", f"{self.first}.rule"
        self.class_type = _CLASS_TYPES[rules.target.type]
        self.types = {
            self.variables[name]: dmn_feel.type_of(each) for name, each in readers.items()
        }

    def build(self) -> Element:
        outcome = {"best_guess": self.class_type, "rule": "string"}
        components = (
            node("itemComponent", node("typeRef", kind), name=name)
            for name, kind in outcome.items()
        )
        inputs = (
            node(
                "inputData",
                node("variable", name=variable, typeRef=self.types[variable]),
                id=f"input_{at}",
                name=variable,
                label=printable(name),
            )
            for at, (name, variable) in enumerate(self.variables.items(), 1)
        )
        first = node(
            "decision",
            node("description", "The first true rule, and its class."),
            node("variable", name=self.first, typeRef="tOutcome"),
            *self._required_inputs(),
            _table(list(self._rule_rows()), self.types, outcome),
            id="first_true",
            name=self.first,
        )
        answer_types = (self.class_type, self.class_type, "string")
        final = node(
            "decision",
            node(
                "description", "The label is null if an earlier rule of another class is unknown."
            ),
            node("variable", name=self.final),
            node("informationRequirement", node("requiredDecision", href="#first_true")),
            *self._required_inputs(),
            _table(
                list(self._label_rows()),
                {self.rule: "string", self.guess: self.class_type, **self.types},
                dict(zip(self.answers, answer_types, strict=True)),
            ),
            id="answer",
            name=self.final,
        )
        return node(
            "definitions",
            node("description", " ".join(common.heading(self.rules))),
            node("itemDefinition", *components, name="tOutcome"),
            *inputs,
            first,
            final,
            xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/",
            id="definitions",
            name=common.title(self.rules),
            namespace=f"urn:c45rules:{logic_sha256(self.rules)}",
        )

    def _required_inputs(self) -> Iterator[Element]:
        for at in range(1, len(self.variables) + 1):
            yield node("informationRequirement", node("requiredInput", href=f"#input_{at}"))

    def _rule_rows(self) -> Iterator[_Row]:
        for rule, then in common.rules_with_classes(self.rules):
            cells = self._tests(rule, dmn_feel.Cells.if_true)
            if None not in cells.values():
                outputs = [dmn_feel.literal(then), dmn_feel.literal(rule.id)]
                yield _Row(common.described(rule, then, self.rules), cells, outputs)
        outputs = [dmn_feel.literal(self.rules.otherwise.then), dmn_feel.literal(common.OTHERWISE)]
        yield _Row("No rule is true", {}, outputs)

    def _label_rows(self) -> Iterator[_Row]:
        """Down the list again, as far as the deciding rule, for a rival that is not false."""
        certain, doubtful = ([label, self.guess, self.rule] for label in (self.guess, "null"))
        for group in self.rules.groups:
            if group.rules:
                ids = dmn_feel.listed(rule.id for rule in group.rules)
                yield _Row("No earlier rival is unknown", {self.rule: [ids]}, certain)
            for rule in group.rules:
                cells = self._tests(rule, dmn_feel.Cells.unless_false)
                cells[self.guess] = [f"not({dmn_feel.literal(group.then)})"]
                yield _Row(f"Undetermined: {printable(rule.id)} is unknown", cells, doubtful)
        yield _Row("No rival is unknown", {}, certain)

    def _tests(self, rule: Rule, write: Callable[[dmn_feel.Cells, list[Condition]], Any]) -> dict:
        return {
            self.variables[name]: write(self.cells[name], list(conditions))
            for name, conditions in groupby(rule.when, lambda condition: condition.input)
        }


def _variables(inputs: list[str]) -> dict[str, str]:
    """The FEEL name of each input."""
    kept = {name for name in inputs if dmn_feel.name_for(name) == name}
    names = common.Names(kept)
    renamed = {name: names.new(dmn_feel.name_for(name)) for name in inputs if name not in kept}
    if renamed:
        changes = ", ".join(f"{name!r} as {variable}" for name, variable in renamed.items())
        warnings.warn(f"DMN does not allow every name. Pass {changes}.", Notice, stacklevel=5)
    return {name: renamed.get(name, name) for name in inputs}


def _table(rows: list[_Row], inputs: dict[str, str], outputs: dict[str, str]) -> Element:
    widths = {name: max(len(row.cells.get(name, ())) for row in rows) for name in inputs}
    columns = [(name, at) for name, width in widths.items() for at in range(width)]

    def entry(row: _Row, name: str, at: int) -> Element:
        cells = row.cells.get(name, [])
        return node("inputEntry", node("text", cells[at] if at < len(cells) else "-"))

    rules = (
        node(
            "rule",
            node("description", row.description),
            *(entry(row, *column) for column in columns),
            *(node("outputEntry", node("text", output)) for output in row.outputs),
        )
        for row in rows
    )
    return node(
        "decisionTable",
        *(_input(name, inputs[name]) for name, _ in columns),
        *(node("output", name=name, typeRef=kind) for name, kind in outputs.items()),
        *rules,
        hitPolicy="FIRST",
    )


def _input(name: str, kind: str) -> Element:
    column = node("input", node("inputExpression", node("text", name), typeRef=kind))
    if allowed := dmn_feel.any_value(kind):
        column.append(node("inputValues", node("text", allowed)))
    return column
