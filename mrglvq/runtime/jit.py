"""Compiling kernels with numba, and caching them where that is possible."""

import contextlib
import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic, overload, register_jitable

_inlined_sources: dict[str, int] = {}


def _sources_used_by(function: Callable[..., Any]) -> int:
    return sum(_inlined_sources.get(name, 0) for name in function.__code__.co_names)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Let kernels call `function`, which stays a plain function for Python callers."""
    checksum = zlib.crc32(Path(inspect.getfile(function)).read_bytes())
    _inlined_sources[function.__name__] = checksum + _sources_used_by(function)
    register_jitable(error_model="numpy", forceinline=True)(function)
    return function


def kernel[Function: Callable[..., Any]](
    function: Function, *, fastmath: bool | set[str] = False
) -> Function:
    """Compile `function` on first use. It is serial and releases the GIL."""
    # numba notices edits to the kernel's own file only, so the name of the cache entry
    # has to stand for the files of the functions that it inlines, also through other kernels.
    checksum = _inlined_sources[function.__name__] = _sources_used_by(function)
    function.__qualname__ += f"_{checksum:x}"
    compiled = numba.njit(function, nogil=True, error_model="numpy", fastmath=fastmath)
    # With no writable folder, or a numba whose private names have changed, there is no cache.
    with contextlib.suppress(Exception):
        from mrglvq.runtime.cache import KernelCache

        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def fast_kernel[Function: Callable[..., Any]](function: Function) -> Function:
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


def prefetch(matrix: Any, row: int, column: int) -> None:
    """In compiled code, ask the processor to start loading an entry. It need not exist."""


@overload(prefetch, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _compile_prefetch(matrix: Any, row: Any, column: Any) -> Any:
    def compiled(matrix: Any, row: Any, column: Any) -> None:
        offset = row * matrix.strides[0] + column * matrix.strides[1]
        _prefetch(numba.intp(matrix.ctypes.data) + offset)

    return compiled


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(typing_context: Any, word: Any) -> Any:
    """In compiled code, count the ones in an integer."""
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])
