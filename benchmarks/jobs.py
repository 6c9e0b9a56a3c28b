"""The whole job from a raw file, beside 1-NN with the fastest library for the same distance."""

import tempfile
from pathlib import Path

import numpy as np
from common import header, once, row, seconds
from dtaidistance import dtw
from problems import DATA
from rapidfuzz import distance, process

from mrglvq import MRGLVQClassifier, RelationalClassifier, io


def sequences():
    known = io.read_fasta(DATA / "raw" / "16s.fasta")
    return known.values, io.read_labels(DATA / "raw" / "16s_classes.tsv", known)


def series(path):
    known = io.read_series(path, label_column=1)
    return list(known.values), known.labels


def nearest_sequence(new, known):
    """Use all cores, or give up on a pair once it cannot win; whichever is faster."""
    scorer = distance.Levenshtein.distance
    yield lambda: process.cdist(new, known, scorer=scorer, workers=-1).argmin(axis=1)
    yield lambda: [process.extractOne(x, known, scorer=scorer)[2] for x in new]


def nearest_series(new, known):
    block = (0, len(new)), (len(new), len(new) + len(known))

    def search():
        found = dtw.distance_matrix_fast(np.array(new + known), block=block, compact=True)
        return np.reshape(found, (len(new), -1)).argmin(axis=1)

    yield search


def compare(name, read, metric, nearest, is_new):
    reading, (X, y) = once(read)
    known, new = ([X[i] for i in np.flatnonzero(is_new == side)] for side in (False, True))
    fastest, found = min((once(search) for search in nearest(new, known)), key=lambda run: run[0])
    accuracy = np.mean(y[~is_new][found] == y[is_new])
    row(name, "1-NN", reading, 1e3 * fastest / len(new), 1, f"{accuracy:.3f}")
    for method, kind in ("median", MRGLVQClassifier), ("relational", RelationalClassifier):
        clf = kind(metric=metric, random_state=0).fit(known[:40], np.arange(40) % 2)  # Compiles.
        training, predicting = (
            once(clf.fit, known, y[~is_new])[0],
            seconds(clf.predict, new, repeats=3),
        )
        times = reading + training, 1e3 * predicting / len(new), fastest / predicting
        row(
            name,
            f"{method}, {len(clf.prototypes_)} prototypes",
            *times,
            f"{clf.score(new, y[is_new]):.3f}",
        )


if __name__ == "__main__":
    header("data", "method", "file to model, s", "per prediction, ms", "times as fast", "accuracy")
    compare("16S", sequences, "levenshtein", nearest_sequence, np.arange(500) % 5 == 0)
    with tempfile.TemporaryDirectory() as folder, np.load(DATA / "gunpoint_dtw.npz") as data:
        np.savetxt(
            path := Path(folder) / "gunpoint.tsv", np.c_[data["y"], data["X"]], delimiter="\t"
        )
        compare("GunPoint", lambda: series(path), "dtw", nearest_series, np.arange(200) >= 50)
