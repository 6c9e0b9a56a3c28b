"""Time and true likelihood of this package, the jar and proto-dist-ml, in one run.

The jar runs in a warm JVM, and copying the matrix to it is not counted. Each figure is the
median of several runs, or of as many as start within 15 seconds. Name the parts to run, or none.
"""

import sys

import numpy as np
from common import geometric_mean, header, once, row, seconds
from median_peers import jar, pdml
from problems import CASES, blob_matrix, real_sets

from mrglvq import MedianRelationalGLVQ, MRGLVQClassifier
from mrglvq.jvm import backend
from mrglvq.search.problem import Problem

SHAPES = (2, 1), (2, 10), (10, 1), (10, 5)


def ours(D, y, K):
    took, model = once(MedianRelationalGLVQ.train, D, y, K)
    return took, model.prototype_indices


def compare(name, D, y, K, repeats=5):
    """Print a row. Return both fronts' speed-up over the faster peer, and the gain in L."""
    problem, figures = Problem.of(D, y), []
    ours(D, y, K)
    for trainer in ours, jar, pdml:
        runs = [trainer(D, y, K)]
        while len(runs) < repeats and sum(took for took, _ in runs) < 15:
            runs.append(trainer(D, y, K))
        likelihood = np.mean([backend.likelihood(problem, np.array(W)) for _, W in runs])
        figures.append((float(np.median([took for took, _ in runs])), likelihood))
    fit = seconds(MRGLVQClassifier(K * (y.max() + 1)).fit, D, y, repeats=repeats)
    peer = min(figures[1][0], figures[2][0])
    cells = [f"{1e3 * took:,.1f} ({likelihood:.1f})" for took, likelihood in figures]
    row(name, *cells, peer / figures[0][0], f"{1e3 * fit:,.0f}", peer / fit)
    return peer / figures[0][0], peer / fit, (figures[0][1] - figures[1][1]) / len(y)


def section(title, problems):
    header(title, "train, ms (L)", "jar", "proto-dist-ml", "speed-up", "fit, ms", "speed-up")
    train, fit, gain = np.array([compare(*problem) for problem in problems]).T
    row("geometric mean", "", "", "", geometric_mean(train), "", geometric_mean(fit))
    print(f"\nMean likelihood per object, ours less the jar's: {gain.mean():+.4f}")


def synthetic(cases, asymmetric=False, repeats=5):
    for m, classes, K in cases:
        yield f"{m}, {classes}, {K}", *blob_matrix(m, classes, asymmetric), K, repeats


if __name__ == "__main__":
    for _ in range(20):
        jar(*blob_matrix(400, 3), 3)  # Let the JVM compile.
    parts = {
        "large": synthetic(CASES, repeats=3),
        "200 objects": synthetic([(200, *shape) for shape in SHAPES], repeats=15),
        "real": ((name, D.astype(float), y, 3) for name, (D, y) in real_sets().items()),
        "asymmetric": synthetic(CASES, asymmetric=True, repeats=1),
    }
    for name in sys.argv[1:] or parts:
        section(name, parts[name])
