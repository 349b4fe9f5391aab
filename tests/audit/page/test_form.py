"""The report's form, in a real browser, against `decide`."""

from datetime import date

import pandas as pd
import pytest

from c45rules import report
from c45rules.rules.evaluator import Unusable
from c45rules.rules.model import Input
from c45rules.rules.text.phrases import value_words
from c45rules.rules.text.summary import percent
from tests import generated
from tests.audit.page.browser import chromium
from tests.audit.patients import patients, typed_rules
from tests.export.cases import build

# Fill the fields as a person would, picking options by their text, and read what the page says.
FILL = """
return arguments[0].map((texts) => {
  texts.forEach((text, at) => {
    const field = document.getElementById(`input-${at}`);
    if (!field.options) field.value = text;
    else field.selectedIndex = [...field.options].findIndex((each) => each.textContent === text);
    field.dispatchEvent(new Event("input", { bubbles: true }));
  });
  const lines = [...document.querySelectorAll("#answer [id]")];
  return Object.fromEntries(lines.map((line) => [line.id.slice(7), line.textContent]));
});
"""
ODD_NUMBERS = ["1E2", "+.5", "5.", "0x10", "1,5", "1 000", "-Infinity", "≤40", ">=1e-5", "<0", ">0"]
ODD_NUMBERS += ["47%", "4700 %", "< 5%", "≥.5%", "%", "1e2%"]


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def entry(reader, value):
    """What a person enters for a value, and the value that this stands for."""
    if reader.type == "number":
        return ("" if value is None else str(value),) * 2
    if reader.type == "date":
        return (value.isoformat(), value) if isinstance(value, date) else ("", None)
    reading = reader.read(value)
    if isinstance(reading, Unusable) and reader.type == "category":
        return "(none of these)", value
    if reading is None or isinstance(reading, Unusable):
        return "(missing)", None
    return value_words(reader.levels[reading]), value


@pytest.mark.parametrize("seed", range(16))
def test_the_form_agrees_with_decide(browser, tmp_path, seed, monkeypatch):
    monkeypatch.setattr("c45rules.audit.page.builder.evaluation_charts", lambda found: ())
    rules = generated.rule_set(seed)
    readers = rules.evaluator.readers
    rows = generated.rows(rules, seed, 150, as_text=0.2)
    numbers = [name for name, reader in readers.items() if reader.type == "number"]
    rows += [rows[at] | dict.fromkeys(numbers, text) for at, text in enumerate(ODD_NUMBERS * 3)]
    frame = pd.DataFrame(rows, dtype=object).assign(**{rules.target.name: rules.target.classes[0]})
    report(rules, frame, tmp_path / "page.html")
    browser.get((tmp_path / "page.html").as_uri())

    entries = [{name: entry(readers[name], row[name]) for name in readers} for row in rows]
    shown = browser.execute_script(FILL, [[text for text, _ in row.values()] for row in entries])
    for row, said in zip(entries, shown, strict=True):
        decision = rules.decide({name: value for name, (_, value) in row.items()})
        guess, doubt = value_words(decision.best_guess), decision.undetermined
        chances = (decision.probabilities or {}).items()
        assert said["label"] == ("Undetermined" if doubt else guess), row
        assert said["best-guess"] == (guess if doubt else "")
        assert said["rule"] == decision.rule
        assert said["needs"] == ", ".join(map(value_words, decision.needs))
        assert said["could-be"] == " or ".join(map(value_words, decision.could_be if doubt else ()))
        assert said["chances"] == ", ".join(f"{value_words(c)} {percent(p)}" for c, p in chances)
        assert bool(said["problems"]) == bool(decision.problems)
    assert browser.get_log("browser") == []


@pytest.mark.parametrize(("unit", "label"), [("%", "high"), (None, "low")])
def test_a_percentage_is_read_in_the_inputs_unit(browser, tmp_path, unit, label):
    rules = build([Input("x", "number", unit=unit)], [("high", [("x", "above", 40)])], "low")
    frame = pd.DataFrame({"x": [50, 1], rules.target.name: ["high", "low"]})
    report(rules, frame, tmp_path / "page.html")
    browser.get((tmp_path / "page.html").as_uri())
    assert browser.execute_script(FILL, [["47%"]])[0]["label"] == label


def test_typing_a_patient_in(browser, tmp_path):
    report(typed_rules(), patients(), tmp_path / "page.html")
    address = (tmp_path / "page.html").as_uri()
    browser.get(address)

    def said(name):
        return browser.find_element("id", f"answer-{name}").text

    assert (said("label"), said("needs")) == ("Undetermined", "temp, age, ward")
    temp = browser.find_element("id", "input-0")
    temp.send_keys("101")
    assert said("problems") == "temp is outside the valid range"
    temp.clear()
    temp.send_keys("38.5\n")
    assert (said("label"), said("rule"), said("words")) == ("sick", "R1", "temp is above 38 C")
    assert browser.current_url == address
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.execute_script(
        "return [...document.images].map((each) => each.naturalWidth > 0)"
    ) == [True]
    assert browser.get_log("browser") == []
