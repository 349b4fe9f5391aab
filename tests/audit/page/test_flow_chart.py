import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import pytest

from c45rules import C45RulesError, Condition, Group, Input, Otherwise, Rule, RuleSet, Target, card
from c45rules.audit.page.flow_chart import flow_chart
from c45rules.cli.app import run
from c45rules.rules.document import logic_sha256

LONG = "highest_systolic_blood_pressure_in_the_first_day"


def listing(names, classes=("well", "ill"), alternate=False):
    """One rule for each name. Each decided 100 rows, of which 10 were of the last class."""
    cases = {classes[0]: 90, classes[-1]: 10}
    groups = [
        Group(
            classes[at % len(classes) if alternate else -1],
            [Rule(f"R{at + 1}", [Condition(name, "above", at)], cases)],
        )
        for at, name in enumerate(names)
    ]
    target = Target("state", "text", classes, positive=classes[-1], row_name="patients")
    otherwise = Otherwise(classes[0], {classes[0]: 999, classes[-1]: 1})
    return RuleSet(target, [Input(name, "number") for name in names], groups, otherwise)


def words(svg):
    return " ".join(each.text for each in ElementTree.fromstring(svg).findall(".//{*}text"))


def test_one_test_rules_share_an_exit_with_their_counts_added():
    assert re.match(
        r"Any of these • a is above 0 • b is above 1 true state: ill 200 patients 20 \(10.0%\) .* "
        r"false Otherwise state: well 1,000 patients 1 \(0.1%\)",
        words(flow_chart(listing("ab"))),
    )


def test_an_exit_with_a_withheld_part_has_no_figure():
    rules = listing("ab")
    shown = words(flow_chart(rules.with_counts(["withheld", *rules.counts[1:]])))
    assert "true state: ill counts withheld false" in shown


def test_stale_counts_are_not_shown(tmp_path):
    rules = listing("ab")
    card(rules.with_counts(rules.counts, logic_sha256="0" * 64), tmp_path / "card.svg")
    shown = words((tmp_path / "card.svg").read_text())
    assert "%" not in shown
    assert "changed since they were counted" in shown


def test_names_stay_text():
    svg = flow_chart(listing(["$a^$", "<b>&", '<g id="x"', "年齢"]))
    assert all(f"• {name} is" in words(svg) for name in ("$a^$", "<b>&", '<g id="x"', "年齢"))
    assert not ElementTree.fromstring(svg).findall(".//*[@id]")


def test_no_rules_and_a_hundred(tmp_path):
    assert words(flow_chart(listing([]))).startswith("Otherwise state: well 1,000 patients")
    for alternate in (True, False):
        many = listing([f"x{at}" for at in range(100)], alternate=alternate)
        assert ("first 20 of 101 steps" if alternate else "x99") in flow_chart(many)
        with pytest.raises(C45RulesError, match="too long for one legible page"):
            card(many, tmp_path / "card.pdf")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("n_rules", [0, 2, 7])
def test_long_names_stay_in_their_boxes(n_rules, tmp_path):
    classes = [f"acute_appendicitis_{at}" for at in range(9)]
    names = ["W" * 60, *(f"{LONG}_{at}" for at in range(10))][:n_rules]
    rules = replace(listing(names, classes, alternate=True), about={"name": "A title " * 12})
    figure = card(rules, tmp_path / "card.pdf")
    axes = figure.axes[0]
    with matplotlib.rc_context({"text.hinting": "none"}):  # as in a PDF
        texts = [text.get_window_extent().padded(-1) for text in axes.texts]
    frames = [each.get_window_extent() for each in axes.patches if len(each.get_xy()) == 5]
    assert len(frames) == 2 * n_rules + 1
    assert all(figure.get_size_inches() < (8.27, 11))
    for text in texts:
        for frame in [figure.bbox, *filter(text.overlaps, frames)]:
            assert frame.contains(*text.min) and frame.contains(*text.max)
    assert not any(first.overlaps(second) for first, second in combinations(texts, 2))
    found = {word for text in axes.texts for word in re.split("[ _]", text.get_text())}
    assert not n_rules or found >= {"appendicitis", *LONG.split("_")}


def test_letters_that_a_pdf_would_lose_are_refused(tmp_path):
    with pytest.raises(C45RulesError, match=r"lacks '年'\. Save it as \.svg"):
        card(listing(["年齢"]), tmp_path / "card.pdf")
    card(listing(["年齢"]), tmp_path / "card.svg")
    assert [path.name for path in tmp_path.iterdir()] == ["card.svg"]


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rules = replace(listing("ab"), about={"name": "Triage", "intended_use": "Who needs a scan"})
    rules.save("rules.yaml")
    for output in ("card.svg", "card.pdf", "card.pdf"):
        assert run(["card", "rules.yaml", "-o", output]) == 0
    shown = words((tmp_path / "card.svg").read_text())
    assert shown.startswith(f"Triage Who needs a scan {words(flow_chart(rules))} If a value is")
    assert logic_sha256(rules)[:16] in shown
    assert (tmp_path / "card.pdf").read_bytes().startswith(b"%PDF")
    (tmp_path / "mine.pdf").write_text("my own")
    for output in ("mine.pdf", "card.txt", "rules.yaml"):
        assert run(["card", "rules.yaml", "-o", output]) == 2
    assert (tmp_path / "mine.pdf").read_text() == "my own"


def test_a_card_is_titled_by_its_outcome(tmp_path):
    rules = listing("ab")
    card(replace(rules, target=replace(rules.target, outcome_name="sepsis")), tmp_path / "card.svg")
    assert words((tmp_path / "card.svg").read_text()).startswith("Rules for sepsis")
