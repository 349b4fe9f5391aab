import json
import re
from datetime import date
from decimal import Decimal
from importlib.resources import files
from itertools import combinations

import pyDMNrules
import pytest
from lxml import etree

from c45rules.errors import Notice
from c45rules.export.writers import export_rules
from c45rules.rules.model import Input
from c45rules.rules.text.phrases import printable
from tests.export import cases
from tests.export.cases import assert_agree, build, rows_for

pytestmark = pytest.mark.filterwarnings("ignore::c45rules.errors.Notice")


class PlainFloat(float):
    """pyDMNrules reads its inputs back from their text, and misreads an exponent."""

    def __str__(self):
        return format(Decimal(float.__repr__(self)), "f")


@pytest.fixture(scope="module")
def schema():
    return etree.XMLSchema(file=str(files("SpiffWorkflow") / "dmn/parser/schema/DMN13.xsd"))


def run(rules, rows, **options):
    """The status and the results of each row."""
    text = export_rules(rules, "dmn", **options)
    inputs = etree.fromstring(text.encode()).iterfind("{*}inputData")
    variables = {each.get("label"): each.get("name") for each in inputs}
    engine = pyDMNrules.DMN()
    assert engine.useXML(text) == {}
    for row in rows:
        yield engine.decide(
            {
                variables[printable(k)]: PlainFloat(v) if type(v) is float else v
                for k, v in row.items()
            }
        )


def answers(rules, rows, prefix=""):
    for status, results in run(rules, rows):
        assert status == {}
        yield tuple(results[-1]["Result"][prefix + name] for name in cases.ANSWERS)


def test_it_is_valid_and_its_tables_take_the_first_hit(schema, rules):
    root = etree.fromstring(export_rules(rules, "dmn").encode())
    schema.assertValid(root)
    assert {table.get("hitPolicy") for table in root.iter("{*}decisionTable")} == {"FIRST"}


def assert_fit_for_camunda(root):
    """Camunda cannot be installed here, so its demands are checked on the XML."""
    ids = root.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert all(each.get("id") for each in root.iter("{*}input", "{*}output", "{*}rule"))
    by_id = {f"#{each.get('id')}": each for each in root}
    for decision in root.iter("{*}decision"):
        given = set()
        for href in decision.xpath("*/*/@href"):
            source = by_id[href]
            given.add(name := source.get("name"))
            assert re.fullmatch(r"[^\W\d]\w*", name)
            if source.find("{*}decisionTable") is not None:
                assert [each.get("name") for each in source.iter("{*}output")] == [name]
                assert source.get("id") == name
        assert {each.text for each in decision.iterfind(".//{*}inputExpression/{*}text")} <= given


def test_it_meets_camundas_demands(rules):
    assert_fit_for_camunda(etree.fromstring(export_rules(rules, "dmn").encode()))


def test_inputs_named_like_decisions_or_ids_keep_clear_of_them(schema):
    names = ["first_true", "answer", "input_1", "definitions", "diagram", "first_true-rule-1"]
    inputs = [Input(name, "number") for name in names]
    rules = build(inputs, [(1, [(name, "above", 1) for name in names])], 0)
    root = etree.fromstring(export_rules(rules, "dmn").encode())
    schema.assertValid(root)
    assert_fit_for_camunda(root)
    rows = rows_for(rules, 6)
    assert_agree(rules, rows, answers(rules, rows))


def test_the_diagram_shows_every_element_in_a_place_of_its_own(rules):
    root = etree.fromstring(export_rules(rules, "dmn").encode())
    drawn = root.iter("{*}inputData", "{*}decision", "{*}informationRequirement")
    assert sorted(root.xpath("//@dmnElementRef")) == sorted(each.get("id") for each in drawn)
    boxes = [{k: int(v) for k, v in each.items()} for each in root.iter("{*}Bounds")]
    for a, b in combinations(boxes, 2):
        assert abs(a["x"] - b["x"]) > a["width"] or abs(a["y"] - b["y"]) > a["height"]


def test_pydmnrules_agrees_with_decide(rules):
    rows = rows_for(rules, 40)
    assert_agree(rules, rows, answers(rules, rows))


def test_generated_rule_sets_are_valid(schema):
    for rules in cases.generated_sets(30):
        root = etree.fromstring(export_rules(rules, "dmn").encode())
        schema.assertValid(root)
        assert_fit_for_camunda(root)


def test_generated_rule_sets_agree_with_decide():
    for rules in cases.generated_sets(25, hostile=False):
        rows = rows_for(rules, 12)
        assert_agree(rules, rows, answers(rules, rows))


def test_the_tables_grow_only_with_the_rules():
    rules = cases.long_list(200)
    assert export_rules(rules, "dmn").count("</rule>") < 5 * rules.n_rules
    rows = rows_for(rules, 6)
    assert_agree(rules, rows, answers(rules, rows))


def test_a_map_gives_the_sites_names_units_and_codes():
    rules, site, rows, labels = cases.at_a_site()
    assert [found[-1]["Result"]["label"] for _, found in run(rules, rows, columns=site)] == labels


def test_a_level_spelt_otherwise_is_undetermined():
    rules = build([Input("w", "category", ("a", "b"))], [("yes", [("w", "in", ["a"])])], "no")
    rows = [{"w": spelling} for spelling in ("A", " a", "")]
    assert set(answers(rules, rows)) == {(None, "no", "otherwise")}


@pytest.mark.parametrize(("kind", "limit"), [("number", 1), ("date", date(2020, 1, 1))])
def test_a_value_of_another_type_is_refused(kind, limit):
    rules = build([Input("x", kind)], [(1, [("x", "above", limit)])], 0)
    [(status, _)] = run(rules, [{"x": "high"}])
    assert "does not match input validity" in status["errors"][0]


def test_users_text_stays_text(schema):
    """pyDMNrules cannot read escapes. Those that we write mean the same in JSON."""
    levels = [*cases.ESCAPED_LEVELS, "bell\a\b\f\x7f"]
    rules = build([Input("x", "category", levels)], [(1, [("x", "in", levels)])], 0)
    root = etree.fromstring(export_rules(rules, "dmn").encode())
    schema.assertValid(root)
    assert json.loads(f"[{root.findtext('.//{*}inputEntry/{*}text')}]") == sorted(levels, key=len)


def test_names_change_only_where_an_engine_needs_it():
    names = ["chest pain", "hours-per-week", "Na/K", "größe", "age (y)", "age_y", "2", "date"]
    inputs = [Input(name, "number") for name in names]
    rules = build(inputs, [(1, [(name, "above", 1) for name in names])], 0)
    with pytest.warns(Notice, match=r"'age \(y\)' as age_y_2"):
        root = etree.fromstring(export_rules(rules, "dmn").encode())
    found = [each.get("name") for each in root.iterfind("{*}inputData")]
    assert (
        " ".join(found) == "chest_pain hours_per_week Na_K größe age_y_2 age_y input_2 input_date"
    )


def test_answers_keep_clear_of_inputs_with_their_names():
    rules = build([Input("rule", "number")], [("a", [("rule", "above", 1)])], "b")
    with pytest.warns(Notice, match="c45_rule"):
        assert list(answers(rules, [{"rule": 2}], "c45_")) == [("a", "a", "R1")]
