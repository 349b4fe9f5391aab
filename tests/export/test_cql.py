"""The CQL export, in the reference translator and engine. One Node process runs every library."""

import json
import math
import shutil
import subprocess
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from c45rules import C45RulesError, Input, export_rules, learn, load
from c45rules.rules.document import logic_sha256
from c45rules.rules.file.reader import from_text
from tests.export import cases
from tests.support import ROOT, require

pytestmark = pytest.mark.filterwarnings("ignore:To keep clear")

ANSWERS = ("label", "best_guess", "rule", "needs", "risk", "band")
SYSTEM = "http://example.org/codes"


def concept(*codes, **more):
    return {"coding": [{"system": SYSTEM, "code": code, **more} for code in codes]}


def observation(code, at="2026-01-02T10:00:00Z", status="final", **value):
    timed = {"effectiveDateTime": at} if at else {}
    return {
        "resourceType": "Observation",
        "status": status,
        "code": concept(code),
        **timed,
        **value,
    }


def amount(value, code="nmol/L", **more):
    return {"valueQuantity": {"value": value, **({"code": code} if code else {}), **more}}


def t3(value, *when, **more):
    return observation("t3", *when, **amount(value, **more))


def condition(code, verified=None):
    status = {"verificationStatus": concept(verified)} if verified else {}
    return {"resourceType": "Condition", "code": concept(code), **status}


def patient(*resources, parameters=None, **facts):
    entries = [{"resourceType": "Patient", "id": "p", **facts}, *resources]
    bundle = {"resourceType": "Bundle", "entry": [{"resource": each} for each in entries]}
    return {"bundle": bundle, "parameters": parameters or {}}


def with_eight_places(rules):
    """The same list, with thresholds whose neighbouring floats also get the same answers."""
    moved = {1e-300: 1e-08, 0.1 + 0.2: 0.3, 1e22: 1e19}

    def rule(old):
        when = [replace(each, value=moved.get(each.value, each.value)) for each in old.when]
        return replace(old, when=when)

    groups = [replace(each, rules=list(map(rule, each.rules))) for each in rules.groups]
    return replace(rules, groups=groups)


def with_risks_and_bands(rules):
    def banded(part):
        return replace(part, band=["low", "it's high", None][len(str(part.cases)) % 3])

    groups = [replace(each, rules=list(map(banded, each.rules))) for each in rules.groups]
    target = replace(rules.target, positive=rules.target.classes[0])
    return replace(rules, target=target, groups=groups, otherwise=banded(rules.otherwise))


def observed(rules):
    """Each input is an observation, whose code is its position."""
    inputs = [
        replace(each, unit="nmol/L", fhir={"observation": f"{SYSTEM}|{at}"})
        for at, each in enumerate(rules.inputs)
    ]
    return replace(rules, inputs=inputs)


def as_fhir(value, declared):
    if value is None:
        return {"dataAbsentReason": concept("unknown")}
    if declared.type == "number":
        return amount(value)
    if isinstance(value, date):
        return {"valueDateTime": f"{value}T23:30:00-08:00"}
    if isinstance(value, str):
        return {"valueCodeableConcept": concept("local", value)}
    return {"valueBoolean" if isinstance(value, bool) else "valueInteger": value}


def record_of(rules, row):
    """Observations lie between an older value and a later one that is not final."""
    resources, parameters = [], {}
    for at, declared in enumerate(rules.inputs):
        value = row.get(declared.name)
        if declared.fhir:
            other = as_fhir(cases.typed_values(rules, declared)[0], declared)
            resources += [
                observation(str(at), "2026-03-01", "preliminary", **other),
                observation(str(at), **as_fhir(value, declared)),
                observation(str(at), "2025-12-31", **other),
            ]
        elif value is not None:
            name = declared.name + " given" * (declared.name in ("FHIR", "System"))
            parameters[name] = {"date": str(value)} if type(value) is date else value
    return patient(*resources, parameters=parameters)


def finite_values(rules, declared):
    values = cases.untidy_values(rules, declared)
    return [each for each in values if not isinstance(each, float) or math.isfinite(each)]


OWN_WORDS = ["Amount", "Trim", "V", "O", "text", "codes", "FHIR", "System", "label", "N"]
GENERATED = list(map(with_eight_places, cases.generated_sets(14)))
MODELS = {
    **{name: with_eight_places(rules) for name, rules in cases.BY_HAND.items()},
    "escapes": cases.named([*cases.ESCAPED_LEVELS, "*/"], cases.ESCAPED_LEVELS),
    "own words": cases.named(OWN_WORDS, ["a", "b"]),
    "observed own words": observed(cases.named(OWN_WORDS, ["a", "b"])),
    "observed": observed(with_eight_places(cases.every_kind())),
    **{f"seed {at}": with_risks_and_bands(each) for at, each in enumerate(GENERATED[:10])},
    **{f"observed seed {at}": observed(each) for at, each in enumerate(GENERATED[10:], 10)},
}
ROWS = {
    name: cases.rows_for(rules, 40, cases.typed_values if "observed" in name else finite_values)
    for name, rules in MODELS.items()
}

FINE = [0.123456789, -0.123456789, 1e-300, 0.1 + 0.2, 1.2 * 88.4 - 1e-9, 2 / 3]
NEAR = [{"x": round(at + by * 1e-8, 8)} for at in FINE for by in (-1, 0, 1)]
for test in ("above", "at_least", "below", "at_most"):
    cuts = sorted(FINE, reverse=test in ("above", "at_least"))
    ladder = [("ab"[at % 2], [("x", test, cut)]) for at, cut in enumerate(cuts)]
    valid = (min(FINE), max(FINE)) if test == "above" else None
    MODELS[f"fine {test}"] = cases.build([Input("x", "number", valid=valid)], ladder, "a")
    ROWS[f"fine {test}"] = NEAR

SCREEN = f"""
format: c45rules/1
target: {{name: status, classes: [well, sick]}}
inputs:
  T3: {{type: number, unit: nmol/L, valid: [0, 20], fhir: {{observation: "{SYSTEM}|t3"}}}}
  score: {{type: number, fhir: {{observation: ["{SYSTEM}|gcs", "{SYSTEM}|coma"]}}}}
  age: {{type: number, fhir: {{patient: age}}}}
  sex: {{type: category, levels: [F, M], codes: {{male: M, female: F}}, fhir: {{patient: sex}}}}
  diabetes: {{type: boolean, fhir: {{condition: "{SYSTEM}|dm"}}}}
  pain:
    type: category
    levels: [mild, severe]
    codes: {{LA1: mild, "{SYSTEM}|3": severe}}
    fhir: {{observation: "{SYSTEM}|pain"}}
  Patient: {{type: number}}
  ward: {{type: number, absent: true}}
groups:
  - then: sick
    rules:
      - when: {{T3: {{missing: false}}, score: {{below: 9}}, age: {{above: 40}}, sex: {{in: [F]}}}}
      - when: {{diabetes: {{in: [true]}}, pain: {{in: [severe]}}, age: {{missing: false}}}}
      - when: {{Patient: {{above: 1}}, ward: {{missing: true}}}}
otherwise: {{then: well}}
"""
MISSING, UNUSABLE = (None, 1), (None, None)
LATER = "2026-02-01T00:00:00Z"
PANEL = observation("panel", LATER, component=[{"code": concept("t3"), **amount(3)}])
OTHER_SYSTEM = {"code": {"coding": [{"system": "http://example.org/other", "code": "t3"}]}}


def pain(**value):
    return patient(observation("pain", valueCodeableConcept=value))


# A record, an input, and its usable value. If a rule asks, also whether it is missing.
READINGS = {
    "no observation": (patient(), "T3", MISSING),
    "the latest": (patient(t3(1), t3(2, LATER), t3(3, "2019")), "T3", (2, 0)),
    "by the instant": (patient(t3(1), t3(2, "2026-01-02T11:00:00+02:00")), "T3", (1, 0)),
    "amended": (patient(t3(1), t3(2, LATER, "amended")), "T3", (2, 0)),
    "corrected": (patient(t3(1), t3(2, LATER, "corrected")), "T3", (2, 0)),
    "preliminary": (patient(t3(1), t3(2, LATER, "preliminary")), "T3", (1, 0)),
    "in error": (patient(t3(2, LATER, "entered-in-error")), "T3", MISSING),
    "a period": (patient(t3(1), t3(2, None) | {"effectivePeriod": {"start": LATER}}), "T3", (2, 0)),
    "issued": (patient(t3(1), t3(2, None) | {"issued": LATER}), "T3", (2, 0)),
    "undated": (patient(t3(2, None)), "T3", (2, 0)),
    "undated and dated": (patient(t3(1), t3(2, None)), "T3", UNUSABLE),
    "the same day": (patient(t3(1), t3(2, "2026-01-02")), "T3", UNUSABLE),
    "a tie": (patient(t3(1), t3(2)), "T3", UNUSABLE),
    "a near tie": (patient(t3(1), t3(1.0000001)), "T3", UNUSABLE),
    "a duplicate": (patient(t3(1), t3(1)), "T3", (1, 0)),
    "another unit": (patient(t3(1), t3(2, LATER, code="ng/dL")), "T3", UNUSABLE),
    "a unit in another case": (patient(t3(2, code="nmol/l")), "T3", UNUSABLE),
    "no unit": (patient(t3(2, code=None)), "T3", UNUSABLE),
    "a unit in words": (patient(t3(2, code=None, unit="nmol/L")), "T3", (2, 0)),
    "a comparator": (patient(t3(1), t3(2, LATER, comparator="<")), "T3", UNUSABLE),
    "text": (patient(t3(1), observation("t3", LATER, valueString="2")), "T3", UNUSABLE),
    "no value": (patient(t3(1), observation("t3", LATER)), "T3", MISSING),
    "out of range": (patient(t3(1), t3(21, LATER)), "T3", UNUSABLE),
    "another system": (patient(t3(1) | OTHER_SYSTEM), "T3", MISSING),
    "a component": (patient(t3(1), PANEL), "T3", (3, 0)),
    "an integer": (patient(observation("coma", valueInteger=7)), "score", (7,)),
    "a unit where none is named": (patient(observation("gcs", **amount(7))), "score", (None,)),
    "a birthday": (patient(birthDate="1986-06-15"), "age", (40, 0)),
    "the day before": (patient(birthDate="1986-06-16"), "age", (39, 0)),
    "a year of birth": (patient(birthDate="1986"), "age", UNUSABLE),
    "no date of birth": (patient(), "age", MISSING),
    "female": (patient(gender="female"), "sex", ("F",)),
    "male": (patient(gender="male"), "sex", ("M",)),
    "unknown sex": (patient(gender="unknown"), "sex", (None,)),
    "a condition": (patient(condition("dm")), "diabetes", (True,)),
    "confirmed": (patient(condition("dm", "confirmed")), "diabetes", (True,)),
    "refuted": (patient(condition("dm", "refuted")), "diabetes", (False,)),
    "a condition in error": (patient(condition("dm", "entered-in-error")), "diabetes", (False,)),
    "another condition": (patient(condition("flu")), "diabetes", (False,)),
    "a code": (pain(**concept("LA1")), "pain", ("mild",)),
    "a system and code": (pain(**concept("3")), "pain", ("severe",)),
    "a display": (pain(**concept("x", display="Severe")), "pain", ("severe",)),
    "only text": (pain(text="mild"), "pain", ("mild",)),
    "an unlisted code": (pain(**concept("LA2")), "pain", (None,)),
    "a reserved name": (patient(parameters={"Patient given": 2}), "Patient", (2,)),
    "not recorded": (patient(parameters={"ward": 2}), "ward", UNUSABLE),
}


@pytest.fixture(scope="module")
def ran():
    is_installed = shutil.which("node") and (ROOT / "node_modules/cql-execution").is_dir()
    require(is_installed, "the CQL engine needs Node.js and `npm install`")
    jobs = {
        name: (rules, [record_of(rules, row) for row in ROWS[name]])
        for name, rules in MODELS.items()
    }
    jobs["screen"] = from_text(SCREEN), [record for record, *_ in READINGS.values()]
    sent = [{"cql": export_rules(rules, "cql"), "patients": each} for rules, each in jobs.values()]
    command = ["node", Path(__file__).with_name("run_cql.mjs")]
    node = subprocess.run(command, input=json.dumps(sent), capture_output=True, text=True)
    assert node.returncode == 0, node.stderr
    return dict(zip(jobs, json.loads(node.stdout), strict=True))


@pytest.mark.parametrize("name", MODELS)
def test_the_engine_agrees_with_decide(ran, name):
    rules = MODELS[name]
    assert ran[name]["errors"] == []
    names = {key: "c45_" * (key in rules.inputs_by_name) + key for key in ANSWERS}
    for row, result in zip(ROWS[name], ran[name]["results"], strict=True):
        decision = rules.decide(row)
        expected = {key: getattr(decision, key) for key in ANSWERS}
        expected |= {
            "needs": list(decision.needs),
            "risk": decision.risk and round(decision.risk, 8),
        }
        assert {key: result.get(names[key]) for key in ANSWERS} == expected, row


@pytest.mark.parametrize("name", READINGS)
def test_an_input_is_read_from_the_record(ran, name):
    assert ran["screen"]["errors"] == []
    _, input_name, expected = READINGS[name]
    result = ran["screen"]["results"][list(READINGS).index(name)]
    keys = [f"{input_name} usable", f"{input_name} is missing"][: len(expected)]
    assert tuple(result.get(key) for key in keys) == expected


@pytest.mark.parametrize(("threshold", "codes"), [(1e20, ()), (1e300, ()), (1, (1e-09,))])
def test_a_number_that_cql_cannot_hold_is_refused(threshold, codes):
    inputs = [Input("x", "number", missing_codes=codes)]
    with pytest.raises(C45RulesError, match=r"cannot hold .* 8 places"):
        export_rules(cases.build(inputs, [("a", [("x", "above", threshold)])], "b"), "cql")


def test_a_mapping_converts_thresholds_and_must_name_the_unit():
    rules, site = ROOT / "examples/thyroid.yaml", {"divide_by": 65.1}
    with pytest.raises(C45RulesError, match="converts 'T3', so give its unit"):
        export_rules(rules, "cql", columns={"T3": site})
    text = export_rules(rules, "cql", columns={"T3": site | {"unit": "ng/dL"}})
    assert "'ng/dL'" in text
    assert '"T3 usable" <= 71.61 ' in text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("codes: {male: M, female: F}, ", "", "FHIR gives 'sex' as male or female"),
        ("{patient: sex}", "{patient: age}", "As an age, 'sex' must be a number"),
        ("number, fhir: {patient", "number, unit: h, fhir: {patient", "must be a number in a, "),
        ("{patient: age}", "{condition: 'urn:x|1'}", "FHIR gives 'age' as true or false"),
    ],
)
def test_a_source_that_does_not_fit_its_input_is_refused(old, new, message):
    with pytest.raises(C45RulesError, match=message):
        export_rules(from_text(SCREEN.replace(old, new)), "cql")


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("{observaton: 'urn:x|1'}", "line 7.*Did you mean 'observation'"),
        ("{patient: gender}", "patient must be one of age, sex"),
        ("{observation: 3053-6}", "must be system.code"),
        ("{observation: 'LOINC|3053-6'}", "must be system.code"),
        ("{condition: {urn:x|1: a}}", "must be system.code"),
        ("{condition: []}", "must be system.code"),
        ("{patient: age, observation: 'urn:x|1'}", "must name one source"),
        ("age", "must name one source"),
    ],
)
def test_a_faulty_source_is_refused_on_loading(written, message):
    with pytest.raises(C45RulesError, match=message):
        from_text(SCREEN.replace("{patient: age}", written))


def test_a_source_is_saved_and_relearned_and_is_no_part_of_the_logic(tmp_path):
    plain = load(ROOT / "examples/heart.yaml")
    inputs = [replace(each, fhir={"observation": f"urn:x|{each.name}"}) for each in plain.inputs]
    replace(plain, inputs=inputs).save(path := tmp_path / "rules.yaml")
    assert load(path).inputs == tuple(inputs)
    assert logic_sha256(load(path)) == logic_sha256(plain)
    again = learn(ROOT / "examples/heart.csv", "disease", start_from=path)
    assert again.inputs_by_name["vessels"].fhir == {"observation": "urn:x|vessels"}


def test_a_mapped_input_keeps_its_source():
    text = export_rules(from_text(SCREEN), "cql", columns={"pain": {"codes": {"P9": "severe"}}})
    assert f"{SYSTEM}|pain" in text
    assert "'p9'" in text


def test_an_export_replaces_an_earlier_one(tmp_path):
    export_rules(MODELS["either way"], output=(path := tmp_path / "rules.cql"))
    assert export_rules(from_text(SCREEN), output=path) == path.read_text()
