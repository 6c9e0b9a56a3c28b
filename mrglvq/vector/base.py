"""What the vector classifiers share: checks, first prototypes, calibration and prediction."""

import functools
import warnings
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from mrglvq import checks, decision
from mrglvq.checks import Array, Labels, Seed
from mrglvq.classifier import PrototypeClassifier, as_vectors, class_labels
from mrglvq.dissimilarity import ids
from mrglvq.dissimilarity.blocks import Blocks
from mrglvq.security import Verdicts
from mrglvq.security.calibration import calibrate
from mrglvq.training.fitting import deal_folds
from mrglvq.training.neural_gas import relational_neural_gas
from mrglvq.vector.optimiser import Solution

_threadpools = functools.cache(ThreadpoolController)


def warn_unconverged(estimator: Any) -> None:
    """Say that `estimator` stopped at its limit."""
    warnings.warn(
        f"{type(estimator).__name__} did not converge in max_iter={estimator.max_iter} "
        "iterations. Raise max_iter or tol, or standardise the features.",
        ConvergenceWarning,
        stacklevel=3,
    )


def spread_out(X: Array, K: int, generator: np.random.Generator) -> Array:
    """Place `K` prototypes among the rows of `X`, by neural gas on a sample."""
    if K == 1:
        return np.asarray(X.mean(axis=0, keepdims=True))
    sample = X[generator.permutation(len(X))[: max(256, 6 * K)]]
    gas = relational_neural_gas(cdist(sample, sample), K, random_state=generator)
    return np.asarray(gas.coefficients @ sample)


def prototype_distances(X: Array, W: Array, omega: Array | None = None) -> Blocks:
    """Return squared distances to `W`, computed from differences so that zeros are exact."""

    def read(rows: slice) -> Array:
        if omega is None:
            block = cdist(X[rows], W, "sqeuclidean")
        elif omega.ndim == 2:
            block = cdist((X[rows] - W[0]) @ omega.T, (W - W[0]) @ omega.T, "sqeuclidean")
        else:
            projected = ((X[rows] - w) @ matrix.T for w, matrix in zip(W, omega, strict=True))
            block = np.column_stack([np.einsum("ij,ij->i", Z, Z) for Z in projected])
        checks.check_finite(block, "The squared distance to the prototypes", rows.start)
        return np.asarray(block)

    return Blocks(len(X), len(W), read, thread_safe=omega is None)


class VectorClassifier(PrototypeClassifier):
    """A classifier whose prototypes are free vectors, under a squared distance.

    Attributes
    ----------
    prototypes_ : ndarray of shape (n_prototypes, n_features)
        In the units of the training data.
    omega_ : ndarray or None
        The learned matrix, or one per prototype.
    loss_curve_ : ndarray of shape (n_iter_,)
        The mean cost after each iteration.
    converged_ : bool
        If False, `fit` also warned.
    """

    prototypes_per_class: int | Mapping[Any, int]
    max_iter: int
    tol: float
    random_state: Seed

    @property
    def is_squared(self) -> bool:
        """Whether the distances are squared."""
        return True

    @abstractmethod
    def _train(self, X: Array, targets: Array, W: Array, codes: Array) -> Solution:
        """Improve the prototypes `W`, of classes `codes`. `X` is centred."""

    def _targets(self, y: Any, n_objects: int) -> tuple[Labels, Array]:
        """Return the labels, and targets of shape (n_classes, n_objects)."""
        labels = class_labels(y, n_objects)
        return labels, labels.codes == np.arange(len(labels.classes))[:, None]

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from vectors `X`, of shape (n, n_features), and their labels `y`."""
        self._forget()
        vectors = as_vectors(self, X, reset=True).astype(float, copy=False)
        y = ids.aligned(y, X, ids.row_ids(X), "y")
        labels, targets = self._targets(y, len(vectors))
        shares = checks.as_shares(self.prototypes_per_class, labels, "prototypes_per_class")
        checks.as_count(self.max_iter, "max_iter")
        checks.as_real(self.tol, "tol", above=0)
        hold_out, generator = self._wants_held_out(), checks.as_generator(self.random_state)
        centre, codes = vectors.mean(axis=0), np.repeat(np.arange(len(shares)), shares)
        centred = np.ascontiguousarray(vectors - centre)
        if (largest := np.abs(centred).max()) > 1e150:
            raise ValueError(
                f"X has values near {largest:.0e}, whose squares overflow. Rescale it."
            )
        # The products are small. Threads over blocks of objects do better than BLAS's own.
        with _threadpools().limit(limits=1, user_api="blas"):
            W = np.vstack(
                [spread_out(centred[labels.codes == c], K, generator) for c, K in enumerate(shares)]
            )
            (W, *omega), history, self.converged_ = self._train(centred, targets, W, codes)
        self.prototypes_, self.omega_ = W + centre, omega[0] if omega else None
        self.loss_curve_, self.n_iter_ = np.array(history), len(history)
        if not self.converged_:
            warn_unconverged(self)
        distances = prototype_distances(vectors, self.prototypes_, self.omega_).map(np.asarray)
        calibration = calibrate(distances.__getitem__, codes, labels.codes, np.ones(len(vectors)))
        held_out = self._held_out(vectors, y, labels, generator) if hold_out else None
        self.classes_, self.prototype_labels_ = labels.classes, labels.classes[codes]
        self._finish(
            calibration, decision.winners(distances), labels.classes[labels.codes], held_out
        )
        return self

    def _held_out(
        self, X: Array, y: Any, labels: Labels, generator: np.random.Generator
    ) -> Verdicts:
        everyone, seed = np.ones(len(X), bool), int(generator.integers(2**63))
        folds, parts = deal_folds(labels.codes, everyone, everyone, int(self.n_folds), seed), []
        for rows in folds:
            rest = np.delete(np.arange(len(X)), rows)
            model = clone(self).set_params(reject=None, hold_out=False, random_state=seed)
            model.fit(X[rest], y.iloc[rest] if hasattr(y, "iloc") else np.asarray(y)[rest])
            parts.append(model.verdicts(X[rows], labels.classes[labels.codes[rows]]))
        return Verdicts.pooled(parts, folds)

    def _distances(self, X: Any) -> Blocks:
        return prototype_distances(as_vectors(self, X, reset=False), self.prototypes_, self.omega_)
