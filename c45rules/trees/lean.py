"""Compiling the kernels that run at every node, and so must not allocate.

Numba counts the references to each array that a call passes, which costs more than the work at a
small node, and much of the time to compile. Kernels that allocate nothing can do without that.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from c45rules.trees.kernel import cached

OPTIONS: Any = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
STEP_OPTIONS: Any = OPTIONS | {"no_cpython_wrapper": True}
# Given a literal 0, numba would compile a step a second time for that very value.
ZERO: Any = np.int64(0)


def lean_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel for Python to call, which works in the arrays that it is given."""
    return cached(function, **OPTIONS)


def step[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of a lean kernel. Only compiled code can call it, and it is cached with its caller."""
    return numba.njit(**STEP_OPTIONS)(function)
