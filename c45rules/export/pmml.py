"""A rule set as a PMML 4.4 RuleSetModel.

A RuleSet passes over an unknown rule and must always give a score. So derived fields work out
the deciding rule and whether the answer is in doubt. If so, the score is a class of its own.
"""

from collections.abc import Iterable
from copy import deepcopy
from itertools import groupby
from typing import Any
from xml.etree.ElementTree import Element

from c45rules.export import common
from c45rules.export.implied_lists import ImpliedLists, Reach
from c45rules.export.pmml_fields import Fields, apply, compared, compound, constant, field, spelt
from c45rules.export.xml_nodes import node, to_xml
from c45rules.rules.model import Condition
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.text.phrases import printable
from c45rules.version import VERSION

_DATA_TYPES = {"text": "string", "integer": "integer", "boolean": "boolean"}
_CATEGORICAL = {"optype": "categorical"}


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
        self.implied = ImpliedLists(rules)
        self.truths: dict[tuple[Condition, ...], str] = {}
        self.classes = list(map(spelt, rules.target.classes))
        self.no_answer = common.Names(self.classes).new("undetermined")

    def build(self) -> Element:
        first, lasts = self._possible_classes()
        position = self._deciding_rule(first, lasts)
        only_one = (apply(each, *map(field, lasts.values())) for each in ("sum", "max"))
        in_doubt = self.fields.derive("in doubt", "boolean", apply("notEqual", *only_one))
        classes = (node("Value", value=each) for each in (*self.classes, self.no_answer))
        target = node("DataField", *classes, name=self.target, **_CATEGORICAL, dataType="string")
        predicted = node("MiningField", name=self.target, usageType="target")
        model = node(
            "RuleSetModel",
            node("MiningSchema", *self.fields.mining, predicted),
            self._output(position, in_doubt),
            node("LocalTransformations", *self.fields.derived),
            self._rule_set(position, in_doubt),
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

    def _truth(self, when: Iterable[Condition], at: int, outcome: str) -> Element:
        """Whether some tests of the rule at a position are "true", or "not false", together."""
        if not (when := tuple(when)):
            return constant(True)
        if when not in self.truths:
            name = f"truth of {printable(self.rules.rules[at - 1].id)}"
            self.truths[when] = self.fields.derive(name, "string", self.fields.truth(when))
        function, word = ("equal", "true") if outcome == "true" else ("notEqual", "false")
        return apply(function, field(self.truths[when]), constant(word))

    def _pick(self, name: str, function: str, tests: dict[int, Element], default: int) -> str:
        """A field with the "min" or "max" of the positions whose tests hold, and of `default`."""
        each = (apply("if", test, constant(at), constant(default)) for at, test in tests.items())
        return self.fields.derive(name, "integer", apply(function, *each, constant(default)))

    def _first_true(self, name: str, rules: Iterable[tuple[int, Iterable[Condition]]]) -> str:
        tests = {at: self._truth(when, at, "true") for at, when in rules}
        return self._pick(name, "min", tests, self.implied.last)

    def _possible_classes(self) -> tuple[str, dict[Any, str]]:
        """Fields with the positions of the first true rule, and each class's last possible one."""
        implied = self.implied
        rules = enumerate((rule.when for rule in self.rules.rules), 1)
        first = self._first_true("position of first true rule", rules)
        ends = [self._first_true(f"implied list {n}", e) for n, e in enumerate(implied.lists, 1)]

        def least(name: str, reaches: list[Reach]) -> Element:
            limits = (apply("max", *(field(ends[n]) for n in reach)) for reach in reaches)
            return apply("min", field(name), *limits)

        furthest = self.fields.derive("furthest rule", "integer", least(first, implied.shared))

        def is_possible(at: int) -> Element:
            reached = apply("greaterOrEqual", least(furthest, implied.own[at]), constant(at))
            return apply("and", reached, self._truth(implied.when(at), at, "not false"))

        return first, {
            then: self._pick(f"last possible {n}", "max", {at: is_possible(at) for at in places}, 0)
            for n, (then, places) in enumerate(implied.candidates.items(), 1)
        }

    def _deciding_rule(self, first: str, lasts: dict[Any, str]) -> str:
        """The first true rule if its class is possible, and else the last possible rule."""
        scores = _by_position(first, list(map(self._score, self.thens)), "string")
        guess = self.fields.derive("class of first true rule", "string", scores)
        kept = (
            apply(
                "and",
                apply("equal", field(guess), constant(self._score(then))),
                apply("greaterThan", field(last), constant(0)),
            )
            for then, last in lasts.items()
        )
        last_possible = apply("max", *map(field, lasts.values()))
        position = apply("if", apply("or", *kept), field(first), last_possible)
        return self.fields.derive("position of deciding rule", "integer", position)

    def _score(self, then: Any) -> str:
        return self.no_answer if then is None else spelt(then)

    def _output(self, position: str, in_doubt: str) -> Element:
        class_type = _DATA_TYPES[self.rules.target.type]
        ids = [step.id for step in self.rules.evaluator.steps]
        guess = _by_position(position, self.thens, class_type)
        contents = [
            (apply("if", apply("not", field(in_doubt)), deepcopy(guess)), class_type),
            (guess, class_type),
            (_by_position(position, ids, "string"), "string"),
        ]
        derived = {"feature": "transformedValue"}
        outputs = (
            node("OutputField", expression, name=name, **_CATEGORICAL, dataType=kind, **derived)
            for name, (expression, kind) in zip(self.answers, contents, strict=True)
        )
        return node("Output", *outputs)

    def _rule_set(self, position: str, in_doubt: str) -> Element:
        doubt_id = common.Names(rule.id for rule in self.rules.rules).new("undetermined")
        doubted = compared(in_doubt, "equal", True)
        simple_rules = (
            node(
                "SimpleRule",
                node("Extension", name="words", value=common.described(rule, then, self.rules)),
                compound("or", [self.fields.predicate(rule.when), compared(position, "equal", at)]),
                id=rule.id,
                score=spelt(then),
            )
            for at, (rule, then) in enumerate(common.rules_with_classes(self.rules), 1)
        )
        otherwise = self._score(self.rules.otherwise.then)
        return node(
            "RuleSet",
            node("RuleSelectionMethod", criterion="firstHit"),
            node("SimpleRule", doubted, id=doubt_id, score=self.no_answer),
            *simple_rules,
            node("SimpleRule", node("True"), id=common.OTHERWISE, score=otherwise),
        )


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
