"""RelationalClassifier: its speed beside an SVM, the cap on its size, and awkward problems.

Name the parts to run, or none for all.
"""

import sys
import tracemalloc
import warnings

import baselines
import numpy as np
from common import header, once, row, seconds
from problems import blob_matrix, blobs
from scipy.spatial.distance import cdist
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import SVC

from mrglvq import MRGLVQClassifier, RelationalClassifier


def speed():
    header("m, 10 classes", "fit, s", "untuned SVC, s", "ratio", "extra memory")
    for m, dtype in (400, float), (4000, float), (4000, np.float32), (10_000, float):
        D, y = blob_matrix(m, 10, dtype=dtype)
        ours, width = seconds(RelationalClassifier().fit, D, y, repeats=3), np.median(D[:100])
        theirs = seconds(
            lambda D=D, y=y, w=width: SVC(kernel="precomputed").fit(np.exp(D / -w), y), repeats=3
        )
        tracemalloc.start()
        RelationalClassifier().fit(D, y)
        extra = tracemalloc.get_traced_memory()[1] / D.nbytes
        tracemalloc.stop()
        row(f"{m:,}, {D.dtype}", ours, theirs, ours / theirs, f"{extra:.0%}")


def modes(m, rng):
    centres, mode = 40 * rng.random((60, 2)), rng.integers(60, size=m)
    return centres[mode] + 0.6 * rng.normal(size=(m, 2)), mode % 3


def cap():
    sizes, rng = (50, 100, 200, 400, 800), np.random.default_rng(0)
    header("6,000 objects: accuracy (s)", *sizes)
    problems = {f"blobs, spread {s}": blobs(12_000, 10, spread=s) for s in (1.5, 0.7)}
    for name, (X, y) in (problems | {"60 modes in a plane": modes(12_000, rng)}).items():
        D, D2 = cdist(X[:6000], X[:6000]), cdist(X[6000:], X[:6000])
        fits = [once(RelationalClassifier(k, random_state=0).fit, D, y[:6000]) for k in sizes]
        row(name, *(f"{clf.score(D2, y[6000:]):.3f} ({took:.1f})" for took, clf in fits))


def awkward_problems(seed):
    """Yield a name, vectors, their labels, and the labels of the first ones for training."""
    rng = np.random.default_rng(seed)
    X, y = modes(3000, rng)
    yield "60 modes in a plane", X, y, y[:1000]
    X, y = blobs(3000, 3, seed)
    yield "30 training objects", X, y, y[:30]
    yield (
        "20% wrong labels",
        X,
        y,
        np.where(rng.random(1000) < 0.3, rng.integers(3, size=1000), y[:1000]),
    )
    X, y = blobs(5000, 200, seed)
    yield "200 classes", X, y, y[:2400]
    y = (np.arange(12_000) % 100 == 0).astype(int)
    yield "1:100 imbalance", rng.normal(size=(12_000, 8)) + 1.3 * y[:, None], y, y[:2000]


def awkward():
    header(
        "balanced accuracy, 3 seeds",
        "median",
        "relational",
        "relational, balanced",
        "1-NN",
        "SVM",
        "ridge",
    )
    scores = {}
    for seed in range(3):
        for name, X, y, known in awkward_problems(seed):
            m = len(known)
            D, D2 = cdist(X[:m], X[:m]), cdist(X[m:], X[:m])
            ours = (
                MRGLVQClassifier(),
                RelationalClassifier(),
                RelationalClassifier(class_weight="balanced"),
            )
            found = [clf.set_params(random_state=0).fit(D, known).predict(D2) for clf in ours]
            found += [
                f(D, known, D2)[0] for f in (baselines.neighbour, baselines.svm, baselines.ridge)
            ]
            scores.setdefault(name, []).append([balanced_accuracy_score(y[m:], p) for p in found])
    for name, values in scores.items():
        row(name, *(f"{score:.3f}" for score in np.mean(values, axis=0)))


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # Tiny classes.
    parts = {part.__name__: part for part in (speed, cap, awkward)}
    for name in sys.argv[1:] or parts:
        parts[name]()
