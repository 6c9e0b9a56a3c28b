"""Compiling kernels with numba, and caching them where that is possible."""

import contextlib
import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.extending import intrinsic, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_inlined_sources: dict[str, int] = {}


class _QuickCache(FunctionCache):
    """numba's cache, without its first step of loading the whole compiler and scipy.linalg.

    That takes a third of a second, and machine code from the cache needs only the runtime.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with contextlib.suppress(OSError):
            return self._load_overload(sig, target_context)


def _sources_used_by(function: Callable[..., Any]) -> int:
    return sum(_inlined_sources.get(name, 0) for name in function.__code__.co_names)


def inline(function: Function) -> Function:
    """Let kernels call `function`, which stays a plain function for Python callers."""
    checksum = zlib.crc32(Path(inspect.getfile(function)).read_bytes())
    _inlined_sources[function.__name__] = checksum + _sources_used_by(function)
    register_jitable(error_model="numpy", forceinline=True)(function)
    return function


def kernel(function: Function, *, fastmath: bool | set[str] = False) -> Function:
    """Compile `function` on first use. It is serial and releases the GIL."""
    # numba notices edits to the kernel's own file only, so the name of the cache entry
    # has to stand for the files of the functions that it inlines, also through other kernels.
    checksum = _inlined_sources[function.__name__] = _sources_used_by(function)
    function.__qualname__ += f"_{checksum:x}"
    compiled = numba.njit(function, nogil=True, error_model="numpy", fastmath=fastmath)
    with contextlib.suppress(RuntimeError):  # No folder is writable: compile in every process.
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


def fast_kernel(function: Function) -> Function:
    """Like `kernel`, for finite numbers whose arithmetic may be reordered."""
    # Not "arcp": dividing through an approximate reciprocal is slower, and overflows.
    return kernel(function, fastmath={"nnan", "ninf", "nsz", "contract", "reassoc"})


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(typing_context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(function, [builder.inttoptr(arguments[0], pointer), flag(0), flag(2), flag(1)])

    return numba.void(numba.intp), emit


@inline
def prefetch(matrix: Any, row: int, column: int) -> None:
    """In a kernel, ask the processor to start loading an entry. It need not exist."""
    _prefetch(numba.intp(matrix.ctypes.data) + row * matrix.strides[0] + column * matrix.strides[1])
