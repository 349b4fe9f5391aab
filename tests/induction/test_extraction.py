import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

import c45rules
from c45rules import BoostedClassifier, C45RulesError, ForestClassifier, TreeClassifier, extract

pytestmark = pytest.mark.filterwarnings("ignore::c45rules.Notice")

WARDS = [f"ward{at}" for at in range(14)]
PAIN = pd.CategoricalDtype(["none", "mild", "bad", "severe"], ordered=True)


def patients(n_rows, seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "t3": random.normal(size=n_rows),
            "age": random.integers(20, 90, n_rows),
            "ward": random.choice(WARDS, n_rows),
            "pain": pd.Categorical.from_codes(random.integers(4, size=n_rows), dtype=PAIN),
            "smoker": random.random(n_rows) < 0.4,
            "seen": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(99, size=n_rows), "D"),
        }
    )


def concept(X):
    sick = (X["t3"] < -0.3) & (X["age"] > 45)
    unsure = X["ward"].isin(WARDS[:5]) & (X["pain"] >= "bad")
    return pd.Series(np.select([sick, unsure], ["sick", "unsure"], "well"), name="status")


def noisy(y, share=0.1):
    return y.mask(np.random.default_rng(0).random(len(y)) < share, y.shift(1, fill_value="well"))


def numbers(X):
    return pd.get_dummies(X.drop(columns="seen").assign(pain=X["pain"].cat.codes))


def assert_same_answers(rules, model, rows):
    answers = rules.decide_table(rows)
    assert answers["label"].tolist() == model.predict(rows).tolist()


@pytest.mark.parametrize(
    "settings",
    [
        *({"algorithm": name} for name in ("c45", "id3", "cart", "c50", "ctree", "cls")),
        {"algorithm": "cart", "prune": False, "min_cases": 1},
        {"subsets": True, "prune": False},
        {"bound": "r8", "miss_cost": {"unsure": 6}},
    ],
    ids=str,
)
def test_without_generalising_our_trees_rules_are_the_tree(settings):
    X = patients(500, 0)
    y = noisy(concept(X), 0.3)
    X = X.assign(t3=X["t3"].mask(X.index % 9 == 0), ward=X["ward"].mask(X.index % 11 == 0))
    model = TreeClassifier(**settings).fit(X, y)
    rules = extract(model, X, y, generalise=False)
    assert 2 < rules.n_rules <= model.tree_.n_leaves
    # New rows bring wards to nodes that never saw them.
    assert_same_answers(rules, model, patients(4000, 1))


@pytest.mark.parametrize("make", [DecisionTreeClassifier, ExtraTreeClassifier])
@pytest.mark.parametrize("has_gaps", [False, True])
def test_without_generalising_scikit_learns_rules_are_the_tree(make, has_gaps, tmp_path):
    X, y = numbers(patients(300, 0)), noisy(concept(patients(300, 0)), 0.3)
    if has_gaps:
        X["t3"] = X["t3"].mask((y == "sick") & (X.index % 2 == 0))
    model = make(random_state=0).fit(X, y)
    extract(model, X, y, generalise=False).save(tmp_path / "rules.yaml")
    rules = c45rules.load(tmp_path / "rules.yaml")

    new = numbers(patients(200, 1))
    assert_same_answers(rules, model, new)
    thresholds = model.tree_.threshold[model.tree_.feature == 0]
    bounds = [each.value for rule in rules.rules for each in rule.when if each.input == "t3"]
    edges = np.unique([*thresholds[np.isfinite(thresholds)], *bounds])
    close = [*edges, *np.nextafter(edges, np.inf), *np.nextafter(edges, -np.inf)]
    assert_same_answers(rules, model, pd.concat([new.assign(t3=value) for value in close]))


def test_a_boolean_stays_one_and_units_reach_the_file():
    X = pd.DataFrame({"smoker": [False, True] * 20, "t3": np.arange(40) // 20})
    y = X["smoker"] & (X["t3"] > 0)
    rules = extract(DecisionTreeClassifier().fit(X, y), X, y, generalise=False, units={"t3": "mM"})
    assert rules.inputs_by_name["smoker"].type == "boolean"
    assert rules.inputs_by_name["t3"].unit == "mM"
    assert rules.decide({"smoker": True, "t3": 1}).label is True


@pytest.mark.parametrize(
    ("model", "prepare", "settings"),
    [
        (TreeClassifier(), pd.DataFrame, {}),
        (TreeClassifier(algorithm="cart", prune=False), pd.DataFrame, {"method": "c45"}),
        (ForestClassifier(n_estimators=15), pd.DataFrame, {}),
        (BoostedClassifier(), pd.DataFrame, {"max_rules": 4}),
        (DecisionTreeClassifier(random_state=0), numbers, {}),
        (RandomForestClassifier(15, random_state=0), numbers, {}),
        (ExtraTreesClassifier(15, random_state=0), lambda X: numbers(X).to_numpy(float), {}),
    ],
    ids=lambda each: type(each).__name__,
)
def test_generalised_rules_are_short_and_find_the_concept(model, prepare, settings):
    X, new = patients(2000, 0), patients(2000, 1)
    y = noisy(concept(X))
    rules = extract(model.fit(prepare(X), y), prepare(X), y, **settings)
    assert rules.n_rules <= settings.get("max_rules", 20)
    assert (rules.decide_table(prepare(new))["best_guess"] == concept(new)).mean() > 0.95
    assert rules.target.name == "status"
    assert rules.evidence.class_counts == y.value_counts().to_dict()


def test_rules_come_from_the_model_and_not_from_new_trees():
    X = patients(600, 0)
    y = concept(X)
    stump = TreeClassifier(max_depth=1, ignore=["ward", "pain", "t3"], prune=False).fit(
        X, X["age"].gt(45).map({True: "sick", False: "well"})
    )
    rules = extract(stump, X, y.replace("unsure", "well"), miss_cost={"sick": 5})
    assert [each.name for each in rules.inputs] == ["age"]


def test_other_rows_may_lack_a_class_or_a_range_and_bring_a_level():
    X = patients(1500, 0)
    y = concept(X)
    model = TreeClassifier(algorithm="cart").fit(X, y)
    kept = (y != "unsure") & (X["age"] > 50)
    other = X[kept].assign(ward=X["ward"].replace("ward3", "annex"))
    rules = extract(model, other, y[kept])
    assert rules.target.classes == ("sick", "unsure", "well")
    assert [each.name for each in rules.inputs] == ["t3"]
    assert (rules.decide_table(other)["best_guess"] == y[kept]).all()


@pytest.mark.parametrize("generalise", [True, False])
def test_rows_are_read_as_the_model_reads_them(generalise):
    X = pd.DataFrame({"t3": ["<0.1"] * 20 + ["0.5", "0.7"] * 20 + ["-999"] * 3})
    y = ["sick"] * 20 + ["well"] * 43
    model = TreeClassifier(missing_codes={"t3": [-999]}, types={"t3": "number"}).fit(X, y)
    rules = extract(model.tree_, X, y, generalise=generalise)
    labels = [rules.decide({"t3": value}).label for value in ("<0.1", 0.6, -999)]
    assert labels == ["sick", "well", None]


@pytest.mark.parametrize(
    "model",
    [
        TreeClassifier(miss_cost={1: 10}),
        DecisionTreeClassifier(class_weight={1: 10}),
        DecisionTreeClassifier(class_weight="balanced"),
    ],
)
def test_the_models_costs_carry_over(model):
    X = np.repeat([[0], [1]], [900, 100], axis=0)
    y = np.repeat([0, 1], [970, 30])
    assert extract(model.fit(X, y), X, y).decide({"x0": 1}).label == 1
    assert extract(model, X, y, miss_cost=None).decide({"x0": 1}).label == 0


@pytest.mark.parametrize("make", [TreeClassifier, DecisionTreeClassifier])
@pytest.mark.parametrize("generalise", [True, False])
def test_a_bare_leaf_gives_no_rules(make, generalise):
    X, y = np.zeros((5, 2)), [3, 3, 3, 4, 4]
    rules = extract(make().fit(X, y), X, y, generalise=generalise)
    assert (rules.n_rules, rules.otherwise.then) == (0, 3)


def test_mistakes_are_named():
    X, y = pd.DataFrame({"a": np.arange(20.0) / 2, "b": 1}), np.arange(20) // 10
    tree, forest = TreeClassifier().fit(X, y), ForestClassifier(n_estimators=2).fit(X, y)
    for message, model, rows, settings in [
        ("not fitted", DecisionTreeClassifier(), X, {}),
        ("not a LogisticRegression", LogisticRegression().fit(X, y), X, {}),
        ("2 outputs", DecisionTreeClassifier().fit(X, np.c_[y, y]), X, {}),
        ("tests 'a'", tree, X[["b"]], {}),
        ("has 1 columns", tree, X[["a"]].to_numpy(), {}),
        ("needs a single tree", forest, X, {"generalise": False}),
        ("max_rules would have no effect", tree, X, {"generalise": False, "max_rules": 1}),
    ]:
        with pytest.raises(C45RulesError, match=message):
            extract(model, rows, y, **settings)
