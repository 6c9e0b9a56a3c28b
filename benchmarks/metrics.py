"""The named metrics beside the fastest library for each, on one thread.

Run it with NUMBA_NUM_THREADS=1 OMP_NUM_THREADS=1.
"""

import numpy as np
from common import Peer, header, row, seconds
from dtaidistance import dtw, dtw_ndim
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances

from mrglvq.dissimilarity.metric import Metric, Pairs
from mrglvq.dissimilarity.source import Computed

rng = np.random.default_rng(0)
aeon = Peer("aeon")


def ours(name, A, B, **options):
    return Computed(Pairs(Metric.of(name, options), A, B)).read(slice(0, len(A)))


def walks(count, low, high, *channels):
    return [
        rng.normal(size=(n, *channels)).cumsum(axis=0) for n in rng.integers(low, high + 1, count)
    ]


def warping(case, A, B, window=None):
    library, block = dtw if A[0].ndim == 1 else dtw_ndim, ((0, len(A)), (len(A), len(A) + len(B)))
    first = seconds(
        library.distance_matrix,
        A + B,
        window=window,
        block=block,
        compact=True,
        use_c=True,
        repeats=2,
    )
    second = aeon("warping", A, B, window)
    row(f"dtw, {case}", min(first, second) / seconds(ours, "dtw", A, B, window=window))


def vectors(name, A, B):
    theirs = (
        seconds(cdist, A, B, name, repeats=2),
        seconds(pairwise_distances, A, B, name, repeats=2),
    )
    row(f"{name}, {A.shape[1]} features", min(theirs) / seconds(ours, name, A, B, repeats=3))


if __name__ == "__main__":
    header("metric", "times as fast as the faster library")
    warping("150 steps", walks(64, 150, 150), walks(64, 150, 150))
    warping("1,000 steps", walks(3, 1000, 1000), walks(32, 1000, 1000))
    warping("75 to 225 steps", walks(64, 75, 225), walks(64, 75, 225))
    warping("one series against 30", walks(1, 150, 150), walks(30, 150, 150))
    warping("window 15", walks(64, 150, 150), walks(64, 150, 150), 15)
    warping("3 channels", walks(32, 150, 150, 3), walks(64, 150, 150, 3))
    vectors("jaccard", *rng.random((2, 600, 2048)) < 0.03)
    for name in "euclidean", "cosine", "cityblock", "braycurtis":
        for width in 16, 500:
            vectors(name, *rng.random((2, 1000, width)))
