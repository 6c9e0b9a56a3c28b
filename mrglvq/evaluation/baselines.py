"""What a user would otherwise use on the same matrix.

Each takes the training and the test rows, and returns its decision and the number of
dissimilarities that it needs per prediction.
"""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from mrglvq.checks import Array
from mrglvq.runtime.threads import row_blocks
from mrglvq.security.calibration import Calibration
from mrglvq.security.decision import Decision
from mrglvq.validation.folds import Deck
from mrglvq.validation.out_of_fold import OutOfFold

#: Tuning the SVM takes 13 fits per fold, which is too slow beyond this many objects or classes.
SVM_OBJECTS, SVM_CLASSES = 3000, 100


def by_class(class_distances: Array) -> Decision:
    """Return the decision for the smallest of these."""
    return Decision(class_distances, np.arange(class_distances.shape[1]))


def majority(codes: Array, train: Array, test: Array) -> tuple[Decision, int]:
    """Name the largest class, and rank no object above another."""
    decision = by_class(np.ones((len(test), codes.max() + 1)))
    decision.code = np.full(len(test), np.bincount(codes[train]).argmax())
    return decision, 0


class OnMatrix(NamedTuple):
    """The baselines that need the whole matrix."""

    matrix: Array
    deck: Deck

    def neighbour(self, train: Array, test: Array) -> tuple[Decision, int]:
        """Take the label of the nearest training object."""
        codes, parts = self.deck.labels.codes[train], []
        for rows in row_blocks(len(test), len(train), 1 << 22):
            block = Decision(self.matrix[np.ix_(test[rows], train)], codes)
            parts.append((block.class_distances, block.code))
        distances = np.vstack([distances for distances, _ in parts])
        decision = by_class(distances - min(distances.min(), 0))
        decision.code = np.concatenate([code for _, code in parts])
        return decision, len(train)

    def svm(self, train: Array, test: Array) -> tuple[Decision, int]:
        """Use the kernel ``exp(-g d / median)``, with `g` and `C` chosen on three inner folds."""
        codes, block = self.deck.labels.codes, self.matrix[:, train].astype(float)
        block = np.maximum(block - block[train].min(), 0)
        block /= np.median(block[train]) or block[train].mean() or 1
        block[train] = (block[train] + block[train].T) / 2  # Its solver needs symmetry.
        kernels = [np.exp(-np.minimum(g * block, 80)) for g in (1, 4)]

        def run(kernel: Array, C: float, rows: Array) -> tuple[Decision, int]:
            used = ~np.isin(train, rows)
            machine = SVC(C=C, kernel="precomputed", max_iter=100 * len(train))
            with warnings.catch_warnings():
                # Filters hold for all threads, and may outlast this block, so this one is narrow.
                warnings.filterwarnings("ignore", "Solver terminated early", ConvergenceWarning)
                machine.fit(kernel[np.ix_(train[used], used)], codes[train[used]])
            scores = machine.decision_function(kernel[np.ix_(rows, used)])
            scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
            return by_class(np.exp(scores.max(axis=1, keepdims=True) - scores)), len(
                machine.support_
            )

        def inner_accuracy(setting: tuple[Array, float]) -> float:
            held = OutOfFold(folds, lambda rows: (run(*setting, rows)[0], Calibration()))
            return float(np.mean(held.code == codes[held.rows]))

        folds = self.deck.among(train).deal(3, 0)
        return run(*max(((k, C) for k in kernels for C in (3, 100)), key=inner_accuracy), test)
