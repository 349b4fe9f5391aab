"""Weights give importance, frequencies give evidence, and the file records what really ran."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

import c45rules
from c45rules import C45RulesError, Notice

pytestmark = pytest.mark.filterwarnings("ignore::c45rules.Notice")
each_method = pytest.mark.parametrize("method", ["compact", "c45"])


def noisy(seed, n=200, signal=1.0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n, 3)).round(1), columns=list("abc"))
    frame["k"] = random.choice(list("pqrs"), n)
    return frame.assign(y=np.where(signal * frame.a + random.normal(size=n) > 0, "sick", "well"))


def separable():
    frame = noisy(0, 100)
    return frame.assign(y=np.where(frame.a > 0, "sick", "well"))


def guesses(rules, frame):
    return rules.decide_table(frame)["best_guess"].to_numpy()


@each_method
@pytest.mark.parametrize("cost", [1e-9, 10, 100, 1e300])
def test_an_error_free_rule_stays_at_any_cost_or_weight(method, cost):
    frame = separable()
    rules = c45rules.learn(frame, "y", method=method, miss_cost={"sick": cost})
    assert (guesses(rules, frame) == frame.y).all()
    tree = c45rules.TreeClassifier(miss_cost={"sick": cost}).fit(frame[["a"]], frame.y)
    assert (tree.predict(frame) == frame.y).all()
    weighted = frame.assign(w=np.where(frame.y == "sick", cost, 1))
    rules = c45rules.learn(weighted, "y", method=method, weight="w")
    assert (guesses(rules, frame) == frame.y).all()


@each_method
@pytest.mark.parametrize("dear", [0, 1, 2])
def test_setosa_is_set_apart_whichever_class_is_dear(method, dear):
    frame = load_iris(as_frame=True).frame
    rules = c45rules.learn(frame, "target", method=method, miss_cost={dear: 50})
    assert ((guesses(rules, frame) == 0) == (frame.target == 0)).all()


@each_method
def test_a_tiny_clean_table_gives_its_rule(method):
    frame = pd.DataFrame({"x": [1.5, 2.5, 3.1, 7.2, 8.4, 9.9], "y": list("aaabbb")})
    assert (guesses(c45rules.learn(frame, "y", method=method), frame) == frame.y).all()


@each_method
def test_the_scale_of_weights_changes_nothing(method):
    frame, weights = noisy(1), np.random.default_rng(1).lognormal(size=200)

    def learned(weights):
        return c45rules.learn(frame.assign(w=weights), "y", method=method, weight="w")

    assert learned(weights) == learned(5000 * weights) == learned(weights / 7)
    assert learned(1e15) == c45rules.learn(frame, "y", method=method)


@pytest.mark.parametrize("seed", range(3))
def test_uneven_weights_find_no_rules_in_noise(seed):
    frame = noisy(seed, 400, signal=0).assign(w=np.random.default_rng(9).lognormal(5, 1, 400))
    assert c45rules.learn(frame, "y", weight="w").n_rules == 0


def test_no_rule_takes_the_rows_that_the_search_left_for_later_rules(shared_data):
    """Here most cells are missing, and two rules that split an input's levels leave no value."""
    frame = pd.read_csv(shared_data / "uci/anneal.csv", keep_default_na=False, na_values=[""])
    for fold in range(5):
        rows = frame[np.random.default_rng(0).permutation(len(frame)) % 5 != fold]
        rules = c45rules.learn(rows, "class")
        assert (guesses(rules, rows) != rows["class"]).mean() < 0.05


def test_iris_needs_only_a_few_conditions():
    frame = load_iris(as_frame=True).frame
    lists = [c45rules.learn(frame, "target", random_state=seed) for seed in range(5)]
    assert np.mean([rules.n_conditions for rules in lists]) <= 6
    assert all((guesses(rules, frame) == frame.target).mean() > 0.95 for rules in lists)


def test_a_frequency_is_so_many_rows_wherever_they_are_counted(tmp_path):
    frame = noisy(2, 60).assign(n=np.arange(60) % 7)
    expanded = frame.loc[frame.index.repeat(frame.n)].drop(columns="n")
    frame.to_csv(path := tmp_path / "counts.csv", index=False)
    rules = c45rules.learn(expanded, "y")
    for data in (frame, path):
        assert c45rules.learn(data, "y", frequency="n") == rules
        assert c45rules.recount(rules, data, frequency="n") == rules
        assert c45rules.release(rules, data, frequency="n") == c45rules.release(rules, expanded)
        found = c45rules.evaluate(rules, data, frequency="n", by="k")
        assert str(found) == str(c45rules.evaluate(rules, expanded, by="k"))
    quick = {"method": "c45", "folds": 2, "repeats": 1, "size_curve": False}
    found = c45rules.validate(path, "y", frequency="n", **quick)
    assert found.auroc == c45rules.validate(expanded, "y", **quick).auroc


@pytest.mark.parametrize(
    ("count", "words"),
    [(1.5, "whole"), (-1, "whole"), (None, "whole"), (0, "of zero"), (1e15, "the limit is")],
)
def test_unusable_frequencies_are_refused(count, words):
    with pytest.raises(C45RulesError, match=words):
        c45rules.learn(separable().assign(n=count), "y", frequency="n")


@pytest.mark.parametrize(
    ("idle", "others"),
    [
        *(({name: value}, {}) for name, value in [("alpha", 0.5), ("winnow", True)]),
        *(({name: value}, {}) for name, value in [("subsets", True), ("prune", False)]),
        ({"effort": 3}, {"method": "c45"}),
        ({"criterion": "gain"}, {"method": "c45", "algorithm": "id3"}),
    ],
)
def test_a_setting_without_effect_gives_a_notice_and_is_not_recorded(idle, others):
    with pytest.warns(Notice, match=f"{next(iter(idle))} has no effect"):
        rules = c45rules.learn(separable(), "y", **idle, **others)
    assert rules == c45rules.learn(separable(), "y", **others)


def test_the_file_says_when_the_compact_search_took_over():
    with pytest.warns(Notice, match="compact search"):
        rules = c45rules.learn(noisy(3), "y", method="c45", max_rules=1)
    record = rules.evidence.learned_with
    assert (record["method"], record["requested_method"]) == ("compact", "c45")


@pytest.mark.parametrize("seed", range(6))
def test_exact_rules_never_contradict_a_tree_fitted_with_missing_values(seed):
    random, frame = np.random.default_rng(seed), noisy(seed, 400)
    X = frame[list("abc")].mask(random.random((400, 3)) < 0.25)
    y = np.where(X.b.isna() & (X.c > -1), "gap", frame.y)
    kind = ExtraTreeClassifier if seed == 5 else DecisionTreeClassifier
    tree = kind(max_depth=1 + seed, random_state=0).fit(X[:200], y[:200])
    rules = c45rules.extract(tree, X[:200], y[:200], generalise=False)
    labels = rules.decide_table(X)["label"]
    assert labels[X.notna().all(axis=1)].notna().all()
    assert (labels == tree.predict(X))[labels.notna()].all()
    assert c45rules.check(rules).passed


@pytest.mark.parametrize("seed", range(40))
def test_whatever_is_learned_passes_check(seed):
    random = np.random.default_rng(seed)
    frame = noisy(seed, int(random.integers(20, 150))).assign(b=lambda each: each.b > 0)
    frame.loc[random.random(len(frame)) < 0.2, "y"] = "odd"
    frame["c"] = frame.c.round().mask(random.random(len(frame)) < 0.3 * (seed % 3))
    choices = {
        "class_order": ["well", "sick"],
        "default_class": "odd",
        "miss_cost": {"sick": 9},
        "min_sensitivity": {"sick": 0.9},
        "directions": {"a": "up"},
        "round_to": {"a": 0.5},
        "max_rules": 3,
        "max_inputs": 2,
        "missing_tests": True,
        "brevity": 0.05,
        "risk_bands": {"low": 0.2, "high": 1},
    }
    chosen = {name: value for name, value in choices.items() if random.random() < 0.3}
    method = "c45" if seed % 2 else "compact"
    rules = c45rules.learn(frame, "y", method=method, positive="sick", effort=0.2, **chosen)
    assert {each.kind for each in c45rules.check(rules).faults} <= {"one_answer"}
