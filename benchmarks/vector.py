"""GLVQ and GMLVQ beside sklvq and sklearn-lvq: default settings, the same folds, one run."""

import numpy as np
from common import Peer, geometric_mean, header, once, row
from problems import blobs, folds
from sklearn import datasets
from sklearn.preprocessing import StandardScaler

from mrglvq import vector

SETS = {
    "Iris": (*datasets.load_iris(return_X_y=True), 5),
    "WDBC": (*datasets.load_breast_cancer(return_X_y=True), 5),
    "digits": (*datasets.load_digits(return_X_y=True), 5),
    "50,000 blobs, one fold": (*blobs(50_000, 3), 1),
}
peer = Peer("lvq")


def ours(name, X, y, X_test):
    took, model = once(getattr(vector, name)(random_state=0).fit, X, y)
    return took, model.predict(X_test)


def measure(trainer, X, y, n_folds):
    """Return the median seconds to fit, and the mean held-out accuracy."""
    times, scores = [], []
    for train, test in list(folds(y, repeats=1))[:n_folds]:
        scaler = StandardScaler().fit(X[train])
        took, predicted = trainer(scaler.transform(X[train]), y[train], scaler.transform(X[test]))
        times.append(took)
        scores.append(np.mean(predicted == y[test]))
    return float(np.median(times)), float(np.mean(scores))


if __name__ == "__main__":
    header("model", "data", "ours, ms (accuracy)", "sklearn-lvq", "sklvq", "speed-up")
    for name in "GLVQ", "GMLVQ":
        trainers = [
            lambda *data, name=name: ours(name, *data),
            lambda *data, name=name: peer("vector_lvq", "sklearn_lvq", name, *data),
            lambda *data, name=name: peer("vector_lvq", "sklvq", name, *data),
        ]
        ratios = []
        for title, data in SETS.items():
            figures = [measure(trainer, *data) for trainer in trainers]
            ratios.append(min(figures[1][0], figures[2][0]) / figures[0][0])
            row(
                name,
                title,
                *(f"{1e3 * took:,.0f} ({score:.3f})" for took, score in figures),
                ratios[-1],
            )
        row(name, "geometric mean", "", "", "", geometric_mean(ratios))
