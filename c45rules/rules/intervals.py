"""The exact (Clopper-Pearson) interval of a proportion, without scipy's import time."""

import math
from functools import lru_cache


@lru_cache(maxsize=4096)
def exact_interval(successes: float, trials: float, level: float = 0.95) -> tuple[float, float]:
    """The two-sided interval for `successes` in `trials`. With no trials it is (0, 1)."""
    tail = (1 - level) / 2
    return _lower_limit(successes, trials, tail), 1 - _lower_limit(trials - successes, trials, tail)


def _lower_limit(successes: float, trials: float, tail: float) -> float:
    """The chance at which `successes` or more have probability `tail`, by guarded Newton steps."""
    if successes <= 0:
        return 0.0
    if successes >= trials:
        return tail ** (1 / trials)
    a, b = successes, trials - successes + 1
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    low, high = 0.0, successes / trials
    chance = max(high - 2 * math.sqrt(high * (1 - high) / trials), high / 2)
    for _ in range(100):
        front = math.exp(a * math.log(chance) + b * math.log1p(-chance) - log_beta)
        excess = front / (a * _beta_fraction(a, b, chance)) - tail
        low, high = (low, chance) if excess > 0 else (chance, high)
        step = excess * chance * (1 - chance) / front if front else math.inf
        if min(abs(step), high - low) <= 1e-13 * chance:
            break
        chance = chance - step if low < chance - step < high else (low + high) / 2
    return chance


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction under the incomplete beta function, by Lentz's method."""
    value, upper, lower = 1.0, 1.0, 0.0
    for index in range(1, 1_000_000):
        m = index // 2
        numerator = -(a + m) * (a + b + m) if index % 2 else m * (b - m)
        term = numerator * x / ((a + index - 1) * (a + index))
        lower = 1 / ((1 + term * lower) or 1e-300)
        upper = (1 + term / upper) or 1e-300
        value *= upper * lower
        if index % 2 and abs(upper * lower - 1) < 1e-15:
            break
    return value
