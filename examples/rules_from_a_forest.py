"""Turn a scikit-learn forest into a list that can be read, and see what accuracy that costs."""

from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

import c45rules

tumours = load_breast_cancer(as_frame=True)
diagnosis = tumours.target.map(dict(enumerate(tumours.target_names))).rename("diagnosis")
X, X_new, y, y_new = train_test_split(tumours.data, diagnosis, random_state=0)

forest = RandomForestClassifier(random_state=0).fit(X, y)
rules = c45rules.extract(forest, X, y)
print(rules, end="\n\n")

n_leaves = sum(tree.get_n_leaves() for tree in forest.estimators_)
right = rules.decide_table(X_new)["best_guess"] == y_new
print(f"The forest's {n_leaves:,} leaves get {forest.score(X_new, y_new):.1%} of new rows right.")
print(f"The {rules.n_rules} rules get {right.mean():.1%}.")
