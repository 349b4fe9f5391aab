"""The learners as scikit-learn estimators. Their parameters are the settings that they inherit."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_random_state, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from c45rules.batch.answers import Answers
from c45rules.batch.decisions import answer, probabilities
from c45rules.data import Table, as_frame, is_dask, table_from_xy, with_decimal
from c45rules.data.cells.reader import mention_faults
from c45rules.errors import C45RulesError
from c45rules.induction.learner import induce
from c45rules.settings import LearnSettings, ReadSettings, checked
from c45rules.settings.trees import BoostSettings, ForestSettings, TreeSettings
from c45rules.trees.from_sklearn import as_model
from c45rules.trees.learners.boost import fit_boosted
from c45rules.trees.learners.dispatch import fit_tree
from c45rules.trees.learners.forest import fit_forest
from c45rules.trees.tree import Ensemble, Tree


class _Classifier(ClassifierMixin, BaseEstimator, ABC):
    """Turns scikit-learn's arguments into a table or a frame, and positions into labels."""

    decimal: str | None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a pandas or Polars frame, or an array. Cells may be text, or missing."""
        settings, frame = self._settings(), _frame(X)
        validate_data(self, X if _is_frame(X) else frame.head(0).values, y, skip_check_array=True)
        labels, classes = _labels(y)
        table = table_from_xy(frame, labels, _weights(sample_weight, len(frame)), settings)
        self._learn(table, settings)
        self._column_names, self.classes_ = frame.columns, classes
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A class for every row, of the type that `y` had."""
        positions = self._class_indices(self._rows(X))
        return self.classes_[positions]

    def predict_proba(self, X: Any) -> np.ndarray:
        """By row and class, in the order of `classes_`. Costs do not distort them."""
        return self._probabilities(self._rows(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = replace(tags.input_tags, allow_nan=True, string=True)
        return tags

    @abstractmethod
    def _learn(self, table: Table, settings: Any) -> None: ...

    @abstractmethod
    def _class_indices(self, frame: pd.DataFrame) -> np.ndarray: ...

    @abstractmethod
    def _probabilities(self, frame: pd.DataFrame) -> np.ndarray: ...

    def _settings(self) -> Any:
        given = self.get_params()
        seed = given["random_state"]
        if seed is None or isinstance(seed, np.random.RandomState):
            given["random_state"] = int(check_random_state(seed).randint(2**31 - 1))
        return checked(type(self), given)

    def _rows(self, X: Any) -> pd.DataFrame:
        """Columns are matched by name where both tables have names, and otherwise by position."""
        check_is_fitted(self)
        frame = with_decimal(_frame(X), self.decimal)
        if _is_frame(X) and hasattr(self, "feature_names_in_"):
            return frame
        validate_data(self, frame.head(0).values, reset=False, skip_check_array=True)
        return frame.set_axis(self._column_names, axis=1)


@dataclass(kw_only=True, eq=False, repr=False)
class RuleClassifier(_Classifier, LearnSettings):
    """An ordered rule set, learned with the settings of `c45rules.learn`, and kept in `rules_`.

    scikit-learn never abstains, so `predict` gives `best_guess`. Use `rules_.decide_table` to see
    which answers hang on a missing value.
    """

    def _learn(self, table: Table, settings: LearnSettings) -> None:
        self.rules_ = induce(table, settings)

    def _class_indices(self, frame: pd.DataFrame) -> np.ndarray:
        return self._answers(frame).best_guess

    def _probabilities(self, frame: pd.DataFrame) -> np.ndarray:
        return probabilities(self.rules_, self._answers(frame))

    def _answers(self, frame: pd.DataFrame) -> Answers:
        answers = answer(self.rules_, frame)
        mention_faults(answers.cells)
        return answers


class _OfTrees(_Classifier):
    @property
    def feature_importances_(self) -> np.ndarray:
        """For each column of `X`, its share of the fall in Gini impurity."""
        check_is_fitted(self)
        model = as_model(self)
        shares = pd.Series(model.importances, [each.name for each in model.columns])
        shares = shares.groupby(level=0).sum()
        return shares.reindex(self._column_names, fill_value=0).to_numpy(float, copy=True)

    def _class_indices(self, frame: pd.DataFrame) -> np.ndarray:
        return as_model(self).class_indices(frame)

    def _probabilities(self, frame: pd.DataFrame) -> np.ndarray:
        return as_model(self).probabilities(frame)


@dataclass(kw_only=True, eq=False, repr=False)
class TreeClassifier(_OfTrees, TreeSettings, ReadSettings):
    """One decision tree, by any `algorithm`. `tree_` prints, and has `n_nodes` and `n_leaves`."""

    def _learn(self, table: Table, settings: TreeSettings) -> None:
        self.tree_ = fit_tree(table, settings)


class _OfEnsemble(_OfTrees):
    ensemble_: Ensemble

    @property
    def trees_(self) -> tuple[Tree, ...]:
        return self.ensemble_.trees


@dataclass(kw_only=True, eq=False, repr=False)
class ForestClassifier(_OfEnsemble, ForestSettings, ReadSettings):
    """A random forest, or bagging with `column_share=1`. It has `trees_` and `oob_error_`."""

    def _learn(self, table: Table, settings: ForestSettings) -> None:
        self.ensemble_ = forest = fit_forest(table, settings)
        self.oob_error_, self.oob_score_ = forest.oob_error, 1 - forest.oob_error


@dataclass(kw_only=True, eq=False, repr=False)
class BoostedClassifier(_OfEnsemble, BoostSettings, ReadSettings):
    """C5.0's boosted trees, kept in `trees_`. Boosting may stop before `n_estimators`."""

    def _learn(self, table: Table, settings: BoostSettings) -> None:
        self.ensemble_ = fit_boosted(table, settings)


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns")


def _frame(X: Any) -> pd.DataFrame:
    if is_dask(X):
        raise C45RulesError("Estimators work in memory. Give X.compute(), or use c45rules.learn.")
    if _is_frame(X):
        return as_frame(X)
    # In a list of rows, numpy would turn the numbers into text if any cell were text.
    dtype = object if isinstance(X, list | tuple) else None
    return as_frame(check_array(X, dtype=dtype, ensure_all_finite=False)).infer_objects()


def _labels(y: Any) -> tuple[pd.Series, np.ndarray]:
    """`y` as a categorical, and its classes in rising order."""
    cells = y if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
    codes, distinct = pd.factorize(cells)
    classes = np.asarray(distinct)
    if (codes < 0).any():
        raise C45RulesError("Input y contains NaN or None. Leave out the rows with no class.")
    if classes.dtype.kind == "f" and not (np.isfinite(classes).all() and not (classes % 1).any()):
        raise C45RulesError("Unknown label type: continuous. y must hold classes, not amounts.")
    if classes.dtype == object and len({isinstance(each, str) for each in classes}) > 1:
        raise C45RulesError("Unknown label type: y mixes text and numbers. Make it all one type.")
    classes, place = np.unique(classes, return_inverse=True)
    labels = pd.Categorical.from_codes(place[codes], classes.tolist())
    return pd.Series(labels, name=getattr(y, "name", None)), classes


def _weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape not in ((), (n_rows,)):
        raise C45RulesError(f"sample_weight has shape {weights.shape}, but X has {n_rows:,} rows.")
    weights = np.broadcast_to(weights, n_rows)
    # Weights count cases. AdaBoost gives shares, which would make the whole table a single case.
    return weights * np.count_nonzero(weights) if np.isclose(weights.sum(), 1) else weights
