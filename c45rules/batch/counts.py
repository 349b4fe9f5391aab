"""Counting the rows that each rule decides."""

from functools import partial
from operator import add
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from c45rules.batch.decisions import answer
from c45rules.batch.fingerprint import Fingerprint, fingerprint
from c45rules.batch.ranges import Histograms, histograms
from c45rules.data.cells.column_map import columns_of
from c45rules.data.cells.decimal_marks import with_decimal
from c45rules.data.cells.reader import read_classes
from c45rules.data.io.map_reduce import map_and_merge
from c45rules.errors import C45RulesError
from c45rules.rules.document import logic_sha256
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.site import read_site


class RuleCounts(NamedTuple):
    """`counts[place, class]`. The places are the rules, `otherwise`, and its undetermined rows."""

    counts: np.ndarray
    fingerprint: Fingerprint
    histograms: Histograms

    def merged(self, other: RuleCounts) -> RuleCounts:
        return RuleCounts(*map(add, self, other, strict=True))


def counted(
    rules: RuleSet,
    data: Any,
    columns: Any = None,
    decimal: str | None = None,
    check_ranges: bool = False,
    min_count: int | None = None,
    frequency: str | None = None,
    **evidence: Any,
) -> RuleSet:
    """The rule set with every count and both hashes taken from the rows that have a class.

    Any other fields of its `evidence` can be replaced at the same time.
    """
    site = read_site(columns, rules)
    local = site.restate(rules)
    work, wanted = partial(_count, local, decimal), columns_of(local)
    total = map_and_merge(data, work, RuleCounts.merged, wanted=wanted, frequency=frequency)
    if not total.fingerprint.n_rows:
        raise C45RulesError(f"No row has a value of {rules.target.name!r}, so none can be counted.")
    if check_ranges:
        total.histograms.check(local)

    places = [*total.counts.tolist(), total.counts.sum(axis=0).tolist()]
    *counts, overall = (dict(zip(rules.target.classes, each, strict=True)) for each in places)
    return rules.with_counts(
        counts,
        class_counts=overall,
        logic_sha256=logic_sha256(rules),
        data_sha256=total.fingerprint.sha256,
        quantiles=total.histograms.in_rule_units(site).quantiles(min_count),
        min_count=min_count,
        **evidence,
    )


def _count(rules: RuleSet, decimal: str | None, frame: pd.DataFrame) -> RuleCounts:
    frame = with_decimal(frame, decimal)
    y = read_classes(frame, rules.target)
    answers = answer(rules, frame)
    shape = (rules.n_rules + 2, len(rules.target.classes))
    slots = (answers.place * shape[1] + y)[y >= 0]
    counts = np.bincount(slots, minlength=shape[0] * shape[1]).reshape(shape)
    return RuleCounts(
        counts, fingerprint(rules, answers.cells, y), histograms(rules, answers.cells, y >= 0)
    )
