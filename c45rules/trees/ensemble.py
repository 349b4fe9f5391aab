"""Trees that answer together."""

from dataclasses import dataclass

import numpy as np

from c45rules.rules.text.phrases import counted_noun
from c45rules.trees.tree import Model, Tree


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble(Model):
    trees: tuple[Tree, ...]

    @property
    def importances(self) -> np.ndarray:
        """Each column's share of the fall in Gini impurity, averaged over the trees."""
        sums = np.sum([tree.importances for tree in self.trees], axis=0)
        return sums / (sums.sum() or 1)

    def __repr__(self) -> str:
        size = counted_noun(len(self.trees), "tree")
        return f"<{type(self).__name__} for {self.target.name!r}: {size}>"
