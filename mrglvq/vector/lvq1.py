"""Kohonen's LVQ1, which has a rule in place of a cost."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mrglvq import checks
from mrglvq.checks import Array, Seed
from mrglvq.classifier import Rule
from mrglvq.jit import fast_kernel
from mrglvq.threads import ENTRIES_PER_CALL, slices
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

    def __init__(
        self,
        prototypes_per_class: int | Mapping[Any, int] = 1,
        *,
        learning_rate: float = 0.05,
        max_iter: int = 200,
        tol: float = 1e-3,
        fuzziness: float | str = "auto",
        reject: Rule = None,
        hold_out: bool = False,
        n_folds: int = 5,
        random_state: Seed = None,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.tol = tol
        self.fuzziness = fuzziness
        self.reject = reject
        self.hold_out = hold_out
        self.n_folds = n_folds
        self.random_state = random_state

    def _train(self, X: Array, targets: Array, W: Array, codes: Array) -> Solution:
        rate = checks.as_real(self.learning_rate, "learning_rate", above=0, below=1)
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
