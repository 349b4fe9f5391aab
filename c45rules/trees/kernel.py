"""The one way in which functions are compiled."""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numba

from c45rules.errors import Notice


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    return cached(function, error_model="numpy")


def cached[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **options)(function))
    except RuntimeError:
        _say_that_nothing_is_kept()
        return cast(Function, numba.njit(nogil=True, **options)(function))


@cache
def _say_that_nothing_is_kept() -> None:
    warnings.warn(
        "No folder can be written in which to keep compiled code, so every run will compile it "
        "again. Set NUMBA_CACHE_DIR to a folder that you can write to.",
        Notice,
        stacklevel=2,
    )
