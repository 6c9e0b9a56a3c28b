"""Held-out accuracy on the real sets, beside the jar, proto-dist-ml and 1-NN.

The table is for three prototypes per class and three repeats of five folds. The plot, in
benchmarks/output, is for one repeat.
"""

import matplotlib.pyplot as plt
import numpy as np
from common import OUTPUT, header, row
from median_peers import jar, pdml
from problems import folds, real_sets

from mrglvq import MedianRelationalGLVQ, MedianRelationalGLVQModel, MRGLVQClassifier
from mrglvq.plot.style import colour, marker

PER_CLASS = 1, 2, 3, 5
TRAINERS = {
    "MRGLVQClassifier": lambda D, y, K: (
        MRGLVQClassifier(K * (y.max() + 1), random_state=0).fit(D, y).prototype_indices_
    ),
    "MedianRelationalGLVQ": lambda D, y, K: (
        MedianRelationalGLVQ.train(D, y, K, random_state=0).prototype_indices
    ),
    "jar": lambda *problem: jar(*problem)[1],
    "proto-dist-ml": lambda *problem: pdml(*problem)[1],
    "1-NN": lambda D, y, K: np.arange(len(y)),
}


def accuracy(trainer, D, y, K, repeats):
    scores = []
    for train, test in folds(y, repeats):
        W = train[trainer(D[np.ix_(train, train)].astype(float), y[train], K)]
        model = MedianRelationalGLVQModel(W, y[W], n_objects=len(y))
        scores.append(np.mean(MedianRelationalGLVQ.classify(D[test], model) == y[test]))
    return np.mean(scores)


def table(sets):
    header("set", "objects", "classes", *TRAINERS)
    scores = []
    for name, (D, y) in sets.items():
        scores.append([accuracy(trainer, D, y, 3, repeats=3) for trainer in TRAINERS.values()])
        row(name, len(y), y.max() + 1, *(f"{score:.3f}" for score in scores[-1]))
    row("mean", "", "", *(f"{score:.3f}" for score in np.mean(scores, axis=0)))


def curves(sets):
    figure, axes = plt.subplots(2, -(-len(sets) // 2), figsize=(15, 6.5), layout="constrained")
    for ax, (name, (D, y)) in zip(axes.flat, sets.items(), strict=False):
        # The peers cannot take more prototypes than a class has objects.
        sizes = np.array([K for K in PER_CLASS if 0.8 * np.bincount(y).min() > K])
        for k, (label, trainer) in enumerate(TRAINERS.items()):
            scores = [accuracy(trainer, D, y, int(K), repeats=1) for K in sizes]
            look = {"color": colour(k), "marker": marker(k)}
            look = {"color": "0.4", "linestyle": "--"} if label == "1-NN" else look
            ax.plot(sizes * (y.max() + 1), scores, label=label, **look)
        ax.set(title=name, xticks=sizes * (y.max() + 1))
    figure.supxlabel("prototypes")
    figure.supylabel("held-out accuracy")
    figure.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    OUTPUT.mkdir(exist_ok=True)
    figure.savefig(OUTPUT / "accuracy.png", dpi=80)


if __name__ == "__main__":
    table(real_sets())
    curves(real_sets())
