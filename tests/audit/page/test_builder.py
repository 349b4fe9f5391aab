import re
import warnings
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from c45rules import C45RulesError, Notice, evaluate, learn, recount, release, report, validate
from c45rules.audit.figure_text import share_text
from tests.audit.patients import TYPED, patients, typed_rules

HOSTILE = "</script><img src=x onerror=alert(1)>$a$ {{ 7*7 }}"


class Page(HTMLParser):
    """The visible text of a page, its tags, and its pictures."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)
        self.images = {
            at["aria-label"] for tag, at in self.tags if (tag, at.get("role")) == ("svg", "img")
        }

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data if self.lasttag not in ("script", "style") else ""


@pytest.fixture(scope="module")
def rules():
    return learn(patients(), "status")


@pytest.fixture(scope="module")
def validation():
    return validate(patients(), "status", folds=3, repeats=2, by="site")


def test_one_false_alarm_is_singular():
    rows = patients(1000, missing=0).assign(temp=[39] * 10 + [37] * 990, age=50, status="well")
    rows.loc[1:20, "status"] = "sick"
    assert "<b>1</b> false alarm</li>" in report(typed_rules(), rows, positive="sick").html


def test_the_page_is_whole_and_self_contained(rules, validation, tmp_path):
    made = report(rules, patients(), tmp_path / "page.html", validation=validation)
    assert (tmp_path / "page.html").read_text("utf-8") == made.html
    assert made.html == report(rules, patients(), validation=validation.to_dict()).html
    page = Page(made.html)
    assert page.images == {"Calibration", "Decision curve"}
    addresses = [at[name] for _, at in page.tags for name in ("src", "href") if name in at]
    assert all(address.startswith(("data:image/svg+xml", "#")) for address in addresses)
    assert not re.search(r"https?:|url\(|@import", made.html)
    for found in (validation, evaluate(rules, patients())):
        assert share_text(found.of("sick").sensitivity) in page.text
    assert "Stability" in page.text
    assert [each.title for each in made.headlines] == ["Cross-validation"]


def test_new_rows_lead_over_cross_validation(rules, validation):
    made = report(rules, patients(seed=1), validation=validation, new_patients=True)
    assert made.headlines[0].title == "These rules on new patients"
    assert made.notes == []


def test_the_page_speaks_in_the_rule_files_words(rules, validation):
    target = replace(rules.target, row_name="children", outcome_name="sepsis")
    made = report(replace(rules, target=target), patients(), validation=validation)
    (missed, caught), text = validation.confusion[validation.positive_at][:2], Page(made.html).text
    if validation.positive_at == 0:
        missed, caught = caught, missed
    said = re.search(r"Of 1,000 children, .* miss (\d+) of the (\d+) with sepsis", text).groups()
    per_thousand = [1000 * each / validation.rows for each in (missed, missed + caught)]
    assert list(map(int, said)) == pytest.approx(per_thousand, abs=0.5)
    assert made.html.count('<i class="missed">') == int(said[0]) + 1  # One is in the key.
    assert made.title == "Rules for sepsis"
    assert " If " in text


def test_validate_speaks_in_the_words_that_it_is_given():
    words = {"row_name": "children", "outcome_name": "sepsis"}
    printed = repr(validate(patients(200), "status", folds=2, repeats=1, **words))
    assert re.search(r"of\s200\schildren.*had\ssepsis", printed, re.DOTALL)


def test_a_list_that_flags_nobody_leads_with_its_bands():
    rows = patients(missing=0)
    rules = recount(banded(), rows)
    is_high = (rows.temp > 38) | ((rows.age >= 70) & (rows.ward == "icu"))
    counted = [
        (band, str(len(part)), str((part.status == "sick").sum()))
        for band, part in (("high", rows[is_high]), ("low", rows[~is_high]))
    ]
    sections = evaluate(rules, rows).sections()
    assert "band of risk" in sections["lead"].text()
    assert [row[:3] for row in sections["bands"].blocks[0].rows] == counted
    html = report(rules, rows).html
    assert html.count("Bands of risk") == 1
    assert html.index("flag nobody") < html.index("Bands of risk") < html.index('id="rules"')


def test_single_findings_come_under_any_of():
    rules = typed_rules(TYPED.replace(", ward: {in: [icu]}", ""))
    assert "<h3>If any of these is true, then sick:</h3>" in report(rules, patients()).html


def test_the_decision_curve_is_drawn_to_its_axes():
    rows = patients(missing=0)
    html = report(recount(typed_rules(), rows), rows).html.partition('"Decision curve"')[2]
    right, top = map(float, re.search(r'"200" y="16">(\d+)%.*?>(\d+)<', html).groups())
    points = re.search(r'class="flagged" d="M(.*?)"', html)[1].split()
    heights = dict(map(float, point.split(",")) for point in points)
    flagged = rows.status[(rows.temp > 38) | ((rows.age >= 70) & (rows.ward == "icu"))]
    # At a threshold of 20%, four false alarms cancel one case.
    benefit = 100 * ((flagged == "sick").sum() - (flagged == "well").sum() / 4) / len(rows)
    assert -heights[200 * 20 / right] * top / 200 == pytest.approx(benefit, abs=0.02)


@pytest.mark.parametrize("status", ["well", "sick"])
def test_a_table_of_one_class_has_a_page(status):
    rules = recount(typed_rules(), patients())
    page = Page(report(rules, patients(100).assign(status=status), positive="sick").html)
    assert "Of 1,000 rows" in page.text
    assert "Decision curve" in page.images


def test_authors_fill_the_blanks_under_about(rules):
    blank = Page(report(rules, patients()).html).text
    about = {"intended_use": "Triage.", "funding": ["A", "B"], "owner": "Ward 7"}
    filled = Page(report(replace(rules, about=about), patients()).html).text
    assert filled.count("To be completed") == blank.count("To be completed") - 2 == 9
    assert all(words in filled for words in ("Triage.", "A, B", "Ward 7"))


def test_users_text_stays_text():
    text = TYPED.replace("Fever screen", f"'{HOSTILE}'").replace("sick", f"'{HOSTILE}'")
    rules = typed_rules(text.replace("R1", f"'{HOSTILE}', note: '{HOSTILE}'"))
    rows = patients().replace({"sick": HOSTILE, "north": HOSTILE})
    page = Page(report(recount(rules, rows), rows, by="site").html)
    assert [tag for tag, _ in page.tags].count("script") == 1
    assert not any("onerror" in attributes for _, attributes in page.tags)
    assert page.text.count(HOSTILE) > 8


def test_no_patient_is_on_the_page(rules, tmp_path):
    rows = patients(200).assign(name=[f"Patient{at}" for at in range(200)])
    rows.to_csv(tmp_path / "rows.csv", index=False)
    html = report(rules, tmp_path / "rows.csv", by="name").html
    assert "Patient" not in html
    assert "left out: 200" in html
    assert "rows.csv" in html
    assert str(tmp_path) not in html


def test_stale_counts_are_not_shown():
    counted = recount(typed_rules(), patients())
    made = report(replace(counted, groups=counted.groups[:1]), patients())
    assert "lift" not in Page(made.html).text
    assert any("have changed since they were counted" in note for note in made.notes)


def test_a_validation_of_edited_rules_is_marked(rules, validation):
    edited = recount(replace(rules, groups=()), patients())
    with warnings.catch_warnings(action="error", category=Notice):
        made = report(edited, patients(), validation=validation)
    assert " ".join(str(made).split()).count("not the rules that the validated procedure") == 1
    assert "optimistic" in made.headlines[0].title
    assert "not of these rules" in made.html


def test_a_validation_of_another_target_or_procedure_is_refused(rules, validation):
    with pytest.raises(C45RulesError, match=r"of 'died'.*predict 'status'"):
        report(rules, patients(), validation=replace(validation, target="died"))
    other = learn(patients(), "status", max_rules=0)
    with pytest.raises(C45RulesError, match=r"max_rules \(not set, where the rules have 0\)"):
        report(other, patients(), validation=validation)


@pytest.mark.parametrize(
    "content", [b"", b"\xff\x00\x01", b"[]", b'{"target": 1}', b"[" * 10**5, None]
)
def test_what_is_no_validation_is_refused(rules, tmp_path, content):
    if content is not None:
        (tmp_path / "v.json").write_bytes(content)
    with pytest.raises(C45RulesError, match=r"v\.json"):
        report(rules, patients(), validation=tmp_path / "v.json")


def test_the_page_replaces_no_input(rules, tmp_path):
    patients().to_csv(tmp_path / "rows.csv", index=False)
    with pytest.raises(C45RulesError, match="also an input"):
        report(rules, tmp_path / "rows.csv", tmp_path / "rows.csv")


def banded():
    text = TYPED.replace("then: sick", "then: well").replace("R1,", "R1, band: high,")
    text = text.replace("R2,", "R2, band: high,").replace("R3,", "R3, band: low,")
    return typed_rules(text.replace("{then: well}", "{then: well, band: low}"))


def test_a_high_band_is_not_called_well():
    html = report(recount(banded(), patients()), patients()).html
    assert re.findall('class="then">(.*?)<', html) == ["band high"] * 2 + ["band low"] * 2
    assert "well, band" not in html
    assert "<p hidden>Answer:" in html


@pytest.mark.filterwarnings("ignore", category=Notice)
def test_a_released_page_has_the_bands_that_its_file_states():
    rows = patients(missing=0)
    is_high = (rows.temp > 38) | ((rows.age >= 70) & (rows.ward == "icu"))
    public = release(banded(), rows, min_count=3)
    public = public.with_counts([*recount(banded(), rows).counts[:2], *["withheld"] * 3])
    text = Page(report(public, rows).html).text
    assert f"Band high: {is_high.sum()} rows, {(rows.status[is_high] == 'sick').sum()} (" in text
    assert "Band low: counts withheld." in text


def test_a_named_comparator_is_not_folded_away_behind_the_validations(rules, validation):
    html = report(rules, patients(), validation=validation, comparator="age").html
    for name in ("age", "logistic regression"):
        assert html.index(f"Compared with {name}") < html.index("<details>")
    assert re.search(r"cut at 0\.0*[1-9]\d{0,2} or more", html)
