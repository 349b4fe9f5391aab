"""Draw a tree for the iris flowers beside the regions into which it parts their sepals' sizes."""

import matplotlib.pyplot as plt
from sklearn.datasets import load_iris

import c45rules

iris = load_iris(as_frame=True)
X = iris.data[["sepal length (cm)", "sepal width (cm)"]]
y = iris.target.map(dict(enumerate(iris.target_names))).rename("species")
tree = c45rules.TreeClassifier().fit(X, y)
print(tree.tree_)

figure, (left, right) = plt.subplots(1, 2, figsize=(17, 5.5), width_ratios=(2, 1))
figure.subplots_adjust(left=0.01, right=0.92, wspace=0.08)
c45rules.plot_tree(tree, ax=left)
c45rules.plot_regions(tree, X, y, ax=right)
figure.savefig("iris.png")
