"""The report in a browser: on a desk, on a phone and on paper."""

import base64
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import yaml

from c45rules import recount, report
from tests.audit.page.browser import chromium
from tests.audit.patients import patients, typed_rules
from tests.support import require

AXE = Path(__file__).parents[3] / "node_modules/axe-core/axe.min.js"
LONG = "systolic_blood_pressure_at_first_triage_in_mm_hg"
ILLS = ["acute_appendicitis", "acute_cholecystitis", "perforated_peptic_ulcer", "pancreatitis"]
LEVELS = [f"referred_by_general_practitioner_{each}" for each in ("by_day", "out_of_hours")]
SHAPES = ("screen", "long names", "9 classes", "19 classes", "no rules", "100 rules")
# The text of A4 inside the page's margins, in CSS pixels.
VIEWS = {"desktop": 1280, "tablet": 801, "phone": 390, "print": 680}

FAULTS = r"""
const faults = [], edge = document.documentElement.clientWidth, range = new Range();
if (document.documentElement.scrollWidth > edge) faults.push("the page scrolls sideways");
const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
while (texts.nextNode()) {
  const text = texts.currentNode, parent = text.parentElement;
  if (!parent.checkVisibility()) continue;
  let block = parent;
  while (getComputedStyle(block).display === "inline" && block.tagName !== "svg") {
    block = block.parentElement;
  }
  const room = block.getBoundingClientRect();
  // A hash has no words to keep whole.
  for (const word of text.data.matchAll(/\b[0-9a-f]{64}\b|(\d[\d.,%-]*\d|[^\s_-]+)/g)) {
    range.setStart(text, word.index);
    range.setEnd(text, word.index + word[0].length);
    const boxes = [...range.getClientRects()].filter((box) => box.width);
    if (word[1] && boxes.at(-1)?.top >= boxes[0]?.bottom - 2) faults.push(`broken: ${word}`);
    const right = Math.min(edge, room.right) + 1;
    if (boxes.some((box) => box.right > right || box.left < room.left - 1)) {
      faults.push(`clipped: ${word}`);
    }
  }
}
return [...new Set(faults)];
"""


def _banded(n_rules, classes, name):
    """Rules that cut one number into stretches, counted on rows that mostly follow them."""
    random = np.random.default_rng(0)
    value = random.integers(0, n_rules + 1, 3000)
    label = np.where(random.random(3000) < 0.8, value, random.integers(0, 99, 3000)) % len(classes)
    rows = pd.DataFrame({name: value, "route": random.choice(LEVELS, 3000)})
    rows = rows.assign(diagnosis=np.array(classes)[label]).mask(random.random((3000, 3)) < 0.02)
    groups = [
        {
            "then": classes[at % len(classes)],
            "rules": [{"id": f"R{at}", "when": {name: {"at_most": at}, "route": {"in": [level]}}}],
        }
        for at, level in enumerate(LEVELS * 50)
    ]
    document = {
        "format": "c45rules/1",
        "target": {"name": "diagnosis", "type": "text", "classes": classes},
        "inputs": {name: {"type": "number"}, "route": {"type": "category", "levels": LEVELS}},
        "groups": groups[:n_rules],
        "otherwise": {"then": classes[0]},
    }
    return report(recount(typed_rules(yaml.safe_dump(document)), rows), rows, by="route")


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    many = [f"{ILLS[at % 4]}_{at}" for at in range(19)]
    screen = recount(replace(typed_rules(), groups=typed_rules().groups[:1]), patients())
    made = [
        report(screen, patients(), comparator="temp", by="site"),
        _banded(4, ["no_complication_within_thirty_days", "readmitted_within_thirty_days"], LONG),
        _banded(9, many[:9], LONG),
        _banded(19, many, "age"),
        _banded(0, ["well", "sick"], "age"),
        _banded(100, ["well", "sick"], "age"),
    ]
    paths = {shape: tmp_path_factory.mktemp("page") / "report.html" for shape in SHAPES}
    for path, each in zip(paths.values(), made, strict=True):
        path.write_text(each.html, "utf-8")
    return paths


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


def _show(browser, path, view, unfolded=True):
    size = {"width": VIEWS[view], "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print" * (view == "print")})
    browser.get(path.as_uri())
    if unfolded:
        browser.execute_script("document.querySelectorAll('details').forEach(d => d.open = true)")


@pytest.mark.parametrize("shape", SHAPES)
def test_nothing_overflows_or_breaks_inside_a_word(browser, pages, shape):
    for view in VIEWS:
        _show(browser, pages[shape], view)
        assert browser.execute_script(FAULTS) == [], view


def test_the_layout_check_sees_faults(browser, pages):
    _show(browser, pages["screen"], "phone")
    browser.execute_script("purpose.append(' ' + 'x'.repeat(99)); sentence.style.textWrap='nowrap'")
    assert {each.split(":")[0] for each in browser.execute_script(FAULTS)} >= {"broken", "clipped"}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_first_screen_has_the_purpose_the_picture_and_the_rules(browser, pages, shape):
    _show(browser, pages[shape], "desktop", unfolded=False)
    for part in ("#purpose", "#sentence", ".icons", ".cards", ".rule"):
        box = browser.find_element("css selector", part).rect
        assert box["y"] < box["y"] + box["height"] < 800, part


@pytest.mark.parametrize("shape", SHAPES)
def test_paper_has_every_figure_at_a_size_that_can_be_read(browser, pages, shape):
    require(shutil.which("pdftotext"), "pdftotext is not on PATH")
    _show(browser, pages[shape], "print", unfolded=False)
    figures = browser.execute_script(
        "return [...document.querySelectorAll('td.right')].map(cell => cell.textContent)"
    )
    pdf = browser.execute_cdp_cmd("Page.printToPDF", {"paperWidth": 8.27, "paperHeight": 11.69})
    command, printed = ["pdftotext", "-bbox", "-", "-"], base64.b64decode(pdf["data"])
    found = subprocess.run(command, input=printed, capture_output=True, check=True).stdout
    words = list(ElementTree.fromstring(found).iterfind(".//{*}word"))
    assert set(" ".join(figures).split()) <= {word.text for word in words}
    assert max(float(word.get("xMax")) for word in words) < 555  # The margin, in points.
    # A page that is too wide is shrunk to fit, and its tables with it.
    heights = [float(at.get("yMax")) - float(at.get("yMin")) for at in words if at.text == "Brier"]
    assert min(heights) > 8


@pytest.mark.parametrize(
    ("shape", "view"), [("screen", "desktop"), ("long names", "phone"), ("9 classes", "desktop")]
)
def test_axe_finds_no_serious_fault(browser, pages, shape, view):
    require(AXE.exists(), "axe-core is not installed: run npm install")
    _show(browser, pages[shape], view)
    browser.execute_script(AXE.read_text("utf-8"))
    found = browser.execute_script("return axe.run({resultTypes: ['violations']})")
    assert found["passes"]
    serious = [at for at in found["violations"] if at["impact"] in ("serious", "critical")]
    assert [(at["id"], at["nodes"][0]["html"]) for at in serious] == []


def test_no_page_speaks_to_a_programmer(browser, pages):
    for path in pages.values():
        _show(browser, path, "desktop")
        text = browser.execute_script("return document.body.innerText")
        assert "Brier" in text  # The detail is unfolded.
        assert not re.search(r"--[a-z]|Python|recount|max_rule|\bNone\b", text)
