"""Past the matrix: sampling, a million objects, a matrix on disk, and a cluster.

Name the parts to run, or none for all. "disk" writes a 6.4 GB temporary file. "sampling" adds
UCI's optical digits if ``MRGLVQ_OPTDIGITS`` names their training file, optdigits.tra.
"""

import os
import sys
import tempfile
import threading

import joblib
import numpy as np
import psutil
from common import header, once, row
from problems import blob_matrix, blobs, fill_with_distances
from sklearn.datasets import load_digits

from mrglvq import MedianRelationalGLVQ, MRGLVQClassifier, RelationalClassifier

FRONTS = {
    "train": lambda D, y: MedianRelationalGLVQ.train(D, y, 5, random_state=0),
    "fit": lambda D, y: MRGLVQClassifier(5 * (y.max() + 1), random_state=0).fit(D, y),
}


def watched(function, *arguments):
    """Return a call's seconds, the process's peak GB apart from mapped files, and the result."""
    process, done, seen = psutil.Process(), threading.Event(), [0]

    def watch():
        while not done.wait(0.02):
            memory = process.memory_info()
            seen.append(memory.rss - getattr(memory, "shared", 0))

    threading.Thread(target=watch, daemon=True).start()
    took, result = once(function, *arguments)
    done.set()
    return took, max(seen) / 1e9, result


def sampling_problems():
    for classes, spread in (10, 1.5), (10, 0.5), (2, 0.35):
        X, y = blobs(30_000, classes, spread=spread)
        name = f"20,000 blobs, {classes} classes, spread {spread}"
        yield name, (X[:20_000], y[:20_000]), (X[20_000:], y[20_000:]), 0.05
    if path := os.environ.get("MRGLVQ_OPTDIGITS"):
        data = np.loadtxt(path, delimiter=",")
        test = load_digits(return_X_y=True)
        yield f"{len(data):,} optical digits", (data[:, :-1], data[:, -1].astype(int)), test, 0.2


def sampling():
    header("50 prototypes, 3 seeds", "share of entries", "accuracy", "with all entries")
    for name, (X, y), test, share in sampling_problems():
        scores = []
        for budget in len(y) ** 2, int(share * len(y) ** 2):
            options = {"metric": "euclidean", "max_evaluations": budget}
            fits = [MRGLVQClassifier(50, random_state=s, **options).fit(X, y) for s in range(3)]
            scores.append(f"{np.mean([clf.score(*test) for clf in fits]):.3f}")
        row(name, f"{fits[0].n_evaluations_ / len(y) ** 2:.1%}", *scores[::-1])


def million():
    header(
        "vectors", "estimator", "evaluations", "fit, s", "peak GB", "accuracy", "predict as many, s"
    )
    for m in 10_000, 1_000_000:
        X, y = blobs(m + 10_000, 10)
        for kind, size in (MRGLVQClassifier, 50), (RelationalClassifier, None):
            clf = kind(size, metric="euclidean", random_state=0)
            took, peak, _ = watched(clf.fit, X[:m], y[:m])
            score, predicting = clf.score(X[m:], y[m:]), once(clf.predict, X[:m])[0]
            row(f"{m:,}", kind.__name__, f"{clf.n_evaluations_:,}", took, peak, score, predicting)


def disk(m=40_000, in_memory=10_000):
    header(f"{m:,} objects, float32", "front", "s", "other GB", "per entry, times in memory")
    for asymmetric, classes in (False, 10), (True, 10), (False, 2):
        D, y = blob_matrix(in_memory, classes, asymmetric, dtype=np.float32)
        units = [min(once(front, D, y)[0] for _ in range(3)) / D.size for front in FRONTS.values()]
        with tempfile.NamedTemporaryFile(suffix=".npy") as file:
            D = np.lib.format.open_memmap(file.name, "w+", np.float32, (m, m))
            X, y = blobs(m, classes)
            fill_with_distances(D, X, asymmetric).flush()
            D = np.load(file.name, mmap_mode="r")
            kind = f"{'asymmetric' if asymmetric else 'Euclidean'}, {classes} classes"
            for (name, front), unit in zip(FRONTS.items(), units, strict=True):
                took, peak, _ = watched(front, D, y)
                row(kind, name, took, peak, took / D.size / unit)


def edit_distance(a, b):
    above = list(range(len(b) + 1))
    for i, letter in enumerate(a):
        current = [i + 1]
        for j, other in enumerate(b):
            current.append(min(above[j] + (letter != other), above[j + 1] + 1, current[j] + 1))
        above = current
    return above[-1]


def cluster():
    from dask.distributed import Client, LocalCluster

    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("ACGT"), (400, 30))]
    y = [word.count("A") > 7 for word in words]

    def fit(n_jobs):
        clf = MRGLVQClassifier(6, metric=edit_distance, n_jobs=n_jobs, random_state=0)
        clf.fit(words[:30], y[:30])  # Start the workers.
        return once(clf.fit, words, y)[0]

    def on_dask(n_workers):
        options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
        local = LocalCluster(n_workers=n_workers, **options)
        with local, Client(local), joblib.parallel_config(backend="dask"):
            return fit(-1)

    header("edit distance in pure Python", "one worker, s", "two, s", "speed-up")
    for name, run in {"n_jobs": fit, "Dask": on_dask}.items():
        one, two = run(1), run(2)
        row(name, one, two, one / two)


if __name__ == "__main__":
    for front in FRONTS.values():
        front(*blob_matrix(200, 2))  # Load the kernels.
    parts = {part.__name__: part for part in (million, disk, sampling, cluster)}
    for name in sys.argv[1:] or parts:
        parts[name]()
