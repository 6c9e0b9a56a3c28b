"""Calling the worker process, and ending it on a time-out or Ctrl-C."""

import atexit
import contextlib
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, cast

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.jvm.classpath import JavaUnavailableError, find_classpath, find_java_home

#: The jar also copies and squares each class's block of the matrix.
_HEAP_PER_ENTRY = 16
_MORE_HEAP = "Set JAVA_TOOL_OPTIONS=-Xmx16g (or as much as you have), or use the Python backend."


class _Worker:
    """One running JVM."""

    def __init__(self) -> None:
        classpath = find_classpath()
        java_home = find_java_home()
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"JAVA_HOME": java_home},  # Without it, JPype takes any JVM.
            start_new_session=True,  # Ctrl-C is for the caller to handle.
        )
        self._thread = ThreadPoolExecutor(1)
        try:
            self.heap: int = self.call(("start", None, (classpath,)), timeout=120)
        except RuntimeError as error:
            self.end()
            raise JavaUnavailableError(
                f"No JVM could be started from {java_home}. Install Java 25, or set JAVA_HOME to "
                f"its folder. {error}"
            ) from None

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def _exchange(self, request: Any) -> Any:
        requests, replies = cast(tuple[IO[bytes], ...], (self._process.stdin, self._process.stdout))
        pickle.dump(request, requests, pickle.HIGHEST_PROTOCOL)
        requests.flush()
        return pickle.load(replies)

    def call(self, request: Any, timeout: float) -> Any:
        try:
            succeeded, result = self._thread.submit(self._exchange, request).result(timeout)
        except BaseException as error:
            self.end()
            if isinstance(error, TimeoutError):
                raise TimeoutError(
                    f"The jar did not finish in {timeout:.3g} s and was stopped. It can loop for "
                    "ever on objects that are nearly duplicates; if it was merely slow, raise "
                    "timeout."
                ) from None
            if isinstance(error, EOFError | OSError):  # On Windows, a closed pipe is EINVAL.
                raise RuntimeError("The Java process ended without an answer.") from None
            raise
        if not succeeded:
            raise _python_error(*result)
        return result

    def end(self) -> None:
        self._process.kill()
        self._thread.shutdown()
        with contextlib.suppress(OSError), self._process:
            pass  # Leaving the block closes the pipes and reaps the process.


def _python_error(kind: str, message: str) -> Exception:
    if "OutOfMemory" in kind:
        return MemoryError(f"The jar ran out of memory. {_MORE_HEAP}")
    if "IllegalArgument" in kind:
        return ValueError(
            f"The jar refused the input: {message.removeprefix(kind + ': ')} (Its neural gas needs "
            "a symmetric matrix with a zero diagonal; W_init avoids it.)"
        )
    return RuntimeError(message if kind in message else f"{kind}: {message}")


_workers: dict[int, _Worker] = {}
_locks: dict[int, threading.Lock] = {}


def call(function: str, matrix: Array, *arguments: Any, timeout: float | None = None) -> Any:
    """Run a function of `mrglvq.jvm.worker`. The JVM stays warm between calls."""
    seconds = 10 + 5e-6 * matrix.size if timeout is None else checks.as_real(timeout, "timeout", 0)
    me = os.getpid()  # A forked child must not share its parent's JVM.
    with _locks.setdefault(me, threading.Lock()):
        if me not in _workers or not _workers[me].alive:
            shutdown()
            _workers[me] = _Worker()
        worker, needed = _workers[me], _HEAP_PER_ENTRY * matrix.size
        if needed > worker.heap:
            raise MemoryError(
                f"The jar needs about {needed / 1e9:.2f} GB for a {len(matrix):,} x "
                f"{matrix.shape[1]:,} matrix, and its heap is {worker.heap / 1e9:.2f} GB. "
                + _MORE_HEAP
            )
        return worker.call((function, matrix, arguments), seconds)


@atexit.register
def shutdown() -> None:
    """End this process's JVM. The next call starts a new one."""
    if worker := _workers.pop(os.getpid(), None):
        worker.end()
