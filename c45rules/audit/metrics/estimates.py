"""Figures with their 95% intervals."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, betaincinv, ndtr

from c45rules.rules.intervals import exact_interval

TAIL = 0.025

# Gauss-Hermite quadrature, as quantiles to average over. The outermost round to 0 and 1.
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(20)
_QUANTILES, _WEIGHTS = ndtr(_NODES), _WEIGHTS / _WEIGHTS.sum()


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. None stands for what is undefined or has no bound."""

    value: float | None = None
    low: float | None = None
    high: float | None = None


class Share(NamedTuple):
    """`hits` of `total` independent rows. Neither need be whole."""

    hits: float
    total: float

    @property
    def rest(self) -> Share:
        return Share(self.total - self.hits, self.total)

    @property
    def estimate(self) -> Estimate:
        if not self.total:
            return Estimate()
        return Estimate(self.hits / self.total, *exact_interval(self.hits, self.total))


def ratio(top: Share, bottom: Share) -> Estimate:
    """One share over another, with the limits that meld their exact intervals.

    Unlike the usual interval on the log scale, these exist when a cell is empty, as it is for a
    rule set that misses no case.
    """
    if not (top.total and bottom.total and (top.hits or bottom.hits)):
        return Estimate()
    low = _lower_limit(top, bottom)
    if not bottom.hits:
        return Estimate(None, low, None)
    value = (top.hits / top.total) / (bottom.hits / bottom.total)
    return Estimate(value, low, 1 / _lower_limit(bottom, top))


def _lower_limit(top: Share, bottom: Share) -> float:
    """The TAIL quantile of A / B, for the beta variables behind top's low and bottom's high."""
    if not top.hits:
        return 0.0
    a, b = (top.hits, top.rest.hits + 1), (bottom.hits + 1, bottom.rest.hits)
    a_values = betaincinv(*a, _QUANTILES)
    b_values = betaincinv(*b, _QUANTILES) if bottom.rest.hits else np.ones(len(_QUANTILES))
    # Averaging over the narrower variable keeps the integrand smooth.
    over_b = b[1] / (b[0] * (sum(b) + 1)) < a[1] / (a[0] * (sum(a) + 1))

    def chance_below(limit: float) -> float:
        if over_b:
            return _WEIGHTS @ betainc(*a, np.minimum(limit * b_values, 1))
        return 1 - _WEIGHTS @ betainc(*b, np.minimum(a_values / limit, 1))

    # Bisection, since importing scipy.optimize takes longer than all the searches together.
    low, high = -60.0, 60.0
    while high - low > 1e-8:
        middle = (low + high) / 2
        low, high = (middle, high) if chance_below(np.exp(middle)) < TAIL else (low, middle)
    return float(np.exp(low))
