"""How good the probabilities of one class are: discrimination, calibration and net benefit."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtri

from c45rules.audit.metrics.estimates import TAIL, Estimate
from c45rules.audit.metrics.outcomes import OutcomeCounts

THRESHOLDS = (0.001, 0.002, 0.005, *(percent / 100 for percent in range(1, 100)))
# Narrow at the low end, where the risks of rare events lie.
_BAND_EDGES = (0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9)


@dataclass(frozen=True)
class RiskBand:
    """Rows with similar risks: the mean risk stated, and the share that were of the class."""

    rows: float
    stated: float
    observed: Estimate


@dataclass(frozen=True)
class NetBenefit:
    """True positives per row, less false ones at the odds of each threshold.

    One may act on the `answers`, on the `risks` that reach the threshold, or on `everyone`.
    """

    thresholds: list[float]
    answers: list[float]
    risks: list[float] | None
    everyone: list[float]


def auroc(counts: OutcomeCounts, at: int) -> Estimate:
    """The AUROC with DeLong's interval, on the logit scale so that it stays between 0 and 1."""
    if (found := area_and_influence(counts, at)) is None:
        return Estimate()
    area, variance = found[0], delong_variance(counts, at, found[1])
    if variance is None or not 0 < area < 1:
        return Estimate(area)
    reach = -ndtri(TAIL) * np.sqrt(variance) / (area * (1 - area))
    return Estimate(area, *expit(logit(area) + np.array([-reach, reach])).tolist())


def area_and_influence(counts: OutcomeCounts, at: int) -> tuple[float, np.ndarray] | None:
    """The chance that a case outranks another row of the same fold, and each cell's part in it.

    Rows of different folds are never compared: a fold that holds more cases was scored by rules
    that saw fewer, which would put pure noise below chance.
    """
    is_case = counts.actual == at
    # Sorting these keys orders the cells by fold, and within a fold by risk.
    risks, rank = np.unique(_risks(counts, at), return_inverse=True)
    fold = counts.outcomes.fold[counts.outcome]
    keys, step = np.unique(fold * len(risks) + rank, return_inverse=True)
    cases_below, n_cases = _below(counts.count * is_case, step, keys // len(risks))
    others_below, n_others = _below(counts.count * ~is_case, step, keys // len(risks))
    pairs = (counts.count * is_case) @ n_others
    if not pairs:
        return None
    area = float((counts.count * is_case) @ others_below / pairs)

    # Each row's influence on the area: its concordant pairs, less the number expected.
    wins = np.where(is_case, others_below, n_cases - cases_below)
    return area, (wins - area * np.where(is_case, n_others, n_cases)) / pairs


def delong_variance(counts: OutcomeCounts, at: int, influence: np.ndarray) -> float | None:
    is_case = counts.actual == at
    sizes = np.where(is_case, counts.rows(is_case), counts.rows(~is_case))
    if sizes.min() < 2:
        return None
    variance = counts.repeats * (counts.count * influence**2 * sizes / (sizes - 1)).sum()
    return float(variance * counts.design_effect(influence))


def _below(
    counts: np.ndarray, step: np.ndarray, fold_of_step: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each cell, the rows of its fold at a lower risk (ties count half), and in all."""
    at_step = np.bincount(step, counts)
    in_fold = np.bincount(fold_of_step, at_step)
    in_earlier_folds = in_fold.cumsum() - in_fold
    below = at_step.cumsum() - at_step / 2 - in_earlier_folds[fold_of_step]
    return below[step], in_fold[fold_of_step][step]


def brier(counts: OutcomeCounts, at: int) -> float:
    return counts.mean((_risks(counts, at) - (counts.actual == at)) ** 2)


def calibration(counts: OutcomeCounts, at: int) -> list[RiskBand]:
    band = np.digitize(_risks(counts, at), _BAND_EDGES)
    parts = (counts.where(band == each) for each in np.unique(band))
    return [
        RiskBand(
            part.rows(True), part.mean(_risks(part, at)), part.share(part.actual == at).estimate
        )
        for part in parts
    ]


def calibration_fit(counts: OutcomeCounts, at: int) -> dict[str, Estimate]:
    """Observed over expected cases, and the logistic intercept (at a slope of 1) and slope."""
    is_case, risks = counts.actual == at, _risks(counts, at)
    observed, x = vars(counts.share(is_case).estimate).values(), logit(risks)
    if not np.isfinite(x).all() or is_case.all() or not is_case.any():
        return {}

    def last_coefficient(design: np.ndarray, offset: np.ndarray | int) -> Estimate:
        beta = np.zeros(len(design))
        for _ in range(200):  # Newton's method, with steps short enough not to overshoot
            fitted = expit(beta @ design + offset)
            covariance = np.linalg.inv(design * counts.count * fitted * (1 - fitted) @ design.T)
            step = covariance @ design @ (counts.count * (is_case - fitted))
            beta += step / max(1, np.abs(step @ design).max())
        reach = ndtri(TAIL) * np.sqrt(covariance[-1, -1])
        return Estimate(*(beta[-1] + reach * np.array([0, 1, -1])).tolist())

    # Unless the risks of cases and of other rows overlap, no finite slope fits best.
    has_slope = x[is_case].min() < x[~is_case].max() and x[~is_case].min() < x[is_case].max()
    return {
        "observed_over_expected": Estimate(*(each / counts.mean(risks) for each in observed)),
        "intercept": last_coefficient(x[None] ** 0, x),
        "slope": last_coefficient(np.array([x**0, x]), 0) if has_slope else Estimate(),
    }


def net_benefit(counts: OutcomeCounts, at: int) -> NetBenefit:
    thresholds = np.array(THRESHOLDS)
    n_outcomes = len(counts.outcomes.best_guess)
    cases, others = (
        np.bincount(counts.outcome, counts.count * side, n_outcomes) / counts.count.sum()
        for side in (counts.actual == at, counts.actual != at)
    )

    def of_acting(on: np.ndarray) -> list[float]:
        return (on @ cases - on @ others * thresholds / (1 - thresholds)).tolist()

    return NetBenefit(
        thresholds.tolist(),
        of_acting(counts.outcomes.best_guess == at),
        of_acting(counts.outcomes.risks[:, at] >= thresholds[:, None])
        if counts.has_risks
        else None,
        of_acting(np.ones(n_outcomes)),
    )


def _risks(counts: OutcomeCounts, at: int) -> np.ndarray:
    return counts.outcomes.risks[counts.outcome, at]
