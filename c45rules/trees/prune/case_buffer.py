"""Sending training cases down a finished tree, a node at a time.

A node's cases are contiguous in the buffer, and partitioning sorts them by branch, unknown values
first. Without unknown values a child's cases are a slice of its parent's. With them, they are a
copy.
"""

from typing import NamedTuple

import numpy as np

from c45rules.jit import step
from c45rules.trees.grow.grower import Sample
from c45rules.trees.grow.node_data import INDEX, record_dtype
from c45rules.trees.nodes import UNLISTED, Nodes, branch_of, heaviest_branch, test_at, total_of

SPAN = record_dtype(
    (
        "start",  # of the node's cases
        "stop",
        "first_known",  # once they are partitioned
        "free",  # where the part of the buffer that no ancestor uses begins
        "known_start",  # of the parent's cases whose known value leads to this node
        "known_stop",
    ),
    ("share",),  # of the parent's known weight
)


class CaseBuffer(NamedTuple):
    """The cases of the nodes on the current path, and scratch for partitioning them."""

    codes: np.ndarray  # (n_columns, n_rows)
    y: np.ndarray  # (n_rows,)
    row: np.ndarray  # (capacity,)
    weight: np.ndarray  # (capacity,)
    spans: np.ndarray  # (n_nodes,) of SPAN
    scratch_row: np.ndarray  # (n_rows,)
    scratch_weight: np.ndarray  # (n_rows,)
    bucket: np.ndarray  # (n_rows,): each case's branch plus 1, so that unknown values are 0
    bucket_stop: np.ndarray  # (most branches + 1,)
    bucket_weight: np.ndarray  # (most branches + 1,)


def make_case_buffer(sample: Sample, nodes: Nodes) -> CaseBuffer:
    n_cases, n_buckets = len(sample.y), nodes.n_children.max() + 1
    row, weight = np.empty(4 * n_cases, INDEX), np.empty(4 * n_cases)
    row[:n_cases], weight[:n_cases] = np.arange(n_cases), sample.weights
    spans = np.zeros(len(nodes.column), SPAN)
    spans["stop"][0] = spans["free"][0] = n_cases
    scratch = np.empty(n_cases, INDEX), np.empty(n_cases), np.empty(n_cases, INDEX)
    buckets = np.empty(n_buckets, np.uint64), np.empty(n_buckets)
    return CaseBuffer(sample.codes, sample.y, row, weight, spans, *scratch, *buckets)


@step
def partition_cases(nodes: Nodes, node: int, buffer: CaseBuffer, is_additive: bool) -> bool:
    """Sort a node's cases by branch in `buffer`, and return whether any branch has weight.

    Overwrites the scratch, and the spans of the node and its children. If `is_additive`, the
    branches' shares also count the weights that the tree already has.
    """
    span, first, n_children = buffer.spans[node], nodes.first_child[node], nodes.n_children[node]
    row, weight = buffer.row[span.start : span.stop], buffer.weight[span.start : span.stop]
    bucket_stop, bucket_weight = buffer.bucket_stop, buffer.bucket_weight
    bucket_stop[: n_children + 1] = 0
    bucket_weight[0], otherwise = 0.0, heaviest_branch(nodes, node)
    for branch in range(n_children):
        bucket_weight[branch + 1] = is_additive * total_of(nodes.class_weights[first + branch])

    test, codes = test_at(nodes, node), buffer.codes[nodes.column[node]]
    for at in range(len(row)):
        branch = branch_of(test, codes[row[at]])
        bucket = buffer.bucket[at] = INDEX((otherwise if branch == UNLISTED else branch) + 1)
        bucket_stop[bucket] += 1
        bucket_weight[bucket] += weight[at]
        buffer.scratch_row[at], buffer.scratch_weight[at] = row[at], weight[at]
    known = total_of(bucket_weight[1 : n_children + 1])
    position = span.first_known = span.start + np.int64(bucket_stop[0])
    bucket_stop[0] = 0
    for branch in range(n_children):
        child = buffer.spans[first + branch]
        child.known_start, child.share = position, bucket_weight[branch + 1] / known
        position = child.known_stop = position + np.int64(bucket_stop[branch + 1])
        bucket_stop[branch + 1] = child.known_start - span.start
    for at in range(len(row)):
        to = bucket_stop[buffer.bucket[at]]
        row[to], weight[to] = buffer.scratch_row[at], buffer.scratch_weight[at]
        bucket_stop[buffer.bucket[at]] = to + np.uint64(1)
    return known > 0


@step
def assign_cases(buffer: CaseBuffer, node: int, child: int) -> bool:
    """Set a child's span from its partitioned parent. Return False if the buffer is full.

    If the parent has unknown values, the child's cases are copied to the buffer's free part.
    """
    above, span = buffer.spans[node], buffer.spans[child]
    if above.first_known == above.start or span.share == 0:
        span.start, span.stop, span.free = span.known_start, span.known_stop, above.free
        return True
    if above.free + above.stop - above.start > len(buffer.row):
        return False
    position = _copy(buffer, above.start, above.first_known, above.free, span.share)
    span.start = above.free
    span.stop = span.free = _copy(buffer, span.known_start, span.known_stop, position, 1.0)
    return True


@step
def copy_cases(buffer: CaseBuffer, node: int, child: int, only_others: bool) -> bool:
    """Give a child a copy of all its partitioned parent's cases, or of those that it lacked.

    Overwrites its span and the buffer's free part. Returns False if the buffer is full.
    """
    above, span = buffer.spans[node], buffer.spans[child]
    if above.free + above.stop - above.start > len(buffer.row):
        return False
    not_had = 1 - span.share if only_others else 1.0
    resume = span.known_stop if only_others else span.known_start
    position = _copy(buffer, above.start, above.first_known, above.free, not_had)
    position = _copy(buffer, above.first_known, span.known_start, position, 1.0)
    span.start = above.free
    span.stop = span.free = _copy(buffer, resume, above.stop, position, 1.0)
    return True


@step
def _copy(buffer: CaseBuffer, start: int, stop: int, to: int, share: float) -> int:
    """Copy the cases in `start:stop` to `to`, with weights times `share`. Return the end."""
    row, weight = buffer.row[start:stop], buffer.weight[start:stop]
    new_row, new_weight = buffer.row[to:], buffer.weight[to:]
    for at in range(len(row)):
        new_row[at], new_weight[at] = row[at], weight[at] * share
    return to + len(row)
