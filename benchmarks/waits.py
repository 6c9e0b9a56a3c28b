"""Where users wait, each as a ratio within one run. Name the parts to run, or none for all."""

import os
import subprocess
import sys
import tempfile

import numpy as np
from common import header, once, row, seconds
from problems import blob_matrix

from mrglvq import MedianRelationalGLVQ, MRGLVQClassifier

train = MedianRelationalGLVQ.train


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def commands():
    D, y = blob_matrix(200, 3)
    np.savetxt("D.csv", D, "%.6f", ",")
    np.savetxt("y.txt", y, "%d")
    os.environ["NUMBA_CACHE_DIR"] = "kernels"
    training = "-m", "mrglvq", "train", "D.csv", "y.txt", "-o", "m.json"
    first, later = once(python, *training)[0], seconds(python, *training)
    unit = seconds(python, "-c", "import sklearn.neighbors")
    row(
        "mrglvq predict",
        "imports of sklearn.neighbors",
        seconds(python, "-m", "mrglvq", "predict", "m.json", "D.csv") / unit,
    )
    row("mrglvq train", "the same", later / unit)
    row("the very first train, beyond a later one", "seconds", first - later)


def awkward(m=6000):
    usual = seconds(train, *blob_matrix(m, 10), 5)
    D, y = blob_matrix(m, 10, True, np.float32)
    np.save("D.npy", D)
    row("train, asymmetric float32", "usual trains", seconds(train, D, y, 5, repeats=3) / usual)
    row(
        "the same, mapped",
        "the same",
        seconds(train, np.load("D.npy", "r"), y, 5, repeats=3) / usual,
    )
    row(
        "train, 200 classes", "the same", seconds(train, *blob_matrix(m, 200), 1, repeats=3) / usual
    )


def sizes(m=6000):
    D, y = blob_matrix(m, 10)
    for name, job in (
        ("train", lambda k: train(D, y, k // 10)),
        ("fit", lambda k: MRGLVQClassifier(k).fit(D, y)),
    ):
        row(
            f"{name}, 2,000 prototypes",
            "times 200",
            once(job, 2000)[0] / seconds(job, 200, repeats=2),
        )


def validation():
    for m in 300, 4000:
        D, y = blob_matrix(m, 10)
        unit = seconds(MRGLVQClassifier(random_state=0).fit, D, y)
        for name, options in ('"auto"', {"n_prototypes": "auto"}), ("hold_out", {"hold_out": True}):
            took = seconds(MRGLVQClassifier(random_state=0, **options).fit, D, y, repeats=2)
            row(f"{name}, m = {m:,}", "fits", took / unit)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (commands, awkward, sizes, validation)}
    header("job", "unit", "time")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or parts:
            parts[name]()
