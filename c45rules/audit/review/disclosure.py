"""Prepare a rule set for publication: withhold small counts, what reveals them, and rare levels."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from c45rules.batch.counts import counted, level_names
from c45rules.data.io.map_reduce import Described
from c45rules.errors import C45RulesError, Notice
from c45rules.outputs import StrPath
from c45rules.rules import Input, RuleSet, Site, as_ruleset, counted_noun, read_site, value_words
from c45rules.settings import ReleaseSettings, checked


def release(
    rules: RuleSet | StrPath,
    data: Any,
    min_count: int = ReleaseSettings.min_count,
    columns: Any = None,
    **settings: Any,
) -> RuleSet:
    """A copy, counted on `data`, in which no count from 1 to `min_count` - 1 shows or follows.

    Levels with fewer rows than that go too, unless a rule names them. So do comments, which may
    hold a struck rule with its counts, and examples. It does not make anything anonymous.
    """
    chosen = checked(ReleaseSettings, {"min_count": min_count, "columns": columns, **settings})
    if isinstance(data, str) and data == "-":
        raise C45RulesError("release reads the table twice, so give a file, not standard input.")
    rules, data = as_ruleset(rules), Described(data, chosen)
    for key in (key for key in ("comments", "examples") if getattr(rules, key)):
        warnings.warn(f"{key.title()} are left out of the released copy.", Notice, stacklevel=2)
    site = read_site(columns, rules)
    inputs = _without_rare_levels(rules, data, chosen, site)
    rules = replace(rules, inputs=inputs, comments=(), examples=())
    how: dict[str, Any] = {"check_ranges": chosen.check_ranges, "frequency": chosen.frequency}
    rules = counted(rules, data, site, min_count=int(min_count), **how)
    return withheld(rules, min_count)


def _without_rare_levels(
    rules: RuleSet, data: Any, chosen: ReleaseSettings, site: Site
) -> tuple[Input, ...]:
    used = {name: rules.inputs_by_name[name] for name in rules.evaluator.readers}
    if categories := [declared for declared in used.values() if declared.levels]:
        total = counted(rules, data, site, frequency=chosen.frequency).evidence.input_counts
        for declared in categories:
            names = level_names(rules, declared.name)
            sizes = dict(zip(names, total[declared.name][3:], strict=True))
            rare = {at for at in declared.levels if sizes[str(at)] < chosen.min_count}
            used[declared.name] = _without(declared, rare, rules)
    return tuple(used.values())


def _without(declared: Input, rare: set[Any], rules: RuleSet) -> Input:
    tests = [each for rule in rules.rules for each in rule.when if each.input == declared.name]
    values = [each.value for each in tests if each.test != "missing"]
    named = {level for each in values for level in (each if isinstance(each, tuple) else [each])}
    name = value_words(declared.name)
    if kept := rare & named:
        levels = ", ".join(value_words(level) for level in declared.levels if level in kept)
        words = f"Rules name rare levels of {name}, which therefore stay in the file: {levels}."
        warnings.warn(words, Notice, stacklevel=2)
    if dropped := rare - named:
        words = f"{counted_noun(len(dropped), 'rare level')} of {name} left out. Every test on such"
        words += " a value is now unknown, so its answer may be undetermined."
        warnings.warn(words, Notice, stacklevel=2)
    return replace(declared, levels=tuple(each for each in declared.levels if each not in dropped))


def withheld(rules: RuleSet, min_count: int) -> RuleSet:
    """A fully counted rule set with its small counts withheld, and enough others to hide them."""
    places: Any = rules.counts
    counts = np.array([list(cases.values()) for cases in places])
    hidden = places_to_hide(counts, min_count)
    totals_tell = sums_tell(counts[hidden], min_count).any()
    return rules.with_counts(
        ("withheld" if hide else cases for hide, cases in zip(hidden, places, strict=True)),
        class_counts="withheld" if totals_tell else rules.evidence.class_counts,
        # With few inputs, trying tables against their hash would find the counts.
        data_sha256=None,
    )


def places_to_hide(counts: np.ndarray, min_count: int) -> np.ndarray:
    """Which rows of `counts[place, class]` to withhold.

    The class totals, even if known only from elsewhere, give away what the hidden places add up
    to. So the smallest places that help are hidden too, until that sum tells nothing.
    """
    hidden = is_small(counts, min_count).sum(axis=1) > 0
    sizes = counts.sum(axis=1)
    while True:
        exposed = sums_tell(counts[hidden], min_count)
        helpful = np.flatnonzero(~hidden & counts[:, exposed].any(axis=1))
        if not len(helpful):
            return hidden
        hidden[helpful[sizes[helpful].argmin()]] = True


def sums_tell(counts: np.ndarray, min_count: int) -> np.ndarray:
    """By column, whether its sum rules out any value of a small count in it.

    The reader is taken to know which counts are small and which are large, as is often plain.
    """
    small, large = is_small(counts, min_count), counts >= min_count
    can_fall = (counts - small - large * min_count).sum(axis=0)
    can_rise = (small * (min_count - 1 - counts) + large * min_count).sum(axis=0)
    is_tight = np.minimum(can_fall, can_rise) < max(min_count - 2, 1)
    return small.any(axis=0) & is_tight


def is_small(counts: np.ndarray, min_count: int) -> np.ndarray:
    return (counts > 0) & (counts < min_count)
