"""Counting the rows that each rule decides, and the values of the inputs that rules test."""

from collections import Counter
from functools import partial
from operator import add
from typing import Any, NamedTuple

import numpy as np

from c45rules.batch.decisions import answer
from c45rules.batch.fingerprint import Fingerprint, fingerprint
from c45rules.batch.ranges import Histograms, histograms
from c45rules.data import columns_of, map_and_merge, read_classes
from c45rules.errors import C45RulesError
from c45rules.rules import RuleSet, Site, as_text, logic_sha256, read_site


class RuleCounts(NamedTuple):
    """`counts[place, class]`. The places are the rules, `otherwise`, and its undetermined rows.

    Rows without a class come last. `inputs` is keyed by an input, and a level or a state's number.
    """

    counts: np.ndarray
    inputs: Counter[Any]
    histograms: Histograms
    fingerprint: Fingerprint

    def merged(self, other: RuleCounts) -> RuleCounts:
        return RuleCounts(*map(add, self, other, strict=True))

    def by_input(self, rules: RuleSet, site: Site, quantiles: Any) -> dict[str, Any]:
        """The lists of `Evidence.input_counts`: missing, unusable, usable, and levels or ranges."""
        between = self.histograms.in_rule_units(site).between
        return {
            name: [self.inputs[name, at] for at in (0, 1, 2, *level_names(rules, name))]
            + (between(name, quantiles[name]) if name in quantiles else [])
            for name in rules.evaluator.readers
        }


def level_names(rules: RuleSet, name: str) -> list[str]:
    """Sorted, since a person may reorder the levels without making the counts stale."""
    return sorted(map(as_text, rules.evaluator.readers[name].levels))


def counted(
    rules: RuleSet,
    data: Any,
    columns: Any = None,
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
    work, wanted = partial(count_rows, rules, site, local), columns_of(local)
    total = map_and_merge(data, work, RuleCounts.merged, wanted=wanted, frequency=frequency)
    if not total.fingerprint.n_rows:
        raise C45RulesError(f"No row has a value of {rules.target.name!r}, so none can be counted.")
    if check_ranges:
        total.histograms.check(local)

    places = np.vstack([total.counts, total.counts.sum(axis=0)])[:, :-1].tolist()
    *counts, overall = (dict(zip(rules.target.classes, each, strict=True)) for each in places)
    quantiles = total.histograms.in_rule_units(site).quantiles(min_count)
    inputs = total.by_input(rules, site, quantiles)
    if min_count and min_count > 1:
        # An exact count could be subtracted from a rule's. Rows drawn with replacement bound none.
        # The seed would undo the draw, so no output shows it, and it has too many values to guess.
        seed = [np.hstack(at) for at in total.histograms.by_input.values() if len(at[0]) >= 30]
        draw = np.random.default_rng(np.hstack([0.0, *seed]).view(np.uint32)).poisson
        drawn = {name: draw(np.divide(inputs[name], 2)) for name in inputs if seed}
        inputs = {at: [n if n >= min_count else "withheld" for n in drawn[at]] for at in drawn}
    hashes = {"logic_sha256": logic_sha256(rules), "data_sha256": total.fingerprint.sha256}
    evidence |= {"quantiles": quantiles, "input_counts": inputs, "min_count": min_count}
    return rules.with_counts(counts, class_counts=overall, **hashes, **evidence)


def count_rows(
    rules: RuleSet, site: Site, local: RuleSet, frame: Any, every: bool = False
) -> RuleCounts:
    """Inputs are counted in the rows that have a class, or in `every` row."""
    y, answers = read_classes(frame, local.target), answer(local, frame)
    rows, shape = (y >= 0) | every, (rules.n_rules + 2, len(rules.target.classes) + 1)
    counts = np.bincount(answers.place * shape[1] + y % shape[1], minlength=shape[0] * shape[1])
    inputs: Counter[Any] = Counter()
    for name, reader in rules.evaluator.readers.items():
        cells = answers.cells[name]
        states = cells.missing, cells.unusable, ~(cells.missing | cells.unusable)
        inputs.update({(name, at): int((each & rows).sum()) for at, each in enumerate(states)})
        if reader.levels:  # Several of a site's codes may stand for one level.
            position = site[name].readings(rules.inputs_by_name[name])
            sizes = np.bincount(cells.codes[rows] + 1)[1:]
            for code in np.flatnonzero(sizes):
                spelling = as_text(local.evaluator.readers[name].levels[code])
                inputs[name, as_text(reader.levels[position[spelling]])] += int(sizes[code])
    seen = histograms(local, answers.cells, rows), fingerprint(local, answers.cells, y)
    return RuleCounts(counts.reshape(shape), inputs, *seen)
