"""A tree as flat arrays, which is how kernels take and give it."""

from typing import NamedTuple

import numpy as np

LEAF = -1
BY_LEVELS = -1


class Nodes(NamedTuple):
    """Node 0 is the root. Every node can be reached from it, and comes after its parent.

    A test on an ordered column has two children: codes up to `cut` go to the first. Otherwise
    `cut` is BY_LEVELS, and the slice `route_start:route_stop` of `route_level` (rising) and
    `route_branch` says which child each level goes to. A level that is not listed has no branch.
    Those two arrays are (n_routes,), and the others have a row for each node.
    """

    column: np.ndarray  # int32; LEAF at a leaf
    cut: np.ndarray  # int32
    first_child: np.ndarray  # int32; a node's children are neighbours
    n_children: np.ndarray  # int32
    route_start: np.ndarray  # int32
    route_stop: np.ndarray  # int32
    label: np.ndarray  # int32; the class that the node predicts
    class_weights: np.ndarray  # float64, node by class
    route_level: np.ndarray  # int32
    route_branch: np.ndarray  # int32
