import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from c45rules.trees.from_sklearn import as_model, float64_thresholds


@given(st.floats(-1e38, 1e38))
@example(0.5)
@example(1e-46)
@example(float(np.float32(0.1)) / 2 + float(np.nextafter(np.float32(0.1), np.float32(1))) / 2)
def test_a_threshold_is_the_last_double_that_goes_left(threshold):
    [last] = float64_thresholds(np.array([threshold]))
    assert float(np.float32(last)) <= threshold < float(np.float32(np.nextafter(last, np.inf)))


@pytest.mark.parametrize("model", [DecisionTreeClassifier(max_depth=2), RandomForestClassifier(7)])
def test_an_imported_model_has_the_same_probabilities(model):
    X, y = load_wine(return_X_y=True, as_frame=True)
    model.set_params(random_state=0).fit(X, y)
    new = pd.DataFrame(
        np.random.default_rng(0).uniform(X.min(), X.max(), (500, 13)), None, X.columns
    )
    assert as_model(model).probabilities(new) == pytest.approx(model.predict_proba(new))
