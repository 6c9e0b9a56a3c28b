"""Training and prediction against single numpy passes over the same data."""

import os
import subprocess
import sys
import tempfile
import tracemalloc

import numpy as np
from common import geometric_mean, header, once, row, seconds
from problems import CASES, blob_matrix

from mrglvq import MedianRelationalGLVQ, MRGLVQClassifier
from mrglvq.security import memberships

train = MedianRelationalGLVQ.train
FRESH = """
import sys, numpy as np
from mrglvq import MedianRelationalGLVQ
iris = np.load(sys.argv[1])
MedianRelationalGLVQ.train(iris["D"], iris["y"], 2)
"""


def against_max():
    header("m, classes, K", "matrix", "train, ms", "times D.max()", "extra memory")
    for asymmetric in False, True:
        kind, ratios = "asymmetric" if asymmetric else "Euclidean", []
        for m, classes, K in CASES:
            D, y = blob_matrix(m, classes, asymmetric)
            train(D, y, K)
            # In turns, so that both see the same load on the machine.
            pairs = [(once(D.max)[0], once(train, D, y, K, random_state=s)[0]) for s in range(7)]
            unit, took = np.median(pairs, axis=0)
            tracemalloc.start()
            train(D, y, K)
            extra = tracemalloc.get_traced_memory()[1] / D.nbytes
            tracemalloc.stop()
            ratios.append(took / unit)
            row(f"{m}, {classes}, {K}", kind, 1e3 * took, ratios[-1], f"{extra:.0%}")
        row("geometric mean", kind, "", geometric_mean(ratios), "")


def small_and_fresh():
    from scipy.spatial.distance import cdist
    from sklearn.datasets import load_iris

    header("job", "ms")
    for classes, K in (2, 1), (3, 3), (10, 1), (10, 5):
        row(
            f"train, m = 200, {classes} x {K}",
            1e3 * seconds(train, *blob_matrix(200, classes), K, repeats=50),
        )
    X, y = load_iris(return_X_y=True)
    with tempfile.TemporaryDirectory() as folder:
        np.savez(f"{folder}/iris.npz", D=cdist(X, X), y=y)
        command, env = (
            [sys.executable, "-c", FRESH, f"{folder}/iris.npz"],
            os.environ | {"NUMBA_CACHE_DIR": folder},
        )
        row(
            "fresh process on Iris, first ever",
            round(1e3 * once(subprocess.run, command, env=env, check=True)[0]),
        )
        row(
            "fresh process on Iris, cached",
            round(1e3 * seconds(subprocess.run, command, env=env, check=True)),
        )


def prediction():
    clf = MRGLVQClassifier(30, random_state=0).fit(*blob_matrix(1000, 10))
    D2 = np.random.default_rng(0).random((1_000_000, 30))
    unit = seconds(D2.argmin, axis=1)
    header("a million rows, 30 prototypes", "ms", "times argmin")
    for name, job in {
        "predict": lambda: clf.predict(D2),
        "classify": lambda: MedianRelationalGLVQ.classify(D2, clf.model_),
        "confidence": lambda: MedianRelationalGLVQ.confidence(D2, clf.model_),
        "memberships, 10 classes": lambda: clf.predict_proba(D2),
        "memberships, 30 classes": lambda: memberships(D2, np.arange(30), 1.3),
        "explain": lambda: clf.explain(D2),
    }.items():
        took = seconds(job)
        row(name, round(1e3 * took), took / unit)


if __name__ == "__main__":
    against_max()
    small_and_fresh()
    prediction()
