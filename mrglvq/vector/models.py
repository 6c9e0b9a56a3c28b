"""The models that are trained by gradient: a distance and a cost each."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from mrglvq import checks
from mrglvq.checks import Array, Labels
from mrglvq.model.parts import Prototypes
from mrglvq.model.reading import checked_objects
from mrglvq.vector import costs
from mrglvq.vector.base import VectorClassifier
from mrglvq.vector.optimiser import Cost, Solution, optimise

_BETA = 8.0


def _glvq_cost(codes: Array, beta: float | None) -> Cost:
    return lambda distances, targets: costs.glvq(distances, codes, targets, beta)


def _spread(X: Array, axis: int | None = None) -> Array:
    """Return the spread of centred data, or 1 where it has none."""
    spread = np.sqrt(np.mean(X * X, axis=axis))
    return np.where(spread > 1e-12 * spread.max(), spread, 1)


def _first_omega(X: Array, W: Array, rank: int | None) -> Array:
    """Return the identity, or the `rank` directions in which prototypes and data spread most."""
    n_features = X.shape[1]
    if rank is None or rank == n_features:
        return np.eye(n_features)
    if rank > n_features:
        raise ValueError(f"rank is {rank}, but X has only {n_features} feature(s).")
    directions = np.linalg.eigh(W.T @ W / len(W) + 0.1 * X.T @ X / len(X))[1]
    return np.ascontiguousarray(directions.T[::-1][: int(rank)])


@dataclass(eq=False, repr=False, kw_only=True)
class GLVQ(VectorClassifier):
    """Generalized learning vector quantization (Sato and Yamada, 1995).

    Parameters
    ----------
    prototypes_per_class : int or dict
        A class with fewer objects gets one prototype for each.
    beta : float or None
        The steepness of the sigmoid of ``mu``; None minimises ``mu`` itself.
    max_iter : int
        The most iterations; reaching it gives a `ConvergenceWarning`.
    tol : float
        Training ends when five iterations together lower the mean cost by less.
    fuzziness, reject, hold_out, n_folds, random_state
        As in `mrglvq.MRGLVQClassifier`.

    Examples
    --------
    >>> GLVQ().fit([[0], [1], [8], [9]], ["a", "a", "b", "b"]).predict([[2], [7]]).tolist()
    ['a', 'b']
    """

    beta: float | None = _BETA
    tol: float = 1e-4

    def _train(self, X: Array, targets: Array, start: Prototypes, unit: float) -> Solution:
        W, codes = start.objects, start.codes
        # The cost does not depend on the scale.
        spread, cost = _spread(X), _glvq_cost(codes, self.beta)
        solution = optimise(cost, X / spread, targets, [W / spread], self.max_iter, self.tol)
        return solution._replace(parameters=[solution.parameters[0] * spread])


@dataclass(eq=False, repr=False, kw_only=True)
class _MatrixGLVQ(VectorClassifier):
    """GLVQ under ``|Omega (x - w)|^2``."""

    _local: ClassVar[bool]

    rank: int | None = None
    beta: float | None = _BETA

    def _train(self, X: Array, targets: Array, start: Prototypes, unit: float) -> Solution:
        W, codes = start.objects, start.codes
        # Omega absorbs each feature's unit, so training runs on standardised features.
        spread, cost = _spread(X, axis=0), _glvq_cost(codes, self.beta)
        X, W = X / spread, W / spread
        omega = _first_omega(X, W, self.rank)
        first = [W, np.tile(omega, (len(W), 1, 1)) if self._local else omega]
        solution = optimise(cost, X, targets, first, self.max_iter, self.tol)
        W, omega = solution.parameters[0] * spread, solution.parameters[1] / spread
        trace = np.square(omega).sum() / (len(W) if self._local else 1)
        return solution._replace(parameters=[W, omega / np.sqrt(trace)])

    @property
    def relevance_matrix_(self) -> Array:
        """``Omega^T Omega``, scaled to a (mean) trace of 1. Its diagonal ranks the features."""
        assert self.omega_ is not None
        return np.asarray(self.omega_.mT @ self.omega_)


class GMLVQ(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _MatrixGLVQ):
    """GLVQ that also learns a matrix ``Omega`` (Schneider, Biehl and Hammer, 2009).

    Parameters
    ----------
    rank : int, optional
        The rows of ``Omega``; all features by default.

    The others are those of `GLVQ`.
    """

    _local = False

    @property
    def _n_features_out(self) -> int:
        assert self.omega_ is not None
        return len(self.omega_)

    def transform(self, X: Any) -> Array:
        """Project vectors so that the learned distance is Euclidean.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            The vectors.

        Returns
        -------
        ndarray of shape (n, rank)
            The most relevant direction comes first.
        """
        takes = self.fitted_model().input
        assert takes.metric is not None
        vectors = checked_objects(X, takes, takes.metric, self._caller())
        _, lengths, directions = np.linalg.svd(np.asarray(self.omega_), full_matrices=False)
        return np.asarray(vectors @ directions.T * lengths)


class LGMLVQ(_MatrixGLVQ):
    """GLVQ with one matrix ``Omega`` per prototype. The parameters are those of `GMLVQ`."""

    _local = True


@dataclass(eq=False, repr=False, kw_only=True)
class CELVQ(VectorClassifier):
    """Cross-entropy LVQ (Villmann and co-workers, 2018); with crisp labels, RSLVQ.

    Both costs keep falling as the prototypes of separable classes move apart, so prototypes
    are held within the range of each feature.

    `fit` takes labels, or a row of class probabilities per object. The classes are then the
    columns' names, or 0, 1, 2, ...

    Parameters
    ----------
    cost : {"cross-entropy", "slvq"}
        "slvq" is ``-log`` of own-class over other-class density.
    matrix : bool
        Whether to learn ``Omega`` as well.
    rank : int, optional
        The rows of ``Omega``.
    bandwidth : float
        A prototype's density is ``exp(-d / bandwidth ** 2)``. 1 suits standardised features.

    The others are those of `GLVQ`.
    """

    cost: str = "cross-entropy"
    matrix: bool = False
    rank: int | None = None
    bandwidth: float = 1.0

    def _bandwidth(self, unit: float) -> float:
        """Return the bandwidth in the model's unit, short of where the squares would overflow."""
        return min(max(float(self.bandwidth) / unit, 1e-70), 1e70)

    def _targets(self, y: Any, aligned: Any, n_objects: int) -> tuple[Labels, Array]:
        if y is None or (given := np.asarray(aligned)).ndim != 2 or given.shape[1] == 1:
            return super()._targets(y, aligned, n_objects)
        targets = checks.as_matrix(aligned, "y").astype(float)
        if len(targets) != n_objects:
            raise ValueError(f"y has {len(targets)} rows for {n_objects} objects.")
        if not (valid := (targets >= 0).all(axis=1) & (abs(targets.sum(axis=1) - 1) < 1e-4)).all():
            row = valid.argmin()
            raise ValueError(f"Row {row} of y is {targets[row]}, not probabilities that sum to 1.")
        classes, order = np.unique(
            checks.as_labels(list(getattr(y, "columns", range(targets.shape[1]))), "y"),
            return_index=True,
        )
        targets = (targets / targets.sum(axis=1, keepdims=True)).T[order]
        codes = targets.argmax(axis=0).astype(np.int32)
        if not (counts := np.bincount(codes, minlength=len(classes))).all():
            raise ValueError(
                f"Class {checks.plain(classes[counts.argmin()])!r} is no object's most probable "
                "one, so there is nowhere to start its prototype. Leave its column out."
            )
        return Labels(classes, codes), targets

    def _train(self, X: Array, targets: Array, start: Prototypes, unit: float) -> Solution:
        W, codes = start.objects, start.codes
        if self.rank is not None and not self.matrix:
            raise ValueError("rank is that of the learned matrix; it goes with matrix=True.")
        bandwidth = self._bandwidth(unit)
        spread = _spread(X, axis=0) if self.matrix else np.array(bandwidth)
        X, first = X / spread, [W / spread]
        if self.matrix:
            first.append(_first_omega(X, first[0], self.rank))
        cost = costs.likelihood_ratio if self.cost == "slvq" else costs.cross_entropy
        limit = 1.0 if self.cost == "slvq" else np.inf
        bounds = list(zip(X.min(axis=0), X.max(axis=0), strict=True)) * len(W)
        bounds += [(-limit, limit)] * sum(omega.size for omega in first[1:])
        solution = optimise(
            lambda d, t: cost(d, codes, t), X, targets, first, self.max_iter, self.tol, bounds
        )
        W, *omega = solution.parameters
        return solution._replace(
            parameters=[W * spread, *(part * bandwidth / spread for part in omega)]
        )

    def class_probabilities(self, X: Any) -> Array:
        """Return the model's own ``p(c | x)``. `predict_proba` gives fuzzy memberships instead.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            The vectors.

        Returns
        -------
        ndarray of shape (n, n_classes)
        """
        source, metric = self._read(X), self.model_.input.metric
        assert metric is not None
        is_of_class, width = (
            self.prototype_labels_[:, None] == self.classes_,
            self._bandwidth(metric.unit),
        )
        return source.apply(lambda d: costs.log_density(d.T / width**2)[1].T @ is_of_class)
