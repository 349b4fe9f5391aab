"""Counting the rows that each rule decides."""

from dataclasses import dataclass
from functools import partial
from typing import Any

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
from c45rules.rules.model import Label
from c45rules.rules.ruleset import RuleSet
from c45rules.rules.site import read_site


@dataclass(frozen=True, eq=False)
class RuleCounts:
    """`counts[place, class]`. The places are the rules, `otherwise`, and its undetermined rows."""

    counts: np.ndarray
    fingerprint: Fingerprint
    histograms: Histograms

    def __add__(self, other: RuleCounts) -> RuleCounts:
        return RuleCounts(
            self.counts + other.counts,
            self.fingerprint + other.fingerprint,
            self.histograms + other.histograms,
        )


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
    wanted = columns_of(local)
    total = map_and_merge(data, partial(_count, local, decimal), wanted=wanted, frequency=frequency)
    if not total.fingerprint.n_rows:
        raise C45RulesError(f"No row has a value of {rules.target.name!r}, so none can be counted.")
    if check_ranges:
        total.histograms.check(local)

    def by_class(counts: list[int]) -> dict[Label, int]:
        return dict(zip(rules.target.classes, counts, strict=True))

    return rules.with_counts(
        map(by_class, total.counts.tolist()),
        class_counts=by_class(total.counts.sum(axis=0).tolist()),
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
