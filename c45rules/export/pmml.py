"""A rule set as a PMML 4.4 RuleSetModel.

A RuleSet passes over an unknown rule and must always give a score. So derived fields work out
the answers, by the same steps as SQL. If there is no label, the score is a class of its own.
"""

from xml.etree.ElementTree import Element

from sqlglot import exp

from c45rules.export import common
from c45rules.export.answer_steps import AnswerSteps
from c45rules.export.pmml_fields import Fields, apply, constant, field, if_given, spelt, typed
from c45rules.export.xml_nodes import node, to_xml
from c45rules.rules.ruleset import RuleSet
from c45rules.version import VERSION

_DATA_TYPES = {"text": "string", "integer": "integer", "boolean": "boolean"}
# By the key of a sqlglot node.
_FUNCTIONS = {
    "gt": "greaterThan",
    "gte": "greaterOrEqual",
    "lt": "lessThan",
    "lte": "lessOrEqual",
    "eq": "equal",
    "neq": "notEqual",
    "in": "isIn",
    "least": "min",
    "greatest": "max",
}
_MOST_NESTED = 32  # XML parsers limit the depth of a document


def to_pmml(rules: RuleSet) -> str:
    return to_xml(_Model(rules).build())


class _Model:
    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        inputs = list(rules.evaluator.readers)
        self.outputs = dict(zip(common.ANSWERS, common.answer_names(inputs), strict=True))
        self.names = names = common.Names([*inputs, *self.outputs.values()])
        self.target = names.new(rules.target.name)
        self.steps = AnswerSteps(rules, names.new, _literal)
        for key in filter(self.steps.answers.get, ("risk", "band")):
            self.outputs[key] = names.new(key)
        self.fields = Fields(rules, names, self.steps)
        self.may_be_missing = set(self.fields.types)
        self.classes = list(map(spelt, rules.target.classes))
        self.no_answer = common.Names(self.classes).new("undetermined")

    def build(self) -> Element:
        for stage in self.steps.stages.values():
            for name, step in stage.items():
                self.fields.derive(name, "integer", self._value(step, "integer"))
        class_type = _DATA_TYPES[self.rules.target.type]
        types = {"label": class_type, "best_guess": class_type, "risk": "double"}
        answers, output = {}, node("Output")
        for key, name in self.outputs.items():
            kind = types.get(key, "string")
            value = self._value(self.steps.answers[key], kind)
            answers[key] = self.fields.derive(self.names.new(f"{key} found"), kind, value)
            described = {"name": name, "feature": "transformedValue", **typed(kind)}
            output.append(node("OutputField", field(answers[key]), **described))
        classes = (node("Value", value=each) for each in (*self.classes, self.no_answer))
        target = node("DataField", *classes, name=self.target, **typed("string"))
        predicted = node("MiningField", name=self.target, usageType="target")
        model = node(
            "RuleSetModel",
            node("MiningSchema", *self.fields.mining, predicted),
            output,
            node("LocalTransformations", *self.fields.derived),
            self._rule_set(answers["label"], answers["rule"]),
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

    def _value(self, step: exp.Expr, kind: str) -> Element:
        match step:
            case exp.Case():
                default = [self._value(step.args["default"], kind)] if step.args["default"] else []
                return self._case(step.args["ifs"], default, kind)
            case exp.Column():
                return field(step.name)
            case exp.Literal() | exp.Null():
                return constant(step.args.get("this"), kind)
        arguments = (self._value(each, kind) for each in step.iter_expressions())
        return apply(_FUNCTIONS[step.key], *arguments)

    def _case(self, ifs: list[exp.Expr], result: list[Element], kind: str) -> Element:
        if len(ifs) > _MOST_NESTED:
            early, late = ifs[: len(ifs) // 2], ifs[len(ifs) // 2 :]
            test = apply("or", *(self._is(True, each.this) for each in early))
            return apply("if", test, self._case(early, [], kind), self._case(late, result, kind))
        for each in reversed(ifs):
            then = self._value(each.args["true"], kind)
            result = [apply("if", self._is(True, each.this), then, *result)]
        return result[0]

    def _is(self, truth: bool, test: exp.Expr) -> Element:
        """Whether a test has this truth. If unknown it has neither, on which engines disagree."""
        match test := test.unnest():
            case exp.Not():
                return self._is(not truth, test.this)
            case exp.And() | exp.Or():
                joiner = "and" if isinstance(test, exp.And) == truth else "or"
                return apply(joiner, *(self._is(truth, each) for each in test.flatten()))
        name = test.this.name
        holds = self._value(test, self.fields.types.get(name, "integer"))
        holds = holds if truth else apply("not", holds)
        return if_given(name, holds, constant(False)) if name in self.may_be_missing else holds

    def _rule_set(self, label: str, deciding: str) -> Element:
        rule_set = node("RuleSet", node("RuleSelectionMethod", criterion="firstHit"))
        doubt_id = common.Names(rule.id for rule in self.rules.rules).new("undetermined")
        doubted = node("SimplePredicate", field=label, operator="isMissing")
        rule_set.append(node("SimpleRule", doubted, id=doubt_id, score=self.no_answer))
        first_true, *_ = self.steps.stages["first_true"].values()
        *steps, last = self.rules.evaluator.steps
        for at, (rule, when) in enumerate(zip(steps, first_true.args.get("ifs", []), strict=True)):
            words = node("Extension", name="words", value=common.described(self.rules, at + 1))
            decides = node("SimplePredicate", field=deciding, operator="equal", value=rule.id)
            hit = _compound("or", [_predicate(when.this), decides])
            rule_set.append(node("SimpleRule", words, hit, id=rule.id, score=spelt(rule.then)))
        score = self.no_answer if last.then is None else spelt(last.then)
        rule_set.append(node("SimpleRule", node("True"), id=last.id, score=score))
        return rule_set


def _literal(value: object) -> exp.Expr:
    """Only its spelling. It takes the type of the field that it is compared with, or put in."""
    return exp.null() if value is None else exp.Literal.string(spelt(value))


def _predicate(test: exp.Expr) -> Element:
    if isinstance(test := test.unnest(), exp.And):
        return _compound("and", list(map(_predicate, test.flatten())))
    # Engines disagree on quotes and backslashes in the Array of a SimpleSetPredicate.
    joiner, key = {"in": ("or", "eq"), "not": ("and", "neq")}.get(test.key, ("or", test.key))
    name, *values = (each.name for each in test.find_all(exp.Column, exp.Literal))
    compared = {"field": name, "operator": _FUNCTIONS[key]}
    return _compound(joiner, [node("SimplePredicate", **compared, value=each) for each in values])


def _compound(joiner: str, parts: list[Element]) -> Element:
    return node("CompoundPredicate", *parts, booleanOperator=joiner) if parts[1:] else parts[0]
