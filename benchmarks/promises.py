"""How often a promised error is broken, and how much is kept, over 200 draws of the training data.

Each draw has 600 objects. "Folds" trains on all of them and cross-validates; "separate" trains on
half and calibrates on the other half. The remaining objects stand for the future.
"""

import warnings

import numpy as np
from common import header, row
from problems import DATA, blobs
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

from mrglvq import MRGLVQClassifier, Reject, RelationalClassifier

DRAWS, SIZE = 200, 600


def populations():
    """Yield a name, a function that gives dissimilarities between rows, labels and a target."""
    X, y = load_digits(return_X_y=True)
    yield "digits", lambda a, b, D=cdist(X, X): D[np.ix_(a, b)], y, 0.05  # noqa: B008
    if (path := DATA / "raw" / "bace_fingerprints.npz").exists():
        X, y = np.load(path)["X"].astype(np.float32), np.load(path)["y"]
        D = 1 - (both := X @ X.T) / (X.sum(axis=1)[:, None] + X.sum(axis=1) - both)
        yield "BACE", lambda a, b: D[np.ix_(a, b)], y, 0.15
    X, y = blobs(6000, 3, spread=0.8)
    yield "blobs", lambda a, b: cdist(X[a], X[b]), y, 0.1


def outcome(clf, D2, y, target):
    """Return whether the target is broken and the share kept, for both rules; then the sets."""
    verdicts, figures = clf.verdicts(D2, y), []
    for confidence in None, 0.9:
        kept = ~clf.thresholds(Reject(target_error=target, confidence=confidence)).rejects(verdicts)
        figures += [(~verdicts.correct[kept]).sum() > target * kept.sum(), kept.mean()]
    sets = clf.predict_set(D2, 0.1)
    return [*figures, sets[np.arange(len(y)), y].mean(), sets.sum(axis=1).mean()]


def draw(kind, between, y, target, seed):
    order = np.random.default_rng(seed).permutation(len(y))
    known, half, other, new = (
        order[:SIZE],
        order[: SIZE // 2],
        order[SIZE // 2 : SIZE],
        order[SIZE:],
    )
    folds = kind(hold_out=True, random_state=seed).fit(between(known, known), y[known])
    separate = kind(random_state=seed).fit(between(half, half), y[half])
    separate.calibrate(between(other, half), y[other])
    return [
        outcome(clf, between(new, seen), y[new], target)
        for clf, seen in ((folds, known), (separate, half))
    ]


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # Unreachable targets.
    header(
        "data, target",
        "method",
        "from",
        "broken",
        "kept",
        "broken at 0.9",
        "kept at 0.9",
        "90% sets hold",
        "labels per set",
    )
    for name, between, y, target in populations():
        for method, kind in ("median", MRGLVQClassifier), ("relational", RelationalClassifier):
            means = np.mean([draw(kind, between, y, target, seed) for seed in range(DRAWS)], axis=0)
            for source, (*shares, size) in zip(("folds", "separate"), means, strict=True):
                row(
                    f"{name}, {target:.0%}",
                    method,
                    source,
                    *(f"{x:.1%}" for x in shares),
                    f"{size:.2f}",
                )
