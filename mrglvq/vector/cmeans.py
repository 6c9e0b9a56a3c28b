"""Fuzzy c-means clustering (Bezdek, 1981)."""

from copy import replace
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin

from mrglvq import checks
from mrglvq.checks import Array, Seed
from mrglvq.estimators.base import ModelEstimator, view
from mrglvq.model.fitted import Model
from mrglvq.model.parts import Prototypes, Record
from mrglvq.runtime.blas import one_blas_thread
from mrglvq.security.calibration import FUZZINESS, Calibration, as_fuzziness
from mrglvq.vector.base import checked_vectors, spread_out, warn_unconverged


def _as_start(memberships: ArrayLike, n_objects: int, K: int) -> Array:
    U = checks.as_matrix(memberships, "initial_memberships").astype(float)
    if not (U.shape == (n_objects, K) and (np.isfinite(U) & (U >= 0)).all() and U.any(1).all()):
        raise ValueError(
            f"initial_memberships must have shape {(n_objects, K)}, no negative entry and no "
            f"row of zeros; its shape is {U.shape}."
        )
    return np.asarray(U / U.sum(axis=1, keepdims=True))


@dataclass(eq=False, repr=False)
class FuzzyCMeans(ClusterMixin, ModelEstimator):
    """Clusters to which every object belongs by degrees.

    Parameters
    ----------
    n_clusters : int
        The number of centres.
    fuzziness : float
        Above 1. Near 1, this is k-means.
    initial_memberships : array-like of shape (n, n_clusters), optional
        Where to start. By default, neural gas places the first centres.
    max_iter : int
        The most iterations; reaching it gives a `ConvergenceWarning`.
    tol : float
        Training ends when no membership changes by more.
    random_state : int or numpy.random.Generator, optional
        Fixes the result.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    labels_ : ndarray of shape (n,)
        Each training object's nearest centre.
    """

    n_clusters: int = 3
    _: KW_ONLY
    fuzziness: float = FUZZINESS
    initial_memberships: ArrayLike | None = None
    max_iter: int = 1000
    tol: float = 1e-4
    random_state: Seed = None

    cluster_centers_ = view("prototypes.objects")
    labels_ = view("record.assignments")
    n_iter_ = view("record.n_iterations")
    converged_ = view("record.converged")

    @one_blas_thread()
    def fit(self, X: Any, y: None = None) -> Self:
        """Alternate between centres and memberships until the memberships settle.

        Parameters
        ----------
        X : array-like of shape (m, n_features)
            The vectors.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        self._forget()
        checks.check_parameters(vars(self))
        (X, takes, unit), K = checked_vectors(X), int(self.n_clusters)
        if len(X) < K:
            raise ValueError(f"n_clusters={K} is more than the objects, n_samples={len(X)}.")
        centres = unit * spread_out(X / unit, K, checks.as_generator(self.random_state))
        calibration = Calibration(as_fuzziness(self.fuzziness), squared=True, origin=0.0)
        prototypes = Prototypes(np.arange(K), np.arange(K), objects=centres)
        model = Model(prototypes, input=takes, calibration=calibration)
        source, given = model.read(X), self.initial_memberships  # It follows `centres`.
        U = model.answer(source, calibration.memberships)
        U, steps, converged = U if given is None else _as_start(given, len(X), K), 0, False
        while steps < self.max_iter and not converged:
            alive = U.any(axis=0)  # A centre that attracts nothing stays where it is.
            pull = (U[:, alive] / U[:, alive].max(axis=0)) ** self.fuzziness
            centres[alive] = pull.T @ X / pull.sum(axis=0)[:, None]
            before, U = U, model.answer(source, calibration.memberships)
            steps, converged = steps + 1, bool(np.abs(U - before).max() < self.tol)
        record = Record(n_iterations=steps, converged=converged, assignments=U.argmax(axis=1))
        self.model_ = replace(model, record=record)
        if not converged:
            warn_unconverged(self)
        return self

    def memberships(self, X: Any) -> Array:
        """Return each object's membership of each cluster.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            The vectors.

        Returns
        -------
        ndarray of shape (n, n_clusters)
        """
        return self.fitted_model().answer(self._read(X), self.model_.calibration.memberships)

    def predict(self, X: Any) -> Array:
        """Return each object's nearest centre.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            The vectors.

        Returns
        -------
        ndarray of shape (n,)
        """
        return self.fitted_model().labels(self._read(X))
