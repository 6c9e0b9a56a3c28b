"""Four jobs in four of joblib's threads, beside the same jobs one after the other."""

import joblib
import numpy as np
from common import header, once, row
from problems import blobs
from scipy.spatial.distance import cdist

from mrglvq import MRGLVQClassifier, RelationalClassifier, evaluate, vector

X, y = blobs(20_000, 10)
D = cdist(X[:2000], X[:2000])


def on_matrix(kind, m, **options):
    return lambda seed: kind(random_state=seed, **options).fit(D[:m, :m], y[:m])


def on_vectors(kind, **options):
    return lambda seed: kind(random_state=seed, **options).fit(X, y)


JOBS = {
    "median, 2,000 objects": on_matrix(MRGLVQClassifier, 2000),
    "median, sampled from 20,000": on_vectors(
        MRGLVQClassifier, metric="euclidean", max_evaluations=10**6
    ),
    "relational, 200 objects": on_matrix(RelationalClassifier, 200),
    "relational, 2,000 objects": on_matrix(RelationalClassifier, 2000),
    'relational, 200 objects, "auto"': on_matrix(RelationalClassifier, 200, n_prototypes="auto"),
    "GMLVQ, 20,000 objects": on_vectors(vector.GMLVQ),
    "`evaluate`, 200 objects": lambda seed: evaluate(
        MRGLVQClassifier(random_state=seed), D[:200, :200], y[:200]
    ),
}


def seconds_for_four(job, n_threads):
    run = joblib.Parallel(n_threads, backend="threading")
    return once(run, (joblib.delayed(job)(seed) for seed in range(4)))[0]


if __name__ == "__main__":
    header("job", "time in four threads over that in one")
    for name, job in JOBS.items():
        job(0)
        ratios = [seconds_for_four(job, 4) / seconds_for_four(job, 1) for _ in range(11)]
        row(name, float(np.median(ratios)))
