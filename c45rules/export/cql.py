"""A rule set as a CQL library, which reads each input from FHIR R4 or takes it as a parameter."""

import json
import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from sqlglot import exp

from c45rules.errors import C45RulesError
from c45rules.export import common, lookup_tables
from c45rules.export.answer_steps import AnswerSteps
from c45rules.rules.document import logic_sha256
from c45rules.rules.evaluator import BOOLEAN_WORDS, Reader, as_text
from c45rules.rules.model import Input
from c45rules.rules.ruleset import RuleSet

_TYPES = {"number": "Decimal", "date": "Date", "boolean": "Boolean", "category": "String"}
_AGES = {"a": "Years", "years": "Years", "mo": "Months", "months": "Months", "d": "Days"}
# CQL for each kind of sqlglot node, given that of its children.
_SYNTAX = {
    **{"gt": "{} > {}", "gte": "{} >= {}", "lt": "{} < {}", "lte": "{} <= {}", "eq": "{} = {}"},
    **{"neq": "{} != {}", "is": "{} is {}", "null": "null", "paren": "({})", "not": "not ({})"},
    **{"and": "{} and {}", "or": "{} or {}", "least": "Min({all})", "greatest": "Max({all})"},
    "column": "{}",
    "if": "\n  when {} then {}",
    "in": "(if {0} is null then null else {0} in {rest})",  # CQL's own is false of a null.
    "concatws": "(List<String> {rest}) N where N is not null",
}


def to_cql(rules: RuleSet) -> str:
    names = common.Names([*rules.inputs_by_name, "Patient"])
    risks = {at.risk: round(at.risk, 8) for at in rules.evaluator.steps if at.risk and at.risk < 1}
    steps = AnswerSteps(rules, names.new, lambda value: exp.var(_literal(risks.get(value, value))))
    title = re.sub("[^A-Za-z0-9]", "", common.title(rules).title())[:50]
    head = [f"// {line}" for line in common.heading(rules)]
    head += [
        f"library C45{title} version '{logic_sha256(rules)[:12]}'",
        "using FHIR version '4.0.1'",
    ]
    body = ["context Patient\n", Path(__file__).with_name("cql_functions.cql").read_text()]
    for each in common.used_inputs(rules):
        name = _quoted(names.new(each.name) if each.name == "Patient" else each.name)
        for line in _reading(each, rules.evaluator.readers[each.name], name, steps):
            (head if line.startswith("parameter") else body).append(line)
    named = [pair for stage in steps.stages.values() for pair in stage.items()]
    named += [(names.new(name), step) for name, step in steps.answers.items()]
    body += (f"\ndefine {_quoted(name)}: {_cql(step)}" for name, step in named)
    return "\n".join(head + body) + "\n"


def _reading(declared: Input, reader: Reader, given: str, steps: AnswerSteps) -> Iterator[str]:
    """The lines that define an input's usable value and, if a rule asks, whether it is missing."""
    kind = "String" if declared.type in ("category", "boolean") else _TYPES[declared.type]
    if declared.absent or declared.fhir:
        value, missing = ("null", "false") if declared.absent else _source(declared, reader)
        yield f"define {given}: ({value}) as {kind}"
    else:
        own = "Integer" if int in map(type, reader.levels) else _TYPES[declared.type]
        # Without a default, cql-execution takes a parameter that is left out for a value.
        yield f"parameter {given} {own} default null"
        given, missing = given if own == kind else f"ToString({given})", f"{given} is null"
    if kind == "String":
        missing += f" or Lower(Trim({given})) in {_literal(lookup_tables.missing_words(reader))}"
        forms = {"text": given, "word": f"Lower(Trim({given}))"}
        whens = {
            f"{forms.get(form, f'Trim({given})')} = {_literal(as_text(key))}": _literal(level)
            for form, table in lookup_tables.level_tables(reader).items()
            for key, level in table.items()
        }
    else:
        limits = common.valid_range(declared)
        tests = [f"{given} {common.SIGNS[each.test]} {_literal(each.value)}" for each in limits]
        for code in map(_literal, common.missing_points(reader)):
            tests, missing = [*tests, f"{given} != {code}"], f"{missing} or {given} = {code}"
        whens = {" and ".join(tests) or f"{given} is not null": given}
    yield f"define {(usable := _quoted(steps.values[declared.name]))}: {_case(whens)}\n"
    if flag := steps.flags.get(declared.name):
        yield f"define {_quoted(flag)}: {_case({f'{usable} is not null': '0', missing: '1'})}\n"


def _source(declared: Input, reader: Reader) -> tuple[str, str]:
    """An input's value in the record, and the test that the record has none."""
    ((source, given),), unit = declared.fhir.items(), declared.unit
    codes, to_read = _literal(given if type(given) is list else [given]), f"{declared.name!r}"
    if source == "observation":
        known = [*map(as_text, [*reader.levels, *reader.coded]), *reader.missing_words]
        known += BOOLEAN_WORDS if declared.type == "boolean" else ()
        value = {
            "number": f"Amount(V as FHIR.Quantity, V as FHIR.integer, {_literal(unit or '1')})",
            "date": "WholeDay(date from (V as FHIR.dateTime).value)",
        }.get(declared.type, f"Spelling(V, {_literal([each.strip().lower() for each in known])})")
        latest = f"(LatestValues({codes}))"
        return f"Agreed({latest} V return {value})", f"not exists {latest}"
    if given == "age":
        if declared.type != "number" or (span := _AGES.get(unit or "a")) is None:
            raise C45RulesError(f"As an age, {to_read} must be a number in {', '.join(_AGES)}.")
        age = f"if WholeDay(Patient.birthDate.value) is null then null else AgeIn{span}()"
        return f"ToDecimal({age})", "Patient.birthDate.value is null"
    a, b = ("male", "female") if given == "sex" else ("true", "false")
    if declared.type == "number" or not {type(reader.read(a)), type(reader.read(b))} <= {int}:
        advice = f"Make it a category with these levels, or with codes: {{{a}: ..., {b}: ...}}."
        raise C45RulesError(f"FHIR gives {to_read} as {a} or {b}. {advice}")
    if given == "sex":
        return "Patient.gender.value", "Patient.gender.value is null"
    return f"ToString(HasCondition({codes}))", "false"


def _cql(node: exp.Expr) -> str:
    parts = list(map(_cql, node.iter_expressions()))
    if isinstance(node, exp.Case):
        parts[-1] = ("\n  else {}" if node.args.get("default") else "{}\n  else null").format(
            parts[-1]
        )
        return f"case{''.join(parts)} end"
    if isinstance(node, exp.Identifier | exp.Literal | exp.Var):
        text = _quoted(node.name) if node.key == "identifier" else node.name
        return f"{text} // {words}" if (words := node.meta.get("words")) else text
    return _SYNTAX[node.key].format(*parts, all=_list(parts), rest=_list(parts[1:]))


def _case(whens: dict[str, str]) -> str:
    lines = "".join(_SYNTAX["if"].format(*each) for each in whens.items())
    return f"case{lines}\n  else null end" if whens else "null"


def _list(items: list[str]) -> str:
    return f"{{ {', '.join(items)} }}"


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return _list(list(map(_literal, value)))
    if isinstance(value, str):  # cql-execution loses a backslash that is followed by a quote.
        return " + ".join(_quoted(part, "'") for part in re.split(r"""(?<=\\)(?=['"])""", value))
    if isinstance(value, float) and round(value, 8) == value and abs(value) < 1e20:
        return re.sub(r"(?<=\d)0+$", "", f"{Decimal(repr(value)):.8f}")
    if isinstance(value, float) or (isinstance(value, int) and abs(value) >= 2**31):
        raise C45RulesError(
            f"CQL cannot hold {value}: its decimals have 8 places and 28 digits, and its integers "
            "32 bits. Round it in the rule file or, if it is a level or class, put it in quotes."
        )
    return f"@{value}" if isinstance(value, date) else json.dumps(value)


def _quoted(text: str, mark: str = '"') -> str:
    return mark + json.dumps(text)[1:-1].replace("'", "\\'") + mark
