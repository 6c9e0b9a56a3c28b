"""Every feature through every interface, on small, large and awkward inputs.

Name the parts to run, or none for all.
"""

import io
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from common import HERE, header, once, row, seconds
from matplotlib.figure import Figure
from problems import blob_matrix, blobs
from scipy.io import savemat

import mrglvq
from mrglvq import MedianRelationalGLVQ, MRGLVQClassifier, plot, vector

OCTAVE = """
addpath(getenv('FILES')); load('problem.mat');
for k = 1:5
  tic; model = de.citec.ml.mrglvq.MedianRelationalGLVQ.train(D, Y); took(k, 1) = toc;
  tic; de.citec.ml.mrglvq.MedianRelationalGLVQ.classify(D, model); took(k, 2) = toc;
end
disp(median(took))
"""


def awkward_matrices(m):
    D, y = blob_matrix(m, 10)
    order = np.argsort(y)
    yield "10 classes, K = 5, shuffled", D, y, 5
    yield "sorted labels", D[np.ix_(order, order)], y[order], 5
    yield "text labels, DataFrame", pd.DataFrame(D).rename(index=str, columns=str), y.astype(str), 5
    yield "Fortran order", np.asfortranarray(D), y, 5
    yield "float32", D.astype(np.float32), y, 5
    yield "heavy ties, uint8", np.ceil(D / 4).astype(np.uint8), y, 5
    yield "asymmetric", *blob_matrix(m, 10, True), 5
    yield "asymmetric, float32", *blob_matrix(m, 10, True, np.float32), 5
    yield "random labels", D, np.random.default_rng(0).permutation(y), 5
    D, y = blob_matrix(m, 200)
    yield "200 classes, K = 1", D, y, 1
    yield "1:100 imbalance, K = 5", D, (y < 2).astype(int), 5
    yield "2 classes, K = 100", *blob_matrix(m, 2), 100


def matrices():
    for m in 600, 6000:
        header(f"m = {m:,}, ms", "D.max()", "train", "fit", "predict", "explain", "report")
        for name, D, y, K in awkward_matrices(m):
            clf = MRGLVQClassifier(K * len(set(y)), random_state=0)
            jobs = [
                (np.asarray(D).max,),
                (MedianRelationalGLVQ.train, D, y, K),
                (clf.fit, D, y),
                (clf.predict, D),
                (clf.explain, D),
                (clf.security_report, D, y),
            ]
            row(name, *(f"{1e3 * seconds(*job, repeats=3):,.1f}" for job in jobs))


def features():
    header("10 classes, ms", "m = 300", "m = 4,000")
    columns = [feature_times(m) for m in (300, 4000)]
    for name in columns[0]:
        row(name, *(f"{1e3 * column[name]:,.0f}" for column in columns))


def feature_times(m):
    (X, y), (D, _) = blobs(m, 10), blob_matrix(m, 10)
    clf = MRGLVQClassifier(hold_out=True, random_state=0)

    def drawn(draw, *arguments):
        draw(*arguments, ax=(figure := Figure()).subplots())
        figure.savefig(io.BytesIO(), format="png")

    jobs = {
        "fit, default size": lambda: MRGLVQClassifier().fit(D, y),
        "fit, hold_out": lambda: clf.fit(D, y),
        'fit, n_prototypes="auto"': lambda: MRGLVQClassifier("auto").fit(D, y),
        'fit, metric="euclidean"': lambda: MRGLVQClassifier(metric="euclidean").fit(X, y),
        'fit, metric="kl"': lambda: MRGLVQClassifier(metric="kl").fit(abs(X), y),
        "fit, groups": lambda: MRGLVQClassifier().fit(D, y, groups=np.arange(m) // 5),
        "fit, pinned": lambda: MRGLVQClassifier(pinned=[1, 2], banned=[3]).fit(D, y),
        "fit, relational": lambda: mrglvq.RelationalClassifier().fit(D, y),
        "evaluate": lambda: mrglvq.evaluate(MRGLVQClassifier(), D, y),
        "predict_set": lambda: clf.predict_set(D),
        "calibrate": lambda: clf.calibrate(D, y),
        "save and load": lambda: (mrglvq.save_model(clf, "m.json"), mrglvq.load_model("m.json")),
        "diagnose": lambda: mrglvq.diagnose(D),
        "neural gas, K = 10": lambda: mrglvq.relational_neural_gas(D, 10),
        "security_map": lambda: drawn(plot.security_map, clf, D, y),
        "accuracy_reject_curve": lambda: drawn(
            plot.accuracy_reject_curve, clf.security_report(D, y)
        ),
    }
    for name in "GLVQ", "GMLVQ", "LGMLVQ", "CELVQ", "LVQ1", "FuzzyCMeans":
        jobs[name] = lambda name=name: getattr(vector, name)(3, random_state=0).fit(X, y)
    return {name: seconds(job, repeats=1) for name, job in jobs.items()}


def write_problem(m):
    D, y = blob_matrix(m, 10)
    names = [f"s{i}" for i in range(m)]
    table = pl.DataFrame(D, names, orient="row").insert_column(0, pl.Series("id", names))
    table.write_csv("D.csv", float_precision=6)
    pl.DataFrame({"id": names, "label": y}).write_csv("y.csv")
    return D, table


def files(m=5000):
    D, table = write_problem(m)
    table.write_csv("commas.csv", separator=";", decimal_comma=True, float_precision=6)
    np.savetxt("spaces.txt", D, "%.6f")
    with Path("lower.dist").open("w") as file:
        print(m, file=file)
        for i, values in enumerate(D):
            print(f"s{i}", *np.char.mod("%.6f", values[:i]), sep="\t", file=file)
    unit = min(seconds(read, "D.csv", repeats=3) for read in (pl.read_csv, pd.read_csv))
    header(f"read_matrix, m = {m:,}", "s", "times the faster of polars and pandas on D.csv")
    for name in "D.csv", "commas.csv", "spaces.txt", "lower.dist":
        took = seconds(mrglvq.io.read_matrix, name, repeats=3)
        row(name, took, took / unit)


def commands():
    lines = (
        "--help",
        "inspect D.csv",
        "train D.csv y.csv -o m.json",
        "predict m.json D.csv",
        "evaluate D.csv y.csv",
    )
    columns = []
    for m in 200, 4000:
        write_problem(m)
        calls = ([sys.executable, "-m", "mrglvq", *line.split()] for line in lines)
        options = {"check": True, "capture_output": True, "repeats": 3}
        columns.append([seconds(subprocess.run, call, **options) for call in calls])
    header("command line, s", "m = 200", "m = 4,000")
    for line, *times in zip(lines, *columns, strict=True):
        row(line.split()[0], *times)


def write_objects(m):
    rng, y = np.random.default_rng(0), np.arange(m) % 4
    ids, signal = (
        [f"s{i}" for i in range(m)],
        rng.normal(size=(4, 300))[y] + rng.normal(size=(m, 300)),
    )
    letters = ("".join(row) for row in np.array(list("ACGT"))[np.digitize(signal, [-1, 0, 1])])
    Path("a.fasta").write_text("".join(map(">{}\n{}\n".format, ids, letters, strict=True)))
    pd.DataFrame(signal[:, :100].round(4), ids).to_csv("series.csv")
    pd.DataFrame(rng.poisson(np.exp(signal)), ids).add_prefix("otu").T.to_csv("counts.csv")
    pd.DataFrame({"label": y}, ids).to_csv("y.csv")


def objects():
    header("command line, s", "m", "train", "predict")
    for m in 200, 2000:
        write_objects(m)
        for data, metric in (
            ("a.fasta", "levenshtein"),
            ("series.csv", "dtw"),
            ("counts.csv", "braycurtis"),
        ):
            lines = f"train {data} y.csv --metric {metric} -o m.json", f"predict m.json {data}"
            calls = ([sys.executable, "-m", "mrglvq", *line.split()] for line in lines)
            options = {"check": True, "capture_output": True, "repeats": 1}
            row(metric, m, *(seconds(subprocess.run, call, **options) for call in calls))


def octave():
    env = os.environ | {"FILES": str(HERE.parent / "matlab_compat")}
    env["MRGLVQ_PYTHON"] = sys.executable
    header("Octave, s", "train", "classify")
    for m in 200, 2000:
        savemat("problem.mat", dict(zip("DY", blob_matrix(m, 10), strict=True)))
        answer = subprocess.check_output(["octave-cli", "--norc", "--eval", OCTAVE], env=env)
        row(f"m = {m:,}", *map(float, answer.split()))


def interrupts():
    """Send Ctrl-C at ten points of a long fit."""
    D, y = blob_matrix(12_000, 2)
    header("Ctrl-C, m = 12,000", "whole run, s", "longest wait, s")
    for search in "em", "swap":
        clf, waits = MRGLVQClassifier(200, search=search, random_state=0), []
        whole = min(once(clf.fit, D, y)[0] for _ in range(2))
        for delay in whole * np.linspace(0.01, 0.8, 10):
            began = time.perf_counter()
            threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                clf.fit(D, y)
            except KeyboardInterrupt:
                waits.append(time.perf_counter() - began - delay)
        row(search, whole, float(max(waits)))


if __name__ == "__main__":
    parts = {
        f.__name__: f for f in (matrices, features, files, commands, objects, octave, interrupts)
    }
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[1:] or parts:
            parts[name]()
