import itertools

import numpy as np
import pandas as pd
import pytest
import yaml

import c45rules
from tests.induction.tables import error_rate, logic, mixed_table, planted_table

METHODS = pytest.mark.parametrize("method", ["compact", "c45"])


@pytest.mark.parametrize(
    ("n_rows", "n_columns"), [(60, 5), (200, 10), (300, 500), (1000, 40), (10_000, 10)]
)
def test_noise_gives_no_rules_or_nearly_none(n_rows, n_columns):
    sizes = []
    for seed in range(4):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(n_rows, n_columns))).add_prefix("x")
        frame["kind"] = random.choice(list("abcdefgh"), n_rows)
        frame["outcome"] = random.choice(["yes", "no"], n_rows)
        sizes.append(c45rules.learn(frame, "outcome").n_rules)
    assert np.mean(sizes) <= 1


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_concept_is_recovered_at_its_size(seed):
    rules = c45rules.learn(planted_table(seed, 5000), "outcome")
    assert rules.n_rules <= 6
    assert 11 <= rules.n_conditions <= 14
    assert error_rate(rules, planted_table(99, 5000, noise=0)) < 0.01


def test_a_table_larger_than_the_sample_is_refined_and_counted_on_every_row():
    frame = planted_table(0, 150_000)
    rules = c45rules.learn(frame, "outcome")
    assert (rules.n_rules, rules.n_conditions) == (5, 11)
    assert error_rate(rules, planted_table(99, 20_000, noise=0)) == 0
    assert dict(rules.evidence.class_counts) == frame.outcome.value_counts().to_dict()


@METHODS
def test_the_bytes_do_not_depend_on_the_threads(tmp_path, method):
    frame = mixed_table(0, 6000, n_classes=3)
    for n_jobs in (1, 2, 5):
        c45rules.learn(frame, "outcome", method=method, n_jobs=n_jobs).save(
            tmp_path / f"{n_jobs}.yaml"
        )
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1


@METHODS
@pytest.mark.parametrize("n_classes", [2, 4])
def test_caps_hold(method, n_classes):
    frame = mixed_table(1, 1500, n_classes)
    for rules, conditions, length in itertools.product([0, 1, 3, None], [1, 5, None], [1, 2, None]):
        found = c45rules.learn(
            frame,
            "outcome",
            method=method,
            effort=0.2,
            max_rules=rules,
            max_total_conditions=conditions,
            max_rule_length=length,
        )
        assert found.n_rules <= (np.inf if rules is None else rules)
        assert found.n_conditions <= (conditions or np.inf)
        assert all(len(rule.when) <= (length or np.inf) for rule in found.rules)
        assert found.n_rules > 0 or rules == 0


def test_a_cap_of_one_condition_finds_the_best_single_test():
    frame = mixed_table(2, 800, missing=0)[["dose", "age", "other", "outcome"]]
    is_first = frame.outcome == "c0"
    wrong = [
        ((frame[name] <= cut) != is_first).mean()
        for name in ("dose", "age", "other")
        for cut in frame[name].unique()
    ]
    rules = c45rules.learn(frame, "outcome", max_total_conditions=1)
    assert error_rate(rules, frame) == pytest.approx(min(min(wrong), 1 - max(wrong)), abs=0.015)


@METHODS
def test_brevity_shortens_the_list(method):
    frame = mixed_table(3, 2000)
    sizes = [
        c45rules.learn(frame, "outcome", method=method, brevity=brevity).n_conditions
        for brevity in (0.4, 1, 8)
    ]
    assert sizes[0] > sizes[1] > sizes[2] > 0


@METHODS
def test_missing_tests_are_made_only_on_request(method):
    frame = mixed_table(4, 500, missing=0.3)
    frame["outcome"] = np.where(frame.age.isna() & (frame.dose > 0), "yes", "no")

    def tests_used(**settings):
        rules = c45rules.learn(frame, "outcome", method=method, **settings)
        return {each.test for rule in rules.rules for each in rule.when}, error_rate(rules, frame)

    assert "missing" not in tests_used()[0]
    used, error = tests_used(missing_tests=True)
    assert "missing" in used
    assert error == 0


@METHODS
def test_the_class_order_and_the_default_can_be_fixed(method):
    frame = mixed_table(5, 1500, n_classes=3)
    for order in itertools.permutations(["c0", "c1", "c2"]):
        rules = c45rules.learn(
            frame,
            "outcome",
            method=method,
            class_order=order[:2],
            default_class=order[2],
            effort=0.3,
        )
        assert tuple(group.then for group in rules.groups)[:2] == order[:2]
        assert rules.otherwise.then == order[2]


@METHODS
@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_miss_cost_lowers_the_cost_on_new_rows(method, n_classes):
    frame, new = mixed_table(6, 1500, n_classes), mixed_table(7, 4000, n_classes)

    def cost(**settings):
        rules = c45rules.learn(frame, "outcome", method=method, **settings)
        wrong = rules.decide_table(new)["best_guess"] != new.outcome
        return (wrong * np.where(new.outcome == "c1", 10, 1)).sum()

    assert cost(miss_cost={"c1": 10}) < 0.9 * cost()


def test_weights_decide_between_rows_that_disagree():
    frame = pd.DataFrame({"x": np.tile([0, 0, 1, 1], 50), "y": np.tile(list("abab"), 50)})
    weights = np.tile([5, 1, 1, 5], 50) * np.random.default_rng(0).uniform(0.8, 1.2, 200)
    for scale in (1, 1e-4):
        rules = c45rules.learn(frame.assign(w=weights * scale), "y", weight="w")
        assert [rules.decide({"x": x}).label for x in (0, 1)] == ["a", "b"]


@pytest.mark.parametrize("algorithm", ["id3", "cart", "c50", "ctree", "cls"])
@METHODS
def test_every_tree_learner_feeds_both_methods(method, algorithm):
    frame = mixed_table(8, 600)
    rules = c45rules.learn(frame, "outcome", method=method, algorithm=algorithm)
    assert error_rate(rules, mixed_table(9, 2000)) < 0.3
    assert logic(rules) != logic(c45rules.learn(frame, "outcome", method=method))


@METHODS
def test_a_category_of_many_levels_is_split_into_sets(method):
    random = np.random.default_rng(0)
    level = random.integers(150, size=6000)
    frame = pd.DataFrame({"code": np.char.add("L", level.astype(str)), "y": level % 3 == 0})
    rules = c45rules.learn(frame, "y", method=method, subsets=True)
    assert error_rate(rules, frame) == 0


@METHODS
def test_the_trace_accounts_for_every_condition_of_every_path(tmp_path, method):
    path = tmp_path / "trace.yaml"
    rules = c45rules.learn(mixed_table(0, 600), "outcome", method=method, trace=path)
    entries = yaml.safe_load(path.read_text())["rules"]
    assert [entry["id"] for entry in entries] == [rule.id for rule in rules.rules]
    assert any(entry["dropped"] for entry in entries)
    for entry, rule in zip(entries, rules.rules, strict=True):
        drops = entry["dropped"]
        dropped = [drop["condition"] for drop in drops]
        assert sorted(entry["path"]) == sorted(entry["generalised"] + dropped)
        assert len(entry["final"]) == len(rule.when)
        befores = [drop["pessimistic_error_before"] for drop in drops] + [
            entry["pessimistic_error"]
        ]
        assert befores[1:] == [drop["pessimistic_error_after"] for drop in drops]
