import json
import random
import re
from contextlib import suppress
from datetime import date
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
import yaml
from ruamel.yaml import YAML

from c45rules import C45RulesError, load
from c45rules.rules.document import to_document
from c45rules.rules.file import syntax
from c45rules.rules.file.reader import PARTS, from_text, keys_of
from c45rules.rules.file.writer import file_content, to_json
from c45rules.rules.model import TESTS
from tests import generated
from tests.typed import R2, THYROID, edited

EVERY_FIELD = Path(__file__).with_name("every_field.yaml")
SCHEMA = json.loads(files("c45rules.rules").joinpath("schema.json").read_text())
TRAPS = ["yes", "no", "on", "010", "1e3", "1:30", "2020-01-01", ">50", ">5", ">=5", "=", "null"]
MISSHAPEN = [
    ("groups:", "group:", "line 7.*'group' is not a key.*Did you mean 'groups'"),
    ("note:", "notes:", "line 16.*Did you mean 'note'"),
    ("unit:", "units:", "line 4.*Did you mean 'unit'"),
    ("at_most: 1.1", "atmost: 1.1", "line 12.*Did you mean 'at_most'"),
    ("at_most: 1.1", "at_most: 1,1", "line 12.*decimal point"),
    ("{at_most: 1.1}", "1.1", "line 12.*such as {above: 5}"),
    ("{type: number}", "{type: numbr}", "line 5.*Did you mean 'number'"),
    (", levels: [clinic, ward, other]", "", "line 6.*needs levels"),
    ("sick: 150", "sick: -1", "line 15.*whole numbers"),
    ("  then: negative\n", "", "line 21.*needs the key then"),
    ("when:\n          T3: {below: 0.2}", "when: {}", "line 17.*no conditions"),
    ("c45rules/1", "c45rules/2", "line 1.*Upgrade"),
]
MISFITTING = [
    ("age: {above: 40", "T3: {above: 40", "line 13.*'T3' is repeated from line 12"),
    ("age: {above", "agee: {above", "line 13.*Did you mean 'age'"),
    ("in: [ward", "in: [wrad", "line 14.*Did you mean 'ward'"),
    ("then: sick", "then: sik", "line 8.*Did you mean 'sick'"),
    ("sick: 150", "sic: 150", "line 15.*Did you mean 'sick'"),
    ("above: 40, at_most: 85", "above: 5, at_most: 3", "line 13.*swap the bounds"),
    ("above: 40, at_most: 85", "above: 5, at_most: 5", "line 13.*No value"),
    ("at_most: 1.1", "at_most: .nan", "line 12.*finite number"),
    ("at_most: 1.1", "in: [1]", "line 12.*declare it as a category"),
    ("in: [ward, other]", "above: ward", "line 14.*ordered: true"),
    ("id: R2", "id: R1", "line 17.*repeated from line 10"),
    ("valid: [0, 20]", "valid: [20, 0]", "line 4.*lowest value first"),
    ("{type: number}", "{type: date, date_format: DD/MM}", "line 5.*strptime"),
    ("  age:", "\tage:", "line 5.*not tabs"),
    ("ward, other]}\ngroups", "ward, other}\ngroups", "line 6.*not valid YAML"),
    ("format: c", "format:\u00a0c", "line 1.*no-break space"),
    ("Threshold", "Thres\x1bhold", "line 16.*does not allow"),
    ("evidence:", "---\nevidence:", "line 26.*second YAML document"),
]


def test_the_permanent_file_means_what_it_always_has():
    rules = load(EVERY_FIELD)
    assert not rules.stale
    assert file_content(rules) == EVERY_FIELD.read_bytes()
    assert to_document(rules) == yaml.safe_load(EVERY_FIELD.read_text())
    assert rules.rules[2].when[0].value == date(2020, 2, 29)
    row = {"T3": "haemolysed", "age": 9, "referral": "010", "stage": "1.0", "seen": "01/03/2020"}
    assert rules.decide(row)[:3] == ("sick", "sick", "late")
    assert rules.decide(row | {"stage": 2, "pain": "severe", "smoker": "y"}).label == "yes"
    assert rules.decide(row | {"T3": 5})[:4] == (None, None, "otherwise", (None,))


@pytest.mark.parametrize("word", TRAPS)
@pytest.mark.parametrize("levels", ["[{}, plain]", "\n      - {}\n      - plain"])
def test_bare_text_matches_the_same_text_in_the_data(word, levels):
    levels = levels.format(word)
    rules = from_text(
        f"format: c45rules/1\ntarget:\n  name: y\n  classes: {levels}\n"
        f"inputs:\n  x:\n    type: category\n    levels: {levels}\n"
        f"groups:\n- then: plain\n  rules:\n  - when: {{x: {{not_in: [{word}]}}}}\n"
        f"    cases: {{{word}: 1}}\notherwise:\n  then: {word}\n"
    )
    assert rules.decide({"x": word}).label == word
    assert from_text(file_content(rules).decode()) == rules


def test_a_threshold_with_an_exponent_and_no_point_is_a_number():
    assert from_text(edited("1.1", "1e-05")).rules[0].when[0].value == 0.00001


def test_about_is_kept_as_written():
    about = from_text(THYROID + "about: {v: 1.10, ok: yes, on: 2020-01-01, n: 3}").about
    assert about == {"v": "1.10", "ok": "yes", "on": "2020-01-01", "n": 3}


def test_a_rule_without_an_id_gets_a_spare_one():
    text = edited("id: R2", "id: R1", edited("- id: R1\n        when", "- when"))
    assert [rule.id for rule in from_text(text).rules] == ["R2", "R1"]


@pytest.mark.parametrize(("old", "new", "message"), MISSHAPEN + MISFITTING)
def test_a_fault_is_refused_with_its_line(tmp_path, old, new, message):
    (tmp_path / "r.yaml").write_text(edited(old, new))
    with pytest.raises(C45RulesError, match=f"r.yaml, {message}"):
        load(tmp_path / "r.yaml")


def test_a_fault_in_json_has_its_line_too():
    text = edited('"at_most": 85', '"above": 85', to_json(from_text(THYROID)))
    line = text[: text.index('"above": 85')].count("\n") + 1
    with pytest.raises(C45RulesError, match=rf"line {line}: The key 'above' is repeated"):
        from_text(text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same(tmp_path, encoding):
    text = edited("laboratory.", "größe  # why")
    (tmp_path / "r.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    found, expected = load(tmp_path / "r.yaml"), from_text(text)
    assert (found, found.comments) == (expected, expected.comments)


def test_a_modest_alias_is_followed():
    text = edited(
        "[0, 20]", "&range [0, 20]", edited("{type: number}", "{type: number, valid: *range}")
    )
    assert from_text(text).inputs[1].valid == (0, 20)


def bomb(width, depth):
    steps = (f"x-{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * width)}]\n" for n in range(depth))
    return "x-0: &a0 boom\n" + "".join(steps)


@pytest.mark.parametrize(
    ("tail", "message"),
    [
        ("x-a: !!python/object/apply:os.mkdir [made]", "tags"),
        (bomb(9, 12), "Aliases expand"),
        (bomb(1, 500), "Aliases expand"),
        ("x-a: &a [*a]", "names no anchor"),
        ("x-a: " + "[" * 100_000, "nested more than 50|nesting depth"),
        ("#" * syntax.MAX_BYTES, "limit of 20 MB"),
    ],
    ids=["tag", "bomb", "chain", "cycle", "deep", "huge"],
)
def test_what_is_past_a_limit_is_refused(tmp_path, monkeypatch, tail, message):
    monkeypatch.chdir(tmp_path)
    Path("r.yaml").write_text(THYROID + tail)
    with pytest.raises(C45RulesError, match=message):
        load("r.yaml")
    assert not Path("made").exists()


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", b"\xff\xd8\xff\xe0", b"[1]", None])
def test_what_is_no_rule_file_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "other").write_bytes(content)
    with pytest.raises(C45RulesError, match="other"):
        load(tmp_path / "other")


@pytest.mark.parametrize(
    "groups", ["groups: []\n", "groups:\n", "groups: [{then: sick, rules: }]\n"]
)
def test_no_rules_at_all(groups):
    rules = from_text(re.sub(r"(?s)groups:.*(?=otherwise)", groups, THYROID))
    assert rules.decide({}).label == "negative"
    assert from_text(to_json(rules)) == rules == from_text(file_content(rules).decode())


def test_striking_the_last_rule_of_a_group_leaves_the_others():
    assert from_text(edited(R2, "")).n_rules == 1


def mutated(rng, text):
    scraps = [*"[]{}:,-?#&*!|>'\"\n\t\\% ", "null", "[]", "{}", "1e999", "9" * 5000, "\\ud800"]
    scraps += ["&a ", "*a", "? ", "!!str ", "\u2028", "\ufeff", "---\n", "%YAML 9.9\n", ".inf"]
    pieces = re.findall(r"\[[^][]*\]|[\w.]+|\s+|.", text)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(pieces))
        pieces[at : at + rng.choice([0, 1, 1, 1, 4])] = [rng.choice(rng.choice([scraps, pieces]))]
    return "".join(pieces)


@pytest.mark.parametrize("loader", [syntax._LOADER, yaml.BaseLoader])
def test_only_our_own_errors_come_out_of_damaged_files(monkeypatch, loader):
    monkeypatch.setattr(syntax, "_LOADER", loader)
    rng, loaded = random.Random(0), []
    texts = [EVERY_FIELD.read_text(), THYROID, to_json(load(EVERY_FIELD))]
    for _ in range(300 if loader is yaml.BaseLoader else 2500):
        with suppress(C45RulesError):
            rules = from_text(mutated(rng, rng.choice(texts)))
            loaded.append((rules, file_content(rules)))
    assert len(loaded) > 20
    for rules, content in loaded:
        assert str(rules)
        assert rules.decide({}).rule
        again = from_text(content.decode())
        assert again == rules
        assert sorted(c.text for c in again.comments) == sorted(c.text for c in rules.comments)


def test_the_schema_takes_what_load_takes():
    validator = jsonschema.Draft7Validator(SCHEMA)
    validator.check_schema(SCHEMA)
    for text in (THYROID, EVERY_FIELD.read_text(), edited("[ward, other]", "ward")):
        validator.validate(YAML(typ="safe", pure=True).load(text))
    for seed in range(30):
        validator.validate(json.loads(to_json(generated.rule_set(seed))))


@pytest.mark.parametrize(("old", "new"), [case[:2] for case in MISSHAPEN])
def test_the_schema_refuses_a_wrong_shape(old, new):
    assert not jsonschema.Draft7Validator(SCHEMA).is_valid(yaml.safe_load(edited(old, new)))


def test_the_schema_has_the_keys_that_load_has():
    top, defined = SCHEMA["properties"], SCHEMA["definitions"]
    parts = top | {"the file": SCHEMA, "a group": top["groups"]["items"]}
    parts |= {"an input": defined["input"], "a rule": defined["rule"]}
    for kind, (name, required) in PARTS.items():
        optional = keys_of(kind)[len(required) :]
        assert tuple(parts[name].get("required", ())) == required
        assert set(parts[name]["properties"]) == {*required, *optional}
    assert tuple(defined["tests"]["properties"]) == TESTS
