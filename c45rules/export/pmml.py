"""A rule set as a PMML 4.4 RuleSetModel.

A RuleSet passes over an unknown rule and must always give a score. So derived fields work out
whether the answer is in doubt, and the first rule then scores a class of its own, "undetermined".
"""

from collections.abc import Iterable
from itertools import groupby
from typing import Any
from xml.etree.ElementTree import Element

from c45rules.export import common
from c45rules.export.pmml_fields import (
    OPERATORS,
    Fields,
    apply,
    constant,
    field,
    holds,
    if_given,
    spelt,
)
from c45rules.export.xml_nodes import node, to_xml
from c45rules.rules.model import Condition, Rule
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.text.phrases import printable
from c45rules.version import VERSION

_DATA_TYPES = {"text": "string", "integer": "integer", "boolean": "boolean"}


def to_pmml(rules: RuleSet) -> str:
    return to_xml(_Model(rules).build())


class _Model:
    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        self.thens = [step.then for step in rules.evaluator.steps]
        inputs = list(rules.evaluator.readers)
        self.answers = common.answer_names(inputs)
        names = common.Names([*inputs, *self.answers])
        self.target = names.new(rules.target.name)
        self.fields = Fields(rules, names)
        self.classes = list(map(spelt, rules.target.classes))
        self.no_answer = common.Names(self.classes).new("undetermined")

    def build(self) -> Element:
        truths = list(map(self._truth, self.rules.rules))
        position = self._position(truths)
        in_doubt = self._in_doubt(truths, position)
        target = node(
            "DataField",
            *(node("Value", value=each) for each in (*self.classes, self.no_answer)),
            name=self.target,
            optype="categorical",
            dataType="string",
        )
        model = node(
            "RuleSetModel",
            node(
                "MiningSchema",
                *self.fields.mining,
                node("MiningField", name=self.target, usageType="target"),
            ),
            self._output(position, in_doubt),
            node("LocalTransformations", *self.fields.derived),
            self._rule_set(in_doubt),
            modelName=common.title(self.rules),
            functionName="classification",
        )
        header = node(
            "Header",
            node("Application", name="c45rules", version=VERSION),
            description=" ".join(common.heading(self.rules)),
        )
        dictionary = node("DataDictionary", *self.fields.data, target)
        namespace = "http://www.dmg.org/PMML-4_4"
        return node("PMML", header, dictionary, model, xmlns=namespace, version="4.4")

    def _truth(self, rule: Rule) -> str:
        """A field that says whether a rule is true, false or unknown."""
        tests = list(map(self.fields.test, rule.when))
        failures = [
            if_given(test.input, apply("not", holds(test)), constant(False)) for test in tests
        ]
        gaps = [apply("isMissing", field(name)) for name in dict.fromkeys(t.input for t in tests)]
        unless_false = apply("if", apply("or", *gaps), constant("unknown"), constant("true"))
        truth = apply("if", apply("or", *failures), constant("false"), unless_false)
        return self.fields.derive(f"truth of {printable(rule.id)}", "string", truth)

    def _position(self, truths: list[str]) -> str:
        """A field with the position of the first true rule; `otherwise` comes after the last."""
        last = len(truths) + 1
        positions = [
            apply(
                "if", apply("equal", field(truth), constant("true")), constant(at), constant(last)
            )
            for at, truth in enumerate(truths, 1)
        ]
        first = apply("min", *positions, constant(last)) if truths else constant(last)
        return self.fields.derive("position of first true rule", "integer", first)

    def _in_doubt(self, truths: list[str], position: str) -> str:
        """A field that says whether an earlier rule of another class is unknown."""
        scores = _by_position(position, list(map(self._score, self.thens)), "string")
        guess = self.fields.derive("class of first true rule", "string", scores)
        doubts = [
            apply(
                "and",
                apply("equal", field(truth), constant("unknown")),
                apply("greaterThan", field(position), constant(at)),
                apply("notEqual", field(guess), constant(spelt(then))),
            )
            for at, (truth, then) in enumerate(zip(truths, self.thens, strict=False), 1)
        ]
        expression = apply("or", *doubts) if doubts else constant(False)
        return self.fields.derive("in doubt", "boolean", expression)

    def _score(self, then: Any) -> str:
        return self.no_answer if then is None else spelt(then)

    def _output(self, position: str, in_doubt: str) -> Element:
        class_type = _DATA_TYPES[self.rules.target.type]
        ids = [step.id for step in self.rules.evaluator.steps]
        label = apply(
            "if", apply("not", field(in_doubt)), _by_position(position, self.thens, class_type)
        )
        contents = [
            (label, class_type),
            (_by_position(position, self.thens, class_type), class_type),
            (_by_position(position, ids, "string"), "string"),
        ]
        outputs = (
            node(
                "OutputField",
                expression,
                name=name,
                optype="categorical",
                dataType=data_type,
                feature="transformedValue",
            )
            for name, (expression, data_type) in zip(self.answers, contents, strict=True)
        )
        return node("Output", *outputs)

    def _rule_set(self, in_doubt: str) -> Element:
        doubt_id = common.Names(rule.id for rule in self.rules.rules).new("undetermined")
        doubted = node("SimplePredicate", field=in_doubt, operator="equal", value="true")
        simple_rules = (
            node(
                "SimpleRule",
                node("Extension", name="words", value=common.described(rule, then, self.rules)),
                _compound("and", map(self._predicate, rule.when)),
                id=rule.id,
                score=spelt(then),
            )
            for rule, then in common.rules_with_classes(self.rules)
        )
        otherwise = self._score(self.rules.otherwise.then)
        return node(
            "RuleSet",
            node("RuleSelectionMethod", criterion="firstHit"),
            node("SimpleRule", doubted, id=doubt_id, score=self.no_answer),
            *simple_rules,
            node("SimpleRule", node("True"), id=common.OTHERWISE, score=otherwise),
        )

    def _predicate(self, condition: Condition) -> Element:
        test = self.fields.test(condition)

        def compared(operator: str, value: Any) -> Element:
            return node("SimplePredicate", field=test.input, operator=operator, value=spelt(value))

        if test.test in OPERATORS:
            return compared(OPERATORS[test.test], test.value)
        # Engines disagree on quotes and backslashes in the Array of a SimpleSetPredicate.
        joiner, operator = ("or", "equal") if test.test == "in" else ("and", "notEqual")
        return _compound(joiner, (compared(operator, level) for level in test.value))


def _compound(joiner: str, predicates: Iterable[Element]) -> Element:
    first, *others = predicates
    return node("CompoundPredicate", first, *others, booleanOperator=joiner) if others else first


def _by_position(position: str, values: list[Any], data_type: str) -> Element:
    """The value at a position, counted from 1. None gives a missing value."""
    bins = []
    for value, run in groupby(enumerate(values, 1), lambda each: each[1]):
        places = [str(at) for at, _ in run]
        span = node(
            "Interval", closure="closedClosed", leftMargin=places[0], rightMargin=places[-1]
        )
        if value is not None:
            bins.append(node("DiscretizeBin", span, binValue=spelt(value)))
    return node("Discretize", *bins, field=position, dataType=data_type)
