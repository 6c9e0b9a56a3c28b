"""The models that are trained by gradient: a distance and a cost each."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mrglvq import checks
from mrglvq.checks import Array, Labels, Seed
from mrglvq.classifier import Rule, as_vectors
from mrglvq.vector import costs
from mrglvq.vector.base import VectorClassifier
from mrglvq.vector.optimiser import Cost, Solution, optimise

_BETA = 8.0


def _glvq_cost(codes: Array, beta: float | None) -> Cost:
    beta = None if beta is None else checks.as_real(beta, "beta", above=0)
    return lambda distances, targets: costs.glvq(distances, codes, targets, beta)


def _unit(X: Array, axis: int | None = None) -> Array:
    """Return the spread of centred data, or 1 where it has none."""
    spread = np.sqrt(np.mean(X * X, axis=axis))
    return np.where(spread > 1e-12 * spread.max(), spread, 1)


def _first_omega(X: Array, W: Array, rank: int | None) -> Array:
    """Return the identity, or the `rank` directions in which prototypes and data spread most."""
    n_features = X.shape[1]
    if rank is None or checks.as_count(rank, "rank") == n_features:
        return np.eye(n_features)
    if rank > n_features:
        raise ValueError(f"rank is {rank}, but X has only {n_features} feature(s).")
    directions = np.linalg.eigh(W.T @ W / len(W) + 0.1 * X.T @ X / len(X))[1]
    return np.ascontiguousarray(directions.T[::-1][: int(rank)])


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

    def __init__(
        self,
        prototypes_per_class: int | Mapping[Any, int] = 1,
        *,
        beta: float | None = _BETA,
        max_iter: int = 1000,
        tol: float = 1e-4,
        fuzziness: float | str = "auto",
        reject: Rule = None,
        hold_out: bool = False,
        n_folds: int = 5,
        random_state: Seed = None,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.beta = beta
        self.max_iter = max_iter
        self.tol = tol
        self.fuzziness = fuzziness
        self.reject = reject
        self.hold_out = hold_out
        self.n_folds = n_folds
        self.random_state = random_state

    def _train(self, X: Array, targets: Array, W: Array, codes: Array) -> Solution:
        unit, cost = _unit(X), _glvq_cost(codes, self.beta)  # The cost does not depend on the unit.
        solution = optimise(cost, X / unit, targets, [W / unit], self.max_iter, self.tol)
        return solution._replace(parameters=[solution.parameters[0] * unit])


class _MatrixGLVQ(VectorClassifier):
    """GLVQ under ``|Omega (x - w)|^2``."""

    _local: bool

    def __init__(
        self,
        prototypes_per_class: int | Mapping[Any, int] = 1,
        *,
        rank: int | None = None,
        beta: float | None = _BETA,
        max_iter: int = 1000,
        tol: float = 1e-3,
        fuzziness: float | str = "auto",
        reject: Rule = None,
        hold_out: bool = False,
        n_folds: int = 5,
        random_state: Seed = None,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.rank = rank
        self.beta = beta
        self.max_iter = max_iter
        self.tol = tol
        self.fuzziness = fuzziness
        self.reject = reject
        self.hold_out = hold_out
        self.n_folds = n_folds
        self.random_state = random_state

    def _train(self, X: Array, targets: Array, W: Array, codes: Array) -> Solution:
        # Omega absorbs each feature's unit, so training runs on standardised features.
        unit, cost = _unit(X, axis=0), _glvq_cost(codes, self.beta)
        X, W = X / unit, W / unit
        omega = _first_omega(X, W, self.rank)
        start = [W, np.tile(omega, (len(W), 1, 1)) if self._local else omega]
        solution = optimise(cost, X, targets, start, self.max_iter, self.tol)
        W, omega = solution.parameters[0] * unit, solution.parameters[1] / unit
        trace = np.square(omega).sum() / (len(W) if self._local else 1)
        return solution._replace(parameters=[W, omega / np.sqrt(trace)])

    @property
    def relevance_matrix_(self) -> Array:
        """``Omega^T Omega``, scaled to a (mean) trace of 1. Its diagonal ranks the features."""
        check_is_fitted(self, "prototype_labels_")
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
        """Project `X` so that the learned distance is Euclidean, most relevant direction first."""
        check_is_fitted(self, "prototype_labels_")
        assert self.omega_ is not None
        _, lengths, directions = np.linalg.svd(self.omega_, full_matrices=False)
        return np.asarray(as_vectors(self, X, reset=False) @ directions.T * lengths)


class LGMLVQ(_MatrixGLVQ):
    """GLVQ with one matrix ``Omega`` per prototype. The parameters are those of `GMLVQ`."""

    _local = True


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

    def __init__(
        self,
        prototypes_per_class: int | Mapping[Any, int] = 1,
        *,
        cost: str = "cross-entropy",
        matrix: bool = False,
        rank: int | None = None,
        bandwidth: float = 1.0,
        max_iter: int = 1000,
        tol: float = 1e-3,
        fuzziness: float | str = "auto",
        reject: Rule = None,
        hold_out: bool = False,
        n_folds: int = 5,
        random_state: Seed = None,
    ) -> None:
        self.prototypes_per_class = prototypes_per_class
        self.cost = cost
        self.matrix = matrix
        self.rank = rank
        self.bandwidth = bandwidth
        self.max_iter = max_iter
        self.tol = tol
        self.fuzziness = fuzziness
        self.reject = reject
        self.hold_out = hold_out
        self.n_folds = n_folds
        self.random_state = random_state

    def _targets(self, y: Any, n_objects: int) -> tuple[Labels, Array]:
        if y is None or (given := np.asarray(y)).ndim != 2 or given.shape[1] == 1:
            return super()._targets(y, n_objects)
        targets = checks.as_matrix(y, "y").astype(float)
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

    def _train(self, X: Array, targets: Array, W: Array, codes: Array) -> Solution:
        checks.check_choice(self.cost, ("cross-entropy", "slvq"), "cost")
        if self.rank is not None and not self.matrix:
            raise ValueError("rank is that of the learned matrix; it goes with matrix=True.")
        bandwidth = checks.as_real(self.bandwidth, "bandwidth", above=0)
        unit = _unit(X, axis=0) if self.matrix else np.array(bandwidth)
        X, start = X / unit, [W / unit]
        if self.matrix:
            start.append(_first_omega(X, start[0], self.rank))
        cost = costs.likelihood_ratio if self.cost == "slvq" else costs.cross_entropy
        limit = 1.0 if self.cost == "slvq" else np.inf
        bounds = list(zip(X.min(axis=0), X.max(axis=0), strict=True)) * len(W)
        bounds += [(-limit, limit)] * sum(omega.size for omega in start[1:])
        solution = optimise(
            lambda d, t: cost(d, codes, t), X, targets, start, self.max_iter, self.tol, bounds
        )
        W, *omega = solution.parameters
        return solution._replace(
            parameters=[W * unit, *(part * bandwidth / unit for part in omega)]
        )

    def class_probabilities(self, X: Any) -> Array:
        """Return the model's own ``p(c | x)``. `predict_proba` gives fuzzy memberships instead."""
        blocks = self._blocks(X)
        is_of_class = self.prototype_labels_[:, None] == self.classes_
        return blocks.map(lambda d: costs.log_density(d.T / self.bandwidth**2)[1].T @ is_of_class)
