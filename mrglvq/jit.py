"""Compiling kernels with numba, and caching them where that is possible."""

import contextlib
import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_inlined_sources: dict[str, int] = {}


def _sources_used_by(function: Callable[..., Any]) -> int:
    return sum(_inlined_sources.get(name, 0) for name in function.__code__.co_names)


def inline(function: Function) -> Function:
    """Let kernels call `function`, which stays a plain function for Python callers."""
    checksum = zlib.crc32(Path(inspect.getfile(function)).read_bytes())
    _inlined_sources[function.__name__] = checksum + _sources_used_by(function)
    return cast(Function, register_jitable(error_model="numpy", forceinline=True)(function))


def kernel(function: Function, *, fastmath: bool | set[str] = False) -> Function:
    """Compile `function` on first use. It is serial and releases the GIL."""
    # numba notices edits to the kernel's own file only, so the name of the cache entry
    # has to stand for the files of the functions that it inlines.
    function.__qualname__ += f"_{_sources_used_by(function):x}"
    compiled = numba.njit(function, nogil=True, error_model="numpy", fastmath=fastmath)
    with contextlib.suppress(RuntimeError):  # No folder is writable: compile in every process.
        compiled.enable_caching()
    return cast(Function, compiled)


def fast_kernel(function: Function) -> Function:
    """Like `kernel`, for finite numbers whose arithmetic may be reordered."""
    # Not "arcp": dividing through an approximate reciprocal is slower, and overflows.
    return kernel(function, fastmath={"nnan", "ninf", "nsz", "contract", "reassoc"})
