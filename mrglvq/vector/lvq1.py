"""Kohonen's LVQ1, which has a rule in place of a cost."""

from dataclasses import dataclass

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array
from mrglvq.model.parts import Prototypes
from mrglvq.runtime.jit import fast_kernel
from mrglvq.runtime.threads import ENTRIES_PER_CALL, slices
from mrglvq.vector.base import VectorClassifier
from mrglvq.vector.optimiser import Solution

_DECAY = 0.8


@fast_kernel
def _present(X: Array, truth: Array, order: Array, W: Array, codes: Array, rate: float) -> int:
    """Move each object's winner towards it or away from it. Return the number of errors."""
    errors = 0
    for i in order:
        winner, least = 0, 0.0
        for k in range(len(W)):
            distance = 0.0
            for j in range(X.shape[1]):
                distance += (X[i, j] - W[k, j]) ** 2
            if k == 0 or distance < least:
                winner, least = k, distance
        errors += codes[winner] != truth[i]
        step = rate if codes[winner] == truth[i] else -rate
        for j in range(X.shape[1]):
            W[winner, j] += step * (X[i, j] - W[winner, j])
    return errors


@dataclass(eq=False, repr=False, kw_only=True)
class LVQ1(VectorClassifier):
    """The winner moves towards an object of its class, and away from any other.

    `loss_curve_` holds the share of errors in each epoch.

    Parameters
    ----------
    learning_rate : float
        The first epoch's step, as a share of the distance. Each epoch takes a fifth off.
    max_iter : int
        The most epochs.
    tol : float
        Training ends when an epoch moves no prototype by more than this share of the data's spread.

    The others are those of `GLVQ`.
    """

    learning_rate: float = 0.05
    max_iter: int = 200

    def _train(self, X: Array, targets: Array, start: Prototypes, unit: float) -> Solution:
        W, codes, rate = start.objects, start.codes, float(self.learning_rate)
        generator, truth = checks.as_generator(self.random_state), targets.argmax(axis=0)
        history, still = [], self.tol * X.std()
        for epoch in range(int(self.max_iter)):
            before, order = W.copy(), generator.permutation(len(X))
            parts = slices(len(X), 16 * ENTRIES_PER_CALL // W.size)
            errors = sum(
                _present(X, truth, order[part], W, codes, rate * _DECAY**epoch) for part in parts
            )
            history.append(errors / len(X))
            if np.abs(W - before).max() <= still:
                return Solution([W], history, True)
        return Solution([W], history, False)
