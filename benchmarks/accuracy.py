"""Held-out accuracy on the real sets, beside 1-NN, an SVM, ridge and the other median GLVQs.

The tables are for three repeats of five folds. The plot, in benchmarks/output, is for one. Name
the parts to run, or none for all.
"""

import sys
import warnings

import baselines
import matplotlib.pyplot as plt
import numpy as np
from common import OUTPUT, header, row
from problems import folds, real_sets

from mrglvq import (
    MedianRelationalGLVQ,
    MedianRelationalGLVQModel,
    MRGLVQClassifier,
    RelationalClassifier,
)
from mrglvq.plot.style import colour, marker

PEERS = {"1-NN": baselines.neighbour, "SVM": baselines.svm, "ridge": baselines.ridge}


def ours(kind, per_class=None):
    def method(D, y, D2):
        clf = kind(per_class and per_class * (y.max() + 1), random_state=0).fit(D, y)
        return clf.predict(D2), len(clf.prototype_indices_)

    return method


def nearest_of(choose):
    def method(D, y, D2):
        W = np.asarray(choose(D, y, 3))
        model = MedianRelationalGLVQModel(W, y[W], n_objects=len(y))
        return MedianRelationalGLVQ.classify(D2, model), len(W)

    return method


def measure(method, D, y, repeats=3):
    """Return the mean accuracy, and the mean number of dissimilarities per prediction."""
    results = []
    for train, test in folds(y, repeats):
        predicted, cost = method(
            D[np.ix_(train, train)].astype(float), y[train], D[np.ix_(test, train)]
        )
        results.append((np.mean(predicted == y[test]), cost))
    return np.mean(results, axis=0)


def table(methods):
    header("set", "objects", "classes", *methods)
    figures = {}
    for name, (D, y) in real_sets().items():
        figures[name] = np.array([measure(method, D, y) for method in methods.values()])
        row(name, len(y), y.max() + 1, *(f"{score:.3f}" for score in figures[name][:, 0]))
    scores, costs = np.mean(list(figures.values()), axis=0).T
    row("mean", "", "", *(f"{score:.3f}" for score in scores))
    others = np.mean([value[:, 0] for name, value in figures.items() if name != "protein"], axis=0)
    row("without protein", "", "", *(f"{score:.3f}" for score in others))
    row("dissimilarities per prediction", "", "", *(f"{cost:.0f}" for cost in costs))


def estimators():
    few = {"median, 3 per class": ours(MRGLVQClassifier, 3), "median": ours(MRGLVQClassifier)}
    few |= {"relational, 3 per class": ours(RelationalClassifier, 3)}
    table(few | {"relational": ours(RelationalClassifier)} | PEERS)


def published():
    from median_peers import jar, pdml

    def train(D, y, K):
        return None, MedianRelationalGLVQ.train(D, y, K, random_state=0).prototype_indices

    trainers = {"MedianRelationalGLVQ": train, "jar": jar, "proto-dist-ml": pdml}
    table({name: nearest_of(lambda *data, f=f: f(*data)[1]) for name, f in trainers.items()})


def curves():
    sets = real_sets()
    figure, axes = plt.subplots(
        2, -(-len(sets) // 2), figsize=(15, 6.5), sharex=True, layout="constrained"
    )
    for ax, (name, (D, y)) in zip(axes.flat, sets.items(), strict=False):
        sizes = [K for K in (1, 2, 3, 5, 10, 20, 40) if K * (y.max() + 1) < 0.5 * len(y)]
        lines = {
            kind.__name__: [ours(kind, K) for K in sizes]
            for kind in (RelationalClassifier, MRGLVQClassifier)
        }
        lines |= {label: [method] for label, method in PEERS.items()}
        for k, (label, methods) in enumerate(lines.items()):
            scores, costs = np.transpose([measure(method, D, y, repeats=1) for method in methods])
            ax.semilogx(costs, scores, label=label, color=colour(k), marker=marker(k))
        ax.set_title(name)
    figure.supxlabel("dissimilarities per prediction")
    figure.supylabel("held-out accuracy")
    figure.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    OUTPUT.mkdir(exist_ok=True)
    figure.savefig(OUTPUT / "accuracy.png", dpi=80)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)  # Tiny classes.
    parts = {part.__name__: part for part in (estimators, published, curves)}
    for name in sys.argv[1:] or parts:
        parts[name]()
