import pickle
from dataclasses import fields
from unittest import SkipTest

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import AdaBoostClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import estimator_checks_generator

import c45rules
from c45rules import (
    BoostedClassifier,
    C45RulesError,
    ForestClassifier,
    RuleClassifier,
    TreeClassifier,
)
from c45rules.settings.rules import LearnSettings
from tests.support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::c45rules.Notice")

WEIGHT_EQUIVALENCE = "check_sample_weight_equivalence_on_dense_data"
UNWEIGHTED = "Weights give importance and no evidence. For repeated rows there is frequency."
RESAMPLED = "Rows are resampled, and a row of weight 2 is drawn whole where two rows are not."
# Each estimator, with the checks that its design rules out.
CHECKED = [
    (RuleClassifier(effort=0.2), {WEIGHT_EQUIVALENCE: f"{UNWEIGHTED} {RESAMPLED}"}),
    (RuleClassifier(method="c45"), {WEIGHT_EQUIVALENCE: UNWEIGHTED}),
    *((TreeClassifier(algorithm=name), {}) for name in ("c45", "id3", "c50", "ctree", "cls")),
    (TreeClassifier(algorithm="cart", pruning_folds=3), {WEIGHT_EQUIVALENCE: RESAMPLED}),
    (ForestClassifier(n_estimators=5), {WEIGHT_EQUIVALENCE: RESAMPLED}),
    (BoostedClassifier(n_estimators=3), {}),
]
each_kind = pytest.mark.parametrize(
    "make",
    [RuleClassifier, TreeClassifier, lambda: ForestClassifier(n_estimators=8), BoostedClassifier],
    ids=["rules", "tree", "forest", "boosted"],
)


@pytest.fixture(scope="module")
def heart():
    frame = pd.read_csv(ROOT / "examples" / "heart.csv")
    return frame.drop(columns="disease"), frame["disease"]


@pytest.mark.parametrize(("estimator", "ruled_out"), CHECKED, ids=lambda each: repr(each)[:40])
def test_scikit_learns_checks(estimator, ruled_out):
    failed = {}
    for instance, check in estimator_checks_generator(estimator):
        try:
            check(instance)
        except SkipTest:
            pass
        except Exception as error:
            failed[check.func.__name__] = repr(error)[:600]
    assert failed.keys() <= ruled_out.keys(), failed


def test_parameters_are_the_settings_of_learn(heart):
    defaults = {each.name: each.default for each in fields(LearnSettings)}
    assert RuleClassifier().get_params() == defaults
    X, y = heart
    chosen = {"max_rules": 3, "miss_cost": {"present": 3}, "ignore": ["age"]}
    learned = c45rules.learn(X.assign(disease=y), target="disease", **chosen)
    assert RuleClassifier(**chosen).fit(X, y).rules_ == learned


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6), method=st.sampled_from(["compact", "c45"]))
def test_the_estimator_agrees_with_every_way_of_deciding(tmp_path_factory, seed, method):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(260, 2)).round(1), columns=["a", "b"])
    X["c"] = random.choice(["red", "green", "blue"], len(X))
    y = (X["a"] > 0.3).astype(int) + ((X["b"] < 0) & (X["c"] != "red"))
    X = X.mask(random.random(X.shape) < 0.15)
    model, new = RuleClassifier(method=method).fit(X[:200], y[:200]), X[200:]
    model.rules_.save(path := tmp_path_factory.mktemp("agree") / "rules.yaml")

    answers = model.rules_.decide_table(new)
    decisions = [c45rules.load(path).decide(row) for row in new.to_dict("records")]
    assert model.rules_.n_rules > 0
    assert model.predict(new).tolist() == answers["best_guess"].tolist()
    assert model.predict(new).tolist() == [each.best_guess for each in decisions]
    for row, decision in zip(model.predict_proba(new), decisions, strict=True):
        assert row.sum() == pytest.approx(1)
        if decision.probabilities is not None:
            assert row == pytest.approx([decision.probabilities[each] for each in model.classes_])


def test_an_undetermined_row_gets_the_probabilities_of_such_rows():
    X = pd.DataFrame({"t3": [0.5] * 20 + [2.0] * 60 + [np.nan] * 20})
    y = ["sick"] * 20 + ["well"] * 60 + ["sick"] * 8 + ["well"] * 12
    model = RuleClassifier(class_order=["sick"], default_class="well").fit(X, y)
    assert model.predict(X.tail(1)).tolist() == ["well"]
    assert model.predict_proba(X.tail(1))[0, 0] == pytest.approx((8 + 2 * 0.28) / (20 + 2))


@each_kind
@pytest.mark.parametrize(
    "labels",
    [
        np.array([7, -2, 30], np.int16),
        np.array([2.0, 0.0, 1.0]),
        np.array(["10", "01", "2"]),
        np.array(["NA", "na", "?"], object),
        np.array([True, False]),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_come_back_as_they_went_in(make, labels):
    x = np.arange(90) % len(labels)
    predicted = make().fit(x[:, None], labels[x]).predict(x[:, None])
    assert predicted.dtype == labels.dtype
    assert predicted.tolist() == labels[x].tolist()


@each_kind
def test_every_kind_of_table_gives_the_same_model(make, heart):
    X, y = heart
    expected = make().fit(X, y).predict_proba(X)
    for table, labels in [
        (pl.from_pandas(X), pl.from_pandas(y)),
        (X.convert_dtypes(dtype_backend="pyarrow"), y.astype("category")),
        (X.to_numpy(), y.to_numpy()),
        (X.to_numpy().tolist(), y.tolist()),
        (X.set_axis(range(X.shape[1]), axis=1).set_axis(X.index[::-1]), y),
    ]:
        assert make().fit(table, labels).predict_proba(table) == pytest.approx(expected)


@each_kind
def test_columns_are_matched_by_name_and_survive_pickling(make, heart):
    X, y = heart
    model = make().fit(X, y)
    shuffled = X.iloc[:, ::-1].assign(ward="A")
    assert (pickle.loads(pickle.dumps(model)).predict(shuffled) == model.predict(X)).all()
    with pytest.raises(C45RulesError, match="no column"):
        model.predict(X[["age"]])
    with pytest.warns(UserWarning, match="valid feature names"):
        assert (model.predict(X.to_numpy()) == model.predict(X)).all()


def test_array_columns_are_called_x0_and_so_on():
    X = np.column_stack([np.zeros(40), np.arange(40)])
    rules = RuleClassifier().fit(X, X[:, 1] >= 20).rules_
    assert [each.name for each in rules.inputs] == ["x1"]
    assert rules.decide({"x1": 33}).label is True


@each_kind
def test_in_a_pipeline_and_a_search(make, heart):
    fill = ColumnTransformer([("fill", SimpleImputer(), ["vessels"])], remainder="passthrough")
    assert cross_val_score(make_pipeline(fill, make()), *heart, cv=3).mean() > 0.7
    grid = {"ignore": [list(heart[0].columns[2:]), None]}
    search = GridSearchCV(make(), grid, cv=3, scoring="roc_auc").fit(*heart)
    assert search.best_params_ == {"ignore": None}


def test_weights_that_sum_to_one_are_taken_as_shares():
    X = np.random.default_rng(0).random((200, 2))
    y = X.sum(axis=1) > 1
    boosted = AdaBoostClassifier(TreeClassifier(max_depth=1), n_estimators=20).fit(X, y)
    assert boosted.score(X, y) > 0.9


def test_costs_choose_the_label_but_not_the_probabilities():
    X, y = np.zeros((10, 1)), [0] * 7 + [1] * 3
    for model in (TreeClassifier, RuleClassifier, BoostedClassifier):
        fitted = model(miss_cost={1: 5}).fit(X, y)
        assert fitted.predict(X[:1]).tolist() == [1]
        assert fitted.predict_proba(X[:1])[0] == pytest.approx([0.7, 0.3])


def test_importances_follow_the_columns_of_x(heart):
    X, y = heart
    forest = ForestClassifier(n_estimators=30, ignore=["age"]).fit(X, y)
    importances = pd.Series(forest.feature_importances_, X.columns)
    assert importances["age"] == 0
    assert importances.sum() == pytest.approx(1)
    assert importances["chest_pain"] > importances["high_blood_sugar"]
    assert len(forest.trees_) == 30
    assert 0.1 < forest.oob_error_ < 0.3


def test_random_state_takes_scikit_learns_forms(heart):
    def fitted(seed):
        return (
            ForestClassifier(n_estimators=3, random_state=seed).fit(*heart).predict_proba(heart[0])
        )

    assert (fitted(np.random.RandomState(1)) == fitted(np.random.RandomState(1))).all()
    assert (fitted(None) != fitted(None)).any()


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["a", None, "b"], "no class"),
        (["a", " ", "b"], "blank labels"),
        ([0.5, 1, 2], "not amounts"),
        (np.array(["a", 1, 2], object), "mixes text and numbers"),
        ([0, 1], "3 rows"),
    ],
)
def test_unfit_labels_are_refused(y, message):
    with pytest.raises(C45RulesError, match=message):
        TreeClassifier().fit([[1], [2], [3]], y)


def test_an_unfit_parameter_is_named_when_fitting():
    with pytest.raises(C45RulesError, match="confidence must be"):
        TreeClassifier(confidence=25).fit([[1], [2]], [0, 1])


@pytest.mark.parametrize("estimator", [RuleClassifier, TreeClassifier])
@pytest.mark.parametrize("cells", [[1.5, 2.5], ["north", "south"]])
def test_an_unusable_value_is_not_passed_over_in_silence(estimator, cells):
    model = estimator().fit(pd.DataFrame({"x": cells * 10}), ["a", "b"] * 10)
    with pytest.warns(c45rules.Notice, match="'typo'"):
        model.predict(pd.DataFrame({"x": ["typo"]}))
