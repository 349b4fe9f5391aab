"""A rule set as a CQL library, which reads each input from FHIR R4 or takes it as a parameter."""

import json
import re
from collections.abc import Iterator
from datetime import date
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from pathlib import Path
from typing import Any

from sqlglot import exp

from c45rules.errors import C45RulesError
from c45rules.export import common, lookup_tables
from c45rules.export.answer_steps import AnswerSteps, case
from c45rules.rules import Input, RuleSet, logic_sha256
from c45rules.rules.evaluator import BOOLEAN_WORDS, Reader, as_text
from c45rules.rules.site import UNNAMED_UNIT

_TYPES = {"number": "Decimal", "date": "Date", "boolean": "Boolean", "category": "String"}
_AGES = {"a": "Years", "years": "Years", "mo": "Months", "months": "Months", "d": "Days"}
_TRIM = r"define function Trim(text String): ReplaceMatches(text, '^\\s+|\\s+$', '')"
# A threshold after this sign, rounded this way, keeps each value of eight places on its side.
_ROUNDING = {">": ROUND_FLOOR, "<=": ROUND_FLOOR, "<": ROUND_CEILING, ">=": ROUND_CEILING}
# CQL for each kind of sqlglot node, given that of its children.
_SYNTAX = {
    **{"gt": "{} > {}", "gte": "{} >= {}", "lt": "{} < {}", "lte": "{} <= {}", "eq": "{} = {}"},
    **{"neq": "{} != {}", "and": "{} and {}", "or": "{} or {}", "not": "not ({})", "column": "{}"},
    **{"is": "{} is {}", "null": "null", "paren": "({})", "if": "\n  when {} then {}"},
    **{"least": "Min({{ {all} }})", "greatest": "Max({{ {all} }})", "in": "{} in {{ {rest} }}"},
    "concatws": "(List<String> {{ {rest} }}) N where N is not null",
}


def to_cql(rules: RuleSet) -> str:
    names = common.Names(taken := rules.inputs_by_name)
    steps = AnswerSteps(rules, names.new, lambda value: exp.Placeholder(this=value))
    title = "C45" + re.sub("[^A-Za-z0-9]", "", common.title(rules).title())[:50]
    head = [f"// {line}" for line in common.heading(rules)]
    head += [f"library {title} version '{logic_sha256(rules)[:12]}'", "using FHIR version '4.0.1'"]
    fhir = Path(__file__).with_name("cql_fhir.cql").read_text()
    body = ["context Patient\n", _TRIM, fhir if any(each.fhir for each in rules.inputs) else ""]
    for each in common.used_inputs(rules):
        keeps_name = not (each.fhir or each.absent or each.name in ("Patient", "FHIR", "System"))
        name = json.dumps(each.name if keeps_name else names.new(f"{each.name} given"))
        for line in _reading(each, rules.evaluator.readers[each.name], name, steps):
            (head if line.startswith("parameter") else body).append(line)
    answers = {common.answer_names(taken, "", [at])[0]: step for at, step in steps.answers.items()}
    for stage in (*steps.stages.values(), answers):
        body += (f"define {json.dumps(name)}: {_cql(step)}\n" for name, step in stage.items())
    return "\n".join(head + body)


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
        whens = (
            [f"{forms.get(form, f'Trim({given})')} = {_literal(as_text(key))}", _literal(level)]
            for form, table in lookup_tables.level_tables(reader).items()
            for key, level in table.items()
        )
        value = _cql(case((exp.var(test), exp.var(level)) for test, level in whens))
    else:
        limits = [(common.SIGNS[each.test], each.value) for each in common.valid_range(declared)]
        tests = [f"{given} {sign} {_literal(end, sign)}" for sign, end in limits]
        for code in map(_literal, common.missing_points(reader)):
            tests, missing = [*tests, f"{given} != {code}"], f"{missing} or {given} = {code}"
        value = f"if {' and '.join(tests)} then {given} else null" if tests else given
    yield f"define {(usable := json.dumps(steps.values[declared.name]))}: {value}\n"
    if flag := steps.flags.get(declared.name):
        cases = f"when {usable} is not null then 0 when {missing} then 1"
        yield f"define {json.dumps(flag)}: case {cases} else null end\n"


def _source(declared: Input, reader: Reader) -> tuple[str, str]:
    """An input's value in the record, and the test that the record has none."""
    ((source, given),), unit = declared.fhir.items(), declared.unit
    codes, name = _literal(given if type(given) is list else [given]), repr(declared.name)
    if unit == UNNAMED_UNIT:
        raise C45RulesError(f"The mapping converts {name}, so give its unit there, as FHIR has it.")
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
            raise C45RulesError(f"As an age, {name} must be a number in {', '.join(_AGES)}.")
        age = f"if WholeDay(Patient.birthDate.value) is null then null else AgeIn{span}()"
        return f"ToDecimal({age})", "Patient.birthDate.value is null"
    value = "Patient.gender.value" if given == "sex" else f"ToString(HasCondition({codes}))"
    a, b = ("male", "female") if given == "sex" else ("true", "false")
    if not all(type(reader.read(word)) is int for word in (a, b)):
        advice = f"Make it a category with these levels, or with codes: {{{a}: ..., {b}: ...}}."
        raise C45RulesError(f"FHIR gives {name} as {a} or {b}. {advice}")
    return value, f"{value} is null"


def _cql(node: exp.Expr, within: str = "") -> str:
    if isinstance(node, exp.Placeholder):
        return _literal(node.this, _SYNTAX.get(within, "").strip("{} "))
    parts = [_cql(each, node.key) for each in node.iter_expressions()]
    if isinstance(node, exp.Case):
        otherwise = parts.pop() if node.args.get("default") else "null"
        return f"case{''.join(parts)}\n  else {otherwise} end"
    if isinstance(node, exp.Identifier | exp.Literal | exp.Var):
        text = json.dumps(node.name) if node.key == "identifier" else node.name
        return f"{text} // {words}" if (words := node.meta.get("words")) else text
    text = _SYNTAX[node.key].format(*parts, all=", ".join(parts), rest=", ".join(parts[1:]))
    # CQL says that a null is not among some levels, where the rules say that it is unknown.
    is_of_levels = node.key == "in" and node.expressions[0].key == "placeholder"
    return f"(if {parts[0]} is null then null else {text})" if is_of_levels else text


def _literal(value: Any, after: str = "") -> str:
    if isinstance(value, list):
        return f"{{ {', '.join(map(_literal, value))} }}"
    if isinstance(value, str):  # cql-execution loses a backslash that is followed by a quote.
        parts = re.split(r"""(?<=\\)(?=['"])""", value)
        return " + ".join(f"'{json.dumps(part)[1:-1].replace("'", "\\'")}'" for part in parts)
    if isinstance(value, float) and (after or round(value, 8) == value) and abs(value) < 1e20:
        rounded = Decimal(repr(value)).quantize(Decimal("1e-8"), _ROUNDING.get(after))
        return re.sub(r"(?<=\d)0+$", "", f"{rounded:f}")
    if isinstance(value, float) or (isinstance(value, int) and abs(value) >= 2**31):
        advice = "Keep to 8 places, below 1e20" if isinstance(value, float) else "Put it in quotes"
        raise C45RulesError(f"CQL's numbers cannot hold {value}. {advice}, in the rule file.")
    return f"@{value}" if isinstance(value, date) else json.dumps(value)
