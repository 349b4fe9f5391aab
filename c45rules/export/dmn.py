"""A rule set as DMN 1.3: a table of the rules, and tables that find which classes are possible.

One table would need a row for every pair of rules.
"""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from c45rules.errors import Notice
from c45rules.export import common, dmn_feel
from c45rules.export.implied_lists import ImpliedLists, Reach
from c45rules.export.xml_nodes import node, to_xml
from c45rules.rules import Condition, RuleSet, logic_sha256, printable

_CLASS_TYPES = {"text": "string", "integer": "number", "boolean": "boolean"}
_REQUIRED = {"inputData": "requiredInput", "decision": "requiredDecision"}
# Tests that only a value of another type fails, so that the engine refuses it.
_ANY_VALUE = {
    "number": "null, < 0, >= 0",
    "date": "null, < date(2000, 1, 1), >= date(2000, 1, 1)",
    "boolean": "null, true, false",
}
_DIAGRAM_NAMESPACES = {
    "xmlns": "https://www.omg.org/spec/DMN/20191111/DMNDI/",
    "xmlns:dc": "http://www.omg.org/spec/DMN/20180521/DC/",
    "xmlns:di": "http://www.omg.org/spec/DMN/20180521/DI/",
}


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
        self.names = common.Names([*self.variables.values(), *self.answers])
        self.implied = ImpliedLists(rules)
        self.reaches: dict[str, str] = {}
        # The inputs and the decisions, by name.
        self.elements: dict[str, Element] = {}
        for at, (name, variable) in enumerate(self.variables.items(), 1):
            typed = node("variable", name=variable, typeRef=dmn_feel.type_of(readers[name]))
            named = {"id": f"input_{at}", "name": variable, "label": printable(name)}
            self.elements[variable] = node("inputData", typed, **named)

    def build(self) -> Element:
        rows = self._first_true(enumerate((rule.when for rule in self.rules.rules), 1))
        first = self._decision("first_true", "The position of the first true rule.", rows)
        self._answer(first, self._possible_classes(first))
        return node(
            "definitions",
            node("description", " ".join(common.heading(self.rules))),
            *self.elements.values(),
            _diagram(self.elements.values()),
            xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/",
            id="definitions",
            name=common.title(self.rules),
            namespace=f"urn:c45rules:{logic_sha256(self.rules)}",
        )

    def _decision(self, wanted: str, text: str, given: Iterable[_Row], /, **outputs: str) -> str:
        """Adds a table that requires what its rows name. Without `outputs`, it gives a number.

        Engines hand that on under the decision's name, its id or its output's name, so all agree.
        """
        name, rows = self.names.new(wanted), list(given)
        columns = {each: self.elements[each] for row in rows for each in row.cells}
        words = {word for row in rows for each in row.outputs for word in re.findall(r"\w+", each)}
        required = (
            node("informationRequirement", node(_REQUIRED[each.tag], href=f"#{each.get('id')}"))
            for other, each in self.elements.items()
            if other in columns or other in words
        )
        typed = {} if outputs else {"typeRef": "number"}
        about = node("variable", name=name, **typed), *required
        named = [node("output", name=each, typeRef=kind) for each, kind in outputs.items()]
        table = _table(rows, columns, named or [node("output", name=name, label=name, **typed)])
        decision = node("decision", node("description", text), *about, table, id=name, name=name)
        # Camunda and the diagram need ids on these. No name holds a hyphen, so none is taken.
        for tag in ("informationRequirement", "decisionTable", "input", "output", "rule"):
            for at, part in enumerate(decision.iter(tag), 1):
                part.set("id", f"{name}-{tag}-{at}")
        self.elements[name] = decision
        return name

    def _first_true(self, rules: Iterable[tuple[int, Iterable[Condition]]]) -> Iterator[_Row]:
        for at, when in rules:
            cells = self._tests(when, dmn_feel.Cells.if_true)
            if None not in cells.values():
                yield _Row(common.described(self.rules, at), cells, [str(at)])
        yield _Row("No rule is true", {}, [str(self.implied.last)])

    def _possible_classes(self, first: str) -> dict[Any, str]:
        """For each class, a decision with the position of its last possible rule, or else 0."""
        implied = self.implied
        text = "The first true rule, supposing a value for one input."
        ends = [
            self._decision(f"implied_{n}", text, self._first_true(each))
            for n, each in enumerate(implied.lists, 1)
        ]

        def least(start: str, reaches: list[Reach]) -> str:
            limits = [start, *(_call("max", [ends[n] for n in reach]) for reach in reaches)]
            formula = _call("min", limits)
            if reaches and formula not in self.reaches:
                row = _Row("Always", {start: ["> 0"]}, [formula])
                name, text = f"reach_{len(self.reaches) + 1}", "The furthest rule that is reached."
                self.reaches[formula] = self._decision(name, text, [row])
            return self.reaches.get(formula, start)

        def rows(places: list[int]) -> Iterator[_Row]:
            for at in places:
                cells = self._tests(implied.when(at), dmn_feel.Cells.unless_false)
                cells[least(furthest, implied.own[at])] = [f">= {at}"]
                yield _Row("Reached, and not false", cells, [str(at)])
            yield _Row("None is possible", {first: ["> 0"]}, ["0"])

        furthest = least(first, implied.shared)
        return {
            then: self._decision(
                f"possible_{n}", "The last possible rule of a class.", rows(places)
            )
            for n, (then, places) in enumerate(implied.candidates.items(), 1)
        }

    def _answer(self, first: str, lasts: dict[Any, str]) -> None:
        thens, names = self.implied.thens, list(lasts.values())
        rows = []
        for then, last in lasts.items():
            places = dmn_feel.listed(at for at, each in thens.items() if each == then)
            rows.append(_Row("Its class is possible", {first: [places], last: ["> 0"]}, [first]))
        rows.append(_Row("Its class is impossible", {}, [_call("max", names)]))
        text = "The first true rule, or else the last possible one."
        deciding = self._decision("deciding", text, rows)
        rows = []
        for at, step in enumerate(self.rules.evaluator.steps, 1):
            guess, rule = dmn_feel.literal(step.then), dmn_feel.literal(step.id)
            here = {deciding: [str(at)]}
            no_rival = {last: ["0"] for then, last in lasts.items() if then != step.then}
            rows.append(_Row("No other class is possible", here | no_rival, [guess, guess, rule]))
            rows.append(_Row("Undetermined", here, ["null", guess, rule]))
        kind = _CLASS_TYPES[self.rules.target.type]
        outputs = dict(zip(self.answers, (kind, kind, "string"), strict=True))
        self._decision("answer", "The label is null if another class is possible.", rows, **outputs)

    def _tests(
        self, when: Iterable[Condition], write: Callable[[dmn_feel.Cells, list[Condition]], Any]
    ) -> dict:
        return {
            self.variables[name]: write(self.cells[name], list(conditions))
            for name, conditions in groupby(when, lambda condition: condition.input)
        }


def _call(function: str, arguments: list[str]) -> str:
    return f"{function}([{', '.join(arguments)}])" if arguments[1:] else arguments[0]


def _variables(inputs: list[str]) -> dict[str, str]:
    """The FEEL name of each input."""
    kept = {name for name in inputs if dmn_feel.name_for(name) == name}
    names = common.Names(kept)
    renamed = {name: names.new(dmn_feel.name_for(name)) for name in inputs if name not in kept}
    if renamed:
        changes = ", ".join(f"{name!r} as {variable}" for name, variable in renamed.items())
        warnings.warn(f"DMN does not allow every name. Pass {changes}.", Notice, stacklevel=6)
    return {name: renamed.get(name, name) for name in inputs}


def _table(rows: list[_Row], inputs: dict[str, Element], outputs: list[Element]) -> Element:
    widths = {name: max(len(row.cells.get(name, ())) for row in rows) for name in inputs}
    columns = [(name, at) for name, width in widths.items() for at in range(width)]
    table = node("decisionTable", hitPolicy="FIRST")
    for name, _ in columns:
        kind = inputs[name].findall("variable")[0].attrib["typeRef"]
        allowed = [node("inputValues", node("text", _ANY_VALUE[kind]))] if kind != "string" else []
        expression = node("inputExpression", node("text", name), typeRef=kind)
        table.append(node("input", expression, *allowed))
    table.extend(outputs)
    for row in rows:
        cells = (dict(enumerate(row.cells.get(name, ()))).get(at, "-") for name, at in columns)
        tests = (node("inputEntry", node("text", cell)) for cell in cells)
        results = (node("outputEntry", node("text", output)) for output in row.outputs)
        table.append(node("rule", node("description", row.description), *tests, *results))
    return table


def _diagram(elements: Iterable[Element]) -> Element:
    """The overview that an editor opens with. Each element lies below all that it requires."""
    shapes, edges, rows = [], [], Counter[int]()
    corners: dict[str, tuple[int, int]] = {}
    for element in elements:
        needs = element.findall("informationRequirement")
        starts = {each.attrib["id"]: corners[each[0].attrib["href"][1:]] for each in needs}
        y = max((top + 200 for _, top in starts.values()), default=0)
        x, rows[y] = rows[y], rows[y] + 220
        corners[element.attrib["id"]] = x, y
        box = node("dc:Bounds", x=str(x), y=str(y), width="180", height="80")
        shapes.append(node("DMNShape", box, dmnElementRef=element.attrib["id"]))
        for need, (left, top) in starts.items():
            ends = (left + 90, top + 80), (x + 90, y)
            points = (node("di:waypoint", x=str(a), y=str(b)) for a, b in ends)
            edges.append(node("DMNEdge", *points, dmnElementRef=need))
    return node("DMNDI", node("DMNDiagram", *shapes, *edges, id="diagram"), **_DIAGRAM_NAMESPACES)
