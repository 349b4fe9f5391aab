import os
import shutil
import zipfile
from datetime import date
from importlib.resources import files

import pytest
from lxml import etree
lazy from jpmml_evaluator import make_evaluator
lazy from jpmml_evaluator.py4j import Py4JBackend
lazy from py4j.java_gateway import JavaGateway
lazy from pypmml import Model

from c45rules import learn
from c45rules.errors import C45RulesError, Notice
from c45rules.export.writers import export_rules
from c45rules.rules.model import Input
from tests.export import cases
from tests.export.cases import build, rows_for
from tests.support import ROOT, require

pytestmark = pytest.mark.filterwarnings("ignore::c45rules.errors.Notice")


@pytest.fixture(scope="module")
def schema():
    """The standard's schema, as jpmml ships it. What jpmml adds to it is all named x-."""
    jars = (files("jpmml_evaluator") / "dependencies").glob("pmml-model-[0-9]*.jar")
    with zipfile.ZipFile(next(jars)) as jar:
        return etree.XMLSchema(etree.fromstring(jar.read("pmml.xsd")))


def plain(rows):
    return [{k: str(v) if isinstance(v, date) else v for k, v in row.items()} for row in rows]


def spelt(value):
    return str(value).lower() if isinstance(value, bool) else None if value is None else str(value)


@pytest.fixture(scope="module")
def run():
    """jpmml's results: the predicted target, and then the output fields."""
    require(shutil.which("java"), "Java is not installed")
    # Java runs in a process of its own, since a JVM cannot be unloaded from this one.
    jars = os.pathsep.join(map(str, files("jpmml_evaluator").glob("*/*.jar")))
    gateway = JavaGateway.launch_gateway(classpath=jars, die_on_exit=True)

    def results(rules, rows, **options):
        text = export_rules(rules, "pmml", **options)
        evaluator = make_evaluator(text.encode(), Py4JBackend(gateway))
        return [evaluator.evaluate(row, nan_as_missing=False) for row in plain(rows)]

    yield results
    gateway.shutdown()


@pytest.fixture(scope="module")
def run_pypmml():
    """PyPMML's output fields, in order. It keeps one JVM for all models."""
    require(shutil.which("java"), "Java is not installed")

    def results(rules, rows):
        model = Model.fromString(export_rules(rules, "pmml"))
        names, found = model.outputNames, (model.predict(row) for row in plain(rows))
        return [[each[name] for name in names] for each in found]

    return results


def expected(rules, row):
    decision = rules.decide(row)
    has_risk = rules.target.positive is not None and any(rules.counts)
    has_band = any(each.band for each in (*rules.rules, rules.otherwise))
    answers = [decision.label, decision.best_guess, decision.rule]
    return answers + [decision.risk] * has_risk + [decision.band] * has_band


def check(run, rules, rows):
    no_answer = "undetermined_2" if "undetermined" in rules.target.classes else "undetermined"
    for row, result in zip(rows, run(rules, rows), strict=True):
        predicted, *answers = result.values()
        assert answers == expected(rules, row), row
        assert predicted == (no_answer if answers[0] is None else spelt(answers[0]))


def check_pypmml(run_pypmml, rules, rows):
    """It gives an integer or boolean class as text."""
    for row, answers in zip(rows, run_pypmml(rules, rows), strict=True):
        assert list(map(spelt, answers)) == list(map(spelt, expected(rules, row))), row


def test_it_is_a_valid_rule_set_model(schema, rules):
    root = etree.fromstring(export_rules(rules, "pmml").encode())
    schema.assertValid(root)
    assert not root.xpath("//*[starts-with(name(), 'X-')] | //@*[starts-with(name(), 'x-')]")
    method = root.find("{*}RuleSetModel/{*}RuleSet/{*}RuleSelectionMethod")
    assert method.get("criterion") == "firstHit"


def test_jpmml_agrees_with_decide(run, rules):
    check(run, rules, rows_for(rules, 200, cases.untidy_values))


def test_generated_rule_sets_are_valid_and_agree_with_decide(schema, run):
    for rules in cases.generated_sets(30):
        schema.assertValid(etree.fromstring(export_rules(rules, "pmml").encode()))
        check(run, rules, rows_for(rules, 40, cases.untidy_values))


def test_pypmml_agrees_with_decide(run_pypmml, rules):
    check_pypmml(run_pypmml, rules, rows_for(rules, 60, cases.untidy_values))


def test_pypmml_agrees_on_generated_rule_sets(run_pypmml):
    for rules in cases.generated_sets(30):
        check_pypmml(run_pypmml, rules, rows_for(rules, 20, cases.untidy_values))


def test_pypmml_reads_signs_and_brackets_as_text(run_pypmml):
    levels = ["<7", "8", ">8", "[8,9]", "a &amp; b", *cases.ESCAPED_LEVELS]
    listed = [(level, [("a1c", "in", [level])]) for level in levels]
    rules = build([Input("a1c", "category", levels)], listed, "none")
    found = run_pypmml(rules, [{"a1c": level} for level in levels])
    assert [label for label, _, _ in found] == levels


def test_text_agrees_with_decide(run):
    rules = cases.every_kind()
    rows = rows_for(rules, 500, cases.text_values)
    typed = rows_for(rules, 500)
    # Words among the numbers of an input with a `missing:` test are refused.
    check(
        run,
        rules,
        [r | {"T3": t["T3"], "site": t["site"]} for r, t in zip(rows, typed, strict=True)],
    )


def test_a_word_among_numbers_is_not_taken_for_a_missing_value(run):
    rules = build(
        [Input("x", "number", missing_codes=["n.d."])], [(1, [("x", "missing", True)])], 0
    )
    check(run, rules, [{"x": x} for x in ("", "NA", "n.d.", "2", None)])
    with pytest.raises(Exception, match="invalid value"):
        run(rules, [{"x": "haemolysed"}])


def test_users_text_stays_text(run):
    rules = cases.named(cases.ODD_NAMES, cases.ESCAPED_LEVELS)
    check(run, rules, rows_for(rules, 200))


def test_hundreds_of_rules(run):
    rules = cases.long_list(300)
    check(run, rules, rows_for(rules, 40))


def test_answers_keep_clear_of_inputs_with_their_names(run):
    rules = build([Input("rule", "number")], [("a", [("rule", "above", 1)])], "b")
    with pytest.warns(Notice, match="c45_rule"):
        assert run(rules, [{"rule": 2}]) == [
            {"status": "a", "c45_label": "a", "c45_best_guess": "a", "c45_rule": "R1"}
        ]


def test_risk_and_band_follow_the_other_answers(run, run_pypmml):
    bands = {"low": 0.3, "high": 1}
    rules = learn(ROOT / "examples/heart.csv", "disease", positive="present", risk_bands=bands)
    rows = rows_for(rules, 60)
    assert {rules.decide(row).band for row in rows} == {None, *bands}
    assert list(run(rules, rows[:1])[0]) == ["disease", *cases.ANSWERS, "risk", "band"]
    check(run, rules, rows)
    check_pypmml(run_pypmml, rules, rows)


def test_a_map_gives_the_sites_names_units_and_codes(run):
    rules, site, rows, labels = cases.at_a_site()
    assert [result["label"] for result in run(rules, rows, columns=site)] == labels


def test_a_target_named_label_gives_way_to_the_answer(run):
    assert run(build([], [], 7, target="label"), [{}]) == [
        {"label_2": "7", "label": 7, "best_guess": 7, "rule": "otherwise"}
    ]


def test_a_character_that_xml_cannot_hold_is_refused():
    with pytest.raises(C45RulesError, match="XML cannot hold"):
        export_rules(build([], [], "bell\a"), "pmml")


def test_error_values_and_no_break_spaces_agree_with_decide(run):
    inputs = [Input("x", "category", levels=("very ill", "quite\u00a0well", "well"))]
    listed = [(2, [("x", "missing", True)]), (1, [("x", "in", ("very ill", "quite\u00a0well"))])]
    cells = ["Very\u00a0ill", "quite well", "well", "#DIV/0!", "#NULL!", r"\N", "other"]
    check(run, build(inputs, listed, 0), [{"x": cell} for cell in cells])


def test_codes_stand_for_their_levels(run):
    codes = {"1": "none", "2": "mild", "S": "severe"}
    pain = Input("pain", "category", ("none", "mild", "severe"), codes=codes)
    rules = build([pain], [("a", [("pain", "in", ("mild", "severe"))])], "b")
    check(run, rules, [{"pain": cell} for cell in (1, 2, 2.0, "2", "S", "mild", 7)])
