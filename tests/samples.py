"""Problems for the tests."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

DATA = Path(__file__).parent / "data"
EM_CASES = json.loads((DATA / "em_cases.json").read_text())
KINDS = ("euclidean", "asymmetric", "non-metric", "negative", "ties")
#: Other people's data, which is not part of the project.
REAL = Path(os.environ.get("MRGLVQ_DATA", Path(__file__).parents[2] / "shared" / "data"))
needs_real_data = pytest.mark.skipif(not REAL.is_dir(), reason="MRGLVQ_DATA has no real data")


def on_a_line(*points):
    x = np.array(points, float)
    return abs(x[:, None] - x)


def blobs(m=90, classes=3, seed=0, spread=3.0, features=4, per_class=1):
    rng = np.random.default_rng(seed)
    centres = spread * rng.normal(size=(classes * per_class, features))
    blob = rng.permutation(m) % len(centres)
    return centres[blob] + rng.normal(size=(m, features)), blob % classes


def problem(m=90, classes=3, seed=0, kind="euclidean", spread=1.0):
    X, y = blobs(m, classes, seed, spread)
    D, rng = cdist(X, X), np.random.default_rng(seed)
    return {
        "euclidean": D,
        "asymmetric": D * rng.uniform(1, 2, D.shape) + rng.uniform(0, 0.1, D.shape),
        "non-metric": D**3,
        "negative": D - 1,
        "ties": np.round(D),
    }[kind], y


def start(y, K, seed=0):
    rng = np.random.default_rng(seed)
    chosen = [rng.permutation(np.flatnonzero(y == label))[:K] for label in np.unique(y)]
    return rng.permutation(np.concatenate(chosen)).tolist()


def real_sets():
    return {path.stem: dict(np.load(path)) for path in sorted(REAL.glob("*.npz"))}
