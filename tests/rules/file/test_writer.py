import json
import os
from dataclasses import replace

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from c45rules import C45RulesError, Condition, Group, Input, Otherwise, Rule, RuleSet, Target, load
from c45rules.outputs import replacing
from c45rules.rules.document import logic_sha256, to_document
from c45rules.rules.file.overwrite import check_output
from c45rules.rules.file.reader import from_text
from c45rules.rules.file.writer import file_content, to_json
from tests import generated
from tests.typed import R2, THYROID, edited

TEXT = st.one_of(
    st.text(st.characters(exclude_categories=["Cs"])),
    st.text("a1 \n#:-'\"|>,?.e_"),
    st.sampled_from([*generated.HOSTILE, "null", "", ".inf", "0o7", "\x85", "é" * 1100]),
)
FLOATS = st.floats(allow_nan=False, allow_infinity=False)
FREE = st.recursive(
    TEXT | FLOATS | st.integers() | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


def assert_every_reader_agrees(rules):
    text, document = file_content(rules).decode(), to_document(rules)
    # repr tells 1 from 1.0 and True.
    assert repr(yaml.safe_load(text)) == repr(document)
    assert repr(YAML(typ="safe", pure=True).load(text)) == repr(document)
    for written in (text, to_json(rules), json.dumps(document, indent="\t")):
        assert from_text(written) == rules
        assert file_content(from_text(written)).decode() == text


def test_generated_rule_sets_come_back():
    for seed in range(60):
        assert_every_reader_agrees(generated.rule_set(seed))


@given(st.lists(TEXT, min_size=3, max_size=3, unique=True), FLOATS, FREE)
def test_any_text_or_number_comes_back(words, threshold, free):
    first, second, third = words
    when = [Condition(first, "in", [second]), Condition(second, "above", threshold)]
    rules = RuleSet(
        Target(third, "text", words),
        [
            Input(first, "category", words, missing_codes=[third]),
            Input(second, "number", unit=third, missing_codes=[threshold]),
        ],
        [Group(first, [Rule(f"R{second}", when, {third: 1}, note=first, extras={"x-a": free})])],
        Otherwise(second, note=third),
        about={first: free},
    )
    assert_every_reader_agrees(rules)


def test_the_layout_is_that_of_a_typed_file():
    assert file_content(from_text(THYROID)).decode().startswith(THYROID)


def test_comments_stay_beside_what_they_were_about():
    text = "# Draft\n" + edited("85}\n", "85}   # was 80 # or so\n")
    text = edited("      - id: R2", "      # rare\n      - id: R2", text)
    text = edited(
        "note: Threshold", "note: |-  # signed\n          # no comment\n          T", text
    )
    rules = from_text(text + "# end\n")
    assert file_content(rules).decode().startswith(text + "# end\n")

    swapped = replace(rules, groups=[Group("sick", rules.rules[::-1])])
    assert "    rules:\n      # rare\n      - id: R2" in file_content(swapped).decode()
    emptied = from_text(file_content(replace(rules, groups=[])).decode())
    assert {each.text for each in emptied.comments} == {each.text for each in rules.comments}


def test_a_rule_struck_out_by_comment_is_kept():
    text = edited(R2, "".join(f"#{line}" for line in R2.splitlines(keepends=True)))
    assert file_content(from_text(text)).decode().startswith(text)


def test_our_own_file_is_replaced_and_keeps_its_mode(tmp_path):
    path = tmp_path / "r.yaml"
    generated.rule_set(1).save(path)
    path.chmod(0o600)
    generated.rule_set(2).save(path)
    assert load(path) == generated.rule_set(2)
    assert path.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["r.yaml", "r.rules"])
@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text + "# mine\n",
        lambda text: "# mine\n" + text,
        lambda text: text.replace("1.1", "1.2"),
        lambda text: text + "\n",
        lambda text: THYROID,
    ],
)
def test_an_edited_file_is_replaced_only_by_force(tmp_path, name, edit):
    path, other = tmp_path / name, generated.rule_set(1)
    from_text(THYROID).save(path)
    path.write_text(text := edit(path.read_text()))
    with pytest.raises(C45RulesError, match="--force"):
        other.save(path)
    assert path.read_text() == text
    other.save(path, force=True)
    assert load(path) == other


def test_comments_are_guarded_even_in_a_file_that_we_wrote(tmp_path):
    path = tmp_path / "r.yaml"
    from_text("# mine\n" + THYROID).save(path)
    replace(load(path), about={"name": "new"}).save(path)
    assert path.read_text().startswith("# mine\n")
    with pytest.raises(C45RulesError, match="comments that would be lost"):
        from_text(THYROID).save(path)


def test_a_name_ending_in_json_gets_json(tmp_path):
    for _ in range(2):
        from_text(THYROID).save(tmp_path / "r.json")
    assert json.loads((tmp_path / "r.json").read_text()) == yaml.safe_load(THYROID)


def test_json_with_an_edited_threshold_is_replaced_only_by_force(tmp_path):
    path = tmp_path / "r.json"
    rules = from_text(THYROID + f"  logic_sha256: {logic_sha256(from_text(THYROID))}")
    path.write_text(edited("1.1", "1.2", to_json(rules)))
    with pytest.raises(C45RulesError, match="--force"):
        rules.save(path)


def test_an_interrupted_write_leaves_the_old_file_whole(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_an_input_is_known_under_any_name(tmp_path):
    (tmp_path / "data.csv").write_text("a\n")
    (tmp_path / "link.csv").symlink_to("data.csv")
    with pytest.raises(C45RulesError, match="also an input"):
        check_output(tmp_path / "link.csv", "a trace", [tmp_path / "data.csv"])


def test_a_link_stays_a_link_and_a_pipe_a_pipe(tmp_path):
    (tmp_path / "link.yaml").symlink_to("r.yaml")
    from_text(THYROID).save(tmp_path / "link.yaml")
    assert load(tmp_path / "r.yaml") == from_text(THYROID)
    os.mkfifo(tmp_path / "pipe")
    with replacing(tmp_path / "pipe") as draft:
        assert draft.is_fifo()


@pytest.mark.parametrize(("name", "message"), [("no/r.yaml", "no folder"), (".", "is a folder")])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name, message):
    with pytest.raises(C45RulesError, match=message):
        from_text(THYROID).save(tmp_path / name)


@pytest.mark.parametrize("number", [1e100, -1e-05, 1.5e-07])
def test_a_number_with_an_exponent_under_about_comes_back_from_json(number):
    rules = RuleSet(Target("y", "text", ["a"]), [], [], Otherwise("a"), about={"n": number})
    assert from_text(to_json(rules)).about == {"n": number}
