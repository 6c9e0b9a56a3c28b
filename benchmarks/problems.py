"""Data for the benchmarks: synthetic blobs, and the real sets in ``MRGLVQ_DATA``."""

import os
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.model_selection import StratifiedKFold

#: (objects, classes, prototypes per class)
CASES = [(4000, 2, 1), (4000, 2, 10), (4000, 10, 1), (4000, 10, 5), (10000, 10, 5)]
DATA = Path(os.environ.get("MRGLVQ_DATA", Path(__file__).parents[2] / "shared" / "data"))


def blobs(m, classes, seed=0, spread=1.5):
    """Return 16-dimensional Gaussian blobs, four per class, in shuffled order."""
    rng = np.random.default_rng(seed)
    centres = spread * rng.normal(size=(4 * classes, 16))
    blob = rng.permutation(m) % len(centres)
    return centres[blob] + rng.normal(size=(m, 16)), blob % classes


def fill_with_distances(D, X, asymmetric):
    """Write Euclidean distances; if `asymmetric`, each is stretched by 0 to 20% at random."""
    rng = np.random.default_rng(1)
    for first in range(0, len(X), 250):
        block = cdist(X[first : first + 250], X)
        D[first : first + 250] = block * rng.uniform(1, 1.2, block.shape) if asymmetric else block
    return D


def blob_matrix(m, classes, asymmetric=False, dtype=float):
    X, y = blobs(m, classes)
    return fill_with_distances(np.empty((m, m), dtype), X, asymmetric), y


def real_sets():
    """Return ``{name: (D, y)}`` for each ``.npz`` file in the data folder, with labels from 0."""
    files = {path.stem: np.load(path) for path in sorted(DATA.glob("*.npz"))}
    if not files:
        raise SystemExit(f"No .npz files in {DATA}; set MRGLVQ_DATA to the folder with the sets.")
    return {
        name: (file["D"], np.unique(file["y"], return_inverse=True)[1])
        for name, file in files.items()
    }


def folds(y, repeats=3):
    """Yield the training and test rows of five stratified folds, once per repeat."""
    for repeat in range(repeats):
        yield from StratifiedKFold(5, shuffle=True, random_state=repeat).split(y, y)
