"""The report's form, in a real browser, against `decide`."""

import random
import re
from dataclasses import replace
from datetime import date

import pandas as pd
import pytest
lazy from selenium.webdriver import ActionChains, Keys
lazy from selenium.webdriver.support.wait import WebDriverWait

from c45rules import report
from c45rules.rules.evaluator import Unusable
from c45rules.rules.model import Input
from c45rules.rules.positive import leading_target
from c45rules.rules.text.phrases import class_words, input_words, listed, percent, value_words
from tests import generated
from tests.audit.page.browser import chromium
from tests.audit.patients import typed_rules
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
  const lines = [...document.querySelectorAll("[id^=answer-]")];
  const notes = [...document.querySelectorAll("[id^=note-]")].map((note) => note.textContent);
  const problems = notes.filter((words) => words.startsWith("Not used")).length;
  const said = Object.fromEntries(lines.map((line) => [line.id.slice(7), line.textContent]));
  return { ...said, problems };
});
"""
IN_VIEW = """
const box = (element) => element.getBoundingClientRect();
const [answer, field] = [document.getElementById("answer"), document.activeElement].map(box);
const fits = (each) => box(each).right <= innerWidth && each.scrollWidth <= each.clientWidth + 1;
return answer.top >= 0 && answer.bottom <= field.top && field.top < innerHeight
  && [...document.querySelectorAll("#try, #try :is(label, p, input)")].every(fits);
"""
ODD_NUMBERS = ["1E2", "+.5", "5.", "0x10", "1,5", "1 000", "-Infinity", "≤40", ">=1e-5", "<0", ">0"]
ODD_NUMBERS += ["47%", "4700 %", "< 5%", "≥.5%", "%", "1e2%", "high", "N/A", "1e400"]
LONG = "serum_procalcitonin_at_first_presentation_ng_per"
ALIKE = "Referred from the emergency department of another hospital, "
SCREEN = f"""
format: c45rules/1
target: {{name: status, type: text, classes: [well, sick], positive: sick, outcome_name: sepsis}}
inputs:
  temp: {{type: number, unit: C, valid: [30, 45], missing_codes: [-99], description: Temperature}}
  seen: {{type: date, date_format: "%m/%d/%Y"}}
  {LONG}: {{type: number}}
  source: {{type: category, levels: [home, "{ALIKE}by day", "{ALIKE}by night"]}}
  lactate: {{type: number, absent: true}}
groups:
  - then: sick
    rules:
      - {{id: R1, when: {{temp: {{above: 38}}}}, band: high, cases: {{well: 63, sick: 37}}}}
      - {{id: R2, when: {{seen: {{missing: true}}}}, band: high, cases: {{well: 10, sick: 40}}}}
      - id: R3
        when: {{{LONG}: {{above: 2}}, source: {{in: ["{ALIKE}by day"]}}, lactate: {{above: 4}}}}
        band: middle
        cases: {{well: 40, sick: 10}}
otherwise: {{then: well, band: low, cases: {{well: 787, sick: 13}}}}
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def show(browser, tmp_path):
    """Opens the report of a rule set at some width, and gives what a line of the answer shows."""

    def opened(rules, width=1280):
        row = dict.fromkeys(rules.inputs_by_name) | {rules.target.name: rules.target.classes[0]}
        report(rules, pd.DataFrame([row] * 2), tmp_path / "page.html", force=True)
        size = {"width": width, "height": 700, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.get((tmp_path / "page.html").as_uri())
        return lambda name: browser.find_element("id", f"answer-{name}").text

    yield opened
    assert browser.get_log("browser") == []


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def clinical(rules, seed):
    """With a positive class, bands and an input that the site lacks, each for some seeds."""
    rng = random.Random(seed)

    def banded(part):
        return replace(part, band=rng.choice(["high", "<b>low", None]) if seed % 4 else None)

    return replace(
        rules,
        target=replace(rules.target, positive=rules.target.classes[0] if seed % 3 else None),
        inputs=[replace(each, absent=rng.random() < 0.15) for each in rules.inputs],
        groups=[replace(each, rules=list(map(banded, each.rules))) for each in rules.groups],
        otherwise=banded(rules.otherwise),
    )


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


@pytest.mark.parametrize("seed", range(12))
def test_the_form_agrees_with_decide(browser, show, seed):
    rules = clinical(generated.rule_set(seed), seed)
    rules = replace(rules, target=leading_target(rules))
    readers = rules.evaluator.readers
    rows = generated.rows(rules, seed, 150, as_text=0.2)
    numbers = [name for name, reader in readers.items() if reader.type == "number"]
    rows += [rows[at] | dict.fromkeys(numbers, text) for at, text in enumerate(ODD_NUMBERS * 3)]
    show(rules)

    entries = [{name: entry(readers[name], row[name]) for name in readers} for row in rows]
    shown = browser.execute_script(FILL, [[text for text, _ in row.values()] for row in entries])
    for row, said in zip(entries, shown, strict=True):
        decision = rules.decide({name: value for name, (_, value) in row.items()})
        guess, doubt = value_words(decision.best_guess), decision.undetermined
        assert said["label"] == ("undetermined" if doubt else guess), row
        assert said["best-guess"] == (guess if doubt else "")
        assert said["could-be"] == (listed(map(value_words, decision.could_be)) if doubt else "")
        assert said["risk"] == " to ".join(dict.fromkeys(map(percent, decision.risk_range or ())))
        if decision.band:
            assert said["band"] == decision.band
        else:
            assert said["band"] in (("", "undetermined") if decision.needs else ("",))
        if said["reason"].startswith("whatever"):
            assert said["reason"].endswith((f" {decision.rule} is true", " more is true"))
        else:
            named = re.match(r"rule (\w+) is true|no rule", said["reason"])[1]
            assert (named or "otherwise") == decision.rule
        for line, name in zip(said["needs"].splitlines(), decision.needs, strict=True):
            assert line.startswith(f"• {input_words(rules.inputs_by_name[name])}: ")
        if len(rules.target.classes) > 2 or decision.risk is None:
            chances = sorted((decision.probabilities or {}).items(), key=lambda each: -each[1])
            assert said["chances"] == ", ".join(
                f"{class_words(c)} {percent(p)}" for c, p in chances
            )
        assert said["problems"] == len(decision.problems)


@pytest.mark.parametrize(("unit", "label"), [("%", "high"), (None, "low")])
def test_a_percentage_is_read_in_the_inputs_unit(browser, show, unit, label):
    show(build([Input("x", "number", unit=unit)], [("high", [("x", "above", 40)])], "low"))
    assert browser.execute_script(FILL, [["47%"]])[0]["label"] == label


def test_a_patient_is_entered_by_keyboard_alone(browser, show):
    said = show(typed_rules(SCREEN))
    address = browser.current_url
    browser.execute_script("document.getElementById('input-0').focus()")
    assert browser.switch_to.active_element.accessible_name.startswith("Temperature (temp) C")
    press(browser, Keys.SHIFT)
    assert browser.find_element("id", "answer").text == "Enter a value to see the answer."
    assert browser.find_element("id", "reason").text == ""

    press(browser, "38.5", Keys.ENTER)
    assert (said("label"), said("band"), said("risk")) == ("sick", "high", "36.5%")
    assert said("risk-of") == "Risk of sepsis (status is sick)"
    assert said("reason") == "rule R1 is true: Temperature (temp) is above 38 C"
    assert "flags at low risk on purpose" in said("screen")
    press(browser, Keys.BACKSPACE * 4, "37")
    assert (said("label"), said("risk"), said("screen")) == ("sick", "77.3%", "")

    press(browser, Keys.TAB, "02282021", Keys.TAB * 2, "3", Keys.TAB, Keys.DOWN * 2)
    assert (said("label"), said("best-guess")) == ("undetermined", "well")
    assert said("reason") == "no rule is known to be true, but R3 could be"
    assert (
        said("needs") == "• lactate: not recorded at this site. Without it, R3 cannot be checked."
    )
    press(browser, Keys.DOWN)
    assert (said("label"), said("reason")) == ("well", "no rule is true")
    assert browser.find_element("id", "note-3").text == f"{ALIKE}by night"

    press(browser, Keys.TAB, Keys.ENTER)
    WebDriverWait(browser, 5).until(lambda _: said("prompt"))
    assert said("label") == said("best-guess") == ""
    assert browser.current_url == address
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "missing"),
        ("-99", "missing"),
        ("101", "outside the valid range"),
        ("hot", "not a number"),
        (">37", "not exact enough"),
    ],
)
def test_it_names_the_rule_that_cannot_be_checked(browser, show, text, why):
    rules = typed_rules(SCREEN)
    said = show(rules)
    browser.execute_script(FILL, [[text, "2021-02-28", "1"]])
    assert rules.decide({"temp": text, "seen": "02/28/2021", LONG: 1}).needs == ("temp",)
    assert (said("label"), said("band"), said("risk")) == ("undetermined",) * 2 + ("1.6% to 36.5%",)
    assert said("needs") == f"• Temperature (temp): {why}. Without it, R1 cannot be checked."


def test_an_impossible_date_is_unusable_and_not_missing(browser, show):
    rules = typed_rules(SCREEN)
    said = show(rules)
    browser.execute_script(FILL, [["37", "", "1"]])
    assert said("label") == "sick"
    field = browser.find_element("id", "input-1")
    field.send_keys("02312021")
    decision = rules.decide({"temp": 37, "seen": "02/31/2021", LONG: 1})
    assert (decision.label, decision.needs) == (None, ("seen",))
    assert said("label") == "undetermined"
    assert said("needs") == "• seen: not a real, complete date. Without it, R2 cannot be checked."
    assert field.get_attribute("aria-invalid") == "true"
    browser.find_element("css selector", "#patient button").click()
    WebDriverWait(browser, 5).until(lambda _: field.get_attribute("aria-invalid") == "false")


@pytest.mark.parametrize("width", [390, 1280])
def test_the_answer_stays_in_view_and_nothing_leaves_the_screen(browser, show, width):
    names = [f"{LONG[:-2]}{at:02}" for at in range(20)]
    inputs = [Input(name, "number") for name in names]
    show(build(inputs, [("sick", [(name, "above", 1)]) for name in names], "well"), width)
    browser.execute_script("document.getElementById('input-0').focus()")
    for _ in names[1:]:
        press(browser, "0", Keys.TAB)
        assert browser.execute_script(IN_VIEW)
    for _ in names[1:]:
        browser.switch_to.active_element.send_keys(Keys.SHIFT, Keys.TAB)
        assert browser.execute_script(IN_VIEW)
