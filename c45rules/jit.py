"""How kernels are compiled and cached.

numba counts the references to each array that a call passes, which costs more than the work at a
small node, and much of the time to compile. Kernels that allocate nothing do without that.
"""

import hashlib
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import binding
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from c45rules.errors import Notice

# Where kernels, and the types and constants compiled into them, may be defined. A kernel uses only
# its own entry and those before it.
KERNEL_SOURCES = ("jit.py", "data/ranks.py", "trees", "induction")

# With NUMBA_DISABLE_JIT=1, kernels run as plain Python, which checks every index.
IS_COMPILED = not vars(numba.config)["DISABLE_JIT"]


class _KernelLibrary(JITCodeLibrary):
    """Optimises a lean kernel and its steps once. numba would do so at each level of calls."""

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        for function in self.get_defined_functions():
            if function.linkage.name == "linkonce_odr":
                # A private step loses its unused arguments, and is inlined if it has one caller.
                # It must have no symbol, as an internal one would, or other kernels may call it.
                function.linkage = "private"
            elif function.name.startswith("_ZN7cpython"):
                # Unpacking Python's arguments takes long to optimise, and is no faster for it.
                function.add_function_attribute("noinline")
                function.add_function_attribute("optnone")
        tuning = binding.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization = True
        tuning.loop_unrolling = tuning.loop_interleaving = False
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _StepLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()
        # Callers link the copy just made. With this linkage, the original gets no machine code.
        for function in self.get_defined_functions():
            function.linkage = "available_externally"


class _Compiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        kind = _StepLibrary if self.state.flags.no_cpython_wrapper else _KernelLibrary
        self.state.library = kind(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


OPTIONS: Any = {"error_model": "numpy", "no_cfunc_wrapper": True}
LEAN_OPTIONS: Any = OPTIONS | {"_nrt": False, "pipeline_class": _Compiler}
STEP_OPTIONS: Any = LEAN_OPTIONS | {"no_cpython_wrapper": True}
# Given a literal 0, numba would compile a step a second time for that very value.
ZERO: Any = np.int64(0)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, keep the result on disk, and let other threads run meanwhile."""
    return _cached(function, **OPTIONS)


def lean_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that allocates nothing, and works in the arrays that it is given."""
    return _cached(function, **LEAN_OPTIONS)


def step[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of a kernel. Only compiled code can call it, and it is cached with its caller."""
    return numba.njit(**STEP_OPTIONS)(function)


class _Cache(FunctionCache):
    """numba's own cache watches only a kernel's file, and not those of the steps that it calls."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = _source_hash(function.__module__.split(".")[1])
        self._cache_file = IndexDataCacheFile(self.cache_path, self._impl.filename_base, stamp)

    @contextmanager
    def _guard_against_spurious_io_errors(self) -> Iterator[None]:
        """numba loads and saves within this. A full or forbidden disk must not stop the work."""
        try:
            yield
        except OSError:
            # The index is saved first, and would now lead to the code of an earlier version.
            with suppress(OSError):
                Path(self._cache_file._index_path).unlink()
            _say_that_nothing_is_kept()


def _cached(function: Callable[..., Any], **options: Any) -> Any:
    compiled = numba.njit(nogil=True, **options)(function)
    try:
        compiled._cache = _Cache(function)
    except RuntimeError:
        _say_that_nothing_is_kept()
    return compiled


@cache
def _source_hash(package: str) -> str:
    digest, root = hashlib.sha256(), Path(__file__).parent
    for name in KERNEL_SOURCES[: KERNEL_SOURCES.index(package) + 1]:
        for path in sorted((root / name).rglob("*.py")) or [root / name]:
            digest.update(path.read_bytes())
    return digest.hexdigest()


@cache
def _say_that_nothing_is_kept() -> None:
    warnings.warn(
        "No folder can be written in which to keep compiled code, so every run will compile it "
        "again. Set NUMBA_CACHE_DIR to a folder that you can write to.",
        Notice,
        stacklevel=2,
    )
