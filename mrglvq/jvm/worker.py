"""The script that hosts the JVM, in a process of its own, so that it can be ended.

It reads pickled ``(function, matrix, arguments)`` from its parent and answers each with
``(True, result)`` or ``(False, (exception class name, message))``.
"""

import os
import pickle
import queue
import sys
import threading
import time
from typing import IO, Any

import jpype
import numpy as np

_GLVQ, _GAS = "de.citec.ml.mrglvq.MedianRelationalGLVQ", "de.citec.ml.rng.RelationalNeuralGas"


def _ints(values: Any) -> Any:
    return jpype.JInt[:](np.asarray(values).tolist())


def _doubles(matrix: Any) -> Any:
    rows = jpype.JDouble[:, :](len(matrix))
    for i, row in enumerate(matrix):
        rows[i] = jpype.JDouble[:](np.ascontiguousarray(row, float))
    return rows


def start(_: None, classpath: list[str]) -> int:
    """Start the JVM, and return the size of its heap."""
    # Without this permission, Java warns that JPype loads native code.
    jpype.startJVM("--enable-native-access=ALL-UNNAMED", classpath=classpath)
    return int(jpype.JClass("java.lang.Runtime").getRuntime().maxMemory())


def train(matrix: Any, codes: Any, K_or_W_init: Any) -> tuple[Any, Any, float]:
    """Return the prototypes, the reported likelihoods, and the seconds spent in Java."""
    size = jpype.JInt(K_or_W_init) if isinstance(K_or_W_init, int) else _ints(K_or_W_init)
    arguments = _doubles(matrix), _ints(codes), size
    began = time.perf_counter()
    model = jpype.JClass(_GLVQ).train(*arguments)
    seconds = time.perf_counter() - began
    return np.array(model.getPrototypeIndices(), np.intp), np.array(model.getLikelihoods()), seconds


def predict(matrix: Any, method: str, codes: Any, columns: Any) -> Any:
    """Call ``classify`` or ``confidence`` with prototypes at `columns`."""
    model = jpype.JClass(f"{_GLVQ}ModelImpl")(_ints(columns), _ints(codes), jpype.JDouble[:](1))
    return np.array(getattr(jpype.JClass(_GLVQ), method)(_doubles(matrix), model))


def quantization_error(matrix: Any, K: int) -> float:
    """Run neural gas, and return the sum of squared distances to the nearest prototype."""
    model = jpype.JClass(_GAS).train(_doubles(matrix), jpype.JInt(K))
    return float(np.array(model.getDistancesToPrototypes()).min(axis=1).sum())


def _listen(requests: queue.Queue[Any]) -> None:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)  # The parent has gone, and Java may be looping.


def _answer(request: Any, replies: IO[bytes]) -> None:
    function, matrix, arguments = request
    try:
        reply = True, globals()[function](matrix, *arguments)
    except Exception as error:
        reply = False, (type(error).__name__, str(error))
    pickle.dump(reply, replies)
    replies.flush()


def main() -> None:
    """Answer requests until the parent closes the pipe."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever Java prints must stay out of the replies.
    # The first request starts the JVM. On Windows, that hangs while a thread waits on the input.
    _answer(pickle.load(sys.stdin.buffer), replies)
    requests: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        _answer(requests.get(), replies)


if __name__ == "__main__":
    main()
