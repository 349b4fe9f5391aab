"""Step 2: rules are generalised by dropping conditions, judged by pessimistic error."""

from typing import NamedTuple

import numpy as np

from c45rules.induction.kernels.bitsets import WORD, RowGains, weigh
from c45rules.induction.kernels.conditions import NONE, fingerprint, narrow, rows_meeting_each
from c45rules.induction.paths import Paths
from c45rules.induction.problem import Problem
from c45rules.jit import lean_kernel, step
from c45rules.threads import in_threads
from c45rules.trees.pessimistic_error import Bound, least_rate, pessimistic_rate

# Rates this close are tied: they differ only by the order in which weights were summed.
TIE = 1e-10
# Paths are taken in batches whose conditions' bitsets fill about this many words.
BATCH_WORDS = 1 << 20


class Generalised(NamedTuple):
    """What became of each path."""

    kept: np.ndarray  # indices of the conditions that stay, padded with NONE
    dropped: np.ndarray  # and of those that went, in the order of their going
    rates: np.ndarray  # the pessimistic error before each drop, and after the last
    right: np.ndarray  # the weight covered, of the rule's class
    wrong: np.ndarray  # and of others
    cover_hash: np.ndarray  # equal for rules that cover the same rows

    @property
    def rate(self) -> np.ndarray:
        return self.rates[np.arange(len(self.rates)), (self.dropped != NONE).sum(axis=1)]


class _Work(NamedTuple):
    """How to judge a batch's rules, its rows, and the kernel's scratch arrays."""

    bound: Bound
    baseline: float  # the rate given to a rule that covers nothing
    max_length: int
    gains: RowGains
    meeting: np.ndarray  # [condition, word]
    bitset_of_step: np.ndarray  # [path of the batch, step]: indices of `meeting`
    covered: np.ndarray  # [word], as are the next two
    near: np.ndarray
    nothing: np.ndarray
    right_without: np.ndarray  # by step: what the rule would cover without it
    wrong_without: np.ndarray
    floors: np.ndarray


def baseline_rate(gains: RowGains) -> float:
    """The error of guessing a class with no conditions at all, by Laplace's estimate."""
    right, wrong = weigh(gains, gains.good | gains.bad, np.zeros_like(gains.good))
    return 1 - (right + 1) / (right + wrong + 2)


def generalise(
    problem: Problem, paths: Paths, bound: Bound, max_length: int, n_jobs: int | None
) -> Generalised:
    """Drop conditions while that is no worse, and further while a rule is too long."""
    n_paths, longest = paths.steps.shape
    result = Generalised(
        kept=paths.steps.copy(),
        dropped=np.full_like(paths.steps, NONE),
        rates=np.empty((n_paths, longest + 1)),
        right=np.empty(n_paths),
        wrong=np.empty(n_paths),
        cover_hash=np.empty(n_paths, WORD),
    )

    def generalise_batch(batch: np.ndarray) -> None:
        gains = problem.class_against_rest(paths.label[batch[0]])
        conditions, steps = narrow(paths.conditions, paths.steps[batch])
        meeting = rows_meeting_each(conditions, problem.codes)
        scratch = *np.zeros((3, problem.n_words), WORD), *np.empty((3, longest))
        work = _Work(bound, baseline_rate(gains), max_length, gains, meeting, steps, *scratch)
        _generalise_paths(batch, work, result)

    size = max(64, BATCH_WORDS // (2 * problem.n_words))
    by_class = [np.flatnonzero(paths.label == label) for label in np.unique(paths.label)]
    batches = [each[at : at + size] for each in by_class for at in range(0, len(each), size)]
    in_threads(generalise_batch, batches, n_jobs)
    return result


@lean_kernel
def _generalise_paths(batch: np.ndarray, work: _Work, result: Generalised) -> None:
    """Drop conditions from the paths that `batch` indexes, and fill their rows of `result`."""
    for at in range(len(batch)):
        path, bitsets = batch[at], work.bitset_of_step[at]
        kept, length, n_dropped = result.kept[path], 0, 0
        for index in kept:
            length += index != NONE
        _find_near_misses(work, bitsets[:length])
        right, wrong = weigh(work.gains, work.covered, work.nothing)
        rate = result.rates[path, 0] = _rate(work, right, wrong)
        while length:
            drop, rate = _choose_drop(work, bitsets[:length], right, wrong, rate)
            if drop == NONE:
                break
            right, wrong = work.right_without[drop], work.wrong_without[drop]
            result.dropped[path, n_dropped], result.rates[path, n_dropped + 1] = kept[drop], rate
            n_dropped, length = n_dropped + 1, length - 1
            for later in range(drop, length):
                kept[later], bitsets[later] = kept[later + 1], bitsets[later + 1]
            kept[length] = NONE
            _find_near_misses(work, bitsets[:length])
        result.right[path], result.wrong[path] = right, wrong
        result.cover_hash[path] = fingerprint(work.covered)


@step
def _find_near_misses(work: _Work, bitsets: np.ndarray) -> None:
    """Fill `covered` with the rows that fail no condition, and `near` with those failing 0 or 1."""
    covered, near = work.covered, work.near
    for word in range(len(covered)):
        covered[word] = near[word] = -1
    for bitset in bitsets:
        meeting = work.meeting[bitset]
        for word in range(len(covered)):
            near[word] = (near[word] & meeting[word]) | covered[word]
            covered[word] &= meeting[word]


@step
def _choose_drop(
    work: _Work, bitsets: np.ndarray, right: float, wrong: float, rate: float
) -> tuple[int, float]:
    """The condition whose loss gives the lowest pessimistic error, and that error.

    A tie goes to the deepest. It is NONE unless some loss leaves one of the two rates no worse.
    """
    rights, wrongs, floors = work.right_without, work.wrong_without, work.floors
    called_for, likeliest = len(bitsets) > work.max_length, 0
    for at in range(len(bitsets)):
        more_right, more_wrong = weigh(work.gains, work.near, work.meeting[bitsets[at]])
        rights[at], wrongs[at] = right + more_right, wrong + more_wrong
        called_for |= _observed(rights[at], wrongs[at]) <= _observed(right, wrong) + TIE
        cases = rights[at] + wrongs[at]
        floors[at] = least_rate(work.bound, cases, wrongs[at]) if cases > 0 else 0.0
        likeliest = at if floors[at] <= floors[likeliest] else likeliest
    # The exact limit is slow, so it is worked out only where its floor leaves a chance.
    best, least = NONE, np.inf if called_for else rate
    for attempt in range(-1, len(bitsets)):
        at = likeliest if attempt < 0 else attempt
        if attempt != likeliest and floors[at] <= least + TIE:
            is_same = rights[at] == right and wrongs[at] == wrong
            without = rate if is_same else _rate(work, rights[at], wrongs[at])
            if without < least - TIE or (without <= least + TIE and at > best):
                best, least = at, without
    return best, least


@step
def _observed(right: float, wrong: float) -> float:
    return wrong / (right + wrong) if right + wrong > 0 else 0.0


@step
def _rate(work: _Work, right: float, wrong: float) -> float:
    if right + wrong <= 0:
        return work.baseline
    return pessimistic_rate(work.bound, right + wrong, wrong)
