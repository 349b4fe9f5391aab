"""Telling a list that has found something from one that fits only noise.

The search charges less for a condition than it takes to state it, which pays wherever there is a
pattern. On a small table with none, it would still find a few rules.
"""

import math

import numpy as np
from scipy.special import xlogy

from c45rules.induction.bitsets import unpack
from c45rules.induction.listing import Listing
from c45rules.induction.pricing import naming_bits
from c45rules.induction.problem import Problem

# A few rules that leave only this share of a bare default's errors need no other proof. A table of
# a dozen clean rows could give none.
FEW_RULES, NEARLY_PERFECT = 3, 0.2


def could_be_chance(listing: Listing) -> bool:
    """Whether no rule says more about its class than it takes to state the rule in full."""
    problem = listing.problem
    bare_loss = (problem.class_weights @ problem.costs).min()
    if len(listing.members) <= FEW_RULES and listing.loss <= NEARLY_PERFECT * bare_loss:
        return False
    uncharged = max(0.0, math.log2(len(problem.columns)) - naming_bits(problem))
    return all(
        _information(problem, label, member.cover)
        < member.bits + uncharged * len(member.conditions)
        for label in listing.labels
        for member in listing.groups[label]
    )


def _information(problem: Problem, label: int, cover: np.ndarray) -> float:
    """The bits that knowing a rule's rows saves in saying which rows are of its class."""
    cell = 2 * unpack(cover, problem.n_rows) + (problem.y == label)
    counts = np.bincount(cell, problem.weights, 4).reshape(2, 2)
    parts = counts, counts.sum(), counts.sum(axis=0), counts.sum(axis=1)
    joint, total, by_class, by_cover = (xlogy(each, each).sum() for each in parts)
    return (joint + total - by_class - by_cover) / math.log(2)
