"""Squared distances ``|Omega (x - w)|^2`` to prototypes, with their gradients.

Each function returns the distances, with shape (n_prototypes, n), and a function that turns the
cost's gradient with respect to them into its gradient with respect to each parameter.
"""

from collections.abc import Callable

import numpy as np

from mrglvq.checks import Array

type Pullback = Callable[[Array], list[Array]]


def _squares(X: Array, W: Array) -> Array:
    distances = (-2 * W) @ X.T
    distances += np.einsum("ij,ij->i", X, X)
    distances += np.einsum("ij,ij->i", W, W)[:, None]
    return np.asarray(np.maximum(distances, 0, out=distances))


def _towards(G: Array, sources: Array, targets: Array) -> Array:
    """Return the gradient of ``sum G[k, i] |targets[k] - sources[i]|^2`` by the targets."""
    return np.asarray(2 * (G.sum(axis=1)[:, None] * targets - G @ sources))


def euclidean(X: Array, W: Array) -> tuple[Array, Pullback]:
    """Use no matrix."""
    return _squares(X, W), lambda G: [_towards(G, X, W)]


def shared_matrix(X: Array, W: Array, omega: Array) -> tuple[Array, Pullback]:
    """Use one `omega`, of shape (rank, n_features)."""
    Z, V = X @ omega.T, W @ omega.T

    def pullback(G: Array) -> list[Array]:
        by_V, by_Z = _towards(G, Z, V), _towards(G.T, V, Z)
        return [by_V @ omega, by_V.T @ W + by_Z.T @ X]

    return _squares(Z, V), pullback


def local_matrices(X: Array, W: Array, omegas: Array) -> tuple[Array, Pullback]:
    """Use one matrix per prototype; `omegas` has shape (n_prototypes, rank, n_features)."""

    def pullback(G: Array) -> list[Array]:
        by_W, by_omegas = np.empty_like(W), np.empty_like(omegas)
        for k, omega in enumerate(omegas):
            rows = np.flatnonzero(G[k])  # Under GLVQ, an object moves only two prototypes.
            offsets = X[rows] - W[k]
            weighted = 2 * G[k, rows, None] * (offsets @ omega.T)
            by_W[k], by_omegas[k] = -weighted.sum(axis=0) @ omega, weighted.T @ offsets
        return [by_W, by_omegas]

    projected = ((X - w) @ omega.T for w, omega in zip(W, omegas, strict=True))
    return np.array([np.einsum("ij,ij->i", Z, Z) for Z in projected]), pullback


def squared_distances(X: Array, W: Array, omega: Array | None = None) -> tuple[Array, Pullback]:
    """Choose among the three by the shape of `omega`."""
    if omega is None:
        return euclidean(X, W)
    return (shared_matrix if omega.ndim == 2 else local_matrices)(X, W, omega)
