"""Fuzzy c-means clustering (Bezdek, 1981)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from mrglvq import checks, decision, security
from mrglvq.checks import Array, Seed
from mrglvq.classifier import as_vectors
from mrglvq.security.membership import FUZZINESS
from mrglvq.vector.base import prototype_distances, spread_out, warn_unconverged


def _as_start(memberships: ArrayLike, n_objects: int, K: int) -> Array:
    U = checks.as_matrix(memberships, "initial_memberships").astype(float)
    if not (U.shape == (n_objects, K) and (np.isfinite(U) & (U >= 0)).all() and U.any(1).all()):
        raise ValueError(
            f"initial_memberships must have shape {(n_objects, K)}, no negative entry and no "
            f"row of zeros; its shape is {U.shape}."
        )
    return np.asarray(U / U.sum(axis=1, keepdims=True))


class FuzzyCMeans(ClusterMixin, BaseEstimator):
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

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        fuzziness: float = FUZZINESS,
        initial_memberships: ArrayLike | None = None,
        max_iter: int = 1000,
        tol: float = 1e-4,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.fuzziness = fuzziness
        self.initial_memberships = initial_memberships
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: None = None) -> Self:
        """Alternate between centres and memberships until the memberships settle."""
        X = as_vectors(self, X, reset=True).astype(float)
        K = checks.as_count(self.n_clusters, "n_clusters")
        if len(X) < K:
            raise ValueError(f"n_clusters={K} is more than the objects, n_samples={len(X)}.")
        fuzziness = checks.as_real(self.fuzziness, "fuzziness", above=1)
        tol = checks.as_real(self.tol, "tol", above=0)
        centres = spread_out(X, K, checks.as_generator(self.random_state))
        given = self.initial_memberships
        U = self._memberships(X, centres) if given is None else _as_start(given, len(X), K)
        self.n_iter_, self.converged_ = 0, False
        while self.n_iter_ < checks.as_count(self.max_iter, "max_iter") and not self.converged_:
            alive = U.any(axis=0)  # A centre that attracts nothing stays where it is.
            pull = (U[:, alive] / U[:, alive].max(axis=0)) ** fuzziness
            centres[alive] = pull.T @ X / pull.sum(axis=0)[:, None]
            before, U = U, self._memberships(X, centres)
            self.n_iter_, self.converged_ = self.n_iter_ + 1, bool(np.abs(U - before).max() < tol)
        self.cluster_centers_, self.labels_ = centres, U.argmax(axis=1)
        if not self.converged_:
            warn_unconverged(self)
        return self

    def _memberships(self, X: Array, centres: Array) -> Array:
        distances = prototype_distances(X, centres)
        return security.memberships(
            distances, np.arange(len(centres)), self.fuzziness, squared=True
        )

    def memberships(self, X: Any) -> Array:
        """Return each object's membership of each cluster."""
        check_is_fitted(self, "cluster_centers_")
        return self._memberships(as_vectors(self, X, reset=False), self.cluster_centers_)

    def predict(self, X: Any) -> Array:
        """Return each object's nearest centre."""
        check_is_fitted(self, "cluster_centers_")
        blocks = prototype_distances(as_vectors(self, X, reset=False), self.cluster_centers_)
        return blocks.map(decision.winners)
