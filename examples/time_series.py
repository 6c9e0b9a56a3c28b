"""Cylinder, bell and funnel shapes of unequal length, under dynamic time warping."""

import numpy as np

from mrglvq import MRGLVQClassifier, Reject

rng = np.random.default_rng(0)
RAMPS = {"cylinder": (1, 1), "bell": (0, 1), "funnel": (1, 0)}


def draw(shape):
    event = 4 * np.linspace(*RAMPS[shape], rng.integers(15, 40))
    signal = np.pad(event, rng.integers(5, 20, size=2))
    return signal + rng.normal(size=len(signal))


shapes = list(RAMPS) * 150
series = [draw(shape) for shape in shapes]

clf = MRGLVQClassifier(6, metric="dtw", reject=Reject(target_error=0.02), random_state=0)
clf.fit(series[:240], shapes[:240])

print(clf.security_report(series[240:], shapes[240:]))
print(f"held-out accuracy: {clf.score(series[240:], shapes[240:]):.3f}")
