"""Runs inside a peer's environment, and answers the calls of ``common.Peer``."""

import importlib
import pickle
import sys
import time
import warnings

import numpy as np
from common import seconds


def median_glvq(D, y, K, attempts=100):
    """Return proto-dist-ml's seconds and prototypes."""
    from proto_dist_ml.mglvq import MGLVQ

    began = time.perf_counter()
    model = MGLVQ(K, T=1000)
    try:
        model.fit(D, y)
    except ValueError as error:
        # From some random starts it fails a check of its own. Those runs do not count.
        if not (attempts and "Internal error" in str(error)):
            raise
        return median_glvq(D, y, K, attempts - 1)
    return time.perf_counter() - began, [int(w) for w in model._w]


def vector_lvq(package, name, X, y, X_test):
    """Return the seconds to fit with default settings, and the predictions."""
    name = name if package == "sklvq" else f"{name.capitalize()}Model"
    model = getattr(importlib.import_module(package), name)(random_state=0)
    began = time.perf_counter()
    model.fit(X, y)
    return time.perf_counter() - began, model.predict(X_test).tolist()


def warping(A, B, window):
    """Return aeon's seconds for the DTW matrix between two lists of series, once it is compiled."""
    from aeon.distances import dtw_pairwise_distance

    turned = [[np.ascontiguousarray(np.atleast_2d(x.T)) for x in side] for side in (A, B)]
    return seconds(dtw_pairwise_distance, *turned, window=window and window / len(A[0]), repeats=2)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    while sys.stdin.buffer.peek(1):
        function, packed = pickle.load(sys.stdin.buffer)
        arguments = [
            np.frombuffer(a[0], a[1]).reshape(a[2]).copy() if isinstance(a, tuple) else a
            for a in packed
        ]
        pickle.dump(globals()[function](*arguments), replies)
        replies.flush()
