import json

import numpy as np
import pytest

import c45rules
from c45rules.batch.decisions import rule_truths
from c45rules.data.loader import load_table
from c45rules.induction.classic import recipe
from c45rules.induction.learner import induce
from c45rules.settings.rules import RuleSettings
from c45rules.trees.learners.dispatch import rule_source
from tests.induction.classic.naive_rules import naive_rules
from tests.induction.tables import logic, mixed_table

REFERENCE_TESTS = {"=": "in", "<=": "at_most", ">": "above"}


def learn_as_release_8(shared_data, name, **settings):
    return c45rules.learn(shared_data / f"c45/{name}.data", method="c45", bound="r8", **settings)


def first_true(rules, frame):
    """Release 8 passes over every unknown rule, even where together they settle the class."""
    return np.vstack([rule_truths(rules, frame)[0], np.ones(len(frame), bool)]).argmax(axis=0)


def listed(rules, frame):
    def plain(condition):
        value = condition.value
        return condition.input, condition.test, str(value[0]) if condition.test == "in" else value

    used = iter(np.bincount(first_true(rules, frame), minlength=rules.n_rules))
    return [
        (str(group.then), set(map(plain, rule.when)), next(used))
        for group in rules.groups
        for rule in group.rules
    ]


def listed_reference(reference):
    def plain(condition):
        return condition["attribute"], REFERENCE_TESTS[condition["op"]], condition["value"]

    return [
        (rule["class"], set(map(plain, rule["conditions"])), rule["train_used"])
        for rule in reference["rules"]
    ]


@pytest.fixture
def references(shared_data):
    datasets = json.loads((shared_data / "c45/c45r8.json").read_text())["datasets"]
    return {name: each["ruleset"] for name, each in datasets.items()}


@pytest.mark.parametrize(
    "name", ["golf", "labor-neg", "vote", "hypo", "crx", "monk1", "monk2", "monk3"]
)
def test_gives_the_rules_of_release_8(shared_data, references, name):
    rules = learn_as_release_8(shared_data, name)
    frame = c45rules.read_table(shared_data / f"c45/{name}.data")
    assert listed(rules, frame) == listed_reference(references[name])
    assert str(rules.otherwise.then) == references[name]["default_class"]


def test_soybean_differs_from_release_8_only_by_a_tie_that_rounding_decides(shared_data):
    rules = learn_as_release_8(shared_data, "soybean")
    frame = c45rules.read_table(shared_data / "c45/soybean.data")
    answers = np.array([step.then for step in rules.evaluator.steps])[first_true(rules, frame)]
    assert (rules.n_rules, (answers != frame[rules.target.name]).sum()) == (36, 25)


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_the_naive_twin(seed):
    frame = mixed_table(seed, 60 + 25 * seed, n_classes=2 + seed % 3, missing=seed % 2 / 10)
    table, settings = load_table(frame, "outcome"), RuleSettings(method="c45")
    expected, default = naive_rules(table, rule_source(table, settings))
    rules = induce(table, settings)
    labels = [table.target.classes.index(group.then) for group in rules.groups for _ in group.rules]
    assert labels == [label for label, _ in expected]
    assert np.array_equal(rule_truths(rules, frame)[0], [cover for _, cover in expected])
    assert rules.otherwise.then == table.target.classes[default]


@pytest.mark.parametrize("seed", range(6))
def test_a_frequency_is_a_number_of_copies(seed):
    frame = mixed_table(seed, n_classes=2 + seed % 2)
    copies = np.random.default_rng(seed).integers(0, 4, len(frame))
    weighted = c45rules.learn(frame.assign(w=copies), "outcome", method="c45", frequency="w")
    repeated = c45rules.learn(frame.loc[frame.index.repeat(copies)], "outcome", method="c45")
    assert weighted.n_rules > 0
    assert logic(weighted) == logic(repeated)


def test_a_tree_too_large_to_generalise_is_refused(monkeypatch):
    monkeypatch.setattr(recipe, "MOST_LEAVES_BY_ROWS", 100)
    with pytest.raises(c45rules.C45RulesError, match="Use method='compact'"):
        c45rules.learn(mixed_table(0), "outcome", method="c45")
