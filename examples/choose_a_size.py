"""See what each further rule adds, by scikit-learn's grid search."""

from pathlib import Path

import pandas as pd
from sklearn.model_selection import GridSearchCV

import c45rules

X = pd.read_csv(Path(__file__).with_name("heart.csv"))
y = X.pop("disease")

sizes = [1, 2, 3, 5]
search = GridSearchCV(c45rules.RuleClassifier(), {"max_rules": sizes}).fit(X, y)
for size, accuracy in zip(sizes, search.cv_results_["mean_test_score"], strict=True):
    print(f"max_rules={size}: {accuracy:.1%} right on unseen patients")
print(f"\n{search.best_estimator_.rules_}")
