import re

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import c45rules
from tests.induction.tables import risk_table, risks_of


def rows(seed, n_rows, *left_out):
    frame = risk_table(seed, n_rows)[0]
    return frame.drop(columns=["outcome", *left_out]), frame.outcome


def pipeline():
    encoder = make_column_transformer((OneHotEncoder(), ["ward"]), remainder=StandardScaler())
    return make_pipeline(encoder, LogisticRegression())


@pytest.mark.parametrize(
    ("model", "left_out", "imitate"),
    [
        (pipeline(), [], True),
        (HistGradientBoostingClassifier(max_depth=2, max_iter=60), ["ward"], True),
        (RandomForestClassifier(30, min_samples_leaf=10, random_state=0), ["ward"], False),
    ],
)
def test_the_ranking_is_kept_and_reported(model, left_out, imitate):
    (X, y), (new, actual) = rows(0, 6000, *left_out), rows(1, 20_000, *left_out)
    rules = c45rules.extract(model.fit(X, y), X, y, imitate=imitate)
    theirs = roc_auc_score(actual, model.predict_proba(new)[:, 1])
    assert roc_auc_score(actual, risks_of(rules, new)) > theirs - 0.04

    agreement, *aurocs = map(float, re.findall(r"\d+\.\d+", rules.about["extracted_from"]))
    agrees = rules.decide_table(X)["best_guess"] == model.predict(X)
    assert agreement == pytest.approx(100 * agrees.mean(), abs=0.06)
    expected = [
        roc_auc_score(y, each) for each in (model.predict_proba(X)[:, 1], risks_of(rules, X))
    ]
    assert aurocs == pytest.approx(expected, abs=0.001)


def test_the_rules_follow_the_model_where_it_departs_from_the_labels():
    X, y = rows(0, 2000, "ward")
    X, weights = X.to_numpy(float), np.arange(2000) % 10
    model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced")).fit(X, y)
    rules = c45rules.extract(model, X, y, imitate=True, sample_weight=weights)
    frame = c45rules.read_table(X)
    assert (rules.decide_table(frame)["best_guess"] == model.predict(X)).mean() > 0.85


def test_frequencies_are_repeated_rows():
    X, y = rows(0, 600, "ward")
    scaler = make_column_transformer((StandardScaler(), list(X)))
    X = X.assign(n=np.arange(600) % 4).set_axis(np.arange(600)[::-1])
    model = make_pipeline(scaler, LogisticRegression()).fit(X, y)
    each = np.arange(600).repeat(X.n)
    counted = c45rules.extract(model, X, y, imitate=True, frequency="n")
    written = c45rules.extract(model, X.take(each), y.take(each), imitate=True, ignore=["n"])
    assert counted.n_rules and counted.groups == written.groups


def test_mistakes_are_named():
    X, y = rows(0, 300, "ward")
    for model, settings, message in [
        (LinearSVC(), {}, "needs predict_proba"),
        (LogisticRegression(), {}, "not fitted"),
        (LogisticRegression(), {"generalise": False}, "cannot go with"),
    ]:
        with pytest.raises(c45rules.C45RulesError, match=message):
            c45rules.extract(model, X, y, imitate=True, **settings)
