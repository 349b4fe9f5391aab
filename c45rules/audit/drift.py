"""Telling whether a table's rows differ from those that a rule file's counts came from."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from c45rules.audit.blocks import Grid, Paragraph, Presented, Section
from c45rules.audit.metrics.subgroups import By, check_levels, column_names, levels_of, read_levels
from c45rules.batch.counts import RuleCounts, count_rows, level_names
from c45rules.batch.ranges import cuts
from c45rules.data import Described, columns_of, map_and_merge
from c45rules.errors import C45RulesError
from c45rules.outputs import StrPath
from c45rules.rules import RuleSet, Site, as_ruleset, positive_position, read_site
from c45rules.rules.text.phrases import listed, percent
from c45rules.settings.audit import MonitorSettings
from c45rules.settings.fields import checked

# The chance of any false alarm, which all the shares of all the subgroups divide among them.
_FALSE_ALARMS = 0.05
# A change matters if it multiplies the odds by this, and moves the share by this much. Flags are
# often so rare that they could double within the usual margin.
_ODDS_RATIO, _MARGIN, _MARGIN_OF_FLAGS = 1.5, 0.01, 0.001
# The rows that each learned condition may have won by chance: in a rule's size, and its outcomes.
_FITTED_ROWS, _FITTED_OUTCOMES = 0.5, 2
# A released file's input counts are of rows drawn from the counted ones, so they say less, by this.
_DRAWN = 1.5
_Groups = dict[tuple[By, str] | None, RuleCounts]


@dataclass(frozen=True)
class Change:
    """A share, as hits and rows: when it was `counted`, and `now` in the table or a subgroup."""

    about: Any
    words: str
    counted: list[float]
    now: list[int]
    slack: float  # How far the counted hits may be out, as they were fitted or withheld.
    margin: float = _MARGIN
    subgroup: str | None = None
    moved: bool = False

    @property
    def shares(self) -> tuple[float, float]:
        return self.counted[0] / self.counted[1], self.now[0] / self.now[1]

    def has_moved(self, chance: float) -> bool:
        (hits, rows), (new_hits, new_rows) = self.counted, self.now
        hits = min(max(self.shares[1] * rows, hits - self.slack), hits + self.slack)
        low, high = sorted((hits / rows, self.shares[1]))
        if high - low < self.margin or high * (1 - low) < _ODDS_RATIO * low * (1 - high):
            return False
        fisher = round(rows) + new_rows, round(hits) + new_hits, new_rows
        tail = min(hypergeom.cdf(new_hits, *fisher), hypergeom.sf(new_hits - 1, *fisher))
        return bool(2 * tail < chance)


@dataclass(frozen=True, repr=False)
class Drift(Presented):
    """What `monitor` found. Of an input's levels or ranges, `changes` has that which moved most."""

    drifted: bool
    rows: int
    findings: list[str]
    notes: list[str]
    changes: list[Change]

    def sections(self) -> dict[str, Section]:
        by = f", {n - 1} subgroups" if (n := len({at.subgroup for at in self.changes})) > 2 else ""
        title = f"{'Drift' if self.drifted else 'No drift'} in {self.rows:,} rows{by}"
        words = [*map(Paragraph, self.findings), *(Paragraph(at, True) for at in self.notes)]
        whole = (at for at in self.changes if not at.subgroup and any(at.shares))
        rows = [(at.words, *map(percent, at.shares), "moved" * at.moved) for at in whole]
        return {"lead": Section(title, [*words, Grid(("Share", "Counted", "Now", ""), rows)])}


def monitor(rules: RuleSet | StrPath, data: Any, **settings: Any) -> Drift:
    """Compare a file, frame or Dask frame with the counted rows. Settings are as in `evaluate`."""
    chosen, rules = checked(MonitorSettings, settings), as_ruleset(rules)
    if rules.stale or None in rules.counts[:-1]:
        fault = "were edited after they were counted" if rules.stale else "lack counts"
        raise C45RulesError(f"The rules {fault}, so there is nothing to compare with. Run recount.")
    site, by = read_site(chosen.columns, rules), list(column_names(chosen.by, rules.inputs))
    if tested := [each.name for each in by if each.name in rules.evaluator.readers]:
        why = "so each of its subgroups would differ from the whole. Monitor by another column"
        raise C45RulesError(f"The rules test {tested[0]!r}, {why}.")
    local, source = site.restate(rules), Described(data, chosen)
    wanted = [*columns_of(local), *(site[each.name].column or each.name for each in by)]
    work = partial(_count, rules, site, local, by)
    groups = map_and_merge(source, work, _merged, wanted=wanted, frequency=chosen.frequency)
    compared = [
        replace(each, subgroup=subgroup)
        for subgroup, counts in _subgroups(groups, by)
        for each in (*_input_changes(rules, site, counts), *_rule_changes(rules, counts.counts))
        if each.now[1] and each.counted[1] and np.isfinite(each.counted).all()
    ]
    if not compared:
        raise C45RulesError("Nothing to compare: the table is empty, or all counts are withheld.")
    # The table's flag rate matters most and often rests on few rows, so it gets a larger part.
    parts = [1 if at.subgroup or at.margin == _MARGIN else len(compared) / 4 for at in compared]
    chances = zip(compared, np.multiply(parts, _FALSE_ALARMS / sum(parts)), strict=True)
    judged = [replace(at, moved=at.has_moved(chance)) for at, chance in chances]
    alike = groupby(judged, lambda at: (at.subgroup, at.about))
    changes = [max(each, key=lambda at: (at.moved, np.ptp(at.shares))) for _, each in alike]
    whole, n_rows = groups[None], int(groups[None].counts.sum())
    strays = whole.histograms.strays(local) if chosen.check_ranges else []
    findings = [f"{words} Is it in another unit?" for words in strays]
    for at in (at for at in changes if at.moved):
        (was, now), rows = map(percent, at.shares), f"{at.now[0]:,} of {at.now[1]:,}"
        words = f"{at.words} in {now} ({rows}), against {was} when counted."
        findings.append(f"{at.subgroup or 'Overall'}, {words}")
    notes: list[str] = []
    recorded = (name for name in rules.evaluator.readers if not rules.inputs_by_name[name].absent)
    if blank := [name for name in recorded if not whole.inputs[name, 2]]:
        # Where its counts are not there to judge by, only a small table is blank by chance.
        said = notes if rules.evidence.input_counts or n_rows < 100 else findings
        said.append(f"No row has a usable {listed(blank)}. For a new name or code, use --map.")
    if not rules.evidence.input_counts:
        notes.append("The file has only its rules' counts. Run recount to watch each input too.")
    if "withheld" in rules.counts:
        notes.append("Shares that rest on a rule's withheld counts are not compared.")
    return Drift(bool(findings), n_rows, findings, notes, changes)


def _count(rules: RuleSet, site: Site, local: RuleSet, by: list[By], frame: Any) -> _Groups:
    # A column that is gone is a finding, not an error. Without the target, no row has a label.
    gone = {*columns_of(local)} - {*map(str, frame.columns)}
    parts: dict[Any, Any] = {None: frame.assign(**dict.fromkeys(gone, np.nan))}
    for at in by:
        levels = pd.Index(read_levels(frame, at, site, local.inputs_by_name))
        parts |= {(at, level): part for level, part in parts[None].groupby(levels)}
    return {key: count_rows(rules, site, local, part, every=True) for key, part in parts.items()}


def _merged(one: _Groups, other: _Groups) -> _Groups:
    check_levels([key for key in one | other if key])
    return one | other | {key: one[key].merged(other[key]) for key in one.keys() & other.keys()}


def _subgroups(groups: _Groups, by: list[By]) -> Iterator[tuple[str | None, RuleCounts]]:
    yield None, groups[None]
    for column in by:
        sizes = {key[1]: at.counts.sum() for key, at in groups.items() if key and key[0] == column}
        for level, alike in levels_of(sizes, column).items():
            parts = (groups[column, spelling] for spelling in alike)
            yield f"Where {column.name} is {level or 'missing'}", reduce(RuleCounts.merged, parts)


def _input_changes(rules: RuleSet, site: Site, counts: RuleCounts) -> Iterator[Change]:
    evidence, least = rules.evidence, rules.evidence.min_count or 0
    for name, now in counts.by_input(rules, site, evidence.quantiles).items():
        if len(written := evidence.input_counts.get(name, [0] * len(now))) != len(now):
            raise C45RulesError(f"The input_counts of {name!r} do not fit that input. Run recount.")
        hidden = np.array([least / 2 * (at == "withheld") for at in written])
        old = (hidden + [at != "withheld" and at for at in written]) / (_DRAWN if least else 1)
        values, levels = range(3, len(now)), level_names(rules, name)
        ends = cuts(evidence.quantiles[name]) if name in evidence.quantiles else ()
        shares: Any = [(0, "missing", [0], range(3)), (1, "unlisted or unusable", [1], range(3))]
        shares += [(2, level, [values[at]], values) for at, level in enumerate(levels)]
        shares += [(2, f"at most {x:.4g}", values[: at + 1], values) for at, x in enumerate(ends)]
        for kind, words, *cells in shares:
            pairs: Any = ([np.take(each, at).sum().item() for at in cells] for each in (old, now))
            slack = max(within := hidden[cells[0]].sum(), hidden[cells[1]].sum() - within) / _DRAWN
            yield Change((name, kind), f"{name} is {words}", next(pairs), next(pairs), slack)


def _rule_changes(rules: RuleSet, counts: np.ndarray) -> Iterator[Change]:
    classes, steps, positive = rules.target.classes, rules.evaluator.steps, positive_position(rules)
    written: Any = (*rules.counts, rules.evidence.class_counts or "withheld")
    old, (place, actual) = np.zeros((len(written), len(classes) + 1)), np.indices(counts.shape)
    for at, cases in enumerate(written):
        old[at, :-1] = np.nan if cases == "withheld" else [*cases.values()] if cases else 0
    old, totals = old[:-1], old[-1]

    def change(words: str, hits: Any, among: Any, slack: float, margin: float = _MARGIN) -> Change:
        # The class totals may tell what some withheld counts add up to.
        cells, slack = (hits & among, among), slack * bool(rules.evidence.learned_with)
        sums = [sum(np.fmin(old.sum(0, where=at), totals - old.sum(0, where=~at))) for at in cells]
        return Change(words, words, sums, [int(counts[at].sum()) for at in cells], slack, margin)

    thens = np.array([step.then for step in (*steps, steps[-1])], object)[place]
    names = [f"{step.id} decides" for step in steps] + ["a missing value leaves no rule true"]
    sizes = [len(rule.when) for rule in rules.rules] + [size := rules.n_conditions] * 2
    for at, name in enumerate(names):
        yield change(name, place == at, place >= 0, _FITTED_ROWS * sizes[at])
    for leading in range(len(classes)) if positive is None else [positive]:
        label, is_case = classes[leading], actual == leading
        words, flagged = f"the rules flag {label}", thens == label
        # Some conditions won rows by flagging them and some by clearing them, which partly cancels.
        yield change(words, flagged, place >= 0, _FITTED_ROWS * size**0.5, _MARGIN_OF_FLAGS)
        yield change(f"{words} for a case (sensitivity)", flagged, is_case, _FITTED_OUTCOMES * size)
        for at, name in enumerate(names):
            words, slack = f"where {name}, the outcome is {label}", _FITTED_OUTCOMES * sizes[at]
            yield change(words, is_case, (place == at) & (actual < len(classes)), slack)
