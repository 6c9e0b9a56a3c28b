"""Keeping BLAS on one thread while we use it, so that its rounding is always the same.

Most builds have one setting for the whole process. threadpoolctl's own context would lift it while
another thread still relies on it, so here the last one to leave puts the user's setting back.
"""

import contextlib
import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass

from threadpoolctl import LibController, OpenBLASController, get_cached_controller

#: A library's file, and the thread that its setting holds for; None is the whole process.
type _Setting = tuple[str, int | None]


@dataclass
class _Limit:
    """A setting that is now 1: what the user had, and how many contexts rely on it."""

    library: LibController
    original: int
    holders: int = 0


class _ThisThread(threading.local):
    depth = 0


_limits: dict[_Setting, _Limit] = {}
_lock = threading.Lock()
_this_thread = _ThisThread()

if hasattr(os, "register_at_fork"):
    # A child would wait for ever for a lock that another thread held at the fork.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


def _setting(library: LibController) -> _Setting:
    """Tell the two kinds of library apart, as threadpoolctl's manual does."""
    is_openblas = library.internal_api == "openblas"
    if library.internal_api == "mkl" or (is_openblas and library.threading_layer == "openmp"):
        return library.filepath, threading.get_ident()
    return library.filepath, None


def _set_threads(library: LibController, count: int) -> None:
    # threadpoolctl obeys only the first thread that sets a limit, until that claim is cleared.
    OpenBLASController.clear_controlling_thread(force=True)
    library.set_num_threads(count)
    OpenBLASController.clear_controlling_thread()


def _hold(setting: _Setting, library: LibController) -> None:
    with _lock:
        if setting not in _limits:
            _limits[setting] = _Limit(library, library.num_threads)
            _set_threads(library, 1)
        _limits[setting].holders += 1


def _release(setting: _Setting) -> None:
    with _lock:
        limit = _limits[setting]
        limit.holders -= 1
        if not limit.holders:
            _set_threads(limit.library, limit.original)
            del _limits[setting]


def is_limited() -> bool:
    """Say whether this thread is inside `one_blas_thread`."""
    return _this_thread.depth > 0


@contextlib.contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit every BLAS that is loaded. Contexts may nest, and may overlap between threads."""
    with contextlib.ExitStack() as stack:
        for library in get_cached_controller().lib_controllers:
            if library.user_api == "blas":
                setting = _setting(library)
                _hold(setting, library)
                stack.callback(_release, setting)
        _this_thread.depth += 1
        try:
            yield
        finally:
            _this_thread.depth -= 1
