"""Pessimistic error: an upper confidence limit on the errors that a leaf or a rule will make."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding
from numba import types
from numba.extending import get_cython_function_address
from scipy.special import betaincinv, cython_special

from c45rules.jit import IS_COMPILED, lean_kernel

# Release 8 interpolates its normal deviate in this table, so that 0.25 gives 0.6925, not 0.6745.
R8_CONFIDENCES = (0, 0.001, 0.005, 0.01, 0.05, 0.10, 0.20, 0.40, 1)
R8_DEVIATES = (4.0, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0)

# Just under the normal deviate of the default confidence.
QUARTILE = 0.67

# The exact limit takes microseconds, and small whole counts recur constantly.
MEMO_SHAPE = (2048, 256)


def _link_beta_quantile() -> types.ExternalFunction:
    """scipy's betaincinv for doubles, linked by name so that kernels that call it can be cached."""
    name = next(
        name
        for name, capsule in cython_special.__pyx_capi__.items()
        if name.endswith("betaincinv") and '"double (double' in repr(capsule)
    )
    address = get_cython_function_address("scipy.special.cython_special", name)
    binding.add_symbol("c45rules_betaincinv", address)
    real = types.float64
    return types.ExternalFunction("c45rules_betaincinv", real(real, real, real, types.intc))


# The last argument is Cython's dispatch flag. Only compiled code can call the linked function.
_beta_quantile: Any = (
    _link_beta_quantile() if IS_COMPILED else lambda a, b, level, _: betaincinv(a, b, level)
)


class Bound(NamedTuple):
    exact: bool
    confidence: float
    deviate: float
    memo: np.ndarray  # MEMO_SHAPE: exact rates by cases and errors, or 0. Threads agree on them.


@lru_cache(maxsize=8)
def make_bound(name: str, confidence: float) -> Bound:
    """The bound that the settings `bound` and `confidence` describe."""
    deviate = float(np.interp(confidence, R8_CONFIDENCES, R8_DEVIATES))
    return Bound(name == "exact", float(confidence), deviate, np.zeros(MEMO_SHAPE))


@lean_kernel
def pessimistic_rate(bound: Bound, cases: float, errors: float) -> float:
    """The upper limit on the error rate of `cases` (above 0) with `errors`. Fills `bound.memo`."""
    errors = max(errors, 0.0)
    if not bound.exact:
        return (errors + _r8_extra_errors(bound, cases, errors)) / cases
    if errors >= cases - 1e-9:
        return 1.0
    row, column = int(cases), int(errors)
    memoised = row == cases and column == errors and row < MEMO_SHAPE[0] and column < MEMO_SHAPE[1]
    if memoised and bound.memo[row, column] > 0:
        return bound.memo[row, column]
    if errors == 0:
        rate = 1 - bound.confidence ** (1 / cases)
    else:
        rate = _beta_quantile(errors + 1, cases - errors, 1 - bound.confidence, np.intc(0))
    if memoised:
        bound.memo[row, column] = rate
    return rate


@lean_kernel
def least_rate(bound: Bound, cases: float, errors: float) -> float:
    """A lower bound on `pessimistic_rate`, in a hundredth of the time."""
    observed = errors / cases
    if not bound.exact or bound.confidence > 0.25:
        return observed if bound.confidence <= 0.5 else 0.0
    # Wilson's limit without a correction for continuity lies below the exact one.
    spread = math.sqrt(errors * max(1 - observed, 0.0) + QUARTILE**2 / 4)
    return (errors + QUARTILE**2 / 2 + QUARTILE * spread) / (cases + QUARTILE**2)


@lean_kernel
def _r8_extra_errors(bound: Bound, cases: float, errors: float) -> float:
    """The errors that Release 8's AddErrs adds to those observed."""
    for_none = cases * (1 - bound.confidence ** (1 / cases))
    if errors < 1e-6:
        return for_none
    if errors < 0.9999:
        return for_none + errors * (_wilson_extra_errors(bound.deviate, cases, 1.0) - for_none)
    return _wilson_extra_errors(bound.deviate, cases, errors)


@lean_kernel
def _wilson_extra_errors(z: float, cases: float, errors: float) -> float:
    """The errors added by Wilson's upper limit, with a correction for continuity."""
    corrected = errors + 0.5
    if corrected >= cases:
        return 0.67 * (cases - errors)
    spread = z * math.sqrt(corrected * (1 - corrected / cases) + z * z / 4)
    return cases * (corrected + z * z / 2 + spread) / (cases + z * z) - errors
