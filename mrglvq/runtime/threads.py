"""Running serial kernels on several cores.

numba's own `prange` does not survive `fork` or concurrent callers; a thread pool does.
"""

import functools
import itertools
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext

from mrglvq.runtime import blas

#: Jobs of fewer matrix entries than this finish before a second thread wakes up.
WORTH_A_THREAD = 250_000
#: Matrix entries per kernel call. Ctrl-C waits for the call to return.
ENTRIES_PER_CALL = 1 << 24


class _ThisThread(threading.local):
    has_core = False
    #: In a helping thread, this is set when its caller has given up.
    abandoned: threading.Event | None = None


_this_thread = _ThisThread()


@functools.cache
def thread_count() -> int:
    """Return the number of usable cores, or ``NUMBA_NUM_THREADS`` where it is set."""
    if asked := os.environ.get("NUMBA_NUM_THREADS"):
        return max(int(asked), 1)
    import proclimits

    cores = os.process_cpu_count() or 1
    quota = proclimits.get_cpu_limit()  # That of a container or a batch job.
    return min(cores, math.ceil(quota or cores))


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_count(), thread_name_prefix="mrglvq")


@functools.cache
def _cores() -> threading.Semaphore:
    return threading.Semaphore(thread_count())


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
    os.register_at_fork(after_in_child=_cores.cache_clear)


@contextmanager
def free_core(wait: bool = True) -> Iterator[bool]:
    """Take one of the cores for this thread, unless it has one. Yield whether it got one.

    Work of many short numpy calls gets slower when more threads than cores compete for the GIL.
    """
    if _this_thread.has_core:
        yield True
        return
    cores = _cores()
    if not cores.acquire(blocking=wait):
        yield False
        return
    try:
        _this_thread.has_core = True
        yield True
    finally:
        _this_thread.has_core = False
        cores.release()


def stop_if_abandoned() -> None:
    """In a long task on a helping thread, give up if the caller has, say after Ctrl-C."""
    if _this_thread.abandoned is not None and _this_thread.abandoned.is_set():
        raise CancelledError


def spread[Task, Result](
    function: Callable[[Task], Result], tasks: Sequence[Task], entries: int
) -> list[Result]:
    """Map `function` over `tasks`, on several threads if `entries` of work repay that."""
    stop_if_abandoned()
    if entries < WORTH_A_THREAD or (helpers := min(thread_count(), len(tasks)) - 1) < 1:
        return [function(task) for task in tasks]
    results: dict[int, Result] = {}
    waiting, abandoned = iter(range(len(tasks))), threading.Event()

    def work() -> None:
        try:
            for position in waiting:
                results[position] = function(tasks[position])
        finally:
            deque(waiting, maxlen=0)  # After an error or Ctrl-C, the other threads stop too.

    # Some builds of BLAS have a setting per thread, so a helper takes on its caller's limit.
    limit = blas.one_blas_thread if blas.is_limited() else nullcontext

    def help_out() -> None:
        _this_thread.abandoned = abandoned
        with free_core(wait=False) as is_free, limit():
            if is_free:  # Otherwise other fits keep every core busy, and the caller works alone.
                work()

    futures = [_pool().submit(help_out) for _ in range(helpers)]
    try:
        work()
        for future in futures:
            if not future.cancel():
                future.result()
    finally:
        abandoned.set()
    return [results[position] for position in range(len(tasks))]


def spread_evenly(function: Callable[[slice], None], length: int, width: int) -> None:
    """Call `function` on slices of `length` items that take `width` entries of work each."""
    if length * width < WORTH_A_THREAD:
        function(slice(None))
        return
    # The calling thread takes the first slice, and more than its share while the others wake.
    head_start = WORTH_A_THREAD // (2 * width)
    step = min(-(-(length - head_start) // thread_count()), ENTRIES_PER_CALL // width) or 1
    edges = [0, *range(step + head_start, length, step), length]
    spread(function, [slice(*pair) for pair in itertools.pairwise(edges)], length * width)


def slices(length: int, step: int) -> list[slice]:
    """Cut ``range(length)`` into slices of `step` items; the last may be shorter."""
    step = max(step, 1)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def row_blocks(rows: int, width: int, entries: int = 1 << 19) -> list[slice]:
    """Cut a `rows` x `width` matrix into blocks of whole rows with about `entries` each."""
    return slices(rows, entries // max(width, 1))
