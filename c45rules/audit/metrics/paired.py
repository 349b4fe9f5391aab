"""The difference between two figures that were measured on the same rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, ndtr, ndtri

from c45rules.audit.metrics.estimates import TAIL, Estimate
from c45rules.audit.metrics.outcomes import OutcomeCounts
from c45rules.audit.metrics.risks import area_and_influence, delong_variance


@dataclass(frozen=True)
class Paired:
    """A figure of each, and the rules' less the comparator's."""

    rules: float
    comparator: float
    difference: Estimate
    p_value: float | None


def mcnemar(counts: OutcomeCounts, ours: np.ndarray, theirs: np.ndarray) -> Paired:
    """Two shares of the rows, with McNemar's exact test and Bonett and Price's interval."""
    gain = ours.astype(float) - theirs
    difference = counts.mean(gain)
    n_rows = counts.rows(True) / counts.design_effect(gain - difference)
    wins, losses = n_rows * counts.mean(gain > 0), n_rows * counts.mean(gain < 0)
    p_value = min(1.0, 2 * float(betainc(max(wins, losses), min(wins, losses) + 1, 0.5)))
    centre = (wins - losses) / (n_rows + 2)
    variance = ((wins + losses + 2) / (n_rows + 2) - centre**2) / (n_rows + 2)
    estimate = Estimate(difference, *_limits(centre, variance))
    return Paired(counts.mean(ours), counts.mean(theirs), estimate, p_value)


def delong(ours: OutcomeCounts, theirs: OutcomeCounts, at: int) -> Paired | None:
    """Two AUROCs with DeLong's test. The two counts have the same cells."""
    first, second = area_and_influence(ours, at), area_and_influence(theirs, at)
    if first is None or second is None:
        return None
    gap, variance = first[0] - second[0], delong_variance(ours, at, first[1] - second[1])
    p_value = 2 * float(ndtr(-abs(gap) / np.sqrt(variance))) if variance else None
    limits = _limits(gap, variance) if variance else []
    return Paired(first[0], second[0], Estimate(gap, *limits), p_value)


def _limits(centre: float, variance: float) -> list[float]:
    return (centre + ndtri([TAIL, 1 - TAIL]) * np.sqrt(variance)).clip(-1, 1).tolist()
